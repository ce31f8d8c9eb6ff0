#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace warpglass {

class Entry;

using Numbers = std::vector<double>;
using Value = std::variant<bool, double, std::string, Numbers>;

enum class Type : std::uint8_t {
  flag,
  integer,
  number,
  decimal,  ///< A number kept as text, so that it loses no digit.
  numbers,
  integers,
  color,  ///< Linear red, green and blue.
  choice,
  name,       ///< A name that is unique within its list. It may be empty if its default is.
  reference,  ///< The name of an item in another list, or one of `choices`.
  text,       ///< Any one line, even an empty one.
  tensor,     ///< One number, or three for a diagonal. With a `length` of 9, also 6 or 9 for a symmetric one.
  rows,       ///< Any number of rows, even none, of `length` numbers each. They are kept as one list.
  file,       ///< A path, from the scene's folder. It may be empty.
  code,       ///< Text of any number of lines.
};

struct Range {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
};

enum class Slider : std::uint8_t { none, linear, logarithmic };

/// How a parameter sets a discretization's step, so that a sweep of it has an order of convergence.
enum class Fineness : std::uint8_t {
  none,
  step,       ///< The value is proportional to the step.
  divisions,  ///< The step is proportional to 1 / value.
  points,     ///< The step is proportional to 1 / (value − 1).
};

/// A parameter applies only while its sibling `key` has one of `values`. No key means always.
struct Condition {
  std::string key;
  std::vector<std::string> values;
};

/// The one declaration behind a form's field, a scene's key, `--set`, `describe` and the manual.
struct Parameter {
  std::string key;
  std::string label;
  Type type = Type::number;
  Value initial;
  std::string unit;
  Range range;
  int length = 3;  ///< The length of `numbers` and `integers`, or 0 for a list of any length.
  std::vector<std::string> choices;
  std::string refers_to;  ///< The list whose items a reference names, or that text may name.
  Condition when;
  Slider slider = Slider::none;
  bool required = false;  ///< A file must give it; `initial` then serves only a form's new item.
  bool live = false;      ///< A change is applied to the running simulation, without a restart.
  std::string help;
  bool is_gradient = false;  ///< For `rows`: each row is a stop of `cyclic_gradient`.
  Fineness fineness = Fineness::none;
  std::vector<std::string> column_units;  ///< For `rows`: the unit of each column.
  std::optional<double> automatic;  ///< A number that leaves the choice to the simulation, shown as "auto".
  bool is_label = false;            ///< It changes no computed number, as a name does not.

  /// For `text` that holds NamedValues: declares each name, so that a form can give it a field.
  std::vector<Parameter> (*named_values)(const Entry&) = nullptr;
};

/// A TOML table, or an array of tables.
struct Section {
  std::string key;
  std::string label;
  int max_items = 0;  ///< The longest that the array may be, or 0 for a single table.
  bool live = false;  ///< Makes each parameter live, and the adding and removing of items too.
  std::vector<Parameter> parameters;

  bool is_list() const { return max_items > 0; }
  const Parameter* find(std::string_view parameter_key) const;
  std::vector<std::string> keys() const;
};

/// Makes each list's names labels, and lets the items of the other lists be named and hidden.
std::vector<Section> with_labels(std::vector<Section> sections);

inline constexpr const char* automatic_word = "auto";
inline constexpr Range any_coordinate{-1e9, 1e9};

/// Declares a point in space.
Parameter point_parameter(const char* key, const char* label, Numbers initial, const char* help,
                          Condition when = {});

inline constexpr std::size_t longest_number_list = 1000;
inline constexpr std::size_t longest_name = 64;
inline constexpr std::size_t longest_text = 4096;
inline constexpr std::size_t longest_code = 200'000;
inline constexpr std::size_t longest_decimal = 100'000;

std::string_view type_name(Type type);

/// What a parameter takes, in words: "3 numbers from 0 to 1".
std::string expectation(const Parameter& parameter);

/// Why a value does not suit a parameter, or nothing if it does.
std::optional<std::string> validation_error(const Parameter& parameter, const Value& value);

/// A value as plain text, with every digit.
std::string display_text(const Parameter& parameter, const Value& value);

/// The reverse of `display_text`. Text that does not parse is kept as text, for `validation_error` to
/// explain.
Value value_from_text(const Parameter& parameter, std::string_view text);

}  // namespace warpglass
