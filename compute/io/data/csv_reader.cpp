#include <fmt/format.h>

#include <cmath>
#include <regex>

#include "compute/core/errors.hpp"
#include "compute/io/data/csv.hpp"
#include "compute/io/text_file.hpp"
#include "compute/io/words.hpp"

namespace warpglass {
namespace {

constexpr std::size_t max_table_bytes = 200'000'000;

/// A line's fields, without the empty ones at its end. A blank as the separator stands for any run of them.
std::vector<std::string> fields_of(std::string_view line, char separator) {
  std::vector<std::string> fields(1);
  bool is_quoted = false;
  for (const char letter : trimmed(line)) {
    const bool separates = !is_quoted && (letter == separator || (separator == ' ' && letter == '\t'));
    if (letter == '"') {
      is_quoted = !is_quoted;
    } else if (!separates) {
      fields.back() += letter;
    } else if (separator != ' ' || !fields.back().empty()) {
      fields.emplace_back();
    }
  }
  while (!fields.empty() && trimmed(fields.back()).empty()) {
    fields.pop_back();
  }
  return fields;
}

/// A row of two numbers or more, with NaN for an empty field. Nothing for any other line.
std::optional<std::vector<double>> numbers_of_row(std::string_view line, char separator) {
  std::vector<double> numbers;
  for (std::string& field : fields_of(line, separator)) {
    std::ranges::replace(field, ',', '.');
    const auto number = trimmed(field).empty() && !numbers.empty() ? NAN : number_in<double>(trimmed(field));
    if (!number) {
      return std::nullopt;
    }
    numbers.push_back(*number);
  }
  return numbers.size() >= 2 ? std::optional(numbers) : std::nullopt;
}

/// The separator that makes numbers of the most lines.
char separator_of(const std::vector<std::string_view>& lines) {
  constexpr std::size_t lines_tried = 1000;
  char best = ',';
  std::size_t most_rows = 0;
  for (const char separator : {';', '\t', ',', ' '}) {
    std::size_t rows = 0;
    for (std::size_t i = 0; i < std::min(lines.size(), lines_tried); ++i) {
      rows += numbers_of_row(lines[i], separator) ? 1 : 0;
    }
    if (rows > most_rows) {
      best = separator;
      most_rows = rows;
    }
  }
  return best;
}

/// A heading's unit, as in "Freq (GHz)", "f [Hz]", "f / MHz", "f in Hz" or "frequency_hz".
std::string unit_in_heading(const std::string& heading) {
  static const std::regex bracketed(R"([(\[] *([^()\[\]]+?) *[)\]] *$)");
  static const std::regex trailing(R"((?:/| in |_| ) *([kmgt]?hz|[mnpu]?s|dbi?|deg|ohms?|w|m|mm) *$)",
                                   std::regex::icase);
  std::smatch parts;
  const std::string tail = heading.substr(heading.size() - std::min<std::size_t>(heading.size(), 40));
  const bool found = std::regex_search(tail, parts, bracketed) || std::regex_search(tail, parts, trailing);
  // In "S(1,1)" the parentheses hold no unit.
  return found && parts[1].str().find_first_not_of("0123456789,") != std::string::npos ? parts[1].str() : "";
}

/// Names the columns from the nearest line above the numbers that has a field for each.
void name_columns(Table& table, const std::vector<std::string_view>& above, char separator) {
  for (auto line = above.rbegin(); line != above.rend(); ++line) {
    const std::string_view text = line->substr(std::min(line->find_first_not_of("#!% "), line->size()));
    const std::vector<std::string> headings = fields_of(text, separator);
    if (headings.size() == table.columns.size()) {
      for (std::size_t i = 0; i < headings.size(); ++i) {
        table.columns[i].name = trimmed(headings[i]);
        table.columns[i].units = unit_in_heading(table.columns[i].name);
      }
      return;
    }
  }
}

}  // namespace

Table read_csv_numbers(const std::string& path) {
  const std::string text = valid_utf8(read_text_lines(path, "a table", max_table_bytes));
  const std::vector<std::string_view> lines = lines_of(text);
  const char separator = separator_of(lines);

  Table table;
  int stray_line = 0;
  for (int line = 1; line <= std::ssize(lines); ++line) {
    const std::string_view content = trimmed(lines[line - 1]);
    const auto row = numbers_of_row(content, separator);
    if (!row) {
      const bool is_ignored = fields_of(content, separator).empty() || content.find_first_of("#!%") == 0;
      stray_line = stray_line == 0 && !is_ignored && !table.columns.empty() ? line : stray_line;
      continue;
    }
    if (table.columns.empty()) {
      table.columns.resize(row->size());
      name_columns(table, {lines.begin(), lines.begin() + line - 1}, separator);
    }
    if (stray_line > 0 || row->size() > table.columns.size()) {
      throw InputError({path, stray_line > 0 ? stray_line : line}, "",
                       fmt::format("expected {} numbers, as in the rows above, not {}", table.columns.size(),
                                   in_quotes(stray_line > 0 ? lines[stray_line - 1] : content)));
    }
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      table.columns[i].values.push_back(i < row->size() ? (*row)[i] : NAN);
    }
  }
  if (table.columns.empty()) {
    throw InputError({path}, "", "this has no rows of two numbers or more");
  }
  return table;
}

}  // namespace warpglass
