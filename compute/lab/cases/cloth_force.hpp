#pragma once

#include "compute/cloth/physics/forces.hpp"
#include "compute/lab/measure/comparison.hpp"

namespace warpglass::lab::cloth_force {

struct alignas(16) Float4 {
  Vec3 xyz;
  float w = 0;
};

struct Vertices {
  int count = 0;
  cloth::Forces law;
  const Float4* rest = nullptr;  ///< The rest position, with the mass in w.
  const Float4* positions = nullptr;
  const Float4* velocities = nullptr;
  Float4* forces = nullptr;
  Float4* displacements = nullptr;

  Stage stage() const { return {"force", 5.0 * sizeof(Float4) * count, 12.0 * count}; }

  WG_HOST_DEVICE void write(int i, const Float4& at_rest, const Float4& position,
                            const Float4& velocity) const {
    forces[i] = {cloth::external_force(at_rest.w, velocity.xyz, law)};
    displacements[i] = {position.xyz - at_rest.xyz};
  }
};

struct PlainLoads {
  WG_HOST_DEVICE void operator()(const Vertices& vertices, int i) const {
    vertices.write(i, vertices.rest[i], vertices.positions[i], vertices.velocities[i]);
  }
};

enum class Blocks : std::uint8_t { as_asked, right };
enum class Loads : std::uint8_t { plain, textures };

/// Makes the textures, and returns what launches the kernel.
std::function<void()> force_on_gpu(Queue& queue, const Vertices& vertices, Blocks blocks, Loads loads);

void measure(Workbench& bench, Case& into);

}  // namespace warpglass::lab::cloth_force
