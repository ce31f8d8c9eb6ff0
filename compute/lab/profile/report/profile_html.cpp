#include "compute/lab/profile/report/profile_html.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compute/charts/line_chart.hpp"
#include "compute/core/text.hpp"
#include "compute/lab/profile/report/profile_text.hpp"
#include "compute/lab/report/html.hpp"

namespace warpglass::lab::profiler {
namespace {

std::string source_html(const Profile& profile, const SourceLocation& place) {
  constexpr int context = 3;
  const SourceExcerpt* excerpt = find_excerpt(profile, place);
  if (excerpt == nullptr) {
    return "";
  }
  std::string html = "<pre>" + markup_text(place_text(place)) + "\n";
  int number = excerpt->first_line;
  for (const std::string_view line : lines_of(excerpt->text)) {
    const std::string text = fmt::format("{:>5}  {}", number, markup_text(line));
    if (std::abs(number - place.line) <= context) {
      html += (number == place.line ? "<mark>" + text + "</mark>" : text) + "\n";
    }
    ++number;
  }
  return html + "</pre>\n";
}

std::string findings_html(const Profile& profile) {
  std::string html;
  for (const Finding& finding : profile.findings) {
    html +=
        "<li>" + html_element("p", finding.text) + "<p>" + html_element("strong", cure_text(finding)) +
        markup_text(fmt::format("It saves {}. Rule: {}.", with_prefix(finding.seconds, "s"), finding.rule)) +
        "</p>";
    std::string sources;
    for (const SourceLocation& place : finding.lines) {
      sources += source_html(profile, place);
    }
    html += (sources.empty() ? html_element("pre", finding.where) : sources) + "</li>\n";
  }
  return html_element("h2", "Findings") +
         (html.empty() ? html_element("p", profile.verdict) : "<ol>\n" + html + "</ol>\n");
}

std::string critical_path_chart(const Profile& profile) {
  VariantResult bar{.short_name = profile.frames > 1 ? "a frame" : "the steady part", .backend = "cuda"};
  const double whole = profile.frame.wall_milliseconds;
  bar.time = {whole, whole, whole, whole, whole};
  bar.frame.wall_milliseconds = whole;
  for (const PathShare& part : profile.critical_path) {
    bar.frame.stages.push_back({part.name, whole * part.seconds / profile.seconds});
  }
  return bar_chart({&bar}, {});
}

std::string frames_chart(const Profile& profile) {
  Plot plot{.x_label = "Frame", .y_label = "Time (ms)", .series = {{"frame", profile.frame_milliseconds}}};
  const auto points = static_cast<double>(profile.frame_milliseconds.size());
  for (std::size_t i = 0; i < profile.frame_milliseconds.size(); ++i) {
    plot.x.push_back(1 + static_cast<double>(i) * profile.frames / points);
  }
  return points > 1 ? "<p>" + line_chart(plot, {}) + "</p>\n" : "";
}

std::string stages_html(const Profile& profile) {
  std::vector<std::string> texts;
  std::vector<RooflinePoint> points;
  for (const StageTiming& stage : profile.frame.stages) {
    texts.push_back(stage_text(stage, profile));
    if (stage.counters && stage.flops > 0 && stage.bytes > 0) {
      points.push_back({stage.name, stage});
    }
  }
  return html_element("h2", "Kernels and copies") + list_html(texts) +
         (points.empty() ? "" : "<p>" + roofline_chart(points, profile.limits, {}) + "</p>\n");
}

}  // namespace

const SourceExcerpt* find_excerpt(const Profile& profile, const SourceLocation& place) {
  const auto found =
      std::find_if(profile.sources.begin(), profile.sources.end(), [&](const SourceExcerpt& each) {
        return each.file == place.source && place.line >= each.first_line &&
               place.line - each.first_line < std::count(each.text.begin(), each.text.end(), '\n');
      });
  return found == profile.sources.end() ? nullptr : &*found;
}

std::string profile_html(const Profile& profile, const Profile* baseline) {
  std::string html = html_element("pre", command_text(profile)) + html_element("p", profile.limits.device) +
                     html_element("p", headline(profile)) + findings_html(profile);
  if (baseline != nullptr) {
    html += html_element("h2", "Before and after") + list_html(comparison_lines(*baseline, profile));
  }
  if (profile.seconds > 0) {
    html += html_element("h2", "Where the time goes") + html_element("p", critical_path_text(profile)) +
            "<p>" + critical_path_chart(profile) + "</p>\n" + frames_chart(profile) + stages_html(profile);
  }
  return html_page("Warpglass profile", html + html_element("h2", "Notes") + list_html(all_notes(profile)));
}

}  // namespace warpglass::lab::profiler
