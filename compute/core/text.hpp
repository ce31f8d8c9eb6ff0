#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpglass {

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);

/// Converts text to valid UTF-8. Any byte that is not part of a UTF-8 sequence is read as Latin-1.
std::string valid_utf8(std::string_view text);

/// Removes the first line from `text`, and returns it without its line feed.
std::string_view take_line(std::string_view& text);

/// All the lines, as `take_line` gives them.
std::vector<std::string_view> lines_of(std::string_view text);

/// Escapes text for HTML or SVG, quoted attributes included.
std::string markup_text(std::string_view text);

/// The whole text as a number, whatever the locale.
std::optional<double> parse_number(std::string_view text);

/// Whether the text is a decimal number, of any length and exponent.
bool is_decimal(std::string_view text);

/// The shortest text that reads back as the same double.
std::string exact_text(double number);

/// Three digits and an SI prefix, such as "79.1 GB".
std::string with_prefix(double number, std::string_view unit);

/// A fraction as "71%", or as "0.3%" if it is small.
std::string percent_text(double share);

/// A factor with the digits that matter: "1.05", "3.4" or "250".
std::string factor_text(double factor);

/// A count that is not negative, such as "2,000".
std::string count_text(double count);

/// Text for a terminal: without the control characters, but for line feeds, that could be escape sequences.
std::string printable(std::string text);

/// The user's text in quotes, cut short and without control characters, for a message.
std::string in_quotes(std::string_view text);

/// "a", "a and b", or "a, b and c".
std::string listed(const std::vector<std::string>& names);

/// A sentence that offers the nearest known word or, if none is near, all of them.
std::string suggestion(std::string_view word, const std::vector<std::string>& known);

}  // namespace warpglass
