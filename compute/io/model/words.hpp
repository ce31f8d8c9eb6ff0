#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

namespace warpglass {

/// Takes the next word off the front of some text. It is empty at the end.
inline std::string_view take_word(std::string_view& text) {
  const auto is_space = [](unsigned char letter) { return letter <= ' '; };
  const auto* begin = std::find_if_not(text.begin(), text.end(), is_space);
  const auto* end = std::find_if(begin, text.end(), is_space);
  text = {end, text.end()};
  return {begin, end};
}

inline std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

/// Unlike `parse_number`, this takes "nan" and "inf", which exporters write.
template <class T>
std::optional<T> number_in(std::string_view word) {
  word.remove_prefix(word.starts_with('+') ? 1 : 0);
  T number{};
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  return error == std::errc{} && end == word.end() ? std::optional(number) : std::nullopt;
}

}  // namespace warpglass
