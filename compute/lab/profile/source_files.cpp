#include "compute/lab/profile/source_files.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "compute/core/text.hpp"
#include "compute/io/text_file.hpp"
#include "compute/lab/kernel/kernel_file.hpp"
#include "compute/lab/kernel/source_text.hpp"
#include "compute/lab/kernel/symbol_names.hpp"
#include "compute/lab/profile/record/symbolizer.hpp"

namespace warpglass::lab::profiler {
namespace {

constexpr int context_lines = 25;
constexpr std::size_t max_excerpt_files = 20;

std::string text_or_nothing(const std::string& path) {
  try {
    std::error_code error;
    return std::filesystem::is_regular_file(path, error)
               ? read_text_file(path, "a source file", largest_source_bytes)
               : "";
  } catch (const InputError&) {
    return "";
  }
}

/// The text of a call, as far as the recording shows it.
struct CallPattern {
  std::string name;
  bool is_launch = false;
  std::string_view wrong_direction;

  /// `rest` starts just after the name.
  bool matches(std::string_view rest) const {
    const std::string_view statement = trimmed(rest.substr(0, rest.find(';')));
    if (is_launch) {
      return statement.starts_with('<') && statement.find("<<<") != std::string_view::npos;
    }
    return statement.starts_with('(') &&
           (wrong_direction.empty() || statement.find(wrong_direction) == std::string_view::npos);
  }
};

CallPattern pattern_of(const Recording& recording, const CallSite& site, const Activity* work) {
  if (work != nullptr && work->kind == WorkKind::kernel && site.callee == "cudaLaunchKernel") {
    return {unqualified_name(recording.kernels[work->name].name), true};
  }
  const bool is_upload = work != nullptr && work->kind == WorkKind::upload;
  const bool is_download = work != nullptr && work->kind == WorkKind::download;
  return {site.callee, false, is_upload ? "DeviceToHost" : (is_download ? "HostToDevice" : "")};
}

std::vector<SourceLocation> matches_in(const std::map<std::string, std::string>& files,
                                       const CallPattern& pattern) {
  std::vector<SourceLocation> places;
  for (const auto& [path, code] : files) {
    for (const std::size_t at : find_identifier(code, pattern.name)) {
      if (pattern.matches(std::string_view(code).substr(at + pattern.name.size()))) {
        places.push_back({path, line_at(code, at)});
      }
    }
  }
  return places;
}

}  // namespace

void match_calls_in_sources(Recording& recording) {
  const auto has_lines = [](const CallSite& site) { return !site.lines.empty(); };
  if (std::any_of(recording.sites.begin(), recording.sites.end(), has_lines)) {
    return;
  }
  std::map<std::string, std::string> files;
  for (const RecordedKernel& kernel : recording.kernels) {
    const std::string path = kernel.lines.empty() ? "" : kernel.lines.front().place.source;
    if (!is_system_source(path) && !files.contains(path)) {
      files[path] = without_comments(text_or_nothing(path));
    }
  }
  std::map<int, const Activity*> work_by_site;
  for (const ApiCall& call : recording.calls) {
    work_by_site.try_emplace(call.site);
  }
  for (const Activity& work : recording.work) {
    work_by_site[recording.calls[work.call].site] = &work;
  }
  for (const auto& [index, work] : work_by_site) {
    CallSite& site = recording.sites[index];
    if (const auto places = matches_in(files, pattern_of(recording, site, work)); places.size() == 1) {
      site.lines = places;
    }
  }
  if (!recording.work.empty()) {
    recording.notes.emplace_back(
        std::any_of(recording.sites.begin(), recording.sites.end(), has_lines)
            ? "The host code has no debug information, so its lines were found by searching "
              "the source. Build with -g for exact ones."
            : "For source lines, build with -g -lineinfo.");
  }
}

void add_excerpts(Profile& profile) {
  std::map<std::string, std::set<int>> named;
  const auto name = [&](const SourceLocation& place) {
    if (place.line > 0 && (named.size() < max_excerpt_files || named.contains(place.source))) {
      named[place.source].insert(place.line);
    }
  };
  for (const Finding& finding : profile.findings) {
    std::for_each(finding.lines.begin(), finding.lines.end(), name);
  }
  for (const HotLine& line : profile.hot_lines) {
    name(line.place);
  }
  for (const Timeline::Label& label : profile.timeline.labels) {
    name(label.place);
  }
  for (const auto& [path, numbers] : named) {
    const std::string text = text_or_nothing(path);
    const std::vector<std::string_view> lines = lines_of(text);
    int next = 1;
    for (const int number : numbers) {
      if (next == 1 || number - context_lines > next) {
        next = std::max(1, number - context_lines);
        profile.sources.push_back({path, next});
      }
      for (; next <= std::min<int>(number + context_lines, std::ssize(lines)); ++next) {
        profile.sources.back().text += std::string(lines[next - 1]) + "\n";
      }
    }
  }
  std::erase_if(profile.sources, [](const SourceExcerpt& excerpt) { return excerpt.text.empty(); });
}

}  // namespace warpglass::lab::profiler
