#pragma once

#include <map>
#include <string>
#include <vector>

#include "compute/core/scene/scene.hpp"
#include "compute/core/units/expression.hpp"

namespace warpglass {

inline constexpr std::size_t max_variables = 1000;
inline constexpr const char* variables_key = "variables";

/// A scene's named values, evaluated. They may use each other, in any order.
class Variables {
 public:
  explicit Variables(std::vector<Variable> all = {});

  const std::vector<Variable>& all() const { return all_; }
  const Variable* find(std::string_view name) const;

  /// Why a variable has no value, or an empty string.
  const std::string& error(const std::string& name) const { return outcomes_.at(name).error; }
  /// The value of a variable that has no error.
  units::Quantity value(const std::string& name) const { return outcomes_.at(name).value; }

  /// The variables for an expression to use. It refers to this object.
  units::Scope scope() const;

  /// Whether the two have the same names and expressions, in whatever order.
  bool operator==(const Variables& other) const;

 private:
  struct Outcome {
    std::size_t index = 0;
    bool is_visited = false;
    bool is_evaluated = false;
    units::Quantity value;
    std::string error;
  };

  void evaluate(Outcome& outcome);

  std::vector<Variable> all_;
  std::map<std::string, Outcome, std::less<>> outcomes_;
};

/// Whether a scene's [variables] table holds variables, and is not a section of its simulation's own.
bool takes_variables(const Scene& scene);

/// The name in a path such as "variables.length", or nothing for any other path.
std::optional<std::string> variable_in(const Scene& scene, std::string_view path);

/// Throws InputError, with a suggestion, if the scene has no such variable.
const Variable& variable_named(const Scene& scene, const std::string& name,
                               const SourceLocation& asked_at = {});

/// Gives a variable an expression, and adds it if it is new.
void set_variable(Scene& scene, const Variable& variable);
void remove_variable(Scene& scene, const std::string& name);
/// Expressions follow the new name. Throws InputError if it is taken, or cannot name a variable.
void rename_variable(Scene& scene, const std::string& from, const std::string& to);

}  // namespace warpglass
