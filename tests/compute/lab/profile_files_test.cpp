// A profile's way in, from the recorder's records, and its way out, to files.

#include <unistd.h>

#include <filesystem>

#include "compute/lab/profile/analysis/analysis.hpp"
#include "compute/lab/profile/record/collector.hpp"
#include "compute/lab/profile/record/elf_module.hpp"
#include "compute/lab/profile/report/profile_folder.hpp"
#include "compute/lab/profile/report/profile_html.hpp"
#include "compute/lab/profile/report/profile_json.hpp"
#include "compute/lab/profile/report/profile_text.hpp"
#include "compute/lab/profile/source_files.hpp"
#include "tests/support/scenes.hpp"
#include "tests/support/slow_programs.hpp"

namespace warpglass::test {
namespace {

using namespace lab::profiler;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(Collector, TenMillionEventsAreKeptInPartAndScaledBack) {
  constexpr std::uint32_t launches = 5'000'000;
  constexpr std::uint32_t delay = 500;  // work arrives after its call
  constexpr std::int64_t period = 20'000;
  Collector collector;
  const int process = collector.add_process(1);
  const auto send = [&](recorder::RecordType type, const auto& record) {
    collector.add(process, type, std::as_bytes(std::span(&record, 1)));
  };
  send(recorder::RecordType::kernel, recorder::Kernel{.block_threads = 256});
  for (std::uint32_t i = 1; i <= launches + delay; ++i) {
    if (i <= launches) {
      send(recorder::RecordType::call,
           recorder::Call{
               .start = period * i, .end = period * i + 3000, .correlation = i, .kind = CallKind::launch});
    }
    if (const std::uint32_t done = i - delay; i > delay) {
      send(recorder::RecordType::work,
           recorder::Work{period * done + 5000, period * done + 15'000, 1000, done, 7, 1});
    }
  }
  Recording recording{.limits = recorded_program("streaming").limits};
  collector.finish(0, recording);
  EXPECT_LE(recording.calls.size() + recording.work.size(),
            (EventStore::max_blocks + 1) * EventStore::block_events);
  EXPECT_EQ(recording.work.size(), recording.calls.size());
  EXPECT_EQ(recording.calls_left_out + static_cast<double>(recording.calls.size()), launches);

  const Profile profile = analyze(recording);
  EXPECT_NEAR(profile.frames, launches, 10);
  EXPECT_NEAR(profile.seconds, 1e-9 * period * launches, 0.01);
}

TEST(LiveMeter, GivesTheMeanFrameWithItsIdleTime) {
  LiveMeter meter;
  std::int64_t time = 1;
  const auto run = [&](int frames) {
    for (int i = 0; i < frames; ++i, time += 1'000'000) {
      meter.add(0, {.start = time, .end = time + 100'000, .name = 1}, "_Z4stepPf");
      meter.add(0, {.start = time + 200'000, .end = time + 300'000, .name = 1}, "_Z4stepPf");
      meter.add(0, {.start = time + 400'000, .end = time + 700'000, .name = 2}, "draw");
    }
    return meter.take();
  };
  EXPECT_FALSE(run(3)) << "nothing has recurred yet";
  const FrameTiming frame = run(10).value();
  EXPECT_NEAR(frame.find("step")->milliseconds, 0.2, 1e-9);
  EXPECT_NEAR(frame.find("draw")->milliseconds, 0.3, 1e-9);
  EXPECT_NEAR(frame.find("GPU idle")->milliseconds, 0.5, 1e-9);
}

TEST(ElfModule, GivesTheLinesOfInlinedCallsAndNamesALibrarysFunction) {
  const ScratchFolder folder;
  folder.write("p.cpp", R"(#include <cstdio>
#include <unistd.h>
extern char __executable_start;
[[gnu::noipa]] void mark() { std::printf("%td\n", (char*)__builtin_return_address(0) - &__executable_start); }
[[gnu::always_inline]] inline void inner() {
  mark();
  usleep(1);
}
int main() {
  inner();
})");
  const std::string build =
      "cd '" + folder.path().string() + "' && c++ -O2 -g -fPIE -pie p.cpp -o p && ./p > address";
  ASSERT_EQ(std::system(build.c_str()), 0);
  const std::uint64_t after_mark = std::stoull(read_file(folder / "address"));

  const ElfModule module(folder / "p");
  std::vector<std::string> frames;
  for (const SourceFrame& frame : module.frames_at(after_mark - 1)) {
    frames.push_back(frame.function + " " + place_text(frame.place));
  }
  EXPECT_THAT(frames, ::testing::ElementsAre("inner p.cpp:6", "main p.cpp:10"));
  EXPECT_EQ(module.imported_callee(after_mark), "");
  std::string callees;
  for (std::uint64_t address = after_mark + 1; address < after_mark + 16; ++address) {
    callees += module.imported_callee(address);
  }
  EXPECT_EQ(callees, "usleep");
  EXPECT_EQ(ElfModule(folder / "missing").frames_at(after_mark).at(0).function, "");
}

class SavedProfile : public ::testing::Test {
 protected:
  SavedProfile() { add_excerpts(profile); }

  void save() {
    OutputSet output(plan_profile_folder(folder / "out"));
    save_profile(profile, nullptr, output);
  }

  std::string refusal_of(const std::string& text) const {
    try {
      load_profile(folder.write("bad.json", text), WithTimeline::no);
    } catch (const InputError& error) {
      return error.what();
    }
    return "accepted";
  }

  ScratchFolder folder;
  Profile profile = analyze(recorded_program("residual"));
};

TEST_F(SavedProfile, ReopensWhole) {
  save();
  const Profile reopened = load_profile(folder / "out", WithTimeline::yes);
  EXPECT_EQ(profile_text(reopened), profile_text(profile));
  EXPECT_EQ(profile_to_json(reopened), profile_to_json(profile));
  EXPECT_THAT(profile_html(reopened, nullptr), HasSubstr("// residual</mark>"));

  std::vector<std::string> tracks;
  ASSERT_EQ(reopened.timeline.tracks.size(), profile.timeline.tracks.size());
  for (std::size_t i = 0; i < profile.timeline.tracks.size(); ++i) {
    const Timeline::Track& track = reopened.timeline.tracks[i];
    ASSERT_EQ(track.slices.size(), profile.timeline.tracks[i].slices.size());
    EXPECT_NEAR(track.slices.back().start, profile.timeline.tracks[i].slices.back().start, 1e-9);
    tracks.push_back(reopened.timeline.labels[track.slices.back().label].name);
  }
  EXPECT_THAT(tracks, ::testing::IsSupersetOf({"frame", "iteration", "download"}));
}

TEST_F(SavedProfile, ReplacesOnlyItself) {
  save();
  save();
  folder.write("out/report.html", "mine");
  EXPECT_THROW(save(), InputError);
  EXPECT_EQ(read_file(folder / "out/report.html"), "mine");
}

TEST_F(SavedProfile, AProgramsTextStaysText) {
  const std::string hostile = "<script>\x1b[2J";
  profile.command = {hostile};
  profile.findings.at(0).text = profile.frame.stages.at(0).name = hostile;
  profile.sources.at(0).text = hostile + "\n" + profile.sources.at(0).text;
  EXPECT_THAT(profile_html(profile, &profile), AllOf(Not(HasSubstr("<script")), HasSubstr("&#60;script")));
  EXPECT_THAT(profile_text(profile), Not(HasSubstr("\x1b")));
}

TEST_F(SavedProfile, ABadFileNamesItsFault) {
  EXPECT_THAT(refusal_of("{\"seconds\": 1"), HasSubstr("bad.json: not valid JSON"));
  EXPECT_THAT(refusal_of("{\"cases\": []}"), HasSubstr("this is not a profile"));
  EXPECT_THAT(refusal_of(R"({"seconds": "long", "findings": []})"), HasSubstr("seconds: expected a number"));
  EXPECT_THAT(refusal_of(R"({"format": 2, "seconds": 1, "findings": []})"), HasSubstr("newer Warpglass"));
  EXPECT_EQ(refusal_of("\xef\xbb\xbf{\"seconds\": 1,\r\n\"findings\": []}"), "accepted");
}

}  // namespace
}  // namespace warpglass::test
