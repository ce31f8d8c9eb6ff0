#include "compute/core/run/results.hpp"

#include <algorithm>

namespace warpglass {

bool FilePattern::matches(std::string_view file) const {
  constexpr std::size_t min_digits = 4;
  if (ending.empty()) {
    return file == name;
  }
  return file.size() >= name.size() + min_digits + ending.size() && file.starts_with(name) &&
         file.ends_with(ending) &&
         file.find_first_not_of("0123456789", name.size()) == file.size() - ending.size();
}

bool matches_any(const std::vector<FilePattern>& patterns, std::string_view file) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](const FilePattern& pattern) { return pattern.matches(file); });
}

std::string unit_in_label(const std::string& label) {
  const std::size_t open = label.rfind('(');
  return open != std::string::npos && label.ends_with(')') ? label.substr(open + 1, label.size() - open - 2)
                                                           : "";
}

void overlay(Plot& plot, std::vector<Series> curves, const std::string& origin,
             const std::vector<double>& x) {
  for (Series& curve : curves) {
    curve.name = curves.size() > 1 ? origin + ", " + curve.name : origin;
    if (curve.x.empty()) {
      curve.x = x;
    }
    if (!curve.x.empty()) {
      plot.series.push_back(std::move(curve));
    }
  }
}

}  // namespace warpglass
