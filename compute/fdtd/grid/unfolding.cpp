#include "compute/fdtd/grid/unfolding.hpp"

#include <map>

namespace warpglass::fdtd {

Box stepped_cover(const Box& nodes, const Folding& folding) {
  Box cover = Box{}
                  .with(folding.stepped(nodes.low.as<float>()).as<int>())
                  .with(folding.stepped(nodes.high.as<float>()).as<int>());
  for (int axis = 0; axis < 3; ++axis) {
    if (folding.is_mirrored(axis, static_cast<float>(nodes.low[axis]))) {
      const bool straddles = !folding.is_mirrored(axis, static_cast<float>(nodes.high[axis]));
      cover.low[axis] = straddles ? folding.first()[axis] : cover.low[axis] - 1;
    }
  }
  return cover;
}

/// In a mirror, a node's staggered samples belong to the node before its image.
KindBox unfolded(const KindBox& stepped, const Box& nodes, const Folding& folding) {
  using Origins = std::array<std::uint32_t, field_components + 1>;
  KindBox box{nodes};
  std::map<Origins, std::uint32_t> known;
  const Vec3i counts = nodes.size() + Vec3i{1, 1, 1};
  for (int row = 0; row < counts.x * counts.y; ++row) {
    for (int z = 0; z < counts.z; ++z) {
      const Vec3 node = (nodes.low + Vec3i{row / counts.y, row % counts.y, z}).as<float>();
      Origins origins;
      for (int which = 0; which <= field_components; ++which) {
        const Vec3 offset = which < field_components ? stagger(which) : Vec3{0.5F, 0.5F, 0.5F};
        origins.at(which) = stepped.index_at(folding.stepped(node + offset).as<int>());
      }

      const auto [entry, is_new] = known.try_emplace(origins, static_cast<std::uint32_t>(box.kinds.size()));
      box.indices.push_back(entry->second);
      if (!is_new) {
        continue;
      }
      CellKind& kind = box.kinds.emplace_back(stepped.kinds[origins.back()]);
      for (int axis = 0; axis < 3; ++axis) {
        const CellKind& of_edge = stepped.kinds[origins.at(axis)];
        const CellKind& of_face = stepped.kinds[origins.at(3 + axis)];
        kind.edges.at(axis) = of_edge.edges.at(axis);
        kind.scales.at(axis) = of_edge.scales.at(axis);
        kind.elements.at(axis) = of_edge.elements.at(axis);
        kind.faces.at(axis) = of_face.faces.at(axis);
        kind.scales.at(3 + axis) = of_face.scales.at(3 + axis);
        kind.skins.at(axis) = of_face.skins.at(axis);
      }
    }
  }
  return box;
}

}  // namespace warpglass::fdtd
