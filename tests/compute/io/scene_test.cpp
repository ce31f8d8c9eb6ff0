#include "compute/core/scene/validation.hpp"
#include "compute/io/data/csv.hpp"
#include "compute/io/image/png.hpp"
#include "compute/io/results/run_files.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "compute/io/scene/scene_text.hpp"
#include "tests/support/fields.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using ::testing::ThrowsMessage;

TEST(Declarations, AreCompleteAndTheirDefaultsAreValid) {
  for (const SimulationType* type : simulation_types()) {
    for (const Section& section : type->sections) {
      for (const Parameter& parameter : section.parameters) {
        SCOPED_TRACE(type->name + " " + section.key + "." + parameter.key);
        EXPECT_EQ(validation_error(parameter, parameter.initial), std::nullopt);
        EXPECT_EQ(value_from_text(parameter, display_text(parameter, parameter.initial)), parameter.initial);
        EXPECT_FALSE(parameter.label.empty());
        EXPECT_TRUE(parameter.help.ends_with('.'));
        EXPECT_TRUE(parameter.when.key.empty() || section.find(parameter.when.key) != nullptr);
      }
    }
  }
}

TEST(Examples, AreValidWithoutWarningsAndSurviveSaving) {
  std::map<std::string, int> counts;
  for (const Example& each : examples()) {
    SCOPED_TRACE(each.name);
    const Scene scene = load_example(each.name);
    for (const Diagnostic& warning : validate(scene)) {
      ADD_FAILURE() << warning.text();
    }
    EXPECT_FALSE(scene.title.empty() || scene.description.empty());
    EXPECT_TRUE(parse_scene(scene_to_toml(scene), "saved") == scene);
    ++counts[scene.type().name];
  }
  for (const SimulationType* type : simulation_types()) {
    EXPECT_GE(counts[type->name], 3) << type->name;
  }
}

TEST(Examples, DeclareTheFilesThatTheirResultsBecome) {
  const std::vector<Scene> scenes{
      scene_of("fdtd", field_medley), example("antenna", {"grid.cell=0.003", "time.duration=1e-11"}),
      example("beam", {"time.duration=0.02", "output={obj = true, pc2 = true, vtk = true}"}),
      example("julia", {"image={width = 8, height = 8}"}),
      example("marbles", {"image={width = 8, height = 8}"})};
  for (const Scene& scene : scenes) {
    const ScratchFolder folder;
    warpglass::Run run(scene, Backend::cpu);
    run.advance_to();
    write_run_files(folder.path(), run, run.snapshot(8, 8), {});
    for (const std::string& name : folder.names()) {
      EXPECT_TRUE(name == "summary.json" || matches_any(run_file_patterns(scene), name)) << name;
    }
  }
}

TEST(Examples, StayValidWhenAFormAddsAnItemToAnyList) {
  for (const char* name : {"tissue", "drape", "marbles"}) {
    Scene scene = example(name);
    for (const Section& section : scene.type().sections) {
      for (int i = 0; i < 2 && section.is_list(); ++i) {
        scene.append_filled(section.key);
      }
    }
    EXPECT_NO_THROW(validate(scene)) << name;
  }
}

TEST(BadInput, NamesTheFileLineKeyAndCause) {
  const std::vector<std::array<std::string, 3>> cases{
      {"fractal", "[image]\nwidth = \"wide\"",
       "test.toml:4: image.width: expected a whole number from 1 to 1000000, not \"wide\""},
      {"fractal", "[image]\nwidth = 2.5", "test.toml:4: image.width: expected a whole number"},
      {"fractal", "[image]\nwidht = 2", "test.toml:4: image.widht: unknown key. Did you mean \"width\"?"},
      {"fractal", "[veiw]\nradius = 2", "test.toml:3: veiw: unknown key. Did you mean \"view\"?"},
      {"fractal", "radius = 2", "test.toml:3: radius: unknown key here. It belongs in view."},
      {"fractal", "[view]\nradius = nan", "test.toml:4: view.radius: expected a decimal number"},
      {"fractal", "[view]\nradius = 1,5", "test.toml:4: radius: not valid TOML"},
      {"fractal", "[[view]]", "test.toml:3: view: expected a table, written [view]"},
      {"fractal", "[formula]\nescape_radius = inf",
       "test.toml:4: formula.escape_radius: expected a number from 2"},
      {"fractal", "[formula]\nkind = 2026-01-01",
       "test.toml:4: formula.kind: expected one of mandelbrot, julia, burning_ship, tricorn, not a date"},
      {"fdtd", "[grid]\nsize = [1, nan, 1]", "test.toml:4: grid.size: expected 3 numbers"},
      {"fdtd", "[grid]\nsize = [1, \"one\", 1]", "test.toml:4: grid.size: expected 3 numbers"},
      {"fdtd", "[grid]\nsize = [1, 1]", "test.toml:4: grid.size: expected 3 numbers"},
      {"fdtd", "[object]", "test.toml:3: object: expected a list of tables, each written [[object]]"},
      {"fdtd", "[[source]]\nposition = [0, 0, 0]", "test.toml:3: source.0.band: missing"},
      {"raytracer", "[[material]]\nname = \"a\"\n[[material]]\nname = \"a\"",
       "test.toml:6: material.1.name: another material"},
      {"raytracer", "[[material]]\nname = \"steel\"\n[[object]]\nmaterial = \"stel\"",
       R"(test.toml:6: object.0.material: no material is named "stel". Did you mean "steel"?)"},
      {"colth", "", R"(test.toml:2: simulation: "colth" is unknown. Did you mean "cloth"?)"},
  };
  for (const auto& [simulation, tables, message] : cases) {
    EXPECT_THAT(refusal(simulation, tables), StartsWith(message));
  }
}

