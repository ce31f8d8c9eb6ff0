#include "compute/io/scene/toml_editor.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warpglass {
namespace {

std::string assignment_lines(const TomlEditor::Pairs& pairs, const std::string& start = "") {
  std::string text;
  for (const auto& [key, value] : pairs) {
    text += fmt::format("{}{} = {}\n", start, key, value);
  }
  return text;
}

std::string inline_assignments(const TomlEditor::Pairs& pairs) {
  std::string text;
  for (const auto& [key, value] : pairs) {
    text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", key, value);
  }
  return text;
}

std::string with_line_ends(std::string_view text, std::string_view line_end) {
  std::string converted;
  for (const char letter : text) {
    letter == '\n' ? converted += line_end : converted += letter;
  }
  return converted;
}

}  // namespace

TomlEditor::TomlEditor(std::string text, const std::string& source)
    : text_(std::move(text)), lacked_last_newline_(!text_.ends_with('\n')), line_starts_{0} {
  text_ += lacked_last_newline_ ? "\n" : "";
  root_ = parse_toml(text_, source);
  std::size_t code_points = 0;
  for (const char byte : text_) {
    if ((byte & 0xc0) == 0x80) {
      continuations_.push_back(code_points - 1);
      continue;
    }
    ++code_points;
    if (byte == '\n') {
      line_starts_.push_back(code_points);
    }
  }
}

std::size_t TomlEditor::offset_of(toml::source_position position) const {
  const std::size_t index = line_starts_.at(position.line - 1) + position.column - 1;
  return index +
         (std::lower_bound(continuations_.begin(), continuations_.end(), index) - continuations_.begin());
}

TomlEditor::Span TomlEditor::span_of(const toml::node& value) const {
  return {offset_of(value.source().begin), offset_of(value.source().end)};
}

std::string_view TomlEditor::text_of(const toml::node& value) const {
  const Span span = span_of(value);
  return std::string_view(text_).substr(span.begin, span.end - span.begin);
}

std::vector<TomlEditor::Assignment> TomlEditor::assignments_of(const toml::table& table) const {
  std::vector<Assignment> all;
  for (const auto& [key, value] : table) {
    all.push_back({std::string(key.str()), {offset_of(key.source().begin), span_of(value).end}});
  }
  std::sort(all.begin(), all.end(), [](const auto& a, const auto& b) { return a.span.begin < b.span.begin; });
  return all;
}

std::size_t TomlEditor::line_start(std::size_t offset) const {
  return offset == 0 ? 0 : text_.rfind('\n', offset - 1) + 1;
}

std::size_t TomlEditor::next_line(std::size_t offset) const {
  return text_.find('\n', offset) + 1;
}

bool TomlEditor::starts_line(std::size_t offset) const {
  const std::size_t before = offset == 0 ? std::string::npos : text_.find_last_not_of(" \t", offset - 1);
  return before == std::string::npos || text_[before] == '\n';
}

std::string TomlEditor::indent_at(std::size_t offset) const {
  const std::size_t start = line_start(offset);
  return text_.substr(start, text_.find_first_not_of(" \t", start) - start);
}

/// The start of the comments directly above a line, which belong to it.
std::size_t TomlEditor::above_comments(std::size_t line) const {
  while (line > 0 && text_[text_.find_first_not_of(" \t", line_start(line - 1))] == '#') {
    line = line_start(line - 1);
  }
  return line;
}

/// The start of the line after a table's last key, or after its header.
std::size_t TomlEditor::end_of_table(const toml::table& table) const {
  return next_line(table.empty() ? offset_of(table.source().begin)
                                 : assignments_of(table).back().span.end - 1);
}

/// Skips white space and comments.
std::size_t TomlEditor::next_token(std::size_t offset) const {
  offset = text_.find_first_not_of(" \t\r\n", offset);
  return text_[offset] == '#' ? next_token(next_line(offset)) : offset;
}

void TomlEditor::insert(std::size_t offset, std::string text, bool is_new_table) {
  if (!text.empty()) {
    edits_.push_back({{offset, offset}, std::move(text), is_new_table});
  }
}

void TomlEditor::erase(Span span) {
  edits_.push_back({span, ""});
}

void TomlEditor::replace(const toml::node& value, std::string text) {
  edits_.push_back({span_of(value), std::move(text)});
}

void TomlEditor::add_root_key(const toml::node& after, const std::string& key, const std::string& value) {
  insert(next_line(span_of(after).end - 1), assignment_lines({{key, value}}));
}

void TomlEditor::edit_table(const toml::table* table, const std::string& name,
                            const std::set<std::string>& removed, const Pairs& added) {
  if (removed.empty() && added.empty()) {
    return;
  }
  if (table == nullptr) {
    insert(text_.size(), "\n[" + name + "]\n" + assignment_lines(added), true);
    return;
  }
  if (table->is_inline()) {
    edit_inline_table(*table, removed, added);
    return;
  }
  const std::vector<Assignment> assignments = assignments_of(*table);
  for (const Assignment& assignment : assignments) {
    if (removed.contains(assignment.key)) {
      erase(lines_around(assignment.span));
    }
  }
  // A table with no header is made of dotted keys, as in `grid.cell = 1`.
  const std::size_t last =
      assignments.empty() ? offset_of(table->source().begin) : assignments.back().span.begin;
  insert(end_of_table(*table),
         assignment_lines(added, indent_at(last) + (starts_line(last) ? "" : name + ".")));
}

