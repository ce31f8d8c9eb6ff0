#include "compute/core/scene/scene.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "compute/core/scene/numeric_text.hpp"
#include "compute/core/scene/variables.hpp"
#include "compute/core/simulation.hpp"
#include "compute/core/text.hpp"

namespace warpglass {
namespace {

std::string_view take_until_dot(std::string_view& path) {
  const std::string_view head = path.substr(0, path.find('.'));
  path.remove_prefix(std::min(path.size(), head.size() + 1));
  return head;
}

}  // namespace

Scene::Scene(const SimulationType& type) : type_(&type), variables_(std::make_shared<Variables>()) {
  for (const Section& section : type.sections) {
    records_[section.key].resize(section.is_list() ? 0 : 1);
  }
}

const Section& Scene::section(std::string_view key, const SourceLocation& asked_at) const {
  for (const Section& section : type_->sections) {
    if (section.key == key) {
      return section;
    }
  }
  std::vector<std::string> known{"format", "simulation", "title", "description", variables_key};
  for (const Section& section : type_->sections) {
    if (section.find(key) != nullptr) {
      throw InputError(asked_at, std::string(key),
                       fmt::format("unknown key here. It belongs in {}.", section.key));
    }
    known.push_back(section.key);
  }
  throw InputError(asked_at, std::string(key), "unknown key. " + suggestion(key, known));
}

std::size_t Scene::count(std::string_view section_key) const {
  return records_.at(section(section_key).key).size();
}

Entry Scene::entry(std::string_view section_key, std::size_t index) const {
  return {*this, section(section_key), index};
}

std::vector<Entry> Scene::entries(std::string_view section_key) const {
  const Section& list = section(section_key);
  std::vector<Entry> all;
  for (std::size_t i = 0, size = count(section_key); i < size; ++i) {
    all.emplace_back(*this, list, i);
  }
  return all;
}

std::pair<Entry, std::string> Scene::locate(std::string_view path, const SourceLocation& asked_at) const {
  std::string_view rest = path;
  const Section& found = section(take_until_dot(rest), asked_at);

  std::size_t index = 0;
  if (found.is_list()) {
    const std::string_view digits = take_until_dot(rest);
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), index);
    if (error != std::errc{} || end != digits.end() || index >= count(found.key)) {
      throw InputError(asked_at, std::string(path),
                       fmt::format("no such item. The scene has {} of [[{}]], numbered from 0, as in {}.0.{}",
                                   count(found.key), found.key, found.key,
                                   std::ranges::find(found.parameters, false, &Parameter::is_label)->key));
    }
  }
  if (found.find(rest) == nullptr) {
    throw InputError(asked_at, std::string(path), "unknown key. " + suggestion(rest, found.keys()));
  }
  return {Entry(*this, found, index), std::string(rest)};
}

const Value& Scene::get(std::string_view path) const {
  const auto [entry, key] = locate(path);
  return entry.value(key);
}

std::optional<Entry> Scene::item_named(const Section& list, const Value& name) const {
  const auto [slot, is_new] = items_by_name_.try_emplace(list.key);
  auto& indices = slot->second;
  if (is_new) {
    for (const Entry& item : entries(list.key)) {
      if (const auto* text = std::get_if<std::string>(&item.value("name"));
          text != nullptr && item.given("name")) {
        indices.try_emplace(*text, item.index());
      }
    }
  }
  const auto* text = std::get_if<std::string>(&name);
  const auto found = text != nullptr ? indices.find(*text) : indices.end();
  return found == indices.end() ? std::nullopt : std::optional(Entry(*this, list, found->second));
}

std::vector<Record>& Scene::records_to_change(const Section& section) {
  items_by_name_.erase(section.key);
  return records_.at(section.key);
}

Record& Scene::record(const Entry& entry) {
  return records_to_change(entry.section()).at(entry.index());
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): it is changed, and then moved
void Scene::set(std::string_view path, Value value, const SourceLocation& place) {
  const auto [entry, key] = locate(path, place);
  const Parameter& parameter = entry.parameter(key);
  record(entry).case_folded.erase(key);
  if (const auto* text = std::get_if<std::string>(&value);
      text != nullptr && parameter.type == Type::choice) {
    const std::string lower = lower_case(*text);
    const auto choice = std::find_if(parameter.choices.begin(), parameter.choices.end(),
                                     [&](const std::string& each) { return lower_case(each) == lower; });
    if (choice != parameter.choices.end() && *choice != *text) {
      value = *choice;
      record(entry).case_folded.insert(key);
    }
  }

  if (const auto* number = std::get_if<double>(&value);
      number != nullptr && parameter.length == 0 && parameter.initial == Value(Numbers{})) {
    value = Numbers{*number};
  }

  Record& changed = record(entry);
  changed.expressions.erase(key);
  if (is_expression(parameter, value)) {
    const std::vector<std::string> components = components_of(parameter, std::get<std::string>(value));
    const std::string list = join_components(parameter, components);
    if (std::ranges::all_of(components,
                            [](const std::string& each) { return parse_number(each).has_value(); }) &&
        parameter.type != Type::decimal) {
      value = evaluate_for(parameter, list, {});
    } else {
      changed.expressions[key] = list;
    }
  }
  changed.values[key] = std::move(value);
  changed.places[key] = place;
  evaluate_expressions(entry);  // a key's unit may depend on a sibling
}

