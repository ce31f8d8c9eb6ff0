#include "compute/io/scene/toml_document.hpp"

#include <fmt/format.h>

#include "compute/core/errors.hpp"
#include "compute/core/scene/parameter.hpp"
#include "compute/core/text.hpp"

namespace warpglass {
namespace {

/// The TOML parser recurses once for each dot in a key, so a long chain of them would overflow the stack.
void refuse_deep_keys(std::string_view text, const std::string& source) {
  constexpr int max_dots = 200;
  int line = 1;
  int dots = 0;
  for (const char letter : text) {
    line += letter == '\n' ? 1 : 0;
    dots = letter == '\n' || letter == ',' || letter == '=' ? 0 : dots + (letter == '.' ? 1 : 0);
    if (dots > max_dots) {
      throw InputError({source, line}, "", fmt::format("a key may have at most {} parts", max_dots));
    }
  }
}

/// The key that a line assigns to, if it looks like an assignment.
std::string key_on_line(std::string_view text, unsigned line) {
  for (; line > 1; --line) {
    text.remove_prefix(std::min(text.size(), text.find('\n') + 1));
  }
  const std::size_t end = text.find_first_of("=\n");
  const std::string_view key = trimmed(text.substr(0, end));
  const bool plain =
      key.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.") == std::string_view::npos;
  return end != std::string_view::npos && text[end] == '=' && plain ? std::string(key.substr(0, longest_name))
                                                                    : "";
}

}  // namespace

toml::table parse_toml(std::string_view text, const std::string& source) {
  refuse_deep_keys(text, source);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    const toml::source_position at = error.source().begin;
    throw InputError({source, static_cast<int>(at.line)}, key_on_line(text, at.line),
                     fmt::format("not valid TOML at column {}. {}", at.column, error.description()));
  }
}

}  // namespace warpglass
