#include "compute/cloth/cloth.hpp"
#include "compute/core/text.hpp"
#include "compute/fdtd/fdtd.hpp"
#include "compute/fractal/fractal.hpp"
#include "compute/raytracer/raytracer.hpp"

namespace warpglass {

const std::vector<const SimulationType*>& simulation_types() {
  static const std::vector<const SimulationType*> types{
      &fractal::type(),
      &fdtd::type(),
      &cloth::type(),
      &raytracer::type(),
  };
  return types;
}

const SimulationType& simulation_type(std::string_view name, const Place& asked_at) {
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
