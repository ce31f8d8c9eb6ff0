#pragma once

// A scene as plain values. Reading one builds no mesh, so it is quick at any size.

#include <memory>
#include <optional>
#include <vector>

#include "compute/cloth/setup/body_mesh.hpp"
#include "compute/cloth/step/world.hpp"
#include "compute/core/simulation.hpp"

namespace warpglass::cloth {

struct Stuff {
  Substance substance;
  Matrix3 rigidity;  ///< From a shell's curvatures (warp, weft, twist) to its moments, in N m.
  double density = 0;
  double thickness = 0;
  double modulus = 0;  ///< The larger one.
  float friction = 0;
  Vec3 color;
  double stripes = 0;
};

/// A mesh, or what makes one, and where it goes.
struct Figure {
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

struct Body {
  Figure figure;
  int stuff = 0;
  double warp_angle = 0;
  bool rests_flat = false;
  float pressure = 0;
  Vec3d velocity;
  Vec3d spin;     ///< In radians a second, about the centre of mass.
  Vec3d stretch;  ///< Of the start, about the middle of its box.
};

struct Holder {
  enum class Kind : std::uint8_t { box, ball, vertices };

  Kind kind = Kind::box;
  Bounds<double> box;
  Vec3d center;
  double radius = 0;
  std::vector<double> vertices;
  int motion = stays_put;
};

struct Obstacle {
  Collider smooth;  ///< Its friction serves a figure too.
  std::optional<Figure> figure;
  int motion = stays_put;
};

struct Plan {
  double step = 0;
  std::int64_t steps = 0;
  int substeps = 0;   ///< 0 if they are to be chosen.
  Settings settings;  ///< Without the substep.
  bool self_contact = true;
  std::int64_t steps_between_frames = 0;  ///< 0 if it is to be chosen.
  std::vector<Stuff> stuffs;
  std::vector<Body> bodies;
  std::vector<Holder> holders;
  std::vector<Obstacle> obstacles;
  std::vector<Motion> motions;
  std::vector<Keyframe> keyframes;

  double vertex_count() const;

  /// With those of the colliders' files.
  double node_count() const;
};

/// Throws InputError if values conflict, or a mesh cannot be used.
Plan read_plan(const Scene& scene);

std::vector<Problem> check(const Scene& scene);
Footprint footprint(const Scene& scene);

}  // namespace warpglass::cloth
