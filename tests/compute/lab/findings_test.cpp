#include "compute/lab/findings/findings.hpp"

#include <algorithm>

#include "compute/core/timing/roofline.hpp"
#include "compute/lab/report/json.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

/// Round figures, so that each expected value can be worked out by hand.
Limits round_gpu() {
  return {.backend = Backend::cuda,
          .memory_bandwidth = 1e12,
          .cache_bandwidth = 4e12,
          .pinned_upload = 5e10,
          .pinned_download = 5e10,
          .float_rate = 4e13,
          .double_rate = 1e12,
          .launch_seconds = 2e-6,
          .cache_bytes = 4e7,
          .processors = 100,
          .threads_per_processor = 2048,
          .registers_per_processor = 65536,
          .shared_bytes_per_processor = 1e5};
}

/// A stage that fills the GPU, and has no flaw.
StageTiming kernel(double milliseconds, double bytes, double flops) {
  return {
      .name = "work",
      .milliseconds = milliseconds,
      .bytes = bytes,
      .flops = flops,
      .launches = 1,
      .kernel = {
          .block_threads = 256, .blocks = 1e5, .busy_threads = 256e5, .registers = 32, .resident_blocks = 8}};
}

lab::Finding finding(const std::string& rule, const FrameTiming& frame) {
  const std::vector<lab::Finding> all = lab::find_causes(frame, round_gpu());
  const auto found =
      std::find_if(all.begin(), all.end(), [&](const lab::Finding& each) { return each.rule == rule; });
  return found == all.end() ? lab::Finding{} : *found;
}

TEST(Roofline, TheLimitThatTakesLongestBinds) {
  const auto bound = [](const StageTiming& stage) { return place(stage, round_gpu()).text(); };
  EXPECT_EQ(bound(kernel(2, 1e9, 1e9)), "50% of memory");
  EXPECT_EQ(bound(kernel(2, 1e9, 6e10)), "75% of float");
  EXPECT_EQ(bound(kernel(0.01, 1e7, 0)), "25% of L2");
  EXPECT_EQ(bound(kernel(0.5, 1e9, 0)), "50% of L2") << "memory could not have kept up";
  EXPECT_EQ(bound(kernel(0.004, 100, 100)), "50% of launch");
  EXPECT_EQ(bound(kernel(1, 4e6, 0)), "0.1% of L2")
      << "launching takes longer than those bytes, but explains nothing";
  EXPECT_EQ(bound({.milliseconds = 2, .flops = 1e9, .launches = 1, .double_share = 1}), "50% of double");
  EXPECT_EQ(bound({.milliseconds = 1, .bytes = 1e7, .launches = 1, .crosses_bus = true}), "20% of bus");
  EXPECT_EQ(bound({.milliseconds = 1, .launches = 1, .on_host = true}), "on the host");
}

TEST(Findings, AGainIsAmdahlsLaw) {
  const StageTiming copy{
      .name = "read back", .milliseconds = 7.1, .bytes = 1e8, .launches = 1, .crosses_bus = true};
  const FrameTiming frame{.stages = {kernel(2.9, 2.9e9 / 2, 1), copy}};
  EXPECT_THAT(finding("transfers", frame).text, HasSubstr("71% of this frame is read back"));
  EXPECT_THAT(finding("transfers", frame).text, HasSubstr("without it, at most 3.4 times faster"));
  EXPECT_NEAR(finding("bandwidth", frame).max_gain, 10 / (7.1 + 1.45), 1e-9);
  EXPECT_EQ(lab::find_causes(frame, round_gpu()).front().rule, "transfers");
}

TEST(Findings, ASlowStageOnTheCpuIsExplainedByItsOwnThreadsAndRate) {
  Limits cpu = round_gpu();
  cpu.backend = Backend::cpu;
  cpu.processors = 8;
  cpu.float_rate = 8e11;
  const auto text = [&](double flops, double busy_threads) {
    const StageTiming stage{"work", 1000, 0, flops, 1, 0, false, true, {.busy_threads = busy_threads}};
    return lab::find_causes({.stages = {stage}}, cpu).at(0).text;
  };
  EXPECT_THAT(text(9e10, 1),
              ::testing::AllOf(HasSubstr("keeps 1.0 of 8 threads busy"), Not(HasSubstr("vectors"))));
  EXPECT_THAT(text(3.2e10, 8),
              HasSubstr(": a thread does 4 GFLOP/s of its 100 GFLOP/s, which is no more than code without"));
  EXPECT_THAT(text(2.4e11, 8), HasSubstr("70% of its multiply-add slots"));
}

