#pragma once

#include <vector>

#include "compute/fdtd/grid/subdomain.hpp"

namespace warpglass::fdtd {

/// Four of a model's materials in equal parts, sorted.
using Mixture = std::array<std::uint16_t, 4>;

/// The pseudo-material of the grid's PEC walls.
inline constexpr std::uint16_t wall_material = 0xffff;

/// What a material index stands for: the materials of a node's edges, faces and cell.
struct CellKind {
  std::array<Mixture, 3> edges{};
  /// The materials on the two sides of each face.
  std::array<std::array<std::uint16_t, 2>, 3> faces{};
  std::uint16_t cell_material = 0;  ///< The material at the cell's centre.

  bool operator==(const CellKind&) const = default;
};

struct MaterialGrid {
  std::vector<MaterialIndex> indices;  ///< The material index of each stored cell.
  std::vector<Medium> media;           ///< Three media for each index, without poles or off-diagonal terms.
  std::vector<CellKind> kinds;         ///< One for each index.
  bool unmixed = false;  ///< Whether averaging was turned off, because there were too many mixtures.
  PlaneRange planes;     ///< The planes that `indices` covers.
};

/// Voxelizes the objects, at each edge's own position. An edge that lies exactly in a surface gets the mean
/// of both sides, so that a box whose faces are on nodes has its true thickness. With gprMax's convention it
/// samples cell centres, and an edge gets the mean of its four cells. `spare` indices are left unused.
/// Each rank voxelizes its own `planes`, and all ranks get the same kinds.
MaterialGrid sample_materials(const FieldModel& model, std::size_t spare, const PlaneRange& planes,
                              Ranks& ranks);

/// The electric properties of a mixture. A wall has a vacuum's.
Material mixed(const FieldModel& model, const Mixture& mixture);

}  // namespace warpglass::fdtd
