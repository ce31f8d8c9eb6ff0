#pragma once

// All that a step reads and writes, in the back end's memory.

#include <array>
#include <cstdint>

#include "compute/cloth/forces.hpp"
#include "compute/cloth/laws/air.hpp"
#include "compute/cloth/laws/grip.hpp"
#include "compute/cloth/laws/hinge.hpp"
#include "compute/cloth/laws/proximity.hpp"
#include "compute/cloth/laws/solid.hpp"
#include "compute/cloth/laws/stretching.hpp"
#include "compute/cloth/step/equations.hpp"
#include "compute/cloth/step/motion.hpp"

namespace warpglass::cloth {

template <class T>
struct Items {
  T* data = nullptr;
  int count = 0;

  WG_HOST_DEVICE T& operator[](int index) const { return data[index]; }
  WG_HOST_DEVICE T* begin() const { return data; }
  WG_HOST_DEVICE T* end() const { return data + count; }
};

/// A list of numbers for each of many owners.
struct Lists {
  int* starts = nullptr;
  int* items = nullptr;

  WG_HOST_DEVICE Items<int> operator[](int owner) const {
    return {items + starts[owner], starts[owner + 1] - starts[owner]};
  }
};

enum class Integrator : std::uint8_t { symplectic_euler, verlet, implicit_euler, bdf2 };

/// Values of Node::motion. Any other is an index into the motions.
inline constexpr int moves_freely = -1;
inline constexpr int stays_put = -2;
inline constexpr int pinned_by_hand = -3;

struct alignas(16) Node {
  float mass = 0;
  float area = 0;
  int part = 0;
  int motion = moves_freely;

  WG_HOST_DEVICE bool is_free() const { return motion == moves_freely; }
};

/// A body or a collider.
struct Part {
  float skin = 0;      ///< Half of the distance that its surface keeps from another's.
  float own_skin = 0;  ///< The same from itself, where neighbouring vertices must not count.
  float depth = 0;     ///< How far it keeps from a smooth collider.
  float friction = 0;
  float pressure = 0;
  float firmness = 0;  ///< The part of a contact's stiffness that comes from the material, in N/m.
  bool is_solid = false;
  bool is_collider = false;
};

/// A triangle of a body's or a collider's surface. Each vertex and edge is owned by one of its triangles, so
/// that a pair of them is found once.
struct alignas(16) Face {
  Vec3i corners;
  std::uint8_t owned_corners = 0;
  std::uint8_t owned_edges = 0;  ///< Edge k runs from corner k to the next.
  bool is_tangled = false;       ///< It started through another face, and passes through all such.
};

/// A triangle whose bending stiffness turns with it. That of the others is constant, in Equations.
struct CurvedPlate {
  std::array<int, 6> nodes{};                  ///< Its corners, and the far corner beyond each edge.
  std::array<int, 3> hinges{};                 ///< Negative at a free edge.
  std::array<std::array<int, 4>, 3> places{};  ///< Of each hinge's nodes among `nodes`.
  Matrix3 coupling;                            ///< Between the folds.
};

/// Elements leave their forces and the blocks above their diagonals in slots, which each node then gathers.
/// So there are no atomics, and every sum has a fixed order.
struct Elements {
  const Substance* substances = nullptr;
  Items<const ShellTriangle> triangles;
  Items<const Hinge> hinges;
  const HingeSides* hinge_sides = nullptr;
  Items<const CurvedPlate> plates;
  Items<const Tetrahedron> tetrahedra;
  Lists force_slots;

  ShellMemory* memories = nullptr;
  float* bends = nullptr;
  float* spare_bends = nullptr;
  Vec3* forces = nullptr;
  Matrix3* blocks = nullptr;

