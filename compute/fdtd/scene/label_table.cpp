#include "compute/fdtd/scene/label_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compute/core/text.hpp"
#include "compute/io/data/voxel_file.hpp"
#include "compute/io/text_file.hpp"

namespace warpglass::fdtd {
namespace {

using TableFields = std::vector<std::string_view>;

constexpr std::size_t largest_table_bytes = 4'000'000;
constexpr std::string_view any_separator = "\t;|,";

std::string_view unquoted(std::string_view text) {
  text = trimmed(text);
  const bool quoted =
      text.size() >= 2 && text.front() == text.back() && (text.front() == '"' || text.front() == '\'');
  return quoted ? trimmed(text.substr(1, text.size() - 2)) : text;
}

TableFields split_row(std::string_view row, std::string_view separators) {
  TableFields fields;
  bool in_quotation = false;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= row.size(); ++i) {
    in_quotation = in_quotation != (i < row.size() && row[i] == '"');
    if (i == row.size() || (!in_quotation && separators.find(row[i]) != std::string_view::npos)) {
      fields.push_back(unquoted(row.substr(start, i - start)));
      start = i + 1;
    }
  }
  return fields;
}

/// Splits a row. A label may also be separated from what follows by a space, = or :.
TableFields split_loosely(std::string_view row, std::string_view separators) {
  TableFields fields = split_row(row, separators);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::size_t gap = fields[i].find_first_of(" =:");
    const std::size_t next = fields[i].find_first_not_of(" =:", gap);
    if (next != std::string_view::npos && parse_number(unquoted(fields[i].substr(0, gap))) &&
        (i == 0 || parse_number(fields[i].substr(next, fields[i].find(' ', next) - next)) ||
         fields.size() > 3)) {
      fields.insert(fields.begin() + static_cast<std::ptrdiff_t>(i) + 1, unquoted(fields[i].substr(next)));
      fields[i] = unquoted(fields[i].substr(0, gap));
    }
  }
  return fields;
}

bool is_name(std::string_view field) {
  return !field.empty() && !parse_number(field) && !field.starts_with('#');
}

/// The columns of labels and of names, from a table's heading.
struct LabelColumns {
  std::string separators{any_separator};
  std::size_t label = 0;
  std::optional<std::size_t> name;
};

std::optional<std::size_t> column_headed(const TableFields& headings,
                                         std::initializer_list<const char*> words) {
  for (const std::string word : words) {
    for (std::size_t i = 0; i < headings.size(); ++i) {
      std::string heading = lower_case(headings[i]);
      std::erase_if(heading, [](char letter) { return letter == ' ' || letter == '_' || letter == '#'; });
      if (heading == word || heading == word + "s" || heading == word + "name") {
        return i;
      }
    }
  }
  return std::nullopt;
}

std::optional<LabelColumns> columns_of_heading(std::string_view row) {
  for (const char separator : any_separator) {
    const TableFields headings = split_row(row, {&separator, 1});
    const auto name = column_headed(headings, {"material", "tissue"});
    if (name && headings.size() > 1) {
      const auto label = column_headed(headings, {"label", "index", "id"}).value_or(*name == 0 ? 1 : 0);
      return LabelColumns{{separator}, label, name};
    }
  }
  return std::nullopt;
}

/// Returns nothing for a row that has no number where its label should be.
std::optional<LabelRow> parse_label_row(const TableFields& fields, const LabelColumns& columns,
                                        Diagnostic where) {
  const auto label = columns.label < fields.size() ? parse_number(fields[columns.label]) : std::nullopt;
  if (!label) {
    return std::nullopt;
  }
  if (*label < 0 || *label >= Voxels::empty || *label != std::floor(*label)) {
    where.cause = fmt::format("a label is a whole number from 0 to {}, not {}", Voxels::empty - 1, *label);
    throw InputError({where});
  }
  std::size_t column = std::find_if(fields.begin() + 1, fields.end(), is_name) - fields.begin();
  column = columns.name.value_or(column < fields.size() ? column : 1);
  return LabelRow{static_cast<int>(*label), std::string(column < fields.size() ? fields[column] : ""), where};
}

}  // namespace

LabelTable read_label_table(const std::string& path) {
  const std::string text = read_text_lines(path, "a table of materials", largest_table_bytes);
  LabelTable table;
  LabelColumns columns;
  int number = 0;
  for (const std::string_view line : lines_of(text)) {
    const SourceLocation place{path, ++number};
    const std::string_view row = trimmed(line);
    if (row.starts_with("Grid extent")) {
      break;  // the Virtual Population's lists go on to describe their grids
    }
    if (row.find_first_not_of(",;\t\" ") == std::string_view::npos) {
      continue;
    }
    const TableFields fields =
        columns.name ? split_row(row, columns.separators) : split_loosely(row, columns.separators);
    // Some tables head their organs' names "label".
    if (table.rows.empty() && columns.label < fields.size() && is_name(fields[columns.label]) &&
        parse_number(fields[0])) {
      columns.label = 0;
    }
    if (const auto parsed = row.starts_with('#') ? std::nullopt : parse_label_row(fields, columns, {place})) {
      table.rows.push_back(*parsed);
      table.heading_chose_column |=
          columns.label > 0 || (columns.name > 1U && fields.size() > 1 && is_name(fields[1]));
    } else if (table.rows.empty()) {
      columns = columns_of_heading(row).value_or(columns);
    } else if (!row.starts_with('#')) {
      throw InputError(place, "", "expected a label and then a material, not " + in_quotes(row));
    }
  }
  if (table.rows.empty()) {
    throw InputError({path}, "", "no row has a label and then a material, as in 1,muscle");
  }
  return table;
}

std::vector<LabelRow> parse_label_list(std::string text, const Diagnostic& where) {
  std::replace_if(text.begin(), text.end(), [](char letter) { return letter == ',' || letter == ';'; }, '\n');
  std::vector<LabelRow> rows;
  for (const std::string_view line : lines_of(text)) {
    if (const std::string_view row = trimmed(line); !row.empty()) {
      const auto parsed = parse_label_row(split_loosely(row, any_separator), {}, where);
      if (!parsed) {
        throw InputError(where.place, where.key, "expected LABEL=MATERIAL, not " + in_quotes(row));
      }
      rows.push_back(*parsed);
    }
  }
  return rows;
}

}  // namespace warpglass::fdtd
