#include <algorithm>
#include <filesystem>

#include "compute/core/scene/numeric_text.hpp"
#include "compute/core/scene/scene.hpp"
#include "compute/core/scene/variables.hpp"
#include "compute/core/text.hpp"

namespace warpglass {

Entry::Entry(const Scene& scene, const Section& section, std::size_t index)
    : scene_(&scene), section_(&section), record_(&scene.records_.at(section.key).at(index)), index_(index) {}

std::string Entry::path(std::string_view key) const {
  const std::string table = section_->key + (section_->is_list() ? "." + std::to_string(index_) : "");
  return key.empty() ? table : table + "." + std::string(key);
}

bool Entry::applies(const Parameter& parameter) const {
  const Condition& when = parameter.when;
  if (when.key.empty()) {
    return true;
  }
  const auto* current = std::get_if<std::string>(&value(when.key));
  return current != nullptr &&
         std::find(when.values.begin(), when.values.end(), *current) != when.values.end();
}

const Parameter& Entry::parameter(std::string_view key) const {
  for (const Parameter& candidate : section_->parameters) {
    if (candidate.key == key && applies(candidate)) {
      return candidate;
    }
  }
  const Parameter* first = section_->find(key);
  if (first == nullptr) {
    throw std::logic_error(path(key) + " is not declared");
  }
  return *first;
}

const Value& Entry::value(std::string_view key) const {
  const auto found = record_->values.find(key);
  return found == record_->values.end() ? parameter(key).initial : found->second;
}

std::string_view Entry::expression(std::string_view key) const {
  const auto found = record_->expressions.find(key);
  return found == record_->expressions.end() ? std::string_view() : found->second;
}

Value Entry::source(std::string_view key) const {
  return expression(key).empty() ? value(key) : std::string(expression(key));
}

std::optional<std::string> Entry::error(std::string_view key) const {
  const Parameter& declared = parameter(key);
  std::optional<std::string> cause = validation_error(declared, value(key));
  if (!cause || expression(key).empty()) {
    return cause;
  }
  try {
    evaluate_for(declared, expression(key), scene_->variables().scope());
    return *cause + ", from " + in_quotes(expression(key));
  } catch (const units::Error& error) {
    return cause->ends_with(error.what()) ? *cause : *cause + ": " + error.what();
  }
}

Vec3d Entry::vector(std::string_view key) const {
  const Numbers& parts = numbers(key);
  return {parts.at(0), parts.at(1), parts.at(2)};
}

std::string Entry::file(std::string_view key) const {
  return text(key).empty() ? "" : (std::filesystem::path(scene_->folder) / text(key)).string();
}

Vec3d Entry::direction(std::string_view key) const {
  const Vec3d given = vector(key);
  if (!(length(given) > 0)) {
    fail(key, "a direction cannot be zero");
  }
  return normalized(given);
}

int Entry::choice_index(std::string_view key) const {
  const auto& choices = parameter(key).choices;
  return static_cast<int>(std::find(choices.begin(), choices.end(), text(key)) - choices.begin());
}

std::optional<Entry> Entry::referent(std::string_view key) const {
  return scene_->item_named(scene_->section(parameter(key).refers_to), value(key));
}

Diagnostic Entry::diagnostic(std::string_view key, std::string cause) const {
  const auto found = record_->places.find(key);
  SourceLocation place = found == record_->places.end() ? record_->place : found->second;
  if (place.source.empty()) {
    place.source = scene_->source;
  }
  return {std::move(place), path(key), std::move(cause)};
}

void Entry::fail(std::string_view key, std::string cause) const {
  throw InputError({diagnostic(key, std::move(cause))});
}

}  // namespace warpglass