TEST(BadInput, EveryWrongValueIsReportedAtOnce) {
  EXPECT_THAT(refusal("fractal", "[image]\nwidth = 0\nheight = -1"),
              AllOf(HasSubstr(":4: image.width"), HasSubstr(":5: image.height")));
}

TEST(BadInput, ANewerFormatSaysSo) {
  EXPECT_THAT([] { parse_scene("format = 2\nsimulation = \"fractal\"", "a.toml"); },
              ThrowsMessage<InputError>(HasSubstr("a.toml:1: format: this scene needs a newer")));
}

TEST(BadInput, DeepNestingIsRefusedWithoutACrash) {
  std::string dotted = "a";
  for (int i = 0; i < 100'000; ++i) {
    dotted += ".a";
  }
  EXPECT_THAT(refusal("fractal", dotted + " = 1"), StartsWith("test.toml:3:"));
  EXPECT_THAT(refusal("fractal", "a = " + std::string(100'000, '[')), StartsWith("test.toml:3:"));
}

TEST(BadInput, WhatIsTooLargeIsRefusedWithItsSize) {
  // Each of 10^12 pixels has 8 bytes for its count and smoothing, 8 for their copy, and 16 in pictures.
  EXPECT_THAT(refusal("fractal", "[image]\nwidth = 1000000\nheight = 1000000"),
              StartsWith("test.toml:4: image.width: an image of 1000000×1000000 pixels needs 32 TB"));
  EXPECT_THAT(refusal("raytracer", "[image]\nwidth = 900000\nheight = 1000000"),
              AllOf(HasSubstr(":5: image.height"), HasSubstr(" TB")));
  EXPECT_THAT(refusal("fdtd", "[grid]\ncell = 1e-5"),
              AllOf(HasSubstr(":4: grid.cell"), HasSubstr(" TB"), HasSubstr("or more fits")));
  EXPECT_THAT(refusal("fdtd", "[grid]\ncell = 1e-7"),
              AllOf(HasSubstr(":4: grid.cell"), HasSubstr("needs 26 EB")));
  EXPECT_THAT(
      refusal("cloth", "[[material]]\nname = \"a\"\n[[body]]\nmaterial = \"a\"\nvertices = [100000, 100000]"),
      AllOf(HasSubstr(":7: body.0.vertices"), HasSubstr(" TB")));
}

TEST(BadInput, AKeyOfAnotherShapeIsNotIgnoredSilently) {
  const auto warnings = validate(
      scene_of("raytracer", "[render]\nintegrator = \"normals\"\n[[object]]\nshape = \"plane\"\nradius = 2"));
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_EQ(warnings[0].text(),
            "test.toml:7: object.0.radius: ignored: it applies only when shape is sphere");
}

TEST(Overrides, TakeTomlOrBareText) {
  const Scene scene = example("marbles", {"render.integrator=Whitted", "object.1.center=[1, 2, 3.5]",
                                          "camera.up=0,0,1", "image.width=1e3", "material.0.name=12",
                                          "title=A = B", "light.1.position=[1,1,1]", "object.2={radius=7}"});
  EXPECT_EQ(scene.get("render.integrator"), Value("whitted"));
  EXPECT_EQ(scene.get("object.1.center"), Value(Numbers{1, 2, 3.5}));
  EXPECT_EQ(scene.get("camera.up"), Value(Numbers{0, 0, 1}));
  EXPECT_EQ(scene.get("image.width"), Value(1000.0));
  EXPECT_EQ(scene.get("object.0.material"), Value("12"));
  EXPECT_EQ(scene.get("object.2.radius"), Value(7.0));
  EXPECT_EQ(scene.title, "A = B");
  EXPECT_EQ(scene.count("light"), 2);
}

TEST(Overrides, ThatAreWrongSayWhy) {
  EXPECT_THAT(refusal("fractal", "", {"image.width"}), HasSubstr("is not KEY=VALUE"));
  EXPECT_THAT(refusal("fractal", "", {"image.width=big"}),
              StartsWith("test.toml (--set): image.width: expected"));
  EXPECT_THAT(refusal("raytracer", "", {"object.5.radius=1"}), HasSubstr("object.5.radius: no such item"));
  EXPECT_THAT(refusal("raytracer", "", {"object.radius=1"}), HasSubstr("object.radius: no such item"));
}

TEST(Saving, KeepsEveryDigitAndLetter) {
  const std::string digits = "-0." + std::string(10'000, '7');
  Scene scene = scene_of("fractal", "[view]\ncenter_im = 0.123456789012345678901234567890",
                         {"view.center_re=" + digits, "color.density=0.30000000000000004"});
  scene.title = "\"quoted\" \\ é\n\t[view]";
  const Scene again = parse_scene(scene_to_toml(scene), "saved");
  EXPECT_EQ(again.get("view.center_re"), Value(digits));
  EXPECT_EQ(again.get("view.center_im"), Value("0.123456789012345678901234567890"));
  EXPECT_EQ(again.get("color.density"), Value(0.1 + 0.2));
  EXPECT_EQ(again.title, scene.title);
}

TEST(Files, ReadTheSameHoweverAnEditorSavedThem) {
  const ScratchFolder folder;
  const Scene clean = example("tissue");
  const std::string text = scene_to_toml(clean);
  std::string crlf;
  std::string utf16 = "\xff\xfe";
  for (const char letter : text) {
    crlf += letter == '\n' ? "\r\n" : std::string(1, letter);
    utf16 += {letter, '\0'};
  }
  for (const std::string& bytes : {"\xef\xbb\xbf" + text, crlf, utf16, "\n\n" + text + "  \n\n"}) {
    EXPECT_TRUE(load_scene(folder.write("scene.TOML", bytes)) == clean);
  }
}

TEST(Files, APictureOpensAsItsScene) {
  const ScratchFolder folder;
  Scene scene = example("julia");
  scene.title = "Жюлиа";
  AtomicFile file(folder / "frame.png");
  write_png(file, {1, 1, {Rgba{}}}, scene_to_toml(scene));
  file.commit();
  EXPECT_TRUE(load_scene(folder / "frame.png") == scene);

  const std::string cut = folder.write("cut.png", read_file(folder / "frame.png").substr(0, 80));
  EXPECT_THAT([&] { load_scene(cut); },
              ThrowsMessage<InputError>(HasSubstr("cut.png: this PNG file is damaged")));
}

TEST(Files, ThatCannotBeScenesAreRefused) {
  const ScratchFolder folder;
  const std::string huge = folder.write("huge.toml", std::string(largest_scene_bytes + 1, '#'));
  EXPECT_THAT([&] { load_scene(huge); }, ThrowsMessage<InputError>(HasSubstr("at most 64 MB")));
  EXPECT_THAT([&] { load_scene(folder.path()); }, ThrowsMessage<InputError>(HasSubstr("this is a folder")));
  EXPECT_THAT([&] { load_scene(folder / "gone.toml"); },
              ThrowsMessage<InputError>(HasSubstr("gone.toml: no such file")));
  EXPECT_THAT([] { load_scene("mandlebrot"); },
              ThrowsMessage<InputError>(HasSubstr("Did you mean \"mandelbrot\"?")));
}

TEST(Files, OfAnotherKindAreNamedAsSuch) {
  const ScratchFolder folder;
  for (const auto& [name, bytes] : {std::pair{"part.step", "ISO-10303-21;\n"},
                                    {"head.h5", "\x89HDF\r\n"},
                                    {"scene.pbrt", "WorldBegin\n"},
                                    {"notes", "Some words.\n"}}) {
    EXPECT_THAT([&] { load_scene(folder.write(name, bytes)); },
                ThrowsMessage<InputError>(HasSubstr(name + std::string(": Warpglass cannot open"))));
  }
  EXPECT_NO_THROW(load_scene(folder.write("scene.txt", "format = 1\nsimulation = 'fractal'\n")));
}

TEST(Overrides, OfTextTakeWhatLooksLikeAnotherType) {
  for (const std::string title : {"2024", "1.50", "true", "2024-05-06"}) {
    EXPECT_EQ(example("julia", {"title=" + title}).title, title);
  }
}

TEST(Files, AnUnfinishedWriteLeavesTheOldFile) {
  const ScratchFolder folder;
  folder.write("kept.txt", "old");
  AtomicFile(folder / "kept.txt").write("new");
  EXPECT_EQ(read_file(folder / "kept.txt"), "old");
  EXPECT_THAT(folder.names(), ElementsAre("kept.txt"));
  EXPECT_THAT([&] { write_atomically(folder / "no/file", ""); },
              ThrowsMessage<RunError>(HasSubstr("no/file: could not be written")));
}

TEST(Csv, UsersTextStaysText) {
  EXPECT_EQ(csv_field("plain"), "plain");
  EXPECT_EQ(csv_field("a,\"b\""), "\"a,\"\"b\"\"\"");
  EXPECT_EQ(csv_field("=1+1"), "'=1+1");
}

}  // namespace
}  // namespace warpglass::test