void Scene::evaluate_expressions(const Entry& entry) {
  for (const auto& [key, expression] : entry.record().expressions) {
    Value& value = record(entry).values[key];
    try {
      value = evaluate_for(entry.parameter(key), expression, variables_->scope());
    } catch (const units::Error&) {
      value = expression;  // for `validate` to explain
    }
  }
}

void Scene::set_variables(std::vector<Variable> all) {
  if (all.size() > max_variables) {
    throw InputError(all.back().place, variables_key,
                     fmt::format("a scene may have at most {}", max_variables));
  }
  variables_ = std::make_shared<Variables>(std::move(all));
  for (const Section& section : type_->sections) {
    for (const Entry& entry : entries(section.key)) {
      evaluate_expressions(entry);
    }
  }
}

void Scene::edit(std::string_view path, Value value, const SourceLocation& place) {
  const auto [entry, key] = locate(path, place);
  const Section& section = entry.section();
  const Value before = entry.value(key);
  if (entry.parameter(key).type == Type::name && !item_named(section, value)) {
    const auto items = entries(section.key);
    const auto bears_old_name = [&](const Entry& item) { return item.value("name") == before; };
    if (std::count_if(items.begin(), items.end(), bears_old_name) == 1) {
      rename_references(section, before, value);
    }
  }

  std::vector<const Parameter*> applied;
  for (const Parameter& sibling : section.parameters) {
    if (sibling.when.key == key && entry.applies(sibling)) {
      applied.push_back(&sibling);
    }
  }
  set(path, std::move(value), place);
  for (const Parameter* sibling : applied) {
    if (!entry.applies(*sibling)) {
      record(entry).values.erase(sibling->key);
      record(entry).expressions.erase(sibling->key);
    }
  }
  if (!applied.empty()) {
    fill_required(entry);
  }
}

void Scene::rename_references(const Section& list, const Value& from, const Value& to) {
  for (const Section& section : type_->sections) {
    for (const Parameter& parameter : section.parameters) {
      if (parameter.refers_to != list.key || parameter.type != Type::reference) {
        continue;
      }
      for (const Entry& entry : entries(section.key)) {
        if (entry.value(parameter.key) == from) {
          record(entry).values[parameter.key] = to;
        }
      }
    }
  }
}

void Scene::fill_required(const Entry& entry) {
  for (const Parameter& parameter : entry.section().parameters) {
    if (!parameter.required || !entry.applies(parameter) || entry.given(parameter.key)) {
      continue;
    }
    Value value = parameter.initial;
    if (parameter.type == Type::name) {
      for (int suffix = 2; item_named(entry.section(), value); ++suffix) {
        value = fmt::format("{}{}", std::get<std::string>(parameter.initial), suffix);
      }
    } else if (parameter.type == Type::reference && count(parameter.refers_to) > 0) {
      value = this->entry(parameter.refers_to).value("name");
    }
    record(entry).values[parameter.key] = std::move(value);
  }
}

std::string Scene::append(std::string_view section_key, const SourceLocation& place) {
  const Section& list = section(section_key, place);
  auto& items = records_to_change(list);
  if (std::ssize(items) >= list.max_items) {
    throw InputError(place, list.key, fmt::format("a scene may have at most {} of these", list.max_items));
  }
  items.push_back({.place = place});
  return entry(section_key, items.size() - 1).path();
}

std::string Scene::append_filled(std::string_view section_key) {
  std::string path = append(section_key);
  fill_required(entry(section_key, count(section_key) - 1));
  return path;
}

std::string Scene::duplicate(std::string_view section_key, std::size_t index) {
  const Record original = entry(section_key, index).record();
  std::string path = append(section_key);
  const Entry copy = entry(section_key, count(section_key) - 1);
  record(copy) = {original.values, original.expressions};

  const auto* name = copy.given("name") ? std::get_if<std::string>(&original.values.at("name")) : nullptr;
  if (name != nullptr && !name->empty()) {
    const std::string stem = name->substr(0, name->find_last_not_of("0123456789") + 1);
    std::string fresh = *name;
    for (int suffix = 2; item_named(copy.section(), fresh); ++suffix) {
      fresh = fmt::format("{}{}", stem, suffix);
    }
    record(copy).values["name"] = fresh;
  }
  return path;
}

void Scene::remove(std::string_view section_key, std::size_t index) {
  const Entry item = entry(section_key, index);
  auto& items = records_to_change(item.section());
  items.erase(items.begin() + static_cast<std::ptrdiff_t>(index));
}

void Scene::mark_table(std::string_view section_key, const SourceLocation& place) {
  record(entry(section_key)).place = place;
}

void Scene::copy_section(std::string_view section_key, const Scene& from) {
  const Section& copied = section(section_key);
  records_to_change(copied) = from.records_.at(copied.key);
  for (const Entry& entry : entries(section_key)) {
    evaluate_expressions(entry);
  }
}

}  // namespace warpglass
