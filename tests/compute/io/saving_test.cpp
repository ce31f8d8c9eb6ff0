#include <fmt/format.h>

#include <random>

#include "compute/core/scene/validation.hpp"
#include "compute/io/scene/scene_diff.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "compute/io/scene/scene_text.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::ThrowsMessage;

constexpr auto annotated_scene = R"(# My study
simulation = 'fdtd'   # not the other one
format = 1
time.duration = 1.50E-9

[grid]   # coarse
size = [ 0.02,   # x
         0.03,   # y
         0.04 ]
cell=0.001

# The first ball
[[object]]
radius = 0.002
center = [0, 0, 0]
material = "pec"

# The second ball
[[object]]
radius   = 3e-3  # measured
center = [0, 0, 0]
material = "pec"
)";

std::string with_replaced(std::string text, const std::string& old, const std::string& replacement) {
  return text.replace(text.find(old), old.size(), replacement);
}

/// The file after a scene is read from it, changed and saved.
std::string saved_after(const std::string& text, const std::function<void(Scene&)>& change) {
  const ScratchFolder folder;
  const std::string path = folder.write("mine.toml", text);
  Scene scene = load_scene(path);
  change(scene);
  save_scene(scene, path);
  EXPECT_TRUE(load_scene(path) == scene) << read_file(path);
  return read_file(path);
}

std::string saved_with(const std::string& text, const std::string& assignment) {
  return saved_after(text, [&](Scene& scene) { apply_override(scene, assignment); });
}

TEST(Saving, ChangesOnlyTheValuesThatChanged) {
  EXPECT_EQ(saved_with(annotated_scene, "time.duration=1.5e-9"), annotated_scene);
  EXPECT_EQ(saved_with(annotated_scene, "object.1.radius=0.004"),
            with_replaced(annotated_scene, "3e-3", "0.004"));
  EXPECT_EQ(saved_with(annotated_scene, "grid.size=[0.02, 0.05, 0.04]"),
            with_replaced(annotated_scene, "0.03", "0.05"));
  EXPECT_EQ(saved_with(annotated_scene, "grid.layers=7"),
            with_replaced(annotated_scene, "cell=0.001\n", "cell=0.001\nlayers = 7\n"));
}

TEST(Saving, KeepsTheFilesLineEndsAndByteOrderMark) {
  const std::string text =
      "\xef\xbb\xbf# é\r\nformat = 1\r\nsimulation = 'fractal'\r\n[image]\r\nwidth = 8\r\n";
  EXPECT_EQ(saved_with(text, "image.height=6"), text + "height = 6\r\n");
}

TEST(Saving, ARemovedItemLeavesTheOthersAsTheyWere) {
  EXPECT_THAT(saved_after(annotated_scene, [](Scene& scene) { scene.remove("object", 0); }),
              AllOf(HasSubstr("# The second ball\n[[object]]\nradius   = 3e-3  # measured\n"),
                    Not(HasSubstr("0.002"))));
}

TEST(Saving, NeverReplacesAnEditThatWasMadeMeanwhile) {
  const ScratchFolder folder;
  const Scene scene = load_scene(folder.write("mine.toml", annotated_scene));
  const std::string edited = annotated_scene + std::string("# later\n");
  folder.write("mine.toml", edited);
  EXPECT_THAT([&] { save_scene(scene, folder / "mine.toml"); },
              ThrowsMessage<InputError>(HasSubstr("has changed since it was read")));
  EXPECT_EQ(read_file(folder / "mine.toml"), edited);
}

