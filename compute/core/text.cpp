#include "compute/core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <numeric>

namespace warpglass {
namespace {

constexpr std::size_t longest_quotation = 60;

/// The optimal string alignment distance: Levenshtein's, where swapping two neighbours is also one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    cost[i][0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      cost[i][j] = std::min({replaced, cost[i - 1][j] + 1, cost[i][j - 1] + 1});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

/// Whether one word is a typo for the other, or a whole part of it, as in max_iterations.
bool is_near(const std::string& a, const std::string& b) {
  constexpr std::size_t letters_for_each_edit = 4;
  const auto is_part = [](const std::string& part, const std::string& whole) {
    return part.size() > 2 && ("_" + whole + "_").find("_" + part + "_") != std::string::npos;
  };
  const std::size_t longer = std::max(a.size(), b.size());
  return is_part(a, b) || is_part(b, a) ||
         edit_distance(a, b) <= std::max<std::size_t>(longer > 2 ? 1 : 0, longer / letters_for_each_edit);
}

std::size_t skip(std::string_view& text, std::string_view letters, std::size_t maximum) {
  const std::size_t count = std::min({text.find_first_not_of(letters), text.size(), maximum});
  text.remove_prefix(count);
  return count;
}

/// The length of the UTF-8 sequence that starts the text, or 0 if it is not valid.
std::size_t letter_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) {
    return 1;
  }
  if (length == 1 || length > std::min<std::size_t>(4, text.size())) {
    return 0;
  }
  unsigned code = lead & (0x7fU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) {
      return 0;
    }
    code = code << 6 | (byte & 0x3f);
  }
  constexpr std::array minimum{0x80U, 0x800U, 0x10000U};
  const bool is_surrogate = code >= 0xd800 && code < 0xe000;
  return code >= minimum.at(length - 2) && code <= 0x10ffff && !is_surrogate ? length : 0;
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const std::size_t length = letter_length(text);
    const auto byte = static_cast<unsigned char>(text.front());
    if (length == 0) {
      valid += {static_cast<char>(0xc0 | byte >> 6), static_cast<char>(byte & 0xbf)};
    }
    valid += text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return valid;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') {
      letter = static_cast<char>(letter - 'A' + 'a');
    }
  }
  return lower;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  skip(text, blanks, text.size());
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::optional<double> parse_number(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) {
    text.remove_prefix(1);
  }
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

bool is_decimal(std::string_view text) {
  constexpr std::string_view digits = "0123456789";
  constexpr std::size_t longest_exponent = 8;
  skip(text, "+-", 1);
  std::size_t count = skip(text, digits, text.size());
  skip(text, ".", 1);
  count += skip(text, digits, text.size());
  if (skip(text, "eE", 1) == 1) {
    skip(text, "+-", 1);
    if (skip(text, digits, longest_exponent) == 0) {
      return false;
    }
  }
  return count > 0 && text.empty();
}

std::string exact_text(double number) {
  std::array<char, 32> letters{};
  const bool plain = number == 0 || (std::abs(number) >= 1e-4 && std::abs(number) < 1e6);
  const auto style = plain ? std::chars_format::fixed : std::chars_format::scientific;
  std::string text(letters.data(), std::to_chars(letters.begin(), letters.end(), number, style).ptr);

  // People write 1e9 and 1e-5, not 1e+09 and 1e-05.
  if (const std::size_t e = text.find('e'); e != std::string::npos) {
    text = fmt::format("{}e{}", text.substr(0, e), std::stoi(text.substr(e + 1)));
  }
  return text;
}

std::string with_prefix(double number, std::string_view unit) {
  constexpr std::array prefixes{"p", "n", "µ", "m", "", "k", "M", "G", "T", "P", "E"};
  constexpr int unity = 4;
  if (number == 0 || !std::isfinite(number)) {
    return fmt::format("{} {}", number, unit);
  }
  // The factor keeps 999.7 from being rounded to "1e+03".
  const int power = static_cast<int>(std::floor(std::log10(std::abs(number) * 1.0005) / 3));
  if (power < -unity || power + unity >= std::ssize(prefixes)) {
    return fmt::format("{:.3g} {}", number, unit);
  }
  return fmt::format("{:.3g} {}{}", number / std::pow(1000.0, power), prefixes[power + unity], unit);
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(take_line(text));
  }
  return lines;
}

std::string markup_text(std::string_view text) {
  std::string safe;
  for (const char letter : valid_utf8(text)) {
    if (letter == '<' || letter == '>' || letter == '&' || letter == '"' || letter == '\'') {
      safe += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      // XML forbids control characters.
      safe += static_cast<unsigned char>(letter) < ' ' && letter != '\n' ? ' ' : letter;
    }
  }
  return safe;
}

std::string percent_text(double share) {
  return fmt::format("{:.{}f}%", 100 * share, share < 0.0095 ? 1 : 0);
}

std::string factor_text(double factor) {
  return fmt::format("{:.{}f}", factor, factor < 1.995 ? 2 : (factor < 9.95 ? 1 : 0));
}

std::string count_text(double count) {
  std::string digits = fmt::format("{:.0f}", count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) {
    digits.insert(at, ",");
  }
  return digits;
}

std::string printable(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char letter) { return letter < ' ' && letter != '\n'; }, '?');
  return text;
}

std::string in_quotes(std::string_view text) {
  std::size_t size = std::min(text.size(), longest_quotation);
  while (size > 0 && size < text.size() && (text[size] & 0xc0) == 0x80) {
    --size;  // never cut inside a UTF-8 sequence
  }
  std::string shown(text.substr(0, size));
  std::replace_if(shown.begin(), shown.end(), [](unsigned char letter) { return letter < ' '; }, '?');
  return fmt::format("\"{}{}\"", shown, size < text.size() ? "…" : "");
}

std::string suggestion(std::string_view word, const std::vector<std::string>& known) {
  if (known.empty()) {
    return "There are none.";
  }
  const std::string wanted = lower_case(word.substr(0, longest_quotation));
  std::vector<std::string> near;
  std::copy_if(known.begin(), known.end(), std::back_inserter(near),
               [&](const std::string& other) { return is_near(wanted, lower_case(other)); });
  if (!near.empty()) {
    const auto distance = [&](const std::string& other) { return edit_distance(wanted, lower_case(other)); };
    const auto is_nearer = [&](const auto& a, const auto& b) { return distance(a) < distance(b); };
    return fmt::format("Did you mean {}?", in_quotes(*std::min_element(near.begin(), near.end(), is_nearer)));
  }
  constexpr std::ptrdiff_t max_listed = 20;
  const auto end = known.begin() + std::min(std::ssize(known), max_listed);
  return fmt::format("Choose from: {}{}", fmt::join(known.begin(), end, ", "),
                     end == known.end() ? "." : ", …");
}

std::string listed(const std::vector<std::string>& names) {
  std::string text;
  for (std::size_t i = 0; i < names.size(); ++i) {
    text += (i == 0 ? "" : (i + 1 == names.size() ? " and " : ", ")) + names[i];
  }
  return text;
}

}  // namespace warpglass
