#include <algorithm>
#include <numeric>
#include <random>

#include "compute/core/capabilities/still_image.hpp"
#include "compute/core/device/device_cache.hpp"
#include "compute/core/files/atomic_file.hpp"
#include "compute/lab/cases.hpp"
#include "compute/lab/cases/user_field.hpp"
#include "compute/lab/limits/measure_limits.hpp"
#include "compute/lab/measure/comparison.hpp"
#include "compute/lab/measure/scene_trial.hpp"
#include "compute/lab/measure/tuner.hpp"
#include "compute/lab/report/charts.hpp"
#include "compute/lab/report/html.hpp"
#include "compute/lab/report/json.hpp"
#include "compute/lab/report/source_diff.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::ThrowsMessage;

TEST(Sampling, TheIntervalHasTheRanksOfTheSignTestsTable) {
  for (const auto& [count, low_rank] : {std::pair{6, 1}, {10, 2}, {20, 6}, {100, 40}}) {
    std::vector<double> ranks(count);
    std::iota(ranks.rbegin(), ranks.rend(), 1);
    const lab::Estimate estimate = lab::estimate(ranks);
    EXPECT_EQ(estimate.median, 0.5 * (count + 1));
    EXPECT_EQ(estimate.low, low_rank);
    EXPECT_EQ(estimate.high, count + 1 - low_rank);
  }
}

TEST(Sampling, TheIntervalHoldsASkewedMedianNineteenTimesInTwenty) {
  std::mt19937 random(1);
  std::exponential_distribution<double> delay;
  int held = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<double> samples(41);
    std::generate(samples.begin(), samples.end(), [&] { return delay(random); });
    const lab::Estimate estimate = lab::estimate(samples);
    held += estimate.low <= std::log(2) && std::log(2) <= estimate.high ? 1 : 0;
  }
  EXPECT_GE(held, 1900);
  EXPECT_LE(held, 1980);
}

TEST(Sampling, DropsTheFirstCallAndGoesOnUntilTheSpreadSettles) {
  constexpr lab::StoppingCriterion endless{.warm_up = 0, .minimum = 0, .maximum = 1000};
  int calls = 0;
  const lab::Estimate steady = lab::sample([&] { return calls++ == 0 ? 500.0 : 2.0; }, endless);
  EXPECT_EQ(steady.samples, 10);
  EXPECT_EQ(steady.p90, 2);

  std::mt19937 random(1);
  std::normal_distribution<double> noise(2, 0.1);
  const lab::Estimate noisy = lab::sample([&] { return noise(random); }, endless);
  EXPECT_TRUE(noisy.settled);
  EXPECT_GT(noisy.samples, 80) << "1% of 2 takes about (1.96 × 1.25 × 0.1 / 0.02)² = 150";
  EXPECT_NEAR(noisy.median, 2, 0.04);
}

TEST(Sampling, OverlappingIntervalsAreNoDifferent) {
  EXPECT_EQ(lab::verdict({1, 0.9, 1.2}, {1.3, 1.1, 1.4}), "no different");
  EXPECT_EQ(lab::verdict({1, 1, 1}, {3.4, 3.3, 3.5}), "3.4 times faster");
  EXPECT_EQ(lab::verdict({1.05, 1.04, 1.06}, {1, 1, 1}), "5% slower");
}

TEST(SizeSweep, FindsWhereAFixedCostIsOvertaken) {
  const std::vector<double> sizes{1, 10, 100, 1000};
  EXPECT_NEAR(lab::crossover(sizes, {30, 30, 30, 30}, sizes), 30, 1e-9);
  EXPECT_EQ(lab::crossover(sizes, {0.5, 5, 50, 2000}, sizes), 0) << "it must stay ahead";
  EXPECT_EQ(lab::crossover(sizes, {0.5, 5, 50, 500}, sizes), 1);
}

class Constant final : public lab::Trial {
 public:
  Constant(Queue& queue, std::vector<float> values) : Trial(queue), values_(std::move(values)) {}
  void frame() override { const auto scope = queue().measure({"nothing"}); }
  std::vector<float> result() override { return values_; }

 private:
  std::vector<float> values_;
};

