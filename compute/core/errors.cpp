#include "compute/core/errors.hpp"

#include <utility>

namespace warpglass {
namespace {

std::string one_line_each(const std::vector<Problem>& problems) {
  std::string lines;
  for (const Problem& problem : problems) {
    lines += (lines.empty() ? "" : "\n") + problem.text();
  }
  return lines;
}

}  // namespace

std::string Problem::text() const {
  std::string prefix;
  if (!place.source.empty()) {
    prefix = place.source + (place.line > 0 ? ":" + std::to_string(place.line) : "") + ": ";
  }
  return prefix + (key.empty() ? "" : key + ": ") + cause;
}

InputError::InputError(std::vector<Problem> problems)
    : std::runtime_error(one_line_each(problems)), problems_(std::move(problems)) {}

InputError::InputError(Place place, std::string key, std::string cause)
    : InputError(std::vector<Problem>{{std::move(place), std::move(key), std::move(cause)}}) {}

}  // namespace warpglass
