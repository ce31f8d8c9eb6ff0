// The analysis of profiled programs: on timelines whose answers follow from arithmetic, and on runs that were
// recorded on a GPU, against the time that each cure really saved there.

#include <sstream>

#include "compute/lab/profile/analysis/analysis.hpp"
#include "compute/lab/profile/report/profile_text.hpp"
#include "compute/lab/profile/source_files.hpp"
#include "tests/support/scenes.hpp"
#include "tests/support/slow_programs.hpp"

namespace warpglass::test {
namespace {

using namespace lab::profiler;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr double microsecond = 1e-6;

/// An ideal machine. A launch takes 2 µs and its kernel starts after 5; queued kernels are 1 µs apart; and a
/// wait ends 3 µs after the GPU does. Its times are in microseconds.
class Machine {
 public:
  Machine() {
    recording.limits = {.backend = Backend::cuda,
                        .memory_bandwidth = 1e12,
                        .cache_bandwidth = 4e12,
                        .pinned_upload = 5e10,
                        .pinned_download = 5e10,
                        .float_rate = 4e13,
                        .double_rate = 1e12,
                        .launch_seconds = 2e-6,
                        .round_trip_seconds = 8e-6,
                        .processors = 100,
                        .threads_per_processor = 2048,
                        .registers_per_processor = 65536,
                        .shared_bytes_per_processor = 1e5};
    recording.kernels = {{"step", {.block_threads = 256, .registers = 32}}};
    recording.threads = {{1, 1}, {1, 2}};
    recording.streams = {{1, 0, 7}};
  }

  void compute(double time) { host_ += time; }

  void launch(int line, double time) {
    constexpr std::size_t queue_depth = 100;
    const double start = std::max(host_ + 5, gpu_ + 1);
    gpu_ = start + time;
    recording.work.push_back(
        {microsecond * start, microsecond * gpu_, 1e5, static_cast<int>(recording.calls.size())});
    const std::size_t queued = recording.work.size();
    const double room = queued > queue_depth ? recording.work[queued - queue_depth - 1].end / microsecond : 0;
    call("cudaLaunchKernel", CallKind::launch, line, std::max(host_, room) + 2);
  }

  void wait(int line) { call("cudaDeviceSynchronize", CallKind::wait, line, std::max(host_, gpu_) + 3); }

  Recording recording;
  int thread = 0;
  double overhead = 0;  ///< The recorder's own time before each call.

 private:
  void call(const char* name, CallKind kind, int line, double end) {
    recording.sites.resize(std::max<std::size_t>(recording.sites.size(), line + 1));
    recording.sites[line] = {name, "main", {{"ideal.cu", line}}, line};
    recording.calls.push_back({.start = microsecond * host_,
                               .end = microsecond * end,
                               .overhead = microsecond * overhead,
                               .thread = thread,
                               .site = line,
                               .kind = kind});
    host_ = end + overhead;
  }

