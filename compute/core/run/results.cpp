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

}  // namespace warpglass
