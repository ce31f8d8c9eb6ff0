#include <fmt/format.h>

#include <numeric>

#include "compute/core/capabilities/navigation.hpp"
#include "compute/fractal/direct/escape.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

using ::testing::HasSubstr;

struct View {
  long double re;
  long double im;
  long double radius;
  int width;
  int height;
  int limit;
  bool julia = false;
  long double escape = 2;

  static constexpr long double c_re = -0.75L;
  static constexpr long double c_im = 0.125L;

  Scene scene(const Overrides& overrides = {}) const {
    return scene_of(
        "fractal",
        fmt::format(
            "view = {{center_re = '{:.21g}', center_im = '{:.21g}', radius = '{:.21g}'}}\n"
            "image = {{width = {}, height = {}}}\n[formula]\nmax_iterations = {}\nescape_radius = {}\n{}",
            re, im, radius, width, height, limit, escape,
            julia ? fmt::format("kind = 'julia'\njulia_re = {}\njulia_im = {}", c_re, c_im) : ""),
        overrides);
  }

  /// The iteration count by its definition, in extended precision.
  int count(long double column, long double row) const {
    const long double point_re = re + (2 * column + 1 - width) * radius / height;
    const long double point_im = im - (2 * row + 1 - height) * radius / height;
    long double x = julia ? point_re : 0;
    long double y = julia ? point_im : 0;
    int n = 0;
    for (; n < limit && x * x + y * y <= escape * escape; ++n) {
      const long double next_x = x * x - y * y + (julia ? c_re : point_re);
      y = 2 * x * y + (julia ? c_im : point_im);
      x = next_x;
    }
    return n;
  }

  /// The fraction of counts that agree, over the pixels whose count survives a move of a thousandth of a
  /// pixel.
  double agreement(const std::vector<double>& counts) const {
    int stable = 0;
    int equal = 0;
    for (int row = 0; row < height; ++row) {
      for (int column = 0; column < width; ++column) {
        const int expected = count(column, row);
        if (expected == count(column + 1e-3L, row) && expected == count(column, row + 1e-3L)) {
          ++stable;
          equal += counts.at(row * width + column) == expected ? 1 : 0;
        }
      }
    }
    return 1.0 * equal / stable;
  }
};

const View whole_set{-0.5L, 0, 1.5L, 256, 256, 1000};
const View spiral{-0.775683768009L, 0.136467368295L, 1e-9L, 67, 45, 3001};
const View julia_set{0.1L, 0.2L, 1.1L, 131, 77, 503, true, 100};

BACKEND_SUITE(Fractal);

TEST_P(Fractal, CountsAgreeWithDirectIteration) {
  const View last_of_float{-0.7435L, 0.1314L, 0.0075L, 61, 60, 1000};
  const View few_iterations{0, 0, 3, 9, 7, 3};
  for (const View& view : {whole_set, spiral, julia_set, last_of_float, few_iterations}) {
    EXPECT_GE(view.agreement(finish(view.scene(), GetParam()).dataset("/iterations")), 0.995) << view.radius;
  }
}

TEST_P(Fractal, ShortcutsChangeNoCount) {
  for (const View& view : {whole_set, julia_set}) {
    for (const char* precision : {"formula.precision=float", "formula.precision=double"}) {
      EXPECT_EQ(
          finish(view.scene({precision}), GetParam()).dataset("/iterations"),
          finish(view.scene({precision, "formula.shortcuts=false"}), GetParam()).dataset("/iterations"));
    }
  }
}

TEST_P(Fractal, SmoothColouringHasNoBands) {
  const auto largest_step = [&](const char* smooth) {
    warpglass::Run run(
        View{0.9L, 0, 0.00025L, 2000, 1, 100}.scene({smooth, "color.palette=silver", "color.density=3"}),
        GetParam());
    run.advance_to();
    const std::vector<Rgba> row = run.snapshot().image.pixels;
    int step = 0;
    for (std::size_t i = 1; i < row.size(); ++i) {
      step = std::max(step, std::abs(row[i].g - row[i - 1].g));
    }
    return step;
  };
  EXPECT_LE(largest_step("color.smooth=true"), 2);
  EXPECT_GE(largest_step("color.smooth=false"), 20);
}