  WG_HOST_DEVICE int first_hinge_force() const { return 3 * triangles.count; }
  WG_HOST_DEVICE int first_solid_force() const { return first_hinge_force() + 4 * hinges.count; }
  WG_HOST_DEVICE int first_plate_block() const { return 3 * triangles.count; }
  WG_HOST_DEVICE int first_solid_block() const { return first_plate_block() + 15 * plates.count; }
};

/// A sphere or a plane, which goes with a node.
struct SmoothCollider {
  Collider shape;
  int node = 0;
};

/// A node's contact with a smooth collider.
struct Touch {
  int collider = 0;
  Grip grip;
  Response response;
};

/// Enough for the corner of a room.
inline constexpr int most_touches = 3;

/// Two features that came near each other at the last search.
struct alignas(16) Pair {
  std::array<int, 4> nodes{};
  float distance = 0;  ///< At which they begin to push.
  PairKind kind = PairKind::vertex_triangle;
  Grip grip;
};

/// A pair that pushes, for this solve.
struct alignas(16) Spring {
  std::array<int, 4> nodes{};
  std::array<float, 4> weights{};
  Response response;
  int pair = 0;
};

struct alignas(8) SpringEnd {
  int spring = 0;
  float weight = 0;
};

/// In the order of the faces that own them, and then of their keys.
struct PairList {
  int* starts = nullptr;
  int* keys = nullptr;
  Pair* pairs = nullptr;
};

struct Sighting {
  int face = 0;
  int rank = 0;
  int key = 0;
};

struct alignas(16) PaddedPoint {
  Vec3 place;
  float margin = 0;
};

/// Boxes at both ends of a motion. They move with what is in them, so layers that fall together do not
/// overlap.
struct alignas(16) MovingBox {
  Bounds<float> from;
  Bounds<float> to;
};

inline constexpr int box_branches = 8;
inline constexpr int most_box_levels = 10;

struct Contacts {
  Items<const SmoothCollider> colliders;
  Touch* touches = nullptr;  ///< The k-th of node i is at k × nodes + i.
  std::uint8_t* touch_counts = nullptr;

  Items<Face> faces;  ///< The bodies', and then the colliders'.
  int body_faces = 0;
  bool searches = false;
  bool within_bodies = false;

  PaddedPoint* from = nullptr;
  PaddedPoint* to = nullptr;
  Vec3d* searched = nullptr;  ///< The trial positions at the last search.
  MovingBox* boxes = nullptr;
  int box_levels = 0;
  std::array<int, most_box_levels + 1> box_starts{};

  int* partners = nullptr;  ///< For each face, 1 more than the first later one that it starts through.

  int room = 0;  ///< For pairs.
  std::array<PairList, 2> lists;
  Sighting* sightings = nullptr;
  int* counters = nullptr;  ///< Of sightings and of springs.
  int* scan_space = nullptr;
  Lists pairs_of_nodes;             ///< Each item is 4 × pair + corner.
  int* springs_of_pairs = nullptr;  ///< Negative for a pair that does not push.
  int* spring_counts = nullptr;
  SpringEnd* spring_ends = nullptr;  ///< Laid out as `pairs_of_nodes`.
  Spring* springs = nullptr;
  PaddedVec3* spring_products = nullptr;
};

/// The mouse's hold on a node.
struct Tug {
  int node = -1;
  Vec3d target;
  float stiffness = 0;
  float most_force = 0;
};

struct Settings {
  Integrator integrator = Integrator::implicit_euler;
  double substep = 0;
  double tolerance = 0;
  int most_linear_iterations = 0;
  int most_newton_iterations = 0;
  Forces forces;
  Air air;
  bool loads_faces = false;  ///< With air or pressure.
  Tug tug;

  WG_HOST_DEVICE bool is_implicit() const { return integrator >= Integrator::implicit_euler; }
};

struct World {
  Settings settings;
  int body_nodes = 0;  ///< They come first, and the colliders' follow.
  int all_nodes = 0;
  double total_mass = 0;  ///< Of the nodes that start free.
  double extent = 0;

  Node* nodes = nullptr;
  Items<const Part> parts;
  const Motion* motions = nullptr;
  const Keyframe* keyframes = nullptr;
  const Vec3d* rest = nullptr;
  const Vec3d* start = nullptr;
  const float* reaches = nullptr;  ///< The radius of each node's largest face, with room for it to stretch.
  Lists faces_of_nodes;
  Vec3* face_forces = nullptr;
  const Vec3* external_forces = nullptr;  ///< If given, one for each node, in place of gravity and drag.
  int* last_supported = nullptr;  ///< For each part, a stamp of the last substep in which anything held it.

  Vec3d* positions = nullptr;
  Vec3d* velocities = nullptr;  ///< Verlet's are half a substep old.
  Vec3* shown_velocities = nullptr;
  Vec3d* earlier_positions = nullptr;  ///< For BDF2.
  Vec3d* earlier_velocities = nullptr;

  Vec3d* trial = nullptr;     ///< Newton's iterate, which may intersect.
  Vec3d* safe = nullptr;      ///< The furthest towards it that is proved not to.
  Vec3d* coasting = nullptr;  ///< Where inertia and the explicit forces alone lead.

  Elements elements;
  Contacts contacts;
  Equations equations;
};

}  // namespace warpglass::cloth