TEST(Findings, NoCureGoesPastTheLimitThatBinds) {
  StageTiming stage = kernel(10, 2e9, 0);  // 2 ms at the memory's limit
  stage.kernel.active_lanes = 0.5;
  EXPECT_NEAR(finding("divergence", {.stages = {stage}}).max_gain, 2, 1e-9);
  stage.kernel.active_lanes = 0.05;
  EXPECT_NEAR(finding("divergence", {.stages = {stage}}).max_gain, 5, 1e-9);

  StageTiming in_double = kernel(10, 1e9, 1e10);
  in_double.double_share = 1;
  EXPECT_NEAR(finding("doubles", {.stages = {in_double}}).max_gain, 10, 1e-9) << "not the 40 of the rates";
}

TEST(Findings, OccupancyNamesWhatHoldsItDown) {
  StageTiming stage = kernel(10, 1e9, 0);
  stage.kernel.resident_blocks = 2;
  stage.kernel.registers = 128;
  EXPECT_THAT(finding("occupancy", {.stages = {stage}}).text,
              HasSubstr("25% occupancy, held down by 128 registers"));
  stage.kernel.registers = 32;
  stage.kernel.shared_bytes = 48'000;
  EXPECT_THAT(finding("occupancy", {.stages = {stage}}).text, HasSubstr("48 kB of shared memory"));
  stage.milliseconds = 1.1;
  EXPECT_EQ(finding("occupancy", {.stages = {stage}}).rule, "") << "it is at the memory's limit regardless";
}

TEST(Findings, NothingIsSaidOfNothingOrOfAMinorStage) {
  EXPECT_THAT(lab::find_causes({}, round_gpu()), IsEmpty());
  StageTiming minor = kernel(0.1, 1, 1);
  minor.name = "minor";
  minor.kernel.spill_bytes = 500;
  EXPECT_EQ(finding("spills", {.stages = {kernel(10, 1e10, 0), minor}}).rule, "");
}

/// A timeline that was recorded on an H100 from code with a known flaw, and one from code without it.
struct RuleCase {
  const char* rule;
  const char* with_flaw;
  const char* without;
  bool is_its_cure = false;  ///< The second does the same work as the first.
};

class Recorded : public ::testing::TestWithParam<RuleCase> {
 protected:
  static std::vector<lab::Finding> findings_of(const std::string& name) {
    FrameTiming frame = frame_of(name);
    for (StageTiming& stage : frame.stages) {
      stage.name = "anonymous";
    }
    return lab::find_causes(frame, *report().limits_of(Backend::cuda));
  }

  static std::vector<std::string> rules_of(const std::string& name) {
    std::vector<std::string> rules;
    for (const lab::Finding& each : findings_of(name)) {
      rules.push_back(each.rule);
    }
    return rules;
  }

  static const lab::Report& report() {
    static const lab::Report recorded = lab::load_report("tests/compute/recorded/h100.json");
    return recorded;
  }

  static const FrameTiming& frame_of(const std::string& name) {
    const lab::VariantResult* found = report().cases.at(0).find("", name);
    if (found == nullptr) {
      throw std::runtime_error("nothing was recorded as " + name);
    }
    return found->frame;
  }
};

TEST_P(Recorded, ItsRuleFiresOnTheFlawAloneAndTheCureGainsNoMoreThanItSays) {
  const auto [rule, with_flaw, without, is_its_cure] = GetParam();
  EXPECT_THAT(rules_of(with_flaw), Contains(rule));
  EXPECT_THAT(rules_of(without), Not(Contains(rule)));
  for (const lab::Finding& each : findings_of(with_flaw)) {
    if (is_its_cure && each.rule == rule) {
      EXPECT_LE(frame_of(with_flaw).wall_milliseconds / frame_of(without).wall_milliseconds, each.max_gain);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    Rules, Recorded,
    ::testing::Values(RuleCase{"transfers", "mandelbrot, read back", "mandelbrot", true},
                      RuleCase{"host", "spheres, interop", "spheres, left on the GPU"},
                      RuleCase{"launches", "forces on 4096 vertices", "fdtd"},
                      RuleCase{"little-work", "mandelbrot at 256", "mandelbrot"},
                      RuleCase{"idle-threads", "blocks of 8 threads", "blocks of 256 threads", true},
                      RuleCase{"idle-threads", "blocks of 8 threads", "spheres, left on the GPU"},
                      RuleCase{"occupancy", "100 kB of shared memory", "blocks of 256 threads", true},
                      RuleCase{"spills", "median, in local memory", "median, in registers", true},
                      RuleCase{"spills", "median, in 24 registers", "median, in registers", true},
                      RuleCase{"doubles", "ripples, with double literals", "ripples, in float", true},
                      RuleCase{"bandwidth", "fdtd", "mandelbrot"},
                      RuleCase{"bandwidth", "transpose", "ripples, in float"},
                      RuleCase{"compute", "mandelbrot", "fdtd"}));

}  // namespace
}  // namespace warpglass::test
