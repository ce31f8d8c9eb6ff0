#pragma once

// The text of a numeric parameter: an expression for each of its numbers, with commas between them.

#include "compute/core/scene/scene.hpp"
#include "compute/core/units/expression.hpp"

namespace warpglass {

/// A value's number or numbers. Empty for a flag or text.
Numbers numbers_of(const Value& value);

inline Numbers numbers_of(Vec3d vector) {
  return {vector.x, vector.y, vector.z};
}

/// Whether a value is text that stands for a parameter's numbers.
bool is_expression(const Parameter& parameter, const Value& value);

/// The unit of one of a parameter's numbers.
std::string_view unit_of(const Parameter& parameter, std::size_t component);

/// Joins expressions into a list, and its rows with semicolons.
std::string join_components(const Parameter& parameter, const std::vector<std::string>& components);

/// One expression for each number of a parameter's text. Plain numbers are spelled in one way.
std::vector<std::string> components_of(const Parameter& parameter, std::string_view text);

/// One expression for each of the numbers that an entry has for a key.
std::vector<std::string> components_of(const Entry& entry, std::string_view key);

/// Throws units::Error.
Value evaluate_for(const Parameter& parameter, std::string_view text, const units::Scope& scope);

/// A value as a form shows it: "2.5 mm, 0, length / 2". A long number is rounded.
std::string form_text(const Entry& entry, std::string_view key);

/// The value that a form's text means. A number that is as `form_text` shows it keeps every digit.
Value value_from_form(const Entry& entry, std::string_view key, std::string_view text);

/// The numbers that an entry's expressions give, as `form_text` would show them. Empty if it has no
/// expression that uses a name or arithmetic.
std::string evaluated_text(const Entry& entry, std::string_view key);

}  // namespace warpglass
