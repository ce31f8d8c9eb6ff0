#include <fmt/format.h>

#include <fstream>
#include <map>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "app/cli/tracing_cost.hpp"
#include "compute/core/files/temporary_folder.hpp"
#include "compute/core/text.hpp"
#include "compute/lab/kernel/nvcc.hpp"
#include "compute/lab/limits/measure_limits.hpp"
#include "compute/lab/profile/analysis/analysis.hpp"
#include "compute/lab/profile/record/session.hpp"
#include "compute/lab/profile/report/profile_folder.hpp"
#include "compute/lab/profile/report/profile_json.hpp"
#include "compute/lab/profile/report/profile_text.hpp"
#include "compute/lab/profile/report/recording_json.hpp"
#include "compute/lab/profile/source_files.hpp"

namespace warpglass {
namespace {

namespace profiler = lab::profiler;

/// The device that ran most of a recording's work.
int busiestDevice(const profiler::Recording& recording) {
  std::map<int, double> seconds;
  for (const profiler::Activity& work : recording.work) {
    seconds[recording.streams[work.stream].device] += work.seconds();
  }
  return std::max_element(seconds.begin(), seconds.end(),
                          [](const auto& a, const auto& b) { return a.second < b.second; })
      ->first;
}

/// Adds what is measured once for each GPU. This waits until the program has ended, so as not to disturb it.
void addMeasurements(profiler::Recording& recording) {
  if (!recording.work.empty()) {
    choose_gpu(busiestDevice(recording));
  }
  if (!gpu_info().usable) {
    recording.notes.push_back("Warpglass cannot use a GPU here: " + gpu_info().why_not + ".");
    recording.work.clear();
  } else if (!recording.work.empty()) {
    recording.limits = lab::device_limits(Backend::cuda);
    recording.tracing_cost = tracingCost();
  }
}

profiler::Profile recordAndAnalyze(const ProfileOptions& options) {
  profiler::SessionOptions session{options.command, recorderPath(), options.seconds, options.counters};
  const TemporaryFolder folder;
  if (const std::string& source = options.command.front(); lower_case(source).ends_with(".cu")) {
    session.command.front() = folder.path() / "program";
    lab::build_program(source, options.compilerOptions, session.command.front());
  } else if (!options.compilerOptions.empty()) {
    throw InputError({source}, "--nvcc", "this is for building a .cu file");
  }
  std::ofstream live;
  if (!options.liveFile.empty()) {
    live.open(options.liveFile, std::ios::app);
    session.on_frame = [&](const FrameTiming& frame) {
      live << profiler::frame_to_json(frame) << std::flush;
    };
  }

  profiler::Recording recording = profiler::record_program(session);
  recording.command = options.command;
  addMeasurements(recording);
  profiler::match_calls_in_sources(recording);
  if (!options.recordingFile.empty()) {
    write_atomically(options.recordingFile, profiler::recording_to_json(recording));
  }
  profiler::Profile profile = profiler::analyze(recording);
  profiler::add_excerpts(profile);
  return profile;
}

}  // namespace

int profileCommand(const ProfileOptions& options) {
  if (options.command.empty()) {
    throw InputError({}, "", "name a program, as in: warpglass profile -- ./program ARGUMENTS");
  }
  const bool isSaved = options.command.size() == 1 && profiler::is_saved_profile(options.command.front());
  const InputLog inputs;
  std::optional<profiler::Profile> baseline;
  if (!options.baseline.empty()) {
    baseline = profiler::load_profile(options.baseline, profiler::WithTimeline::no);
  }
  std::optional<OutputSet> output;
  if (!options.folder.empty()) {
    output.emplace(profiler::plan_profile_folder(options.folder, inputs.files()));
  }

  const profiler::Profile profile =
      isSaved ? profiler::load_profile(options.command.front(),
                                       static_cast<profiler::WithTimeline>(output.has_value()))
              : recordAndAnalyze(options);
  std::string text = profiler::profile_text(profile);
  if (baseline) {
    text += printable(fmt::format("\n{}\n", fmt::join(profiler::comparison_lines(*baseline, profile), "\n")));
  }
  // A program that has just run owns the standard output.
  fmt::print(isSaved ? stdout : stderr, "{}", text);
  if (output) {
    exitOnInterrupt();
    profiler::save_profile(profile, baseline ? &*baseline : nullptr, *output);
  }
  return isSaved ? 0 : profile.exit_status;
}

}  // namespace warpglass
