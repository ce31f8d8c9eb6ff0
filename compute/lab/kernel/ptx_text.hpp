#pragma once

// Searches in a compiler's PTX and log.

#include <charconv>

#include "compute/core/text.hpp"
#include "compute/lab/kernel/compiler.hpp"

namespace warpglass::lab::ptx {

inline constexpr auto nowhere = std::string_view::npos;

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != nowhere;
}

/// The text after `mark`, or nothing if it is not there.
inline std::string_view after(std::string_view text, std::string_view mark) {
  return contains(text, mark) ? text.substr(text.find(mark) + mark.size()) : "";
}

inline std::string_view before(std::string_view text, std::string_view mark) {
  return text.substr(0, text.find(mark));
}

inline int leading_number(std::string_view text) {
  int number = 0;
  text = trimmed(text);
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// The kernel's PTX, from its parameters' opening bracket to its closing brace.
inline std::string_view entry_of(const Compiled& compiled) {
  return before(after(compiled.ptx, ".entry " + compiled.symbol + "("), "\n\n}\n");
}

}  // namespace warpglass::lab::ptx
