#pragma once

#include <memory>
#include <vector>

#include "compute/core/math/affine.hpp"
#include "compute/fdtd/materials/material.hpp"
#include "compute/io/data/voxel_file.hpp"
#include "compute/io/mesh/closed_mesh.hpp"
#include "compute/io/mesh/outline.hpp"

namespace warpglass::fdtd {

/// A solid or a thin conductor. Its coordinates are in metres, but for `bounds`.
struct Object {
  /// The scene's shapes, in the order of its choices. Once they are read, a `gds` layer and a slanted box are
  /// polygons, and a `fractal` is voxels. `edges` gives materials to single edges, and comes with voxels.
  enum class Kind : std::uint8_t {
    sphere,
    box,
    cylinder,
    wire,
    plate,
    mesh,
    voxels,
    polygon,
    gds,
    fractal,
    edges
  };

  Kind kind = Kind::box;
  int entry = 0;  ///< Which of the scene's objects it is, or is a copy of.
  int material = vacuum_material;
  bool averaged = true;  ///< Whether the cells that its surface cuts are resolved, rather than a staircase.

  /// Its bounding box as it was drawn, and as it is on the grid. They differ for what moves to the nearest
  /// nodes: wires, voxels, and metal that is thinner than a cell.
  Bounds<double> drawn{{}, {}};
  Bounds<double> extent{{}, {}};
  Bounds<double> bounds{{}, {}};  ///< The extent, in cells from node 0.
  bool is_extension = false;      ///< Whether it continues a guide from a mode port out through the wall.

  Vec3d from;  ///< A sphere's centre, or the ends of a cylinder's axis or of a wire.
  Vec3d to;
  double radius = 0;

  /// From the coordinates of a mesh, of an outline and its heights, or of turned voxels' indices.
  Affine<double> frame;
  std::shared_ptr<const ClosedMesh> mesh;
  std::shared_ptr<const Outline> outline;
  std::array<double, 2> heights{};
  /// The axis that a polygon is extruded along, or -1 if that is slanted.
  int axis = -1;

  std::shared_ptr<const Voxels> voxels;
  bool is_turned = false;  ///< Whether its voxels' axes are not the model's.
  std::array<std::shared_ptr<const Voxels>, 6>
      edge_labels;  ///< For each component of E and H, if it has any.
  /// The material of each voxel label. -1 leaves the earlier material.
  std::vector<int> material_of_label;
  bool heading_chose_labels = false;  ///< As `LabelTable::heading_chose_column`.

  bool has_flat_faces() const { return kind == Kind::box || kind == Kind::plate; }

  /// Whether it ends in two flat faces across an axis, and is the same in between.
  bool is_prism_along(int along) const {
    return has_flat_faces() || (kind == Kind::polygon && axis == along);
  }

  /// Whether it has no thickness on the grid along an axis.
  bool is_sheet(int along) const { return is_prism_along(along) && extent.low[along] == extent.high[along]; }

  Vec3d place_of(Vec3d vertex) const {
    return frame.shift + vertex.x * frame.x + vertex.y * frame.y + vertex.z * frame.z;
  }
};

}  // namespace warpglass::fdtd
