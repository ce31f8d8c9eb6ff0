#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpglass::lab {

struct DiffLine {
  enum class Kind : std::uint8_t { same, removed, added, gap };

  Kind kind;
  std::string text;

  bool operator==(const DiffLine&) const = default;
};

/// The lines that differ, with three of context. A gap stands for each run of lines that is left out.
std::vector<DiffLine> source_diff(std::string_view before, std::string_view after);

/// The diff as HTML that Qt's rich text can show too. Its colours suit both a dark and a light page.
std::string diff_html(const std::vector<DiffLine>& lines);

}  // namespace warpglass::lab