TEST_P(Fractal, RecolouringDoesNotIterateAgainButMovingDoes) {
  warpglass::Run run(whole_set.scene(), GetParam());
  run.advance_to();
  const Image before = run.snapshot().image;
  ASSERT_TRUE(run.apply(whole_set.scene({"color.palette=ember"})));
  EXPECT_TRUE(run.progress().finished());
  EXPECT_NE(run.snapshot().image.pixels, before.pixels);
  ASSERT_TRUE(run.apply(whole_set.scene({"view.radius=1"})));
  EXPECT_FALSE(run.progress().finished());
  EXPECT_FALSE(run.apply(whole_set.scene({"image.width=10"})));
}

TEST(FractalOnGpu, MatchesTheCpu) {
  SKIP_WITHOUT_GPU();
  for (const View& view : {whole_set, spiral, julia_set}) {
    const Scene scene = view.scene({"formula.precision=double"});
    const auto cpu = finish(scene, Backend::cpu).dataset("/iterations");
    const auto gpu = finish(scene, Backend::cuda).dataset("/iterations");
    const int equal =
        std::inner_product(cpu.begin(), cpu.end(), gpu.begin(), 0, std::plus(), std::equal_to());
    EXPECT_GE(equal, 0.999 * view.width * view.height) << view.radius;
  }
}

TEST(FractalOrbits, TakenInPartsEndAsWholeOnesDo) {
  constexpr int limit = 5000;
  for (int i = 0; i < 400; ++i) {
    const fractal::Complex<double> c{-0.75 + 1e-4 * (i % 20), 0.002 * i};
    const fractal::Escape whole = fractal::escape_time(fractal::Orbit<double>{c, c, 16, 1}, limit, false);
    for (const bool find_cycles : {false, true}) {
      fractal::Orbit<double> orbit{c, c, 16, 1};
      fractal::Escape parts{};
      for (int until = 77; !continue_orbit(orbit, std::min(until, limit), limit, find_cycles, parts);
           until += 77) {
        ASSERT_LT(until, limit);
      }
      EXPECT_EQ(parts.count, whole.count) << i;
    }
  }
}

TEST(FractalOnGpu, AnOrbitTooLongForOneLaunchTakesSeveral) {
  SKIP_WITHOUT_GPU();
  // From c = 1/4 + ε, an orbit takes π/√ε iterations to pass the cusp.
  const Scene cusp = View{0.25L + 1e-13L, 0, 1e-3L, 1, 1, 100'000'000}.scene({"formula.precision=double"});
  warpglass::Run run(cusp, Backend::cuda);
  int launches = 0;
  for (; !run.progress().finished(); ++launches) {
    run.advance(1);
  }
  EXPECT_GE(launches, 5);
  EXPECT_NEAR(Outcome{run.simulation().results()}.dataset("/iterations").at(0) * std::sqrt(1e-13) / pi, 1,
              1e-3);

  // More pixels than a launch holds. Those that escape early do so under either limit.
  for (const View& view : {whole_set, spiral, julia_set}) {
    const Overrides large{"image={width = 400, height = 300}", "view.rotation=20"};
    Scene scene = view.scene(large);
    const auto expected = finish(scene, Backend::cuda).dataset("/iterations");
    scene.set("formula.max_iterations", 3e6);
    auto found = finish(scene, Backend::cuda).dataset("/iterations");
    std::ranges::replace_if(found, [&](double count) { return count > view.limit; }, view.limit);
    EXPECT_EQ(found, expected) << view.radius;
  }
}

TEST(FractalView, ZoomingKeepsThePointUnderTheCursor) {
  Scene scene = whole_set.scene();
  for (int i = 0; i < 100; ++i) {
    navigation_of(scene.type())
        .navigate(scene, {.kind = Gesture::Kind::zoom, .at = {0.5, -0.25}, .amount = 1.25});
  }
  const auto value = [&](const char* key) { return std::stold(scene.entry("view").text(key)); };
  EXPECT_NEAR(value("radius") * std::pow(1.25, 100), 1.5, 0.01);
  // The first steps round the centre to a thousandth of a pixel of their own, much larger, views.
  EXPECT_NEAR(value("center_re") + 0.5L * value("radius"), 0.25, 3e-5);
  EXPECT_NEAR(value("center_im") - 0.25L * value("radius"), -0.375, 3e-5);
}

