// Brings a scene's text up to date with the scene, by changing only what differs.

#include <algorithm>
#include <filesystem>

#include "compute/core/scene/numeric_text.hpp"
#include "compute/core/scene/variables.hpp"
#include "compute/core/simulation.hpp"
#include "compute/io/scene/scene_diff.hpp"
#include "compute/io/scene/scene_text.hpp"
#include "compute/io/scene/toml_editor.hpp"

namespace warpglass {
namespace {

/// The numbers of a list, or of a list of rows.
void collect_numbers(const toml::node& node, std::vector<const toml::node*>& numbers) {
  if (const toml::array* array = node.as_array()) {
    for (const toml::node& element : *array) {
      collect_numbers(element, numbers);
    }
  } else {
    numbers.push_back(&node);
  }
}

/// Quotes text as the old value was, if those quotes can hold it. Multi-line code keeps its lines.
std::string quoted_like(std::string_view old, const std::string& text) {
  const bool has_lines = text.find('\n') != std::string::npos;
  const bool is_plain = std::none_of(text.begin(), text.end(), [](unsigned char letter) {
    return letter == '\'' || letter == 0x7f || (letter < ' ' && letter != '\n' && letter != '\t');
  });
  if (is_plain && has_lines) {
    return "'''\n" + text + "'''";
  }
  return is_plain && old.starts_with('\'') ? "'" + text + "'" : toml_text({.type = Type::text}, text);
}

class SceneUpdate {
 public:
  SceneUpdate(const std::string& text, const Scene& scene, const std::string& path)
      : editor_(text, path),
        old_(parse_scene(text, path)),
        scene_(scene),
        folder_(std::filesystem::absolute(path).parent_path()) {
    update_root_text("title", old_.title, scene.title);
    update_root_text("description", old_.description, scene.description);
    update_variables();
    for (const Section& section : scene.type().sections) {
      if (section.is_list()) {
        update_list(section);
      } else {
        update_table(editor_.root().get_as<toml::table>(section.key), old_.entry(section.key),
                     scene.entry(section.key));
      }
    }
  }

  const TomlEditor& editor() const { return editor_; }

 private:
  void update_root_text(const char* key, const std::string& old, const std::string& now) {
    const toml::node* node = editor_.root().get(key);
    if (old != now && node != nullptr) {
      editor_.replace(*node, quoted_like(editor_.text_of(*node), now));
    } else if (old != now) {
      editor_.add_root_key(*editor_.root().get("simulation"), key, toml_text({.type = Type::text}, now));
    }
  }

  void update_variables() {
    const toml::table* table = editor_.root().get_as<toml::table>(variables_key);
    std::set<std::string> removed;
    TomlEditor::Pairs added;
    for (const Variable& old : old_.variables().all()) {
      if (scene_.variables().find(old.name) == nullptr) {
        removed.insert(old.name);
      }
    }
    for (const Variable& variable : scene_.variables().all()) {
      const Variable* old = old_.variables().find(variable.name);
      if (old == nullptr) {
        added.push_back(toml_pair(variable));
      } else if (old->expression != variable.expression) {
        editor_.replace(*table->get(variable.name), toml_pair(variable).second);
      }
    }
    editor_.edit_table(table, variables_key, removed, added);
  }

  bool is_unchanged(const Entry& old, const Entry& now, const Parameter& parameter) const {
    if (parameter.type != Type::file) {
      return has_same_value(old, now, parameter.key);
    }
    std::error_code error;
    const auto whole = [&](const Entry& entry) {
      const std::string path = entry.file(parameter.key);
      return path.empty() ? "" : std::filesystem::weakly_canonical(std::filesystem::absolute(path), error);
    };
    return whole(old) == whole(now);
  }

  /// A list that keeps its length also keeps its layout, and the spelling of its other numbers.
  void update_value(const toml::node& node, const Parameter& parameter, const Value& old,
                    const Value& value) {
    const auto* text = std::get_if<std::string>(&value);
    if (text != nullptr && !is_expression(parameter, value)) {
      editor_.replace(node, quoted_like(editor_.text_of(node), *text));
      return;
    }
    std::vector<const toml::node*> elements;
    collect_numbers(node, elements);
    const std::string whole = toml_text(parameter, value);
    const std::vector<std::string> before = toml_components(parameter, old);
    const std::vector<std::string> after = toml_components(parameter, value);
    if (!node.is_array() || !whole.starts_with('[') || elements.size() != after.size() ||
        before.size() != after.size()) {
      editor_.replace(node, whole);
      return;
    }
    for (std::size_t i = 0; i < elements.size(); ++i) {
      if (before[i] != after[i]) {
        editor_.replace(*elements[i], after[i]);
      }
    }
  }

  /// The keys to write: those that the old entry, if any, lacks, and whose values are not the defaults.
  TomlEditor::Pairs keys_to_add(const Entry* old, const Entry& now) const {
    TomlEditor::Pairs pairs;
    for (const Parameter& parameter : now.section().parameters) {
      const std::string& key = parameter.key;
      if (now.given(key) && now.applies(parameter) && (old == nullptr || !old->given(key)) &&
          (parameter.required || now.source(key) != parameter.initial)) {
        pairs.emplace_back(key, toml_text(parameter, value_to_write(now, parameter, folder_)));
      }
    }
    return pairs;
  }

  void update_table(const toml::table* table, const Entry& old, const Entry& now) {
    std::set<std::string> removed;
    for (const auto& [key, value] : old.record().values) {
      const Parameter& parameter = now.parameter(key);
      if (!now.applies(parameter) && old.applies(old.parameter(key))) {
        removed.insert(key);
      } else if (now.applies(parameter) && !is_unchanged(old, now, parameter)) {
        update_value(*table->get(key), parameter, old.source(key), value_to_write(now, parameter, folder_));
      }
    }
    editor_.edit_table(table, now.section().key, removed, keys_to_add(&old, now));
  }

  void update_list(const Section& section) {
    const toml::array* list = editor_.root().get_as<toml::array>(section.key);
    const std::vector<Entry> olds = old_.entries(section.key);
    const std::vector<Entry> items = scene_.entries(section.key);
    const std::vector<int> matches = match_items(olds, items);

    std::set<std::size_t> removed;
    std::multimap<std::size_t, TomlEditor::Pairs> added;
    std::size_t next = 0;
    for (const Entry& item : items) {
      const int match = matches[item.index()];
      if (match == new_item) {
        added.emplace(next, keys_to_add(nullptr, item));
        continue;
      }
      while (static_cast<int>(next) < match) {
        removed.insert(next++);
      }
      update_table((*list)[next].as_table(), olds[next], item);
      ++next;
    }
    while (next < olds.size()) {
      removed.insert(next++);
    }
    editor_.edit_list(list, section.key, removed, added);
  }

  TomlEditor editor_;
  Scene old_;
  const Scene& scene_;
  std::string folder_;
};

}  // namespace

std::string updated_toml(const std::string& text, const Scene& scene, const std::string& path) {
  std::string updated;
  if (const SceneUpdate update(text, scene, path); update.editor().has_edits()) {
    updated = update.editor().edited_text();
  } else {
    return text;
  }
  if (SceneUpdate(updated, scene, path).editor().has_edits()) {
    throw InputError({path}, "",
                     "the scene was not saved, because it would not be the same when opened again");
  }
  return updated;
}

}  // namespace warpglass
