#pragma once

#include "compute/core/simulation.hpp"

namespace warpglass {

/// Whether the simulations that run now will be gone by the time the memory is needed.
enum class Replacing : bool { no, yes };

/// Throws InputError, with the size needed, if a footprint does not fit. It allocates nothing.
void require_memory(const Footprint& footprint, const Scene& scene, Backend backend, Replacing replacing);

/// Checks a scene's footprint. With no back end, it checks the one that a large scene would get.
inline void require_memory(const Scene& scene, std::optional<Backend> backend,
                           Replacing replacing = Replacing::no) {
  const Backend chosen = backend ? *backend : (gpu_info().usable ? Backend::cuda : Backend::cpu);
  require_memory(scene.type().footprint(scene), scene, chosen, replacing);
}

/// The footprint of one rank among `ranks`.
Footprint share_of(Footprint whole, int ranks);

}  // namespace warpglass