void TomlEditor::edit_inline_table(const toml::table& table, const std::set<std::string>& removed,
                                   const Pairs& added) {
  const std::vector<Assignment> assignments = assignments_of(table);
  bool keeps_any = false;
  for (std::size_t i = 0; i < assignments.size(); ++i) {
    const Span own = assignments[i].span;
    if (!removed.contains(assignments[i].key)) {
      keeps_any = true;
    } else if (keeps_any) {
      erase({assignments[i - 1].span.end, own.end});
    } else {
      erase({own.begin, i + 1 < assignments.size() ? assignments[i + 1].span.begin : own.end});
    }
  }
  if (!added.empty()) {
    insert(assignments.empty() ? span_of(table).begin + 1 : assignments.back().span.end,
           (keeps_any ? ", " : "") + inline_assignments(added));
  }
}

void TomlEditor::edit_list(const toml::array* list, const std::string& name,
                           const std::set<std::size_t>& removed,
                           const std::multimap<std::size_t, Pairs>& added) {
  if (removed.empty() && added.empty()) {
    return;
  }
  if (list != nullptr && (list->empty() || list->front().as_table()->is_inline())) {
    edit_inline_list(*list, removed, added);
    return;
  }
  for (const std::size_t index : removed) {
    const toml::table& item = *(*list)[index].as_table();
    const std::size_t header = line_start(offset_of(item.source().begin));
    const std::size_t above = header == 0 ? 0 : line_start(header - 1);
    const bool follows_blank_line = text_.find_first_not_of(" \t\r\n", above) >= header;
    erase({follows_blank_line ? above : header, next_line(header)});
    for (const Assignment& assignment : assignments_of(item)) {
      erase(lines_around(assignment.span));
    }
  }
  for (const auto& [index, pairs] : added) {
    const std::string item = "[[" + name + "]]\n" + assignment_lines(pairs);
    if (list != nullptr && index == 0) {
      insert(above_comments(line_start(offset_of(list->front().source().begin))), item + "\n", true);
    } else {
      insert(list == nullptr ? text_.size() : end_of_table(*(*list)[index - 1].as_table()), "\n" + item,
             true);
    }
  }
}

/// Erases an inline item with its comma and, if nothing else is there, its line.
void TomlEditor::erase_inline_item(Span item) {
  const std::size_t comma = next_token(item.end);
  const bool has_comma = text_[comma] == ',';
  if (has_comma && text_.find_first_not_of(" \t", item.end) == comma) {
    item.end = comma + 1;
  } else if (has_comma) {
    erase({comma, comma + 1});
  }
  item.end = text_.find_first_not_of(" \t", item.end);
  const bool ends_line = std::string_view("#\r\n").find(text_[item.end]) != std::string_view::npos;
  erase(starts_line(item.begin) && ends_line ? Span{line_start(item.begin), next_line(item.end)} : item);
}

void TomlEditor::edit_inline_list(const toml::array& list, const std::set<std::size_t>& removed,
                                  const std::multimap<std::size_t, Pairs>& added) {
  for (const std::size_t index : removed) {
    erase_inline_item(span_of(list[index]));
  }
  const std::size_t bracket = span_of(list).end - 1;
  const bool keeps_last = !list.empty() && !removed.contains(list.size() - 1);
  const bool lacks_comma = keeps_last && text_[next_token(span_of(list.back()).end)] != ',';
  if (lacks_comma && added.contains(list.size())) {
    insert(span_of(list.back()).end, starts_line(bracket) ? "," : ", ");
  }
  for (auto each = added.begin(); each != added.end(); ++each) {
    const std::size_t index = each->first;
    const std::string item = "{" + inline_assignments(each->second) + "}";
    const std::size_t next = index < list.size() ? span_of(list[index]).begin : bracket;
    if (starts_line(next)) {
      const std::string indent = list.empty() ? "  " : indent_at(span_of(list.back()).begin);
      insert(line_start(next), indent + item + ",\n");
    } else {
      insert(next, item + (index == list.size() && std::next(each) == added.end() ? "" : ", "));
    }
  }
}

std::string TomlEditor::edited_text() const {
  std::vector<Edit> edits = edits_;
  std::stable_sort(edits.begin(), edits.end(), [](const Edit& a, const Edit& b) {
    return std::tie(a.span.begin, a.span.end, a.is_new_table) <
           std::tie(b.span.begin, b.span.end, b.is_new_table);
  });
  const std::size_t first_newline = text_.find('\n');
  const std::string_view line_end = first_newline > 0 && text_[first_newline - 1] == '\r' ? "\r\n" : "\n";

  std::string result;
  std::size_t done = 0;
  for (const Edit& edit : edits) {
    result.append(text_, done, std::max(edit.span.begin, done) - done);
    const bool follows_added_newline =
        lacked_last_newline_ && edit.span.begin == text_.size() && done < text_.size();
    if (follows_added_newline && result.ends_with('\n')) {
      result.replace(result.size() - 1, 1, line_end);
    }
    result += with_line_ends(edit.text, line_end);
    done = std::max(done, edit.span.end);
  }
  const std::size_t end = text_.size() - (lacked_last_newline_ ? 1 : 0);
  return done < end ? result.append(text_, done, end - done) : result;
}

}  // namespace warpglass
