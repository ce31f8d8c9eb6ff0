#include "compute/core/scene/validation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compute/core/scene/variables.hpp"
#include "compute/core/simulation.hpp"
#include "compute/core/text.hpp"

namespace warpglass {
namespace {

constexpr std::size_t max_errors = 20;

std::optional<std::string> dangling(const Scene& scene, const Entry& entry, const Parameter& reference) {
  const std::string& name = entry.text(reference.key);
  std::vector<std::string> known = reference.choices;
  if (entry.referent(reference.key) || std::find(known.begin(), known.end(), name) != known.end()) {
    return std::nullopt;
  }
  for (const Entry& item : scene.entries(reference.refers_to)) {
    if (const auto* other = std::get_if<std::string>(&item.value("name"))) {
      known.push_back(*other);
    }
  }
  return fmt::format("no {} is named {}. {}", reference.refers_to, in_quotes(name), suggestion(name, known));
}

/// `names` holds the names that earlier items of the list took.
std::optional<std::string> fault(const Scene& scene, const Entry& entry, const Parameter& parameter,
                                 std::set<std::string>& names) {
  if (parameter.required && entry.applies(parameter) && !entry.given(parameter.key)) {
    return "missing; expected " + expectation(parameter);
  }
  if (auto cause = entry.given(parameter.key) ? entry.error(parameter.key) : std::nullopt) {
    return cause;
  }
  if (parameter.type == Type::reference && entry.applies(parameter)) {
    return dangling(scene, entry, parameter);
  }
  if (parameter.type == Type::name && !entry.text(parameter.key).empty() &&
      !names.insert(entry.text(parameter.key)).second) {
    return fmt::format("another {} is already named {}", entry.section().key,
                       in_quotes(entry.text(parameter.key)));
  }
  return std::nullopt;
}

void require_values(const Variables& variables) {
  std::vector<Diagnostic> errors;
  for (const Variable& variable : variables.all()) {
    if (const std::string& cause = variables.error(variable.name);
        !cause.empty() && errors.size() < max_errors) {
      errors.push_back({variable.place, fmt::format("{}.{}", variables_key, variable.name), cause});
    }
  }
  if (!errors.empty()) {
    throw InputError(std::move(errors));
  }
}

}  // namespace

std::vector<Diagnostic> validate_values(const Scene& scene) {
  require_values(scene.variables());

  std::vector<Diagnostic> errors;
  std::vector<Diagnostic> warnings = scene.notes;

  for (const Section& section : scene.type().sections) {
    const std::vector<std::string> keys = section.keys();
    std::set<std::string> names;
    for (const Entry& entry : scene.entries(section.key)) {
      for (const std::string& key : keys) {
        const Parameter& parameter = entry.parameter(key);
        if (auto cause = fault(scene, entry, parameter, names)) {
          errors.push_back(entry.diagnostic(key, *std::move(cause)));
          if (errors.size() == max_errors) {
            throw InputError(std::move(errors));
          }
        } else if (entry.given(key) && !entry.applies(parameter)) {
          warnings.push_back(
              entry.diagnostic(key, fmt::format("ignored: it applies only when {} is {}", parameter.when.key,
                                                fmt::join(parameter.when.values, " or "))));
        }
      }
    }
  }
  if (!errors.empty()) {
    throw InputError(std::move(errors));
  }

  return warnings;
}

std::vector<Diagnostic> validate(const Scene& scene) {
  std::vector<Diagnostic> warnings = validate_values(scene);
  for (const std::string& path : files_named_by(scene)) {
    InputLog::note(path);  // a simulation may open them by itself
  }
  for (Diagnostic& warning : scene.type().check(scene)) {
    warnings.push_back(std::move(warning));
  }
  return warnings;
}

std::vector<std::string> files_named_by(const Scene& scene) {
  std::vector<std::string> paths;
  for (const Section& section : scene.type().sections) {
    for (const Entry& entry : scene.entries(section.key)) {
      for (const Parameter& parameter : section.parameters) {
        if (parameter.type == Type::file && entry.applies(parameter) && !entry.text(parameter.key).empty()) {
          paths.push_back(entry.file(parameter.key));
        }
      }
    }
  }
  return paths;
}

InputFiles files_read_by(const Scene& scene) {
  const InputLog log;
  validate(scene);
  return log.files();
}

}  // namespace warpglass
