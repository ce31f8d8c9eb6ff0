#pragma once

// A cloth scene as plain values. Reading one builds no mesh, so it is quick at any size.

#include <memory>
#include <optional>
#include <vector>

#include "compute/cloth/setup/body_mesh.hpp"
#include "compute/cloth/solver/world.hpp"
#include "compute/core/simulation.hpp"

namespace warpglass::cloth {

struct Material {
  ElementMaterial element_material;
  Matrix3 rigidity;  ///< The bending stiffness, from curvatures (warp, weft, twist) to moments in N m.
  double density = 0;
  double thickness = 0;
  double modulus = 0;  ///< The larger Young's modulus.
  float friction = 0;
  Vec3 color;
  double stripes = 0;
};

/// A mesh file or a generated shape, with its placement.
struct MeshSource {
  enum class Kind : std::uint8_t { sheet, disc, block, cylinder, file };

  Kind kind = Kind::file;
  Vec3d size;
  Vec3i counts;
  std::shared_ptr<const BodyMesh> file;
  Affine<double> placement;

  std::shared_ptr<const BodyMesh> mesh() const;
  bool is_solid() const { return kind == Kind::block || (file && file->is_solid()); }
  double vertex_count() const;
  Bounds<double> own_bounds() const;
  Bounds<double> bounds() const { return own_bounds().moved(placement); }
};

MeshSource read_body_mesh_source(const Entry& entry);
/// Nothing for a sphere or a plane, which are analytic.
std::optional<MeshSource> read_collider_mesh_source(const Entry& entry);

struct Body {
  MeshSource mesh_source;
  int material = 0;
  double warp_angle = 0;
  bool rests_flat = false;
  float pressure = 0;
  Vec3d velocity;
  Vec3d spin;     ///< The angular velocity about the centre of mass, in radians a second.
  Vec3d stretch;  ///< The initial stretch, about the centre of its bounding box.
};

struct Pin {
  enum class Kind : std::uint8_t { box, ball, vertices };

  Kind kind = Kind::box;
  Bounds<double> box;
  Vec3d center;
  double radius = 0;
  std::vector<double> vertices;
  int motion = stays_put;
};

struct ColliderSpec {
  Collider smooth;  ///< The analytic shape. Its friction coefficient also applies to a mesh collider.
  std::optional<MeshSource> mesh_source;
  int motion = stays_put;
};

struct ClothSpec {
  double step = 0;
  std::int64_t steps = 0;
  int substeps = 0;         ///< 0 to choose them automatically.
  SolverSettings settings;  ///< Its substep is not set yet.
  bool self_contact = true;
  std::int64_t steps_between_frames = 0;  ///< 0 to choose it automatically.
  std::vector<Material> materials;
  std::vector<Body> bodies;
  std::vector<Pin> pins;
  std::vector<ColliderSpec> obstacles;
  std::vector<Motion> motions;
  std::vector<Keyframe> keyframes;

  double vertex_count() const;

  /// The number of nodes, including those of mesh colliders.
  double node_count() const;
};

/// Throws InputError if values conflict, or a mesh cannot be used.
ClothSpec read_spec(const Scene& scene);

std::vector<Diagnostic> check(const Scene& scene);
Footprint footprint(const Scene& scene);

}  // namespace warpglass::cloth
