#include <fmt/format.h>

#include <cmath>
#include <map>
#include <ranges>
#include <regex>
#include <set>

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

/// A field's number, NaN if it is marked as missing, or nothing if it is text.
std::optional<double> number_in_field(std::string field) {
  static const std::set<std::string> missing{"", "-", "na", "n/a", "#n/a", "nan"};
  constexpr std::string_view minus_sign = "−";
  if (const std::size_t at = field.find(minus_sign); at != std::string::npos) {
    field.replace(at, minus_sign.size(), "-");
  }
  std::ranges::replace(field, ',', '.');
  const auto number = number_in<double>(trimmed(field));
  return !number && missing.contains(lower_case(std::string(trimmed(field)))) ? NAN : number;
}

/// How a file's rows are written.
struct RowFormat {
  char separator = ',';
  std::vector<std::size_t> columns;  ///< The fields that hold numbers.
};

RowFormat format_of(std::string_view line, char separator) {
  RowFormat format{separator};
  const std::vector<std::string> fields = fields_of(line, separator);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (!std::isnan(number_in_field(fields[i]).value_or(NAN))) {
      format.columns.push_back(i);
    }
  }
  return format;
}

/// The format, with two numbers or more, that the most lines have. Of equals, it is the widest.
RowFormat commonest_format(const std::vector<std::string_view>& lines) {
  const std::size_t lines_tried = std::min<std::size_t>(lines.size(), 1000);
  RowFormat best;
  std::pair<std::size_t, std::size_t> best_score;
  for (const char separator : {';', '\t', ',', ' '}) {
    if (separator == ',' && 2 * best_score.first > lines_tried) {
      continue;  // its commas are decimal marks
    }
    std::map<std::vector<std::size_t>, std::size_t> counts;
    for (std::size_t i = 0; i < lines_tried; ++i) {
      ++counts[format_of(lines[i], separator).columns];
    }
    const std::size_t to_beat = best_score.first;
    for (const auto& [columns, count] : counts) {
      if (columns.size() >= 2 && count > to_beat && std::pair(count, columns.size()) > best_score) {
        best = {separator, columns};
        best_score = {count, columns.size()};
      }
    }
  }
  return best;
}

/// A line's numbers, or nothing if it has text in place of one, or no number at all.
std::optional<std::vector<double>> numbers_of_row(std::string_view line, const RowFormat& format) {
  const std::vector<std::string> fields = fields_of(line, format.separator);
  std::vector<double> numbers;
  for (const std::size_t column : format.columns) {
    const auto number = column < fields.size() ? number_in_field(fields[column]) : NAN;
    if (!number) {
      return std::nullopt;
    }
    numbers.push_back(*number);
  }
  const bool has_any = std::ranges::any_of(numbers, [](double number) { return !std::isnan(number); });
  return has_any ? std::optional(numbers) : std::nullopt;
}

/// A heading's unit, as in "Freq (GHz)", "f [Hz]", "f / MHz", "f in Hz" or "frequency_hz". For "mag(S11)" or
/// "dB(S11)" it is the function.
std::string unit_in_heading(const std::string& heading) {
  static const std::regex bracketed(R"([(\[] *([^()\[\]]+?) *[)\]] *$)");
  static const std::regex trailing(R"((?:/| in |_| |^) *([kmgt]?hz|[mnpu]?s|dbi?|deg|ohms?|w|m|mm) *$)",
                                   std::regex::icase);
  static const std::regex function(R"(^(db|mag|re|im|ang_deg)\(S)", std::regex::icase);
  std::smatch parts;
  if (const std::string head = heading.substr(0, 10); std::regex_search(head, parts, function)) {
    return lower_case(parts[1].str());
  }
  const std::string tail = heading.substr(heading.size() - std::min<std::size_t>(heading.size(), 40));
  const bool found = std::regex_search(tail, parts, bracketed) || std::regex_search(tail, parts, trailing);
  // In "S(1,1)" the parentheses hold no unit.
  return found && parts[1].str().find_first_not_of("0123456789,") != std::string::npos ? parts[1].str() : "";
}

/// The fields of a line above the numbers, if it has one for each column.
std::vector<std::string> headings_in(std::string_view line, const RowFormat& format) {
  const std::vector<std::string> fields =
      fields_of(line.substr(std::min(line.find_first_not_of("#!% "), line.size())), format.separator);
  std::vector<std::string> headings;
  for (const std::size_t column :
       format.columns.back() < fields.size() ? format.columns : std::vector<std::size_t>()) {
    headings.emplace_back(trimmed(fields[column]));
  }
  return headings;
}

