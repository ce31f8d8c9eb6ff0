// How two scenes differ.

#include <algorithm>

#include "compute/core/scene/scene.hpp"
#include "compute/core/scene/variables.hpp"
#include "compute/core/simulation.hpp"

namespace warpglass {
namespace {

enum class Counting : std::uint8_t {
  everything,
  results,   ///< Neither labels, nor how a number is written.
  restarts,  ///< Nor live parameters.
};

/// Whether free text, such as a table of voxel labels, names a list's items, so that their names matter.
bool is_named_in_text(const Scene& scene, const Section& list) {
  for (const Section& section : scene.type().sections) {
    for (const Parameter& parameter : section.parameters) {
      if (parameter.refers_to == list.key && parameter.type != Type::reference &&
          std::ranges::any_of(scene.entries(section.key),
                              [&](const Entry& entry) { return entry.applies(parameter); })) {
        return true;
      }
    }
  }
  return false;
}

bool differs(const Entry& a, const Entry& b, const Parameter& parameter, Counting counting) {
  const std::string& key = parameter.key;
  if (parameter.type == Type::reference && counting != Counting::everything) {
    const std::optional<Entry> first = a.referent(key);
    const std::optional<Entry> second = b.referent(key);
    if (first || second) {
      return !first || !second || first->index() != second->index();
    }
  }
  if (counting == Counting::everything && a.expression(key) != b.expression(key)) {
    return true;
  }
  // Compared as text, so that a NaN equals itself.
  return a.value(key) != b.value(key) &&
         display_text(parameter, a.value(key)) != display_text(parameter, b.value(key));
}

std::optional<std::string> difference_in(const Section& section, const Scene& a, const Scene& b,
                                         Counting counting) {
  const std::size_t count = a.count(section.key);
  if (count != b.count(section.key)) {
    return section.key;
  }
  const bool names_matter = counting != Counting::everything && is_named_in_text(a, section);
  const auto counts = [&](const Parameter& parameter) {
    if (counting == Counting::everything || (parameter.type == Type::name && names_matter)) {
      return true;
    }
    return !parameter.is_label && !(parameter.live && counting == Counting::restarts);
  };

  for (std::size_t i = 0; i < count; ++i) {
    const Entry first(a, section, i);
    const Entry second(b, section, i);
    const bool is_same = first.record().values == second.record().values &&
                         first.record().expressions == second.record().expressions;
    for (const Parameter& parameter : section.parameters) {
      // A name that stays the same may have come to mean another item.
      if ((!is_same || parameter.type == Type::reference) && counts(parameter) && first.applies(parameter) &&
          differs(first, second, parameter, counting)) {
        return first.path(parameter.key);
      }
    }
  }
  return std::nullopt;
}

std::optional<std::string> first_difference(const Scene& a, const Scene& b, Counting counting) {
  if (&a.type() != &b.type()) {
    return "simulation";
  }
  for (const Section& section : a.type().sections) {
    if (auto path = counting == Counting::restarts && section.live ? std::nullopt
                                                                   : difference_in(section, a, b, counting)) {
      return path;
    }
  }
  return std::nullopt;
}

}  // namespace

bool Scene::operator==(const Scene& other) const {
  return title == other.title && description == other.description && variables() == other.variables() &&
         !first_difference(*this, other, Counting::everything);
}

bool Scene::has_same(std::string_view section_key, const Scene& other) const {
  return !difference_in(section(section_key), *this, other, Counting::results);
}

bool Scene::has_same_results(const Scene& other) const {
  return !first_difference(*this, other, Counting::results);
}

bool Scene::differs_only_live(const Scene& other) const {
  return !restarting_difference(other);
}

std::optional<std::string> Scene::restarting_difference(const Scene& other) const {
  return first_difference(*this, other, Counting::restarts);
}

}  // namespace warpglass
