#include "compute/core/scene/variables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compute/core/simulation.hpp"
#include "compute/core/text.hpp"
#include "compute/core/units/tokens.hpp"

namespace warpglass {
namespace {

constexpr const char* naming_rule =
    "a variable's name has up to 64 letters, digits and underscores, starts with no digit, and is not auto, "
    "inf or nan";

bool can_name_variable(const std::string& name) {
  return units::is_name(name) && name.size() <= longest_name && name != automatic_word && !parse_number(name);
}

}  // namespace

Variables::Variables(std::vector<Variable> all) : all_(std::move(all)) {
  for (std::size_t index = 0; index < all_.size(); ++index) {
    outcomes_[all_[index].name].index = index;
  }
  for (auto& [name, outcome] : outcomes_) {
    evaluate(outcome);
  }
}

void Variables::evaluate(Outcome& outcome) {
  if (std::exchange(outcome.is_visited, true)) {
    return;
  }
  const Variable& variable = all_[outcome.index];
  for (const std::string_view name : units::names_in(variable.expression)) {
    if (const auto used = outcomes_.find(name); used != outcomes_.end()) {
      evaluate(used->second);
    }
  }
  try {
    outcome.value = units::evaluate(variable.expression, scope());
    outcome.error = can_name_variable(variable.name) ? "" : naming_rule;
  } catch (const units::Error& error) {
    outcome.error = fmt::format("{}: {}", in_quotes(variable.expression), error.what());
  }
  outcome.is_evaluated = true;
}

const Variable* Variables::find(std::string_view name) const {
  const auto found = outcomes_.find(name);
  return found == outcomes_.end() ? nullptr : &all_[found->second.index];
}

units::Scope Variables::scope() const {
  const auto find_value = [this](std::string_view name) -> std::optional<units::Quantity> {
    const auto found = outcomes_.find(name);
    if (found == outcomes_.end()) {
      return std::nullopt;
    }
    if (!found->second.is_evaluated || !found->second.error.empty()) {
      throw units::Error(fmt::format("the variable {} {}", in_quotes(name),
                                     found->second.is_evaluated ? "has no value" : "depends on itself"));
    }
    return found->second.value;
  };
  const auto names = [this] {
    std::vector<std::string> list(all_.size());
    std::ranges::transform(all_, list.begin(), &Variable::name);
    return list;
  };
  return {find_value, names};
}

bool Variables::operator==(const Variables& other) const {
  return all_.size() == other.all_.size() && std::ranges::all_of(all_, [&](const Variable& mine) {
           const Variable* theirs = other.find(mine.name);
           return theirs != nullptr && theirs->expression == mine.expression;
         });
}

bool takes_variables(const Scene& scene) {
  return std::ranges::count(scene.type().sections, variables_key, &Section::key) == 0;
}

std::optional<std::string> variable_in(const Scene& scene, std::string_view path) {
  const std::string prefix = std::string(variables_key) + ".";
  return path.starts_with(prefix) && takes_variables(scene)
             ? std::optional(std::string(path.substr(prefix.size())))
             : std::nullopt;
}

const Variable& variable_named(const Scene& scene, const std::string& name, const SourceLocation& asked_at) {
  const Variable* found = scene.variables().find(name);
  if (found == nullptr) {
    throw InputError(asked_at, fmt::format("{}.{}", variables_key, name),
                     "no such variable. " + suggestion(name, scene.variables().scope().names()));
  }
  return *found;
}

void set_variable(Scene& scene, const Variable& variable) {
  std::vector<Variable> all = scene.variables().all();
  const auto known = std::ranges::find(all, variable.name, &Variable::name);
  (known == all.end() ? all.emplace_back() : *known) = variable;
  scene.set_variables(std::move(all));
}

void remove_variable(Scene& scene, const std::string& name) {
  std::vector<Variable> all = scene.variables().all();
  std::erase_if(all, [&](const Variable& variable) { return variable.name == name; });
  scene.set_variables(std::move(all));
}

void rename_variable(Scene& scene, const std::string& from, const std::string& to) {
  const auto refuse = [&](const std::string& cause) {
    throw InputError({}, fmt::format("{}.{}", variables_key, from), cause);
  };
  if (!can_name_variable(to) || scene.variables().find(to) != nullptr) {
    refuse(can_name_variable(to) ? "another variable is already named " + in_quotes(to) : naming_rule);
  }
  // Taking the name of a constant that is in use would change what it means there.
  const auto renamed = [&](const std::string& expression) {
    if (std::ranges::count(units::names_in(expression), to) > 0) {
      refuse(fmt::format("{} already uses the name {}", in_quotes(expression), in_quotes(to)));
    }
    return units::with_name_replaced(expression, from, to);
  };

  Scene after = scene;
  std::vector<Variable> all = scene.variables().all();
  for (Variable& variable : all) {
    variable.name = variable.name == from ? to : variable.name;
    variable.expression = renamed(variable.expression);
  }
  after.set_variables(std::move(all));
  for (const Section& section : scene.type().sections) {
    for (const Entry& entry : scene.entries(section.key)) {
      for (const auto& [key, expression] : entry.record().expressions) {
        after.set(entry.path(key), renamed(expression), entry.diagnostic(key, {}).place);
      }
    }
  }
  scene = std::move(after);
}

}  // namespace warpglass
