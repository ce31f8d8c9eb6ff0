#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "compute/io/scene/toml_document.hpp"

namespace warpglass {

/// Changes values, keys and tables in a TOML text, and leaves every other byte as it is. It handles a root
/// whose tables, and lists of tables, hold no further tables. Nodes are those of `root`.
class TomlEditor {
 public:
  /// Keys, and their values as TOML.
  using Pairs = std::vector<std::pair<std::string, std::string>>;

  /// Throws InputError if the text is not TOML.
  TomlEditor(std::string text, const std::string& source);

  const toml::table& root() const { return root_; }
  std::string_view text_of(const toml::node& value) const;

  void replace(const toml::node& value, std::string text);

  /// Adds a key after the line of another value of the root.
  void add_root_key(const toml::node& after, const std::string& key, const std::string& value);

  /// `name` is the table's key in the root. A null table is added to the end of the text.
  void edit_table(const toml::table* table, const std::string& name, const std::set<std::string>& removed,
                  const Pairs& added);

  /// Edits an array of tables. Each of `added` goes before the item at its index, or last if that is the
  /// size.
  void edit_list(const toml::array* list, const std::string& name, const std::set<std::size_t>& removed,
                 const std::multimap<std::size_t, Pairs>& added);

  bool has_edits() const { return !edits_.empty(); }
  std::string edited_text() const;

 private:
  /// A range of bytes in the text.
  struct Span {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  struct Edit {
    Span span;
    std::string text;
    bool is_new_table = false;  ///< A new table follows any keys that are inserted at the same offset.
  };

  struct Assignment {
    std::string key;
    Span span;  ///< From the key's last part to the value's end.
  };

  std::size_t offset_of(toml::source_position position) const;
  Span span_of(const toml::node& value) const;
  std::vector<Assignment> assignments_of(const toml::table& table) const;

  std::size_t line_start(std::size_t offset) const;
  std::size_t next_line(std::size_t offset) const;
  Span lines_around(Span span) const { return {line_start(span.begin), next_line(span.end - 1)}; }
  bool starts_line(std::size_t offset) const;
  std::string indent_at(std::size_t offset) const;
  std::size_t above_comments(std::size_t line) const;
  std::size_t end_of_table(const toml::table& table) const;
  std::size_t next_token(std::size_t offset) const;

  void insert(std::size_t offset, std::string text, bool is_new_table = false);
  void erase(Span span);
  void edit_inline_table(const toml::table& table, const std::set<std::string>& removed, const Pairs& added);
  void erase_inline_item(Span item);
  void edit_inline_list(const toml::array& list, const std::set<std::size_t>& removed,
                        const std::multimap<std::size_t, Pairs>& added);

  std::string text_;  ///< The text, which ends in a line feed.
  bool lacked_last_newline_;
  toml::table root_;
  /// Offsets in code points, which is how toml++ counts columns.
  std::vector<std::size_t> line_starts_;
  std::vector<std::size_t> continuations_;  ///< For each UTF-8 continuation byte, its code point's index.
  std::vector<Edit> edits_;
};

}  // namespace warpglass
