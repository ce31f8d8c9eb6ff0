#pragma once

#include <vector>

#include "compute/fdtd/division.hpp"

namespace warpglass::fdtd {

/// Four of a model's materials in equal shares, in order.
using Mixture = std::array<std::uint16_t, 4>;

/// In place of a material, on the grid's walls.
inline constexpr std::uint16_t wall_material = 0xffff;

/// All that a material index stands for.
struct CellKind {
  std::array<Mixture, 3> edges{};
  std::array<std::array<std::uint16_t, 2>, 3> faces{};  ///< What lies on their two sides.
  std::uint16_t filling = 0;                            ///< At the cell's centre.

  bool operator==(const CellKind&) const = default;
};

struct MaterialGrid {
  std::vector<MaterialIndex> indices;  ///< One for each stored cell.
  std::vector<Medium> media;           ///< Three for each index, without poles or couplings.
  std::vector<CellKind> kinds;         ///< One for each index.
  bool unmixed = false;                ///< The mixtures were too many, so no edge has one.
  Planes planes;                       ///< Those that `indices` is of.
};

/// Samples the objects at each edge's own position. An edge that lies exactly in a surface gets the mean
/// of both sides, so that a box whose faces are on nodes has its true thickness. With gprMax's convention,
/// it samples the centres of cells, and an edge gets the mean of its four. `spare` indices are left unused.
MaterialGrid sample_materials(const Model& model, std::size_t spare = 0);

/// The same for one rank's planes. All ranks get the same kinds.
MaterialGrid sample_materials(const Model& model, std::size_t spare, const Planes& planes, Ranks& ranks);

/// The electric properties of a mixture. A wall has a vacuum's.
Material mixed(const Model& model, const Mixture& mixture);

}  // namespace warpglass::fdtd