TEST(Comparison, CatchesAWrongVariantAndSaysWhyOneDidNotRun) {
  lab::Workbench bench({.quick = true});
  const auto giving = [&](const char* name, const std::vector<float>& values) {
    return lab::Variant{.name = name, .make = [&bench, values] {
                          return std::make_unique<Constant>(bench.queue(Backend::cpu), values);
                        }};
  };
  const lab::Variant absent{
      .name = "absent", .make = []() -> std::unique_ptr<lab::Trial> { throw lab::Unavailable("no abacus"); }};
  lab::Comparison comparison{
      .name = "test",
      .agreement = {0.01},
      .expected = [](std::size_t i) { return static_cast<double>(i); },
      .variants = {absent, giving("right", {0, 1, 2}), giving("near", {0, 1, 2.005F}),
                   giving("wrong", {0, 1, 3}), giving("nan", {0, 1, NAN}), giving("short", {0, 1})}};
  lab::Case result;
  lab::run_comparison(comparison, bench, result);
  std::vector<std::optional<bool>> matches;
  matches.reserve(result.variants.size());
  for (const lab::VariantResult& variant : result.variants) {
    matches.push_back(variant.matches);
  }
  EXPECT_THAT(matches, ElementsAre(std::nullopt, true, true, false, false, false));
  EXPECT_EQ(result.variants[0].skipped, "no abacus");

  comparison.variants = {giving("wrong from the start", {0, 1, 3})};
  lab::run_comparison(comparison, bench, result);
  EXPECT_EQ(result.variants.back().matches, false);
}

class Cases : public ::testing::TestWithParam<const char*> {
 protected:
  /// Expects a unique name, and a source that differs from that of an existing variant.
  static void expect_well_formed(const lab::Case& result, const lab::VariantResult& variant) {
    EXPECT_EQ(result.find(variant.comparison, variant.short_name), &variant);
    if (!variant.follows.empty()) {
      const lab::VariantResult* before = result.find(variant.comparison, variant.follows);
      ASSERT_NE(before, nullptr);
      EXPECT_TRUE(before->source != variant.source || before->backend != variant.backend);
    }
  }
};

