#pragma once

// A cloth scene as plain values. Reading one builds no mesh, so it is quick at any size.

#include <memory>
#include <optional>
#include <vector>

#include "compute/cloth/scene/material.hpp"
#include "compute/cloth/scene/mesh_source.hpp"
#include "compute/cloth/solver/world.hpp"
#include "compute/core/simulation.hpp"

namespace warpglass::cloth {

struct Body {
  MeshSource mesh_source;
  int material = 0;
  double warp_angle = 0;
  bool rests_flat = false;
  /// If above 0, the rest shape is that of the texture coordinates, and this is their unit in metres.
  double pattern_unit = 0;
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
  int collider = -1;  ///< The collider that it follows, if any.
};

/// Two runs of vertices to sew together. They are numbered through all the bodies.
struct Seam {
  std::vector<int> first;
  std::vector<int> second;
};

struct ColliderSpec {
  Collider smooth;  ///< The analytic shape. Its friction coefficient also applies to a mesh collider.
  std::optional<MeshSource> mesh_source;
  int motion = stays_put;
  bool is_hollow = false;
  Playback playback;  ///< The timing of its mesh's animation, if that has one.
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
  std::vector<Seam> seams;
  Sewing sewing;  ///< Its time is 0 if that is to be chosen.
  std::vector<Pin> pins;
  std::vector<ColliderSpec> obstacles;
  std::vector<Motion> motions;
  std::vector<Keyframe> keyframes;

  double vertex_count() const;

  /// The substeps in a time step, for an implicit integrator.
  double implicit_substeps() const;

  /// The number of nodes, including those of mesh colliders.
  double node_count() const;
};

/// Throws InputError if values conflict, or a mesh cannot be used.
ClothSpec read_spec(const Scene& scene);

std::vector<Diagnostic> check(const Scene& scene);
Footprint footprint(const Scene& scene);

}  // namespace warpglass::cloth