/// Names the columns from the nearest heading above the numbers. A row of units may come between.
void name_columns(Table& table, const std::vector<std::string_view>& above, const RowFormat& format) {
  for (const std::string_view line : std::views::reverse(above)) {
    const std::vector<std::string> headings = headings_in(line, format);
    for (std::size_t i = 0; i < headings.size(); ++i) {
      Column& column = table.columns[i];
      column.name = headings[i];
      column.units = column.units.empty() ? unit_in_heading(column.name) : column.units;
    }
    const Column& first = table.columns.front();
    const bool is_units_row =
        first.name == "-" || (!first.units.empty() && first.name.size() <= first.units.size() + 2);
    if (!headings.empty() && !is_units_row) {
      return;
    }
  }
}

/// Blank lines and comments. A spreadsheet's "#VALUE!" in the first column begins no comment.
bool is_ignored(std::string_view line, const RowFormat& format) {
  static const std::regex cell_error("^#[A-Z/0]{3,5}[!?]");
  const bool is_comment = trimmed(line).find_first_of("#!%") == 0;
  return fields_of(line, format.separator).empty() ||
         (is_comment && !std::regex_search(line.begin(), line.end(), cell_error));
}

/// The index of the first row. A line with text among its numbers is one if it follows a heading directly.
std::size_t first_row(const std::vector<std::string_view>& lines, const RowFormat& format) {
  std::size_t first = 0;
  while (first < lines.size() &&
         (headings_in(lines[first], format).empty() || !numbers_of_row(lines[first], format))) {
    ++first;
  }
  for (std::size_t line = first; line > 0 && !headings_in(lines[line - 1], format).empty(); --line) {
    if (format_of(lines[line - 1], format.separator).columns.empty()) {
      return line;
    }
  }
  return first;
}

RowFormat format_of_file(const std::vector<std::string_view>& lines, const std::string& path) {
  RowFormat format = commonest_format(lines);
  if (format.columns.empty()) {
    throw InputError({path}, "", "this has no rows of two numbers or more, written as in -1.5 or 2.45e9");
  }
  return format;
}

Table table_in(const std::vector<std::string_view>& lines, const RowFormat& format, const std::string& path) {
  Table table{.columns = std::vector<Column>(format.columns.size())};
  const auto first = static_cast<int>(first_row(lines, format));
  name_columns(table, {lines.begin(), lines.begin() + first}, format);
  int stray = -1;  // text may follow the last row
  for (int line = first; line < std::ssize(lines); ++line) {
    const auto row = numbers_of_row(lines[line], format);
    if (!row) {
      stray = stray < 0 && !is_ignored(lines[line], format) ? line : stray;
    } else if (stray < 0) {
      for (std::size_t i = 0; i < row->size(); ++i) {
        table.columns[i].values.push_back((*row)[i]);
      }
    }
    if (stray >= 0 && format_of(lines[line], format.separator).columns.size() >= format.columns.size() - 1) {
      throw InputError({path, stray + 1}, "",
                       fmt::format("expected {} numbers, as in the other rows, not {}", table.columns.size(),
                                   in_quotes(trimmed(lines[stray]))));
    }
  }
  return table;
}

}  // namespace

Table read_csv_numbers(const std::string& path, int fewest_columns) {
  const std::string text = valid_utf8(read_text_lines(path, "a table", max_table_bytes));
  const std::vector<std::string_view> lines = lines_of(text);
  const bool is_one_column = fewest_columns == 1 && commonest_format(lines).columns.empty();
  return table_in(lines, is_one_column ? RowFormat{' ', {0}} : format_of_file(lines, path), path);
}

std::vector<Table> read_csv_blocks(const std::string& path) {
  const std::string text = valid_utf8(read_text_lines(path, "a table", max_table_bytes));
  std::vector<std::string_view> lines = lines_of(text);
  const RowFormat format = format_of_file(lines, path);
  const auto first = static_cast<std::ptrdiff_t>(first_row(lines, format));
  Table headed{.columns = std::vector<Column>(format.columns.size())};
  name_columns(headed, {lines.begin(), lines.begin() + first}, format);
  const auto second = std::find_if(lines.begin() + first, lines.end(), [&](std::string_view line) {
    return std::ranges::any_of(headings_in(line, format), [&](const std::string& heading) {
      return !heading.empty() && std::ranges::any_of(headed.columns, [&](const Column& column) {
        return lower_case(column.name) == lower_case(heading);
      });
    });
  });
  std::vector<Table> tables{table_in({lines.begin(), second}, format, path)};
  if (second != lines.end()) {
    std::fill(lines.begin(), second, "");  // messages keep their line numbers
    tables.push_back(table_in(lines, format, path));
  }
  return tables;
}

}  // namespace warpglass