  double host_ = 1000;
  double gpu_ = 0;
};

double seconds_on(const Profile& profile, const std::string& part) {
  const auto found = std::find_if(profile.critical_path.begin(), profile.critical_path.end(),
                                  [&](const PathShare& each) { return each.name == part; });
  return found == profile.critical_path.end() ? 0 : found->seconds;
}

TEST(Replay, AWaitAfterEachKernelCostsItsRoundTripWhateverTheRecorderAdds) {
  for (const double overhead : {0.0, 4.0}) {
    Machine machine;
    machine.overhead = overhead;
    for (int frame = 0; frame < 1000; ++frame) {
      machine.launch(1, 10);
      machine.wait(2);
    }
    const Profile profile = analyze(machine.recording);
    EXPECT_EQ(profile.frames, 1000);
    EXPECT_NEAR(profile.seconds, 1000 * (5 + 10 + 3) * microsecond, 1e-7);
    EXPECT_NEAR(profile.overhead, overhead / 18, 0.001);
    EXPECT_NEAR(seconds_on(profile, "kernels"), 1000 * 10 * microsecond, 1e-7);
    EXPECT_NEAR(seconds_on(profile, "waiting"), 1000 * 3 * microsecond, 1e-7);
    ASSERT_EQ(profile.findings.size(), 1);
    EXPECT_EQ(profile.findings[0].rule, "waits");
    EXPECT_EQ(profile.findings[0].where, "ideal.cu:2");
    EXPECT_NEAR(profile.findings[0].seconds, 1000 * (18 - 11) * microsecond, 1e-5);
  }
}

TEST(Replay, AFullQueueAndTheWaitForItAreNoFault) {
  Machine machine;
  for (int frame = 0; frame < 1000; ++frame) {
    machine.compute(150);
    machine.launch(1, 200);
  }
  machine.wait(2);
  const Profile profile = analyze(machine.recording);
  EXPECT_THAT(profile.findings, IsEmpty());
  EXPECT_NEAR(profile.seconds / profile.frames, 201 * microsecond, 0.2 * microsecond);
  EXPECT_THAT(profile.verdict, HasSubstr("at its limit"));
}

TEST(Replay, LaunchesThatWereStillQueuedAtAStopDoNotHideAKernelsGain) {
  Machine machine;
  machine.recording.kernels[0].facts.block_threads = 8;
  for (int frame = 0; frame < 1000; ++frame) {
    machine.launch(1, 400);
  }
  machine.recording.work.resize(800);
  const Profile profile = analyze(machine.recording);
  EXPECT_EQ(profile.frames, 800);
  EXPECT_EQ(profile.findings.at(0).rule, "idle-threads");
  EXPECT_NEAR(profile.findings.at(0).share, 1 - 8.0 / 32, 0.01);
}

TEST(Replay, OnlyTheHostsWorkThatTheGpuWaitsForIsSaved) {
  Machine machine;
  for (int frame = 0; frame < 500; ++frame) {
    machine.thread = frame % 2;  // two threads take turns
    machine.compute(498);
    machine.launch(1, 199);
  }
  const Profile profile = analyze(machine.recording);
  ASSERT_EQ(profile.findings.size(), 1);
  EXPECT_EQ(profile.findings[0].rule, "host");
  EXPECT_NEAR(profile.findings[0].seconds / profile.frames, (500 - 200) * microsecond, microsecond);
}

TEST(Frames, TheOuterLoopIsTheFrameAndStartUpStaysApart) {
  Machine machine;
  for (int upload = 0; upload < 5; ++upload) {
    machine.launch(1, 30);
  }
  machine.compute(50'000);
  for (int frame = 0; frame < 41; ++frame) {
    for (int substep = 0; substep < 20; ++substep) {
      machine.launch(2, frame == 0 ? 990 : 99);
    }
    machine.launch(3, 99);
    if (frame % 10 == 9) {
      machine.launch(4, 0);  // a snapshot now and then
    }
  }
  const Profile profile = analyze(machine.recording);
  EXPECT_EQ(profile.frames, 40);
  EXPECT_NEAR(profile.seconds, 40 * 2100 * microsecond, 5 * microsecond);
  EXPECT_NEAR(profile.start_up_seconds, (1000 + 50'000 + 20 * 991 + 100) * microsecond, 50 * microsecond);
}

TEST(Frames, AProgramWithoutALoopOrWithoutWorkStillHasAProfile) {
  Machine machine;
  EXPECT_THAT(profile_text(analyze(machine.recording)), HasSubstr("no call of CUDA"));
  machine.wait(1);
  EXPECT_THAT(profile_text(analyze(machine.recording)), HasSubstr("finished no kernel"));
  machine.launch(2, 700);
  EXPECT_THAT(profile_text(analyze(machine.recording)), HasSubstr("705 µs with no repeating frame"));
}

/// A frame's seconds as written and cured, as measured without the profiler.
std::pair<double, double> true_frame_seconds(const std::string& name) {
  std::pair<double, double> seconds;
  for (const std::string& row : read_lines("tests/compute/recorded/programs/truth.csv")) {
    if (char comma = 0; row.starts_with(name + ",")) {
      std::istringstream(row.substr(name.size() + 1)) >> seconds.first >> comma >> seconds.second;
    }
  }
  return seconds;
}

class RecordedProgram : public ::testing::TestWithParam<SlowProgram> {};

TEST_P(RecordedProgram, TheFirstFindingNamesItsCauseAndLineAndPredictsTheGain) {
  const Profile profile = analyze(recorded_program(GetParam().name));
  SCOPED_TRACE(profile_text(profile));
  ASSERT_FALSE(profile.findings.empty());
  const lab::Finding& first = profile.findings.front();
  EXPECT_EQ(first.rule, GetParam().rule);
  EXPECT_THAT(first.where, HasSubstr(GetParam().line()));

  // The recordings are a few frames long, and the host's speed drifts between runs, so shares are compared.
  const auto [written, cured] = true_frame_seconds(GetParam().name);
  EXPECT_NEAR(first.seconds / profile.seconds / (1 - cured / written), 1, 0.25);

  double accounted = 0;
  for (const PathShare& part : profile.critical_path) {
    accounted += part.seconds;
  }
  EXPECT_NEAR(accounted / profile.seconds, 1, 1e-9);
}

INSTANTIATE_TEST_SUITE_P(Profile, RecordedProgram, ::testing::ValuesIn(slow_programs));

TEST(RecordedPrograms, AHealthyOneIsAtItsLimit) {
  const Profile profile = analyze(recorded_program("streaming"));
  EXPECT_THAT(profile.findings, IsEmpty());
  EXPECT_THAT(profile.verdict, AllOf(HasSubstr("at its limit"), HasSubstr("memory bandwidth")));
  EXPECT_NEAR(profile.seconds / profile.frames / true_frame_seconds("streaming").first, 1, 0.03);
}

TEST(RecordedPrograms, TheCountersAreThoseThatTheSourceImplies) {
  const StageTiming stage = analyze(recorded_program("by-columns")).frame.stages.at(0);
  constexpr double items = 4096.0 * 4096;
  EXPECT_NEAR(stage.flops, items, 1);
  EXPECT_NEAR(stage.counters.requested_bytes, 8 * items, 1);
  EXPECT_NEAR(stage.counters.sectors / stage.counters.requests, 32, 1e-6);
  EXPECT_NEAR(analyze(recorded_program("uneven-loops")).frame.stages.at(0).counters.active_lanes(), 1.0 / 8,
              0.01);
}

TEST(RecordedPrograms, SamplesNameWhatTheHostDoes) {
  EXPECT_THAT(analyze(recorded_program("host-loop")).findings.at(0).text, HasSubstr("in solve_on_host"));
  EXPECT_THAT(analyze(recorded_program("sleeping")).findings.at(0).text,
              HasSubstr("blocked in clock_nanosleep"));
}

TEST(RecordedPrograms, WithoutCountersAKernelIsNotJudgedButTheRestIs) {
  const auto uncounted = [](const char* name) {
    Recording recording = recorded_program(name);
    for (RecordedKernel& kernel : recording.kernels) {
      kernel.counters = {};
    }
    return analyze(recording);
  };
  EXPECT_THAT(uncounted("by-columns").verdict, HasSubstr("needs hardware counters"));
  EXPECT_EQ(uncounted("one-block").findings.at(0).rule, "little-work");
  EXPECT_EQ(uncounted("scratch").findings.at(0).rule, "allocation");
}

TEST(RecordedPrograms, WithoutDebugInformationOnlyACallThatTheSourceHasOnceGetsALine) {
  const auto where = [](const char* name) {
    Recording recording = recorded_program(name);
    for (CallSite& site : recording.sites) {
      site = {site.callee, "main", {}, site.group};
    }
    match_calls_in_sources(recording);
    EXPECT_THAT(recording.notes, Contains(HasSubstr("-g")));
    return analyze(recording).findings.at(0).where;
  };
  EXPECT_EQ(where("one-block"), (SlowProgram{"one-block"}.line()));
  EXPECT_EQ(where("synchronizing"), "main");
}

}  // namespace
}  // namespace warpglass::test
