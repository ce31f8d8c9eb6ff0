#include <fmt/format.h>

#include <algorithm>

#include "compute/core/capabilities/navigation.hpp"
#include "compute/fractal/explore/minibrot.hpp"
#include "compute/fractal/render/method.hpp"
#include "compute/fractal/scene/parameters.hpp"
#include "tests/support/fractals.hpp"

namespace warpglass::test {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;

Scene place(const std::string& re, const std::string& im, const std::string& radius,
            const Overrides& overrides = {}) {
  return scene_of("fractal",
                  fmt::format("view = {{center_re = '{}', center_im = '{}', radius = '{}'}}\n"
                              "formula.max_iterations = 20000\nimage = {{width = 27, height = 21}}",
                              re, im, radius),
                  overrides);
}

Scene at_its_minibrot(Scene scene) {
  fractal::zoom_to_minibrot(scene, {}, [](double /*fraction*/) {});
  return scene;
}

bool has_stage(warpglass::Run& run, std::string_view name) {
  run.advance_to();
  return std::ranges::any_of(summarize(run.queue().take_frames()),
                             [&](const auto& stage) { return stage.total.name == name; });
}

BACKEND_SUITE(DeepFractal);

TEST_P(DeepFractal, CountsAreExactWherePrecisionChangesHands) {
  Scene scene = place("-0.1", "0.96", "0.02");
  for (const int exponent :
       {-3, -6, -7, -8, -10, -12, -14, -15, -16, -29, -37, -38, -39, -45, -143, -307, -309, -325}) {
    scene = dive(scene, exponent);
    expect_exact_counts(scene, GetParam());
  }
}

TEST_P(DeepFractal, EveryFormulaIsExactAtAnyDepth) {
  const std::vector<Overrides> formulas{
      {"formula.kind=burning_ship", "view.center_re=-1.6", "view.center_im=-0.03", "view.radius=0.03"},
      {"formula.kind=tricorn", "view.center_re=-1.5", "view.radius=0.1"},
      {"formula.power=3", "view.center_re=0.25", "view.center_im=1.2", "view.radius=0.1"},
      {"formula.power=8"},
      {"formula.kind=tricorn", "formula.power=5"},
      {"formula.kind=julia"},
      {"formula.kind=julia", "formula.julia_of=tricorn", "formula.power=3", "formula.julia_re=0.6",
       "formula.julia_im=0.6"},
      {"formula.escape_radius=1e9"}};
  for (const Overrides& formula : formulas) {
    SCOPED_TRACE(fmt::format("{}", fmt::join(formula, " ")));
    Scene scene = place("0", "0", "1.5", formula);
    scene.set("formula.max_iterations", 2000.0);
    for (const int exponent : {-2, -9, -42}) {
      scene = dive(scene, exponent);
      expect_exact_counts(scene, GetParam());
    }
  }
}

TEST_P(DeepFractal, TheNeedleAndTheRealAxisAreExact) {
  // The middle row is on the axis, and the middle pixel is the tip.
  for (const char* kind : {"formula.kind=mandelbrot", "formula.kind=burning_ship", "formula.kind=tricorn"}) {
    for (const int depth : {7, 15, 38, 320}) {
      SCOPED_TRACE(kind);
      const std::string radius = fmt::format("1e-{}", depth);
      const std::string limit = fmt::format("formula.max_iterations={}", 30 + 5 * depth / 3);
      expect_exact_counts(place("-2", "0", radius, {kind, limit}), GetParam());
      expect_exact_counts(place("-2", "0", radius, {kind, limit, "formula.escape_radius=100"}), GetParam());
    }
  }
  expect_exact_counts(
      place("-1.543689012692076361570855971801747986525", "0", "1e-33", {"formula.max_iterations=300"}),
      GetParam());
}

TEST_P(DeepFractal, TheBurningShipIsExactAcrossAnAxisThatItsCentreIsOff) {
  const Overrides ship{"formula.kind=burning_ship", "formula.max_iterations=1000"};
  expect_exact_counts(place("-1.493374986167378681363553", "1.718e-21", "1e-20", ship), GetParam());
  expect_exact_counts(
      place("-7.18e-22", "1.234632480268582145865483", "1e-20", {ship[0], ship[1], "formula.power=3"}),
      GetParam());
}

TEST_P(DeepFractal, ACentreThatEscapesEarlyStillServes) {
  // The minibrot is at the picture's side, and its pixels outlast the centre many times over.
  Scene scene = at_its_minibrot(place("0", "1", "1e-20", {"formula.max_iterations=100"}));
  scene.set("formula.max_iterations", 3000.0);
  navigation_of(scene.type()).navigate(scene, {.kind = Gesture::Kind::drag, .moved = {0.9, 0.7}});
  ASSERT_LT(exact_count(scene, 13, 10), 400);
  EXPECT_THAT(finish(scene, GetParam()).dataset("/iterations"), ::testing::Contains(3000));
  expect_exact_counts(scene, GetParam());
}

TEST_P(DeepFractal, MinibrotsAreExactPastTheRangeOfFloatsAndDoubles) {
  for (const char* radius : {"1e-19", "1e-160"}) {
    Scene scene = at_its_minibrot(place("0", "1", radius));
    scene.set("formula.max_iterations", 5000.0);
    expect_exact_counts(scene, GetParam());
  }
}

TEST_P(DeepFractal, AJuliaSetIsExactAroundItsCriticalPoint) {
  expect_exact_counts(place("0", "0", "1e-30",
                            {"formula.kind=julia", "formula.julia_re=0", "formula.julia_im=1",
                             "formula.max_iterations=1000"}),
                      GetParam());
}

TEST_P(DeepFractal, ApproximationAndShortcutsChangeNoCount) {
  const auto counts = [&](const char* change) {
    return finish(place("0", "1", "1e-200", {"formula.precision=double", change}), GetParam())
        .dataset("/iterations");
  };
  EXPECT_EQ(counts("formula.approximation=true"), counts("formula.approximation=false"));
  EXPECT_EQ(counts("formula.shortcuts=true"), counts("formula.shortcuts=false"));
}

TEST_P(DeepFractal, TheInteriorIsRecognisedSoALimitOfAnySizeIsQuick) {
  Scene minibrot = at_its_minibrot(place("0", "1", "1e-30"));
  navigation_of(minibrot.type()).navigate(minibrot, {.kind = Gesture::Kind::zoom, .amount = 30});
  for (Scene scene : {minibrot, place("-0.3", "0.2", "1e-50"), place("-1", "0.1", "0.01")}) {
    scene.set("formula.max_iterations", 1e15);
    EXPECT_THAT(finish(scene, GetParam()).dataset("/iterations"), Each(1e15));
  }
}

TEST_P(DeepFractal, CountsGoPast32Bits) {
  // The centre is a fixed point that repels by |2z| = √(1 + 10⁻⁶) a step. Its pull ends within a few times of
  // the distance to its twin, 0.001.
  const Scene scene =
      place("0.5", "0.0005", "2e-1000",
            {"formula.kind=julia", "formula.julia_re=0.25000025", "formula.julia_im=0",
             "formula.max_iterations=1e10", "formula.precision=double", "image.width=2", "image.height=1"});
  const double growth = 0.5 * std::log1p(1e-6);
  EXPECT_THAT(finish(scene, GetParam()).dataset("/iterations"),
              Each(::testing::DoubleNear((997 * std::log(10) - std::log(2)) / growth, 3 / growth)));
}

TEST_P(DeepFractal, TheLimitRisesUntilThePictureIsSettled) {
  const Outcome raised =
      finish(place("0", "1", "1e-300",
                   {"formula.max_iterations=10", "formula.auto_iterations=true", "image.height=20"}),
             GetParam());
  EXPECT_EQ(raised.dataset("/iterations"),
            finish(place("0", "1", "1e-300", {"image.height=20"}), GetParam()).dataset("/iterations"));
}

TEST_P(DeepFractal, TheReferenceIsKeptWhileTheViewStaysNearAndCutToOnePeriod) {
  Scene scene = at_its_minibrot(place("0", "1", "1e-20"));
  const auto period =
      fractal::find_minibrot(fractal::read_view(place("0", "1", "1e-20")), {}, [](double) {}).period;
  scene.set("formula.max_iterations", 3000.0);
  warpglass::Run run(scene, GetParam());
  EXPECT_TRUE(has_stage(run, "reference"));
  EXPECT_THAT(run.snapshot().notes.caption, ::testing::EndsWith(fmt::format("reference of {}", period)));

  navigation_of(scene.type()).navigate(scene, {.kind = Gesture::Kind::zoom, .at = {0.3, 0.2}, .amount = 0.8});
  ASSERT_TRUE(run.apply(scene));
  EXPECT_FALSE(has_stage(run, "reference"));
  EXPECT_EQ(Outcome{run.simulation().results()}.dataset("/iterations").front(), exact_count(scene, 0, 0));

  scene.set("view.center_re", "1e-10");
  ASSERT_TRUE(run.apply(scene));
  EXPECT_TRUE(has_stage(run, "reference"));
}

TEST(DeepFractalReference, ALongOneComesInSlicesWithProgressAndCanBeLeft) {
  warpglass::Run run(place("-1.9", "0", "1e-5000", {"formula.max_iterations=1e7"}), Backend::cpu);
  run.advance();
  const double first = run.progress().part_of_step;
  run.advance();
  EXPECT_GT(run.progress().part_of_step, first);
  EXPECT_THAT(run.snapshot().notes.caption, HasSubstr("computing the reference orbit"));
  ASSERT_TRUE(run.apply(place("1", "1", "0.01")));
  run.advance_to();
  EXPECT_THAT(Outcome{run.simulation().results()}.dataset("/iterations"), Each(2));
}

TEST(DeepFractalMethod, MeasuredRatesChooseBetweenFloatAndDouble) {
  const auto method = [](const char* radius, double (*double_cost)()) {
    return fractal::choose_method(fractal::read_view(place("0", "1", radius)), double_cost);
  };
  const auto data_centre = [] { return 2.0; };
  const auto consumer = [] { return 64.0; };
  EXPECT_EQ(method("0.1", data_centre), (fractal::Method{false, false}));
  EXPECT_EQ(method("1e-7", data_centre), (fractal::Method{false, true}));
  EXPECT_EQ(method("1e-7", consumer), (fractal::Method{true, false}));
  EXPECT_EQ(method("1e-900", data_centre), (fractal::Method{true, true}));
  EXPECT_EQ(method("1e-900", consumer), (fractal::Method{true, false}));
}

TEST(Minibrot, NewtonFindsTheAirplaneInEachFormula) {
  // The real root of c³ + 2c² + c + 1. On the real axis the three formulas are one.
  for (const char* kind : {"formula.kind=mandelbrot", "formula.kind=burning_ship", "formula.kind=tricorn"}) {
    const auto found =
        fractal::find_minibrot(fractal::read_view(place("-1.76", "0.001", "0.3", {kind})), {}, [](double) {});
    EXPECT_EQ(found.period, 3) << kind;
    EXPECT_THAT(found.re, ::testing::StartsWith("-1.75487766624669")) << kind;
    EXPECT_NEAR(std::stod(found.im), 0, 1e-15) << kind;
  }
}

TEST(Minibrot, ADeepOneIsFramedWhole) {
  for (const char* power : {"formula.power=2", "formula.power=3"}) {
    const Scene scene =
        at_its_minibrot(dive(place("0", "0", "1.5", {power, "formula.max_iterations=2000"}), -25));
    const auto limit = static_cast<std::int64_t>(scene.entry("formula").number("max_iterations"));
    EXPECT_EQ(exact_count(scene, 13, 10), limit);
    EXPECT_EQ(exact_count(scene, 13.5, 10.5), limit);
    for (const auto& [column, row] : {std::pair{0, 0}, {26, 0}, {0, 20}, {26, 20}}) {
      EXPECT_LT(exact_count(scene, column, row), limit);
    }
  }
  EXPECT_THROW(at_its_minibrot(place("3", "3", "1e-5")), RunError);
}

}  // namespace
}  // namespace warpglass::test
