#include "compute/raytracer/sdf/field.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compute/core/errors.hpp"
#include "compute/core/text.hpp"

namespace warpglass::raytracer {

std::string FieldError::explained(std::string_view text) const {
  constexpr std::size_t shown_each_side = 30;
  const std::string_view before = text.substr(0, offset_);
  const std::size_t start = before.rfind('\n') + 1;
  const auto letters = [](std::string_view part) {
    return std::count_if(part.begin(), part.end(), [](char byte) { return (byte & 0xc0) != 0x80; });
  };
  const auto whole_letter_from = [&](std::size_t at) {
    while (at < text.size() && (text[at] & 0xc0) == 0x80) {
      ++at;
    }
    return at;
  };
  const std::size_t from = std::min(
      before.size(), whole_letter_from(std::max(start + shown_each_side, offset_) - shown_each_side));
  const std::size_t to = std::min(text.find('\n', offset_), whole_letter_from(offset_ + shown_each_side));
  std::string excerpt(text.substr(from, to - from));
  std::replace_if(excerpt.begin(), excerpt.end(), [](unsigned char letter) { return letter < ' '; }, ' ');
  const bool has_lines = text.find('\n') != std::string_view::npos;
  return fmt::format(
      "{}column {}: {}\n  {}\n  {}^",
      has_lines ? fmt::format("line {}, ", 1 + std::count(before.begin(), before.end(), '\n')) : "",
      1 + letters(before.substr(start)), what(), excerpt, std::string(letters(before.substr(from)), ' '));
}

Word word_of(double value, Scalar type) {
  if (type == Scalar::real) {
    return std::bit_cast<Word>(static_cast<float>(value));
  }
  return type == Scalar::boolean
             ? static_cast<Word>(value != 0)
             : static_cast<Word>(static_cast<std::int64_t>(std::clamp(value, -0x1p31, 0x1p32 - 1)));
}

std::vector<Word> BoundField::invariants() const {
  std::vector<Word> words;
  for (const FieldUniform& uniform : uniforms) {
    words.resize(std::max(words.size(), uniform.first + uniform.values.size()));
    std::ranges::transform(uniform.values, uniform.types, words.begin() + uniform.first, word_of);
  }
  return program().run_invariants(words);
}

void BoundField::fail_in_loop(std::size_t offset) const {
  const FieldError error(offset, fmt::format("this loop seems endless, and was stopped after {} operations",
                                             count_text(max_loop_work)));
  throw RunError(fmt::format("{}: {}", name, error.explained(code->source.text)));
}

}  // namespace warpglass::raytracer
