#include "compute/lab/profile/report/profile_folder.hpp"

#include "compute/core/text.hpp"
#include "compute/io/text_file.hpp"
#include "compute/lab/profile/report/profile_html.hpp"
#include "compute/lab/profile/report/profile_json.hpp"
#include "compute/lab/profile/report/profile_text.hpp"
#include "compute/lab/profile/report/timeline_json.hpp"

namespace warpglass::lab::profiler {
namespace {

constexpr const char* profile_file = "profile.json";
constexpr const char* report_file = "report.html";
constexpr const char* trace_file = "trace.json";

constexpr std::size_t largest_profile_bytes = 100'000'000;
constexpr std::size_t largest_trace_bytes = 200'000'000;

}  // namespace

OutputPlan plan_profile_folder(const std::string& folder, const InputFiles& inputs) {
  prepare_folder(folder);
  return {.folder = folder, .files = {{profile_file}, {report_file}, {trace_file}}, .inputs = inputs};
}

void save_profile(const Profile& profile, const Profile* baseline, OutputSet& output) {
  output.write(
      [&](FileBatch& batch) {
        batch.add(profile_file).write(profile_to_json(profile));
        batch.add(report_file).write(profile_html(profile, baseline));
        batch.add(trace_file).write(timeline_to_json(profile.timeline, command_text(profile)));
      },
      OutputSet::Rescue::rewrite);
}

bool is_saved_profile(const std::string& path) {
  std::error_code error;
  return lower_case(path).ends_with(".json") ||
         std::filesystem::is_regular_file(std::filesystem::path(path) / profile_file, error);
}

Profile load_profile(const std::string& path, WithTimeline with_timeline) {
  std::error_code error;
  std::filesystem::path file = path;
  file = std::filesystem::is_directory(file, error) ? file / profile_file : file;
  file = file.filename() == trace_file ? file.parent_path() / profile_file : file;
  Profile profile = profile_from_json(read_text_file(file, "a profile", largest_profile_bytes), file);

  // A profile under another name is a copy, and the trace beside it may be another's.
  const std::filesystem::path trace = file.parent_path() / trace_file;
  if (with_timeline == WithTimeline::yes && file.filename() == profile_file &&
      std::filesystem::exists(trace, error)) {
    profile.timeline = timeline_from_json(read_text_file(trace, "a trace", largest_trace_bytes), trace);
  }
  return profile;
}

}  // namespace warpglass::lab::profiler