TEST(FractalView, PastTheDeepestRadiusIsRefusedAndNeverZoomedTo) {
  for (const char* radius : {"'1e-99001'", "'1e-99999999999999999999'", "-1", "0", "'0e5'"}) {
    EXPECT_THAT(refusal("fractal", fmt::format("[view]\nradius = {}", radius)),
                HasSubstr("test.toml:4: view.radius: expected"));
  }
  Scene scene = whole_set.scene({"view.radius=1e-98990"});
  navigation_of(scene.type()).navigate(scene, {.kind = Gesture::Kind::zoom, .amount = 1e30});
  EXPECT_EQ(scene.entry("view").text("radius"), "1e-99000");
}

TEST_P(Fractal, AQuarterTurnAndAMirrorMoveThePixelsAsTheySay) {
  constexpr int side = 33;
  for (const char* radius : {"view.radius=0.01", "view.radius=1e-60"}) {
    const auto counts = [&](const char* change) {
      return finish(View{0, 1, 1, side, side, 1000}.scene({radius, change}), GetParam())
          .dataset("/iterations");
    };
    const auto upright = counts("view.rotation=0");
    const auto turned = counts("view.rotation=90");
    const auto mirrored = counts("view.mirror=true");
    int same = 0;
    for (int row = 0; row < side; ++row) {
      for (int column = 0; column < side; ++column) {
        // After the turn, the imaginary axis points right and the real axis down.
        const double expected = upright[row * side + column];
        same += turned[column * side + side - 1 - row] == expected ? 1 : 0;
        same += mirrored[(side - 1 - row) * side + column] == expected ? 1 : 0;
      }
    }
    EXPECT_EQ(same, 2 * side * side) << radius;
  }
}

TEST_P(Fractal, SamplesShadeEachPixelByTheShareThatTheSetCovers) {
  // The Julia set of 0 is the unit disc, here 20 pixels in radius.
  const Scene disc = scene_of("fractal", R"(
view = {center_re = 0, radius = 1.2}
formula = {kind = "julia", julia_re = 0, julia_im = 0}
color = {palette = "custom", stops = [[0, 0, 0, 0]], interior = [1, 1, 1]}
image = {width = 48, height = 48, samples = 64})");
  warpglass::Run run(disc, GetParam());
  run.advance_to();
  double area = 0;
  int partly_covered = 0;
  for (const Rgba pixel : run.snapshot().image.pixels) {
    area += square(pixel.g / 255.0);
    partly_covered += pixel.g > 0 && pixel.g < 255 ? 1 : 0;
  }
  EXPECT_NEAR(area, pi * 20 * 20, 1);
  EXPECT_GE(partly_covered, 2 * pi * 20);
}

TEST_P(Fractal, TheOutlineFollowsTheDistanceToTheUnitDisc) {
  // Outside the disc the potential is log r, so the estimate of the distance is r log r.
  const Scene edge = scene_of("fractal", R"(
view = {center_re = 1.02, radius = 0.0015}
formula = {kind = "julia", julia_re = 0, julia_im = 0}
color = {palette = "custom", stops = [[0, 1, 1, 1]], outline = 8}
image = {width = 40, height = 3})");
  warpglass::Run run(edge, GetParam());
  run.advance_to();
  const Image image = run.snapshot().image;
  for (int column = 4; column < 39; ++column) {
    const double r = 1 + 0.001 * (column + 0.5);
    const double near = r * std::log(r) / 0.001 / 8;
    EXPECT_NEAR(image.pixels[40 + column].g, 255 * near / std::hypot(1, near), 4) << column;
  }
}

TEST_P(Fractal, AZoomShowsTheOldPictureRescaledUntilItIsComputed) {
  const View wide{0.6L, 0.9L, 0.2L, 96, 64, 100};
  warpglass::Run run(wide.scene(), GetParam());
  run.advance_to();
  const Image before = run.snapshot().image;
  ASSERT_TRUE(run.apply(wide.scene({"view.radius=0.1", "view.center_re=0.7", "view.rotation=20"})));
  const Image at_once = run.snapshot().image;
  run.advance_to();
  const Image after = run.snapshot().image;
  const auto distance = [&](const Image& image) {
    return std::inner_product(image.pixels.begin(), image.pixels.end(), after.pixels.begin(), 0.0,
                              std::plus(),
                              [](Rgba a, Rgba b) { return std::abs(a.r - b.r) + std::abs(a.b - b.b); });
  };
  EXPECT_LT(distance(at_once), 0.1 * distance(before));
}

}  // namespace
}  // namespace warpglass::test
