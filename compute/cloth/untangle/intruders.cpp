#include "compute/cloth/untangle/intruders.hpp"

#include "compute/core/device/parallel.hpp"

namespace warpglass::cloth {

std::vector<Intruder> find_intruders(const MeshLayout& layout, int part) {
  constexpr int grain = 1024;
  const Surface surface(layout, part);
  std::vector<std::vector<Intruder>> chunks(divide_rounding_up(layout.body_nodes, grain));
  parallel_for(layout.body_nodes, grain, [&](std::int64_t begin, std::int64_t end) {
    for (auto node = static_cast<int>(begin); node < end; ++node) {
      const Vec3d place = layout.start[node];
      const int own = layout.nodes[node].part;
      if (own == part || BoxTree::gap({place, place}, surface.bounds()) >= 0 ||
          surface.winding_number(place) < 0.55) {
        continue;
      }
      // A node on the surface has no direction to it. Its faces count as crossing instead.
      if (const Intruder intruder{node, part, surface.nearest(place)};
          intruder.depth() > 1e-4 * layout.parts[own].contact_offset) {
        chunks[begin / grain].push_back(intruder);
      }
    }
  });
  std::vector<Intruder> all;
  for (const std::vector<Intruder>& chunk : chunks) {
    all.insert(all.end(), chunk.begin(), chunk.end());
  }
  return all;
}

}  // namespace warpglass::cloth
