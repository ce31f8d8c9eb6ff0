#include <algorithm>
#include <list>

#include "compute/cloth/cloth.hpp"
#include "compute/core/text.hpp"
#include "compute/fdtd/fdtd.hpp"
#include "compute/fractal/fractal.hpp"
#include "compute/raytracer/raytracer.hpp"

namespace warpglass {
namespace {

std::vector<const SimulationType*>& registered_types() {
  static std::vector<const SimulationType*> types{
      &fractal::type(),
      &fdtd::type(),
      &cloth::type(),
      &raytracer::type(),
  };
  return types;
}

}  // namespace

const std::vector<const SimulationType*>& simulation_types() {
  return registered_types();
}

const SimulationType& add_simulation(SimulationType type) {
  type.name = lower_case(type.name);
  const auto has_its_name = [&](const SimulationType* other) { return other->name == type.name; };
  if (type.name.empty() || type.create == nullptr ||
      std::any_of(simulation_types().begin(), simulation_types().end(), has_its_name)) {
    throw std::invalid_argument("the simulation " + in_quotes(type.name) +
                                " needs a name of its own, and a function to create it");
  }
  static std::list<SimulationType> added;
  return *registered_types().emplace_back(&added.emplace_back(std::move(type)));
}

const SimulationType& simulation_type(std::string_view name, const SourceLocation& asked_at) {
  std::vector<std::string> known;
  for (const SimulationType* type : simulation_types()) {
    if (type->name == lower_case(name)) {
      return *type;
    }
    known.push_back(type->name);
  }
  throw InputError(asked_at, "simulation", in_quotes(name) + " is unknown. " + suggestion(name, known));
}

}  // namespace warpglass
