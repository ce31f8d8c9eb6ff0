#pragma once

#include <optional>

#include "compute/cloth/setup/body_mesh.hpp"
#include "compute/cloth/setup/panel.hpp"
#include "compute/core/math/affine.hpp"
#include "compute/core/scene/scene.hpp"

namespace warpglass::cloth {

/// A mesh file or a generated shape, with its placement.
struct MeshSource {
  enum class Kind : std::uint8_t { sheet, disc, block, cylinder, panel, file };

  Kind kind = Kind::file;
  Vec3d size;
  Vec3i counts;
  std::shared_ptr<const BodyMesh> file;  ///< A file's mesh, or the walking figure.
  Affine<double> placement;
  Panel panel;

  std::shared_ptr<const BodyMesh> mesh() const;
  bool is_solid() const { return kind == Kind::block || (file && file->is_solid()); }
  bool deforms() const { return file && file->animation.samples() > 1; }
  double vertex_count() const;
  Bounds<double> own_bounds() const;
  Bounds<double> bounds() const { return own_bounds().moved(placement); }
};

MeshSource read_body_mesh_source(const Entry& entry);
/// Nothing for a sphere or a plane, which are analytic.
std::optional<MeshSource> read_collider_mesh_source(const Entry& entry);

}  // namespace warpglass::cloth
