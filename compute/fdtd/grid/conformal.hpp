#pragma once

// Conformal metal (Dey and Mittra, 1997). An edge stores its voltage over its whole length, so an edge that
// is open for the share l has the permittivity ε / l, and a face that is open for the share A has the
// permeability μ A. The update is then the ordinary one, with other coefficients.

#include <algorithm>
#include <map>

#include "compute/fdtd/grid/material_grid.hpp"
#include "compute/fdtd/grid/solids.hpp"

namespace warpglass::fdtd {

/// How metal changes the three edges and the three faces of a node.
struct CutNode {
  using Components = std::array<float, field_components>;
  static constexpr Components ones{1, 1, 1, 1, 1, 1};

  Components open = ones;     ///< The share outside metal.
  Components stretch = ones;  ///< The true size over the grid's, beside a sheet that has moved to a node.

  /// The corrections for the singular field of a metal edge or a wire: for each end of an edge, and for each
  /// face.
  std::array<std::array<float, 2>, 3> edge_crowding{{{1, 1}, {1, 1}, {1, 1}}};
  std::array<float, 3> face_crowding{1, 1, 1};

  std::array<float, 3> tilts{1, 1, 1};  ///< The sine of the angle between a face and the metal's surface.
  std::array<float, 3> skins{};         ///< As in CellKind.
  Components scales = ones;
  std::uint16_t metal = metal_material;
  std::array<std::uint16_t, 3> elements{};  ///< As in CellKind.

  bool is_cut() const {
    return stretch != ones || std::ranges::any_of(open, [](float share) { return share > 0 && share < 1; });
  }
};

/// The cut nodes of one x plane.
struct MetalPlane {
  std::map<std::int64_t, CutNode> nodes;
  std::vector<std::pair<Edge, int>> sealed;  ///< Edges of this plane or the next to fill, with their metals.

  static std::int64_t key(Vec3i node) { return std::int64_t{node.y} << 32 | node.z; }
  static Vec3i node_of(int x, std::int64_t key) {
    return {x, static_cast<int>(key >> 32), static_cast<int>(key & 0xffffffff)};
  }
};

/// The metal of a sampled grid. Nodes are numbered in the whole grid, and those outside its planes count as
/// open.
class MetalGrid {
 public:
  MetalGrid(const FieldModel& model, const MaterialGrid& sampled, std::vector<MetalPlane> planes);

  const FieldModel& model() const { return model_; }
  int planes() const { return static_cast<int>(planes_.size()); }
  int x_of(int plane) const { return sampled_.planes.global(plane); }
  bool holds(Vec3i node) const { return sampled_.planes.has(node.x); }
  const MetalPlane& plane(int index) const { return planes_[index]; }

  std::size_t count() const;  ///< Of the cut nodes.
  const CellKind& kind(Vec3i node) const;
  const CutNode* find(Vec3i node) const;
  CutNode& at(Vec3i node);

  /// The share of an edge outside metal, and the metal on it.
  float open(const Edge& edge) const;
  int metal_of(const Edge& edge) const;
  bool is_port(const Edge& edge) const;

  /// The edges around a face, in order from its node along the next axis.
  std::array<Edge, 4> outline(Vec3i node, int normal) const;

  /// The share of a face outside metal, and whether it and its edges are each wholly open or wholly metal.
  float open_area(Vec3i node, int normal) const;
  bool is_whole(Vec3i node, int normal) const;

  void seal(const Edge& edge, int metal);

  /// Works out the nodes' scales and skins, rounded to so many bits.
  void finish(int bits);

 private:
  void join_to_metal(Vec3i node, int own_axis, int away);
  void join_ports_and_wires();
  void add_skin_of_cut_faces();
  void add_elements();

  const FieldModel& model_;
  const MaterialGrid& sampled_;
  std::vector<MetalPlane> planes_;
  std::vector<const Port*> gaps_ = model_.gaps();
};

/// Whether any metal may cut or crowd a cell.
bool has_cut_metal(const FieldModel& model);

/// Corrects the cells around wires and sharp metal edges, and gives the whole faces beside a good conductor
/// their skin.
void treat_metal_edges(MetalGrid& metal);

/// Raises the scales of cut cells until each is stable at the model's time step.
void stabilize_cut_cells(MetalGrid& metal, int bits);

}  // namespace warpglass::fdtd
