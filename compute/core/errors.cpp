#include "compute/core/errors.hpp"

#include <utility>

namespace warpglass {
namespace {

std::string one_line_each(const std::vector<Diagnostic>& diagnostics) {
  std::string lines;
  for (const Diagnostic& diagnostic : diagnostics) {
    lines += (lines.empty() ? "" : "\n") + diagnostic.text();
  }
  return lines;
}

}  // namespace

std::string Diagnostic::text() const {
  std::string prefix;
  if (!place.source.empty()) {
    prefix = place.source + (place.line > 0 ? ":" + std::to_string(place.line) : "") + ": ";
  }
  return prefix + (key.empty() ? "" : key + ": ") + cause;
}

InputError::InputError(std::vector<Diagnostic> diagnostics)
    : std::runtime_error(one_line_each(diagnostics)), diagnostics_(std::move(diagnostics)) {}

InputError::InputError(SourceLocation place, std::string key, std::string cause)
    : InputError(std::vector<Diagnostic>{{std::move(place), std::move(key), std::move(cause)}}) {}

}  // namespace warpglass
