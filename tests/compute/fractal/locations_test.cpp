#include <fmt/format.h>

#include "compute/core/capabilities/still_image.hpp"
#include "compute/core/scene/validation.hpp"
#include "compute/fractal/render/exports.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "tests/support/files.hpp"
#include "tests/support/fractals.hpp"

namespace warpglass::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

Scene location(const std::string& name, const std::string& text) {
  const ScratchFolder folder;
  return load_scene(folder.write(name, text));
}

std::string location_error(const std::string& name, const std::string& text) {
  try {
    location(name, text);
    return "accepted";
  } catch (const InputError& error) {
    return error.what();
  }
}

std::vector<double> small_counts(Scene scene) {
  scene.type().still_image->resize(scene, 32, 18);
  return finish(scene, Backend::cpu).dataset("/iterations");
}

constexpr auto small_kfr = "Re: -1.75\nIm: -0.03\nZoom: 4E1\nIterations: 300\n";

TEST(Locations, AKfrHasItsImaginaryAxisDownAndTwoOverZoomAsItsRadius) {
  const Scene scene = location("ship.kfr", small_kfr + std::string("FractalType: 1\n"));
  EXPECT_EQ(small_counts(scene), small_counts(scene_of("fractal", R"(
view = {center_re = "-1.75", center_im = "-0.03", radius = "0.05", mirror = true}
formula = {kind = "burning_ship", max_iterations = 300, escape_radius = 10000})")));
  EXPECT_EQ(scene.get("image.width"), Value(640.0));
  EXPECT_EQ(location("up.kfr", small_kfr + std::string("ImagPointsUp: 1\n")).get("view.mirror"),
            Value(false));
}

TEST(Locations, AFraktalerFileTakesThatProgramsDefaults) {
  const Scene scene = location("ship.f3.toml", R"(location.zoom = "2e0"
location.real = """
-0.\
5"""
[[formula]]
abs_x = true
abs_y = true
power = 3)");
  EXPECT_EQ(small_counts(scene), small_counts(scene_of("fractal", R"(
view = {center_re = "-0.5", center_im = "0", radius = "1"}
formula = {kind = "burning_ship", power = 3, max_iterations = 1024, escape_radius = 625})")));
  EXPECT_EQ(scene.get("image.height"), Value(576.0));
  EXPECT_EQ(location("a.f3.toml", "[[formula]]\nopcodes = 'negy sqr add'").get("formula.kind"),
            Value("tricorn"));
}

TEST(Locations, AsPeopleSaveThem) {
  const Scene clean = location("a.kfr", small_kfr);
  EXPECT_EQ(
      location("A.KFR", "\xEF\xBB\xBFMy find\r\n\r\nre:-1.75\r\nIM:  -0.03 \r\nZoom: 40\r\nIterations: 300"),
      clean);
}

TEST(Locations, WrappedDigitsAreJoinedOrRefused) {
  EXPECT_EQ(location("a.kfr", "Re: -0.7436\r\n43887\r\n\r\n037151\r\nIm: 0.1\r\nZoom: 2.5\r\nE3\r\n"),
            location("a.kfr", "Re: -0.743643887037151\nIm: 0.1\nZoom: 2.5E3\n"));
  EXPECT_THROW(validate(location("a.kfr", "Re: -0.7436\n> 43887\nIm: 0.1\nZoom: 1\n")), InputError);
}

TEST(Locations, WhatWouldBeAnotherPictureIsAnErrorAndTheRestIsListed) {
  for (const char* line :
       {"FractalType: 7", "Power: 1", "UseHybridFormula: 1", "SeedR: 0.1", "Zoom: 3", "ImageWidth: wide"}) {
    EXPECT_THAT(location_error("a.kfr", small_kfr + std::string(line)), HasSubstr("a.kfr:5: ")) << line;
  }
  EXPECT_THAT(location_error("a.kfr", "Re: 0\nIm: 0\n"), HasSubstr("Zoom: missing"));
  for (const char* text :
       {"[[formula]]\nabs_x = true", "[[formula]]\nopcodes = 'sqr absx add'",
        "[[formula]]\npower = 2\n[[formula]]\npower = 3", "transform.exponential_map = true"}) {
    EXPECT_THAT(location_error("a.f3.toml", text),
                AllOf(HasSubstr("a.f3.toml:"), HasSubstr("not supported")));
  }
  EXPECT_THAT(
      finish(location("a.kfr", small_kfr + std::string("TextureEnabled: 1\nImageWidth: 8")), Backend::cpu)
          .warnings,
      ::testing::ElementsAre(HasSubstr("TextureEnabled")));
  EXPECT_THAT(finish(location("a.f3.toml", "image.width = 8\nrender.zoom_out_sequence = true"), Backend::cpu)
                  .warnings,
              ::testing::ElementsAre(HasSubstr("render.zoom_out_sequence")));
}

TEST(Locations, ASavedOneOpensAsTheSameViewWithEveryDigit) {
  const ScratchFolder folder;
  const std::string many_digits = "0." + std::string(400, '0') + std::string(9600, '7');
  for (const char* name : {"a.kfr", "a.f3.toml"}) {
    for (const char* mirror : {"view.mirror=true", "view.mirror=false"}) {
      const Scene scene = scene_of(
          "fractal",
          "view = {center_im = 1, radius = '2.5e-400', rotation = 30, stretch = 2, stretch_angle = 10}\n"
          "formula = {max_iterations = 5000000000, escape_radius = 3}",
          {"view.center_re=" + many_digits, mirror});
      save_scene(scene, folder / name);
      const Scene opened = load_scene(folder / name);
      EXPECT_TRUE(opened.has_same("formula", scene)) << name;
      EXPECT_EQ(opened.entry("view").text("center_re"), many_digits);
      EXPECT_EQ(small_counts(opened), small_counts(scene)) << name << " " << mirror;
    }
    EXPECT_THROW(save_scene(example("julia"), folder / name), InputError);
  }
}

BACKEND_SUITE(FractalExport);

TEST_P(FractalExport, BandsJoinIntoTheWholePicture) {
  for (const char* radius : {"view.radius=0.1", "view.radius=1e-40"}) {
    const Scene scene = scene_of("fractal", R"(
view = {center_re = 0, center_im = 1, rotation = 25}
color = {outline = 1, relief = 0.5}
image = {width = 50, height = 43, samples = 3})",
                                 {radius});
    warpglass::Run run(scene, GetParam());
    run.advance_to();
    std::vector<Rgba> joined;
    int bands = 0;
    const auto keep = [&](const Image& band) {
      joined.insert(joined.end(), band.pixels.begin(), band.pixels.end());
      ++bands;
    };
    fractal::render_in_bands_of(1500, scene, run.queue(), keep, [](double /*fraction*/) {});
    EXPECT_EQ(bands, 5);
    EXPECT_EQ(joined, run.snapshot().image.pixels) << radius;
  }
}

TEST_P(FractalExport, AFilmsFramesLookLikeTheirScenesAtLessThanTheirCost) {
  constexpr int frames = 400;
  const Scene scene = scene_of("fractal", R"(
view = {center_re = 0, center_im = 1, radius = 1e-13}
image = {width = 48, height = 32})");
  const auto queue = Queue::create(GetParam());
  int frame = 0;
  const auto compare = [&](const Image& image, const Scene& shown) {
    queue->end_frame();
    if (++frame % 57 != 1) {
      return;
    }
    warpglass::Run alone(shown, GetParam());
    alone.advance_to();
    const Image expected = alone.snapshot().image;
    double error = 0;
    for (std::size_t i = 0; i < image.pixels.size(); ++i) {
      error += std::abs(image.pixels[i].g - expected.pixels.at(i).g);
    }
    EXPECT_LT(error / 48 / 32, 4) << "frame " << frame;
  };
  fractal::render_zoom_video(scene, *queue, frames, compare, [](double /*fraction*/) {});
  EXPECT_EQ(frame, frames);

  queue->wait();
  double pixels_iterated = 0;
  for (const auto& stage : summarize(queue->take_frames())) {
    pixels_iterated += stage.total.name == "iterate" ? stage.total.bytes / 8 : 0;
  }
  EXPECT_THAT(pixels_iterated / 48 / 32, AllOf(::testing::Gt(1), ::testing::Lt(frames / 2)));
}

}  // namespace
}  // namespace warpglass::test
