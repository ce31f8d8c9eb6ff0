#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "compute/core/text.hpp"

namespace warpglass {

/// Takes the next word off the front of some text. It is empty at the end.
inline std::string_view take_word(std::string_view& text) {
  const auto is_space = [](unsigned char letter) { return letter <= ' '; };
  const auto* begin = std::find_if_not(text.begin(), text.end(), is_space);
  const auto* end = std::find_if(begin, text.end(), is_space);
  text = {end, text.end()};
  return {begin, end};
}

/// A number in a mesh file. Unlike `parse_number`, this takes "nan", "inf" and Fortran's 1.05D+01.
template <class T>
std::optional<T> number_in(std::string_view word) {
  word.remove_prefix(word.starts_with('+') ? 1 : 0);
  T number{};
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  if (std::is_floating_point_v<T> && error == std::errc{} && end != word.end() &&
      (*end == 'D' || *end == 'd')) {
    return number_in<T>(std::string(word).replace(end - word.begin(), 1, "e"));
  }
  return error == std::errc{} && end == word.end() ? std::optional(number) : std::nullopt;
}

}  // namespace warpglass