/// Adds or removes an item, or gives a value another that its key allows.
void edit_at_random(Scene& scene, std::mt19937& random) {
  const auto pick = [&](const auto& list) -> const auto& { return list[random() % list.size()]; };
  const Section& section = pick(scene.type().sections);
  const std::size_t count = section.is_list() ? scene.count(section.key) : 1;
  const std::size_t index = random() % std::max<std::size_t>(count, 1);
  if (section.is_list() && (count == 0 || random() % 3 == 0)) {
    count > 0 && random() % 2 == 0 ? scene.remove(section.key, index)
                                   : (void)scene.append_filled(section.key);
    return;
  }
  const Entry& entry = scene.entry(section.key, index);
  const Parameter& parameter = entry.parameter(pick(section.parameters).key);
  Value value = entry.value(parameter.key);
  if (!parameter.choices.empty()) {
    value = pick(parameter.choices);
  } else if (auto* number = std::get_if<double>(&value)) {
    *number += 1;
  } else if (auto* list = std::get_if<Numbers>(&value); list != nullptr && !list->empty()) {
    list->at(random() % list->size()) += 1;
  } else if (auto* flag = std::get_if<bool>(&value)) {
    *flag = !*flag;
  }
  if (!validation_error(parameter, value)) {
    scene.edit(fmt::format("{}{}.{}", section.key, section.is_list() ? fmt::format(".{}", index) : "",
                           parameter.key),
               value);
  }
}

TEST(Saving, AnyEditsOfAnyLayoutReadBack) {
  std::vector<std::string> texts{annotated_scene,
                                 "format = 1\nsimulation = 'fdtd'\ngrid = {cell = 0.001}\nview = {}\nobject "
                                 "= [{radius = 1},{radius = 2}]",
                                 "format = 1\n'simulation' = \"raytracer\"\nimage . width = 4\nobject = [  # "
                                 "all\n  {radius = 1},  # a ]\n"
                                 "  {\"radius\" = 2},\n]\nmaterial = []\ntitle = '''\n[not]\n# é = 1'''\n"};
  for (const Example& each : examples()) {
    texts.push_back(each.text);
  }
  for (unsigned seed = 0; seed < 30 * texts.size(); ++seed) {
    std::mt19937 random(seed);
    const std::string& text = texts[seed % texts.size()];
    Scene scene = parse_scene(text, "a.toml");
    ASSERT_EQ(updated_toml(text, scene, "a.toml"), text);
    for (unsigned edit = 0; edit <= seed % 7; ++edit) {
      edit_at_random(scene, random);
    }
    const std::string saved = updated_toml(text, scene, "a.toml");
    ASSERT_EQ(scene_to_toml(parse_scene(saved, "a.toml")), scene_to_toml(scene)) << seed << "\n" << saved;
  }
}

TEST(Saving, AHundredThousandSpheresOpenAgain) {
  std::string spheres = "material = [{name = 'm'}]\n";
  for (int i = 0; i < 100'000; ++i) {
    spheres += fmt::format("[[object]]\ncenter = [{}, 0.1, {}]\nradius = 0.01\nmaterial = 'm'\n", i / 317.0,
                           i % 317 / 7.0);
  }
  const Scene scene = scene_of("raytracer", spheres);
  const ScratchFolder folder;
  save_scene(scene, folder / "many.toml");
  EXPECT_TRUE(load_scene(folder / "many.toml") == scene);
}

TEST(Merging, TakesBothSidesEditsAndOursWhereTheyMeet) {
  const Scene base = parse_scene(annotated_scene, "a.toml");
  Scene mine = base;
  mine.set("grid.cell", 0.002);
  mine.set("object.1.radius", 0.005);
  Scene theirs = base;
  theirs.set("grid.cell", 0.004);
  theirs.set("time.duration", 2e-9);
  theirs.remove("object", 0);

  const Scene merged = merge_scenes(base, mine, theirs);
  EXPECT_EQ(merged.get("grid.cell"), Value(0.002));
  EXPECT_EQ(merged.get("time.duration"), Value(2e-9));
  ASSERT_EQ(merged.count("object"), 1);
  EXPECT_EQ(merged.get("object.0.radius"), Value(0.005));
}

}  // namespace
}  // namespace warpglass::test