TEST_P(Cases, EveryVariantThatCanRunHereGivesTheSameResult) {
  lab::Workbench bench({.quick = true});
  const lab::Case result = lab::run_case(*lab::find_case_type(GetParam()), bench);
  EXPECT_GE(result.variants.size(), 8);
  EXPECT_THAT(result.findings, Not(IsEmpty()));
  for (const lab::VariantResult& variant : result.variants) {
    SCOPED_TRACE(variant.name() + ": " + variant.skipped + variant.check);
    expect_well_formed(result, variant);
    if (variant.backend == "cuda" && !gpu_info().usable) {
      EXPECT_THAT(variant.skipped, HasSubstr(gpu_info().why_not));
    } else {
      EXPECT_EQ(variant.matches, true);
      EXPECT_GT(variant.time.median, 0);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Lab, Cases,
                         ::testing::Values("mandelbrot", "fdtd-update", "cloth-force", "spheres", "sdf",
                                           "path-tracer"));

BACKEND_SUITE(Counting);

TEST_P(Counting, AFractalsFlopsAreThoseOfTheIterationsThatItRan) {
  const auto iterations_run = [&](const Overrides& overrides, double& counted) {
    Scene scene = example("mandelbrot", overrides);
    scene.type().still_image->resize(scene, 96, 64);
    warpglass::Run run(scene, GetParam());
    run.advance_to();
    const double flops = summarize(run.queue().take_frames()).at(0).total.flops;
    const std::vector<double> counts = Outcome{run.simulation().results()}.dataset("/iterations");
    counted = std::accumulate(counts.begin(), counts.end(), 0.0);
    return flops / 7;
  };
  double counted = 0;
  const double all = iterations_run({"formula.shortcuts=false"}, counted);
  EXPECT_EQ(all, counted);
  EXPECT_LT(iterations_run({}, counted), 0.4 * all) << "the main bulbs alone hold nine tenths of the set";
}

Overrides small(const std::string& name) {
  if (name == "tissue") {
    return {"grid.cell=0.008", "time.duration=1e-9"};
  }
  return name == "drape" ? Overrides{"body.0.vertices=[19, 23]", "time.duration=0.1"}
                         : Overrides{"image.width=150", "image.height=70"};
}

TEST_P(Counting, EveryStageOfEverySimulationHasAPlaceOnTheRoofline) {
  lab::Workbench bench({.quick = true});
  for (const char* name : {"julia", "tissue", "drape", "marbles"}) {
    const lab::Case result = lab::bench_scene(example(name, small(name)), GetParam(), bench);
    for (const StageTiming& stage : result.variants.at(0).frame.stages) {
      EXPECT_TRUE(stage.bytes > 0 && (stage.flops > 0 || stage.crosses_bus)) << name << ", " << stage.name;
      EXPECT_EQ(stage.kernel.registers > 0, GetParam() == Backend::cuda && !stage.crosses_bus)
          << name << ", " << stage.name;
    }
  }
}

TEST(UserFields, LookTheSameAsShadersAndInTheRayTracer) {
  lab::Workbench bench({.quick = true});
  lab::Case result;
  lab::compare_user_field(scene_of("raytracer", R"(image = {width = 96, height = 56}
render.time = 2
object = [{}, {shape = "sdf", translate = [0.5, 0, 0], rotate = [20, 0, 40], scale = 1.5, uniforms = "size = 1, 0.5, 0.7", distance = """
uniform vec3 size;
vec2 map(vec3 p) { p.xz *= mat2(cos(iTime), sin(iTime), -sin(iTime), cos(iTime)); return vec2(round_box(p, size, 0.3), 1); }
void main() { gl_FragColor = vec4(map(gl_FragCoord.xyz).x); }"""}])"),
                          bench, result);
  ASSERT_EQ(result.variants.size(), 5);
  for (const lab::VariantResult& variant : result.variants) {
    EXPECT_FALSE(variant.failed) << variant.name() << ": " << variant.skipped;
    EXPECT_EQ(variant.skipped.empty(), variant.backend != "cuda" || gpu_info().usable) << variant.name();
  }
}

BACKEND_SUITE(Tuning);

TEST_P(Tuning, NoShapeChangesAFrame) {
  for (const char* name : {"julia", "tissue", "drape", "marbles"}) {
    warpglass::Run run(example(name, small(name)), GetParam());
    const auto pixels = [&] {
      run.rewind();
      run.advance_to(3);
      return run.snapshot().image.pixels;
    };
    const std::vector<Rgba> default_shape = pixels();
    const auto kernels = run.queue().shapes().uses();
    for (std::size_t turn = 0; turn < (GetParam() == Backend::cuda ? 22 : 5); ++turn) {
      LaunchShapes::Preferences shapes;
      for (const auto& [kernel, use] : kernels) {
        const auto& candidates = candidate_shapes(use.default_shape.family);
        shapes[kernel] = candidates[turn % candidates.size()];
      }
      run.queue().shapes().prefer(shapes);
      EXPECT_TRUE(pixels() == default_shape) << name << ", turn " << turn;
      EXPECT_EQ(run.queue().shapes().uses().begin()->second.taken,
                shapes[run.queue().shapes().uses().begin()->first]);
    }
  }
}

TEST_P(Tuning, ALaterRunTakesWhatIsRememberedUnlessItIsNoCandidate) {
  const Scene scene = example("julia", small("julia"));
  const auto shape_taken = [&] {
    warpglass::Run run(scene, GetParam());
    run.snapshot();
    return run.queue().shapes().uses().at("fractal::ColorPixels").taken;
  };
  const LaunchShape default_shape = shape_taken();
  const LaunchShape other = candidate_shapes(default_shape.family).back();
  remember_shapes(GetParam(), {{"fractal::ColorPixels", other}});
  EXPECT_EQ(shape_taken(), other);
  remember_shapes(GetParam(), {{"fractal::ColorPixels", {default_shape.family, 4099, 7}}});
  EXPECT_EQ(shape_taken(), default_shape);
  remember_shapes(GetParam(), {});
}

TEST(Tuner, KeepsOnlyAClearWinner) {
  const LaunchShape default_shape{};
  const LaunchShape few{LaunchShape::Family::tasks, 8};
  const LaunchShape many{LaunchShape::Family::tasks, 512};
  const auto time = [](double median, double validity_radius) {
    return lab::Estimate{median, median - validity_radius, median + validity_radius, 0, 0, 9};
  };
  const std::vector<lab::TunedKernel> kernels{
      {"clear", {default_shape, time(10, 1)}, {{few, time(7, 1)}, {many, time(5, 1)}}},
      {"noisy", {default_shape, time(10, 1)}, {{few, time(8, 3)}}}};
  EXPECT_EQ(lab::with_best_shapes({{"noisy", few}, {"untouched", few}}, kernels),
            (LaunchShapes::Preferences{{"clear", many}, {"untouched", few}}));
}

TEST(Limits, AreCachedAndADamagedCacheIsMeasuredAgain) {
  Limits limits = lab::measure_limits(Backend::cpu);
  EXPECT_GT(std::min({limits.memory_bandwidth, limits.cache_bandwidth, limits.float_rate, limits.double_rate,
                      limits.launch_seconds}),
            0);
  limits.float_rate = 12345;
  const std::filesystem::path file = remember_limits(limits);
  EXPECT_EQ(lab::device_limits(Backend::cpu).float_rate, 12345);
  for (const std::string& damage :
       {std::string("{\"format\": 1, \"devices\": ["), std::string(100'000, '['), std::string("7")}) {
    write_atomically(file, damage);
    EXPECT_EQ(recall_limits(Backend::cpu), std::nullopt);
  }
  EXPECT_GT(lab::device_limits(Backend::cpu).float_rate, 12345);
}

TEST(SourceDiff, KeepsChangesWithThreeLinesAroundThem) {
  using Kind = lab::DiffLine::Kind;
  EXPECT_THAT(lab::source_diff("1\n2\n3\n4\nold\n5\n", "1\n2\n3\n4\nnew\n5\n"),
              ElementsAre(lab::DiffLine{Kind::gap, ""}, lab::DiffLine{Kind::same, "2"},
                          lab::DiffLine{Kind::same, "3"}, lab::DiffLine{Kind::same, "4"},
                          lab::DiffLine{Kind::removed, "old"}, lab::DiffLine{Kind::added, "new"},
                          lab::DiffLine{Kind::same, "5"}));
}

lab::Report report_named(const std::string& name) {
  const lab::VariantResult variant{.comparison = name,
                                   .short_name = name,
                                   .change = name,
                                   .backend = "cpu",
                                   .hardware = Backend::cpu,
                                   .source = name,
                                   .matches = false,
                                   .check = name,
                                   .time = {2, 1, 3, 1, 3, 5},
                                   .frame = {.stages = {{name, 1, 1e6, 1e6, 1}}, .spans = {{name, "", 0, 1}}},
                                   .findings = {{"rule", name}}};
  return {name,
          {lab::device_limits(Backend::cpu)},
          true,
          {{name,
            name,
            {variant},
            {name},
            {{name, {.x_label = name, .x = {1, 10}, .series = {{name, {1, 2}}}}, {0}}},
            {{name, name, name, {name}, {name}, {1}}},
            {{name, name}}}}};
}

TEST(Report, SurvivesItsJson) {
  const std::string json = lab::report_to_json(report_named("é \"x\"\n"), lab::Detail::everything);
  const lab::Report read = lab::report_from_json(json, "r.json");
  EXPECT_EQ(lab::report_to_json(read, lab::Detail::everything), json);
  EXPECT_EQ(read.cases.at(0).variants.at(0).frame.stages.at(0).flops, 1e6);
}

TEST(Report, AUsersTextStaysTextInTheHtml) {
  const std::string html = lab::report_to_html(report_named("\"><script>&"));
  EXPECT_THAT(html, Not(HasSubstr("<script")));
  EXPECT_THAT(html, HasSubstr("&#34;&#62;&#60;script&#62;&#38;"));
}

TEST(Report, ABaselineNeedsOnlyNamesAndMediansAndABadOneIsExplained) {
  lab::Report report = report_named("a");
  const auto read = [](const std::string& variant) {
    return lab::report_from_json(R"({"cases": [{"name": "a", "variants": [)" + variant + "]}]}", "old.json");
  };
  EXPECT_EQ(lab::set_baseline(report, read(R"({"name": "a: a", "median_ms": 8})")), 1);
  EXPECT_THAT(lab::bar_chart(report.cases[0].shown("a"), {}), HasSubstr("4.0 times faster"));
  EXPECT_EQ(lab::set_baseline(report, read(R"({"name": "a: a", "median_ms": null})")), 0);

  EXPECT_THAT(
      [&] { read(R"({"median_ms": "8"})"); },
      ThrowsMessage<InputError>(HasSubstr("old.json: cases.0.variants.0.median_ms: expected a number")));
  EXPECT_THAT([&] { read("{\n,}"); }, ThrowsMessage<InputError>(HasSubstr("line 2, column 1")));
  EXPECT_THAT([&] { read(std::string(100'000, '[') + std::string(100'000, ']')); },
              ThrowsMessage<InputError>(HasSubstr("variants.0: expected an object")));
  EXPECT_EQ(lab::set_baseline(report, read(R"({"name": "a: a", "median_ms": 1.7976e308})")), 0);
  EXPECT_THAT([] { lab::report_from_json("{}", "old.json"); },
              ThrowsMessage<InputError>(HasSubstr("no \"cases\"")));
}

}  // namespace
}  // namespace warpglass::test
