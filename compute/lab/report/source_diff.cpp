#include "compute/lab/report/source_diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "compute/core/text.hpp"

namespace warpglass::lab {
namespace {

using Kind = DiffLine::Kind;
using Lines = std::vector<std::string_view>;

/// Aligns lines by their longest common subsequence. Within each change, deletions come before insertions.
std::vector<DiffLine> align(const Lines& before, const Lines& after) {
  std::vector<std::vector<int>> common_from(before.size() + 1, std::vector<int>(after.size() + 1));
  for (std::size_t i = before.size(); i-- > 0;) {
    for (std::size_t j = after.size(); j-- > 0;) {
      common_from[i][j] = before[i] == after[j] ? common_from[i + 1][j + 1] + 1
                                                : std::max(common_from[i + 1][j], common_from[i][j + 1]);
    }
  }
  std::vector<DiffLine> lines;
  for (std::size_t i = 0, j = 0; i < before.size() || j < after.size();) {
    if (i < before.size() && j < after.size() && before[i] == after[j]) {
      lines.push_back({Kind::same, std::string(before[i++])});
      ++j;
    } else if (j == after.size() || (i < before.size() && common_from[i + 1][j] >= common_from[i][j + 1])) {
      lines.push_back({Kind::removed, std::string(before[i++])});
    } else {
      lines.push_back({Kind::added, std::string(after[j++])});
    }
  }
  return lines;
}

}  // namespace

std::vector<DiffLine> source_diff(std::string_view before, std::string_view after) {
  const std::vector<DiffLine> all = align(lines_of(before), lines_of(after));
  const auto is_same = [](const DiffLine& line) { return line.kind == Kind::same; };
  constexpr std::ptrdiff_t context = 3;
  std::vector<DiffLine> kept;
  for (std::ptrdiff_t i = 0; i < std::ssize(all); ++i) {
    if (!std::all_of(all.begin() + std::max<std::ptrdiff_t>(0, i - context),
                     all.begin() + std::min(std::ssize(all), i + context + 1), is_same)) {
      kept.push_back(all[i]);
    } else if (kept.empty() || kept.back().kind != Kind::gap) {
      kept.push_back({Kind::gap, ""});
    }
  }
  return kept;
}

std::string diff_html(const std::vector<DiffLine>& lines) {
  constexpr std::array marks{"  ", "- ", "+ ", "  ⋯"};
  constexpr std::array fills{"transparent", "rgba(230,70,60,0.25)", "rgba(30,180,100,0.25)", "transparent"};
  std::string html = "<pre>";
  for (const DiffLine& line : lines) {
    const auto kind = static_cast<std::size_t>(line.kind);
    html += fmt::format("<span style=\"background-color:{}\">{}{}</span>\n", fills.at(kind), marks.at(kind),
                        markup_text(line.text));
  }
  return html + "</pre>";
}

}  // namespace warpglass::lab
