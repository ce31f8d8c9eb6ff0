#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "compute/core/errors.hpp"
#include "compute/core/math/vec.hpp"
#include "compute/core/scene/parameter.hpp"

namespace warpglass {

struct SimulationType;
class Scene;
class Variables;

/// The values given for one table. The rest take their defaults.
struct Record {
  std::map<std::string, Value, std::less<>> values;
  /// For numbers that were given with units, names or arithmetic. `values` has what they come to.
  std::map<std::string, std::string, std::less<>> expressions;
  std::map<std::string, SourceLocation, std::less<>> places;
  SourceLocation place;
  std::set<std::string, std::less<>> case_folded;  ///< The keys of choices that were given in another case.
};

/// A named value that expressions can use.
struct Variable {
  std::string name;
  std::string expression;
  SourceLocation place;
};

/// A scene's TOML file, as it was last read or written.
struct SceneFile {
  std::string path;  ///< An absolute path.
  std::string bytes;
};

/// Reads one table of a scene. The typed readers expect a scene that `validate` has passed.
class Entry {
 public:
  Entry(const Scene& scene, const Section& section, std::size_t index);

  const Section& section() const { return *section_; }
  const Record& record() const { return *record_; }
  std::size_t index() const { return index_; }

  /// The dotted path of one of its keys, such as "object.0.radius".
  std::string path(std::string_view key = {}) const;

  bool applies(const Parameter& parameter) const;
  bool given(std::string_view key) const { return record_->values.contains(key); }

  /// The declaration of a key. Of several that share the key, the one whose condition holds, or else the
  /// first.
  const Parameter& parameter(std::string_view key) const;
  const Value& value(std::string_view key) const;
  /// The expression behind a value, or an empty string.
  std::string_view expression(std::string_view key) const;
  /// A value as it was given: its expression, if it has one.
  Value source(std::string_view key) const;
  /// Why a key's value does not suit its declaration, or nothing if it does.
  std::optional<std::string> error(std::string_view key) const;

  bool flag(std::string_view key) const { return std::get<bool>(value(key)); }
  double number(std::string_view key) const { return std::get<double>(value(key)); }
  float real(std::string_view key) const { return static_cast<float>(number(key)); }
  int integer(std::string_view key) const { return static_cast<int>(number(key)); }
  const std::string& text(std::string_view key) const { return std::get<std::string>(value(key)); }
  const Numbers& numbers(std::string_view key) const { return std::get<Numbers>(value(key)); }
  Vec3d vector(std::string_view key) const;

  /// A file's path, from the working folder. Empty if none is given.
  std::string file(std::string_view key) const;

  /// A vector scaled to unit length. Fails if it is zero.
  Vec3d direction(std::string_view key) const;

  /// Reads a choice as an enum, whose enumerators must be in the order of the declared choices.
  template <class Enum>
  Enum choice(std::string_view key) const {
    return static_cast<Enum>(choice_index(key));
  }

  /// The item that a reference names, or nothing for one of its built-in choices.
  std::optional<Entry> referent(std::string_view key) const;

  Diagnostic diagnostic(std::string_view key, std::string cause) const;
  [[noreturn]] void fail(std::string_view key, std::string cause) const;

 private:
  int choice_index(std::string_view key) const;

  const Scene* scene_;
  const Section* section_;
  const Record* record_;
  std::size_t index_;
};

/// A simulation's parameter values. They may be wrong until `validate` says otherwise.
class Scene {
 public:
  explicit Scene(const SimulationType& type);

  std::string source;  ///< The file or example that messages name.
  std::string title;
  std::string description;
  std::string folder;  ///< The folder that its relative paths start from. Empty for the working folder.
  std::vector<Diagnostic> notes;  ///< Warnings from the importer that made it.

  /// The TOML file that it was read from, or null. Copies of the scene share it.
  std::shared_ptr<SceneFile> file;

  const SimulationType& type() const { return *type_; }

  /// Throws InputError, with a suggestion, if the simulation has no such section.
  const Section& section(std::string_view key, const SourceLocation& asked_at = {}) const;

  std::size_t count(std::string_view section_key) const;
  Entry entry(std::string_view section_key, std::size_t index = 0) const;
  std::vector<Entry> entries(std::string_view section_key) const;

  /// The entry and key behind a dotted path. Throws InputError if there is none.
  std::pair<Entry, std::string> locate(std::string_view path, const SourceLocation& asked_at = {}) const;
  const Value& get(std::string_view path) const;

  /// Stores a value as it is given, but for the letter case of a choice, and one number for an optional list.
  /// Text for a numeric parameter is an expression.
  void set(std::string_view path, Value value, const SourceLocation& place = {});

  /// Sets a value as a person means it: keys that no longer apply are dropped, keys that now apply get
  /// their initial values, and references follow a renamed item.
  void edit(std::string_view path, Value value, const SourceLocation& place = {});

  /// Appends an item with no values to a list, and returns its path.
  std::string append(std::string_view section_key, const SourceLocation& place = {});

  /// Appends an item that is ready to run: it has a fresh name, and every required value.
  std::string append_filled(std::string_view section_key);
  /// Appends a copy of an item under a fresh name, and returns its path.
  std::string duplicate(std::string_view section_key, std::size_t index);
  void remove(std::string_view section_key, std::size_t index);
  void mark_table(std::string_view section_key, const SourceLocation& place);

  /// Replaces a section with that of another scene of the same simulation.
  void copy_section(std::string_view section_key, const Scene& from);

  const Variables& variables() const { return *variables_; }
  /// Replaces the variables, and works out every expression again.
  void set_variables(std::vector<Variable> all);

  /// Whether the two scenes say the same, defaults and expressions included.
  bool operator==(const Scene& other) const;

  /// Whether they differ at most in labels, and in how their numbers are written.
  bool has_same_results(const Scene& other) const;
  /// The same for one section of two scenes of one simulation.
  bool has_same(std::string_view section_key, const Scene& other) const;

  /// Whether `other` differs only in live parameters, so that it needs no restart.
  bool differs_only_live(const Scene& other) const;

  /// The path of a key or a list whose difference needs a restart, or nothing.
  std::optional<std::string> restarting_difference(const Scene& other) const;

 private:
  friend class Entry;

  std::optional<Entry> item_named(const Section& list, const Value& name) const;

  /// Every change goes through here.
  std::vector<Record>& records_to_change(const Section& section);
  Record& record(const Entry& entry);
  void evaluate_expressions(const Entry& entry);
  void fill_required(const Entry& entry);
  void rename_references(const Section& list, const Value& from, const Value& to);

  const SimulationType* type_;
  std::shared_ptr<const Variables> variables_;
  std::map<std::string, std::vector<Record>, std::less<>> records_;

  /// An index of each list's items by name. It is filled on demand, so a Scene is not thread-safe.
  mutable std::map<std::string, std::map<std::string, std::size_t>> items_by_name_;
};

}  // namespace warpglass
