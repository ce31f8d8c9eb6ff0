#include "compute/lab/profile/report/profile_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "compute/core/text.hpp"
#include "compute/lab/findings/evidence.hpp"
#include "compute/lab/report/report.hpp"

namespace warpglass::lab::profiler {
namespace {

std::string seconds_text(double seconds) {
  return with_prefix(seconds, "s");
}

/// A prediction, with no more digits than it deserves.
std::string gain_text(double gain) {
  if (gain < 1.5) {
    return percent_text(gain - 1) + " faster";
  }
  const double unit = gain < 20 ? 0.1 : std::pow(10.0, std::floor(std::log10(gain / 2)));
  return fmt::format("{:.{}f} times faster", unit * std::round(gain / unit), gain < 9.95 ? 1 : 0);
}

/// The time of a frame or, if either program has no loop, of the whole steady part.
double comparable_share(const Profile& profile, const Profile& other) {
  return profile.frames > 1 && other.frames > 1 ? 1 / profile.frames : 1;
}

}  // namespace

std::string command_text(const Profile& profile) {
  return fmt::format("{}", fmt::join(profile.command, " "));
}

std::string headline(const Profile& profile) {
  if (profile.frames == 0) {
    return fmt::format("The program ran for {}.", seconds_text(profile.start_up_seconds));
  }
  double in_kernels = 0;
  for (const StageTiming& stage : profile.frame.stages) {
    in_kernels += stage.kernel.block_threads > 0 ? stage.milliseconds : 0;
  }
  const std::string share = percent_text(std::min(1.0, in_kernels / profile.frame.wall_milliseconds));
  if (profile.frames == 1) {
    return fmt::format("{} with no repeating frame, after {} of start-up. Kernels run for {} of it.",
                       seconds_text(profile.seconds), seconds_text(profile.start_up_seconds), share);
  }
  return fmt::format("{} frames of {}, after {} of start-up. Kernels run for {} of a frame.",
                     count_text(profile.frames), seconds_text(profile.seconds / profile.frames),
                     seconds_text(profile.start_up_seconds), share);
}

std::string critical_path_text(const Profile& profile) {
  std::vector<std::string> parts;
  for (const PathShare& part : profile.critical_path) {
    if (part.seconds >= 0.001 * profile.seconds) {
      parts.push_back(part.name + " " + percent_text(part.seconds / profile.seconds));
    }
  }
  return parts.empty() ? "" : fmt::format("Critical path: {}.", fmt::join(parts, ", "));
}

std::string cure_text(const Finding& finding) {
  // These rules know what a kernel could reach, and not what a given change achieves.
  const bool is_bound = finding.rule == "bandwidth" || finding.rule == "compute" ||
                        finding.rule == "little-work" || finding.rule == "occupancy";
  return fmt::format("{}: {} {}.", finding.cure, is_bound ? "at most" : "about", gain_text(finding.max_gain));
}

std::string stage_text(const StageTiming& stage, const Profile& profile) {
  std::string text = fmt::format("{}: {:.3g} × {}", stage.name, stage.launches,
                                 duration_text(stage.milliseconds / stage.launches));
  const Counters& counters = stage.counters;
  if (counters) {
    const Evidence evidence(stage, profile.limits);
    text += fmt::format(
        ", {} of {}, {}, {}, {} of lanes active", percent_text(evidence.utilization()),
        UnitTimes::name(evidence.busy.busiest()), with_prefix(1e3 * stage.bytes / stage.milliseconds, "B/s"),
        with_prefix(1e3 * stage.flops / stage.milliseconds, "FLOP/s"), percent_text(counters.active_lanes()));
    text += counters.requests > 0
                ? fmt::format(", {:.1f} sectors a request", counters.sectors / counters.requests)
                : "";
  } else if (stage.bytes > 0) {
    text += ", " + with_prefix(1e3 * stage.bytes / stage.milliseconds, "B/s");
  }
  std::vector<std::string> lines;
  for (const HotLine& line : profile.hot_lines) {
    if (line.kernel == stage.name) {
      lines.push_back(fmt::format("{} ({})", place_text(line.place), percent_text(line.share)));
    }
  }
  return text + (lines.empty() ? "" : fmt::format(". Hottest: {}", fmt::join(lines, ", ")));
}

std::vector<std::string> all_notes(const Profile& profile) {
  std::vector<std::string> notes = profile.notes;
  if (profile.frames > 0) {
    const std::string pause = profile.counter_seconds > 0
                                  ? fmt::format(", and reading counters paused the program for {}",
                                                seconds_text(profile.counter_seconds))
                                  : "";
    notes.push_back(fmt::format("Tracing added {}{}. These figures leave that out.",
                                percent_text(profile.overhead), pause));
  }
  return notes;
}

std::vector<std::string> comparison_lines(const Profile& before, const Profile& after) {
  if (!(before.seconds > 0 && after.seconds > 0)) {
    return {"One of the two profiles has no work on the GPU."};
  }
  // The loop of a cured program may take several of the old steps at once, as in a graph.
  const bool by_frame = comparable_share(before, after) < 1;
  const double old_share = comparable_share(before, after);
  const double new_share = comparable_share(after, before);
  const auto change = [](const char* what, double old_seconds, double new_seconds) {
    const auto estimate = [](double seconds) { return Estimate{seconds, seconds, seconds}; };
    return fmt::format("{} took {} before, and takes {} now: {}.", what, seconds_text(old_seconds),
                       seconds_text(new_seconds), verdict(estimate(new_seconds), estimate(old_seconds)));
  };
  std::vector<std::string> lines{change("The steady part", before.seconds, after.seconds)};
  if (by_frame) {
    lines.push_back(change("A frame", old_share * before.seconds, new_share * after.seconds));
  }
  std::map<std::string, std::pair<double, double>> parts;
  for (const PathShare& part : before.critical_path) {
    parts[part.name].first = old_share * part.seconds;
  }
  for (const PathShare& part : after.critical_path) {
    parts[part.name].second = new_share * part.seconds;
  }
  for (const auto& [name, times] : parts) {
    if (times.first > 0.01 * old_share * before.seconds || times.second > 0.01 * new_share * after.seconds) {
      lines.push_back(
          fmt::format("  {}: {} → {}", name, seconds_text(times.first), seconds_text(times.second)));
    }
  }
  for (const Finding& old : before.findings) {
    if (std::none_of(after.findings.begin(), after.findings.end(),
                     [&](const Finding& now) { return now.rule == old.rule; })) {
      lines.push_back(fmt::format("Gone: {} at {}, which was to save {}.", old.rule, old.where,
                                  seconds_text(old.seconds)));
    }
  }
  if (before.limits.device != after.limits.device) {
    lines.push_back("The earlier profile is from another GPU: " + in_quotes(before.limits.device) + ".");
  }
  return lines;
}

std::string profile_text(const Profile& profile) {
  constexpr std::size_t stages_shown = 5;
  std::string text = headline(profile) + "\n";
  for (std::size_t i = 0; i < profile.findings.size(); ++i) {
    const Finding& finding = profile.findings[i];
    text += fmt::format("{}. {}   {}\n   {}\n", i + 1, finding.text, finding.where, cure_text(finding));
  }
  text += profile.verdict.empty() ? "" : profile.verdict + "\n";
  text += profile.critical_path.empty() ? "" : "\n" + critical_path_text(profile) + "\n";
  for (std::size_t i = 0; i < std::min(stages_shown, profile.frame.stages.size()); ++i) {
    text += "  " + stage_text(profile.frame.stages[i], profile) + "\n";
  }
  for (const std::string& note : all_notes(profile)) {
    text += note + "\n";
  }
  return printable(text);
}

}  // namespace warpglass::lab::profiler
