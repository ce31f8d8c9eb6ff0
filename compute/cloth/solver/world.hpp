#pragma once

// All the arrays that the solver reads and writes, in the back end's memory.

#include <array>
#include <cstdint>

#include "compute/cloth/collision/proximity.hpp"
#include "compute/cloth/physics/air.hpp"
#include "compute/cloth/physics/bending.hpp"
#include "compute/cloth/physics/deformation.hpp"
#include "compute/cloth/physics/forces.hpp"
#include "compute/cloth/physics/friction.hpp"
#include "compute/cloth/physics/membrane.hpp"
#include "compute/cloth/physics/motion.hpp"
#include "compute/cloth/physics/seam.hpp"
#include "compute/cloth/physics/solid.hpp"
#include "compute/cloth/solver/equations.hpp"

namespace warpglass::cloth {

template <class T>
struct Items {
  T* data = nullptr;
  int count = 0;

  WG_HOST_DEVICE T& operator[](int index) const { return data[index]; }
  WG_HOST_DEVICE T* begin() const { return data; }
  WG_HOST_DEVICE T* end() const { return data + count; }
};

/// A list of integers for each of many owners, in compressed sparse row (CSR) form.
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
/// A deforming collider's node, or a pin that is attached to one.
inline constexpr int follows_animation = -4;

struct alignas(16) Node {
  float mass = 0;
  float area = 0;
  int part = 0;
  int motion = moves_freely;

  WG_HOST_DEVICE bool is_free() const { return motion == moves_freely; }
};

/// A body or a collider.
struct Part {
  float contact_offset = 0;  ///< Its contact offset: half the distance that its surface keeps from another's.
  /// The contact offset for self-collision, which is small enough that neighbouring vertices do not touch.
  float self_contact_offset = 0;
  float depth = 0;  ///< The distance that it keeps from an analytic collider.
  float friction = 0;
  float pressure = 0;
  float material_stiffness = 0;  ///< The part of a contact's stiffness that comes from the material, in N/m.
  int deformation = -1;          ///< A collider's index among the deformations, if it has one.
  bool is_solid = false;
  bool is_collider = false;
};

/// The gap that a stitch leaves between two panels.
WG_HOST_DEVICE inline float seam_gap(const Part& first, const Part& second) {
  return min(first.self_contact_offset, second.self_contact_offset);
}

/// The distance that two surfaces keep. Both arguments are the same object for self-contact.
WG_HOST_DEVICE inline float contact_distance(const Part& first, const Part& second, bool is_across_seam) {
  if (is_across_seam) {
    return 0.5F * seam_gap(first, second);
  }
  return &first == &second ? 2 * first.self_contact_offset : first.contact_offset + second.contact_offset;
}

/// A triangle of a body's or a collider's surface. Each vertex and edge is owned by one representative
/// triangle, so that a pair of features is found once.
struct alignas(16) Face {
  Vec3i corners;
  std::uint8_t owned_corners = 0;
  /// A bit for each edge that it owns. Edge k runs from corner k to the next.
  std::uint8_t owned_edges = 0;
};

/// A triangle that is curved at rest, whose bending Hessian rotates with it. That of flat ones is constant,
/// in Equations.
struct CurvedPlate {
  std::array<int, 6> nodes{};                  ///< Its corners, and the opposite vertex beyond each edge.
  std::array<int, 3> hinges{};                 ///< Each edge's hinge, or a negative value at a free edge.
  std::array<std::array<int, 4>, 3> places{};  ///< The indices in `nodes` of each hinge's nodes.
  Matrix3 coupling;                            ///< The stiffness between its three dihedral angles.
};

/// The finite elements. They write their forces and upper-triangular Hessian blocks to slots, which each node
/// then gathers. So there are no atomics, and every sum has a fixed order.
struct Elements {
  const ElementMaterial* element_materials = nullptr;
  Items<ShellTriangle> triangles;
  /// Null, or each triangle's rest shape before and after sewing, between which `triangles` goes.
  const std::array<ShellTriangle, 2>* shrinking_triangles = nullptr;
  Items<const Hinge> hinges;
  const HingeSides* hinge_sides = nullptr;
  const int* hinge_materials = nullptr;
  Items<const CurvedPlate> plates;
  Items<const Tetrahedron> tetrahedra;
  Items<const SeamSpring> seam_springs;
  Lists force_slots;

  MembraneState* membrane_states = nullptr;
  float* bends = nullptr;
  float* spare_bends = nullptr;
  Vec3* forces = nullptr;
  Matrix3* blocks = nullptr;

  // The state at the start of the substep, from which damping takes the strain rates. Null without damping.
  Vec3* previous_strains = nullptr;
  float* previous_moments = nullptr;
  Symmetric3* previous_solid_strains = nullptr;

  WG_HOST_DEVICE int longest_list() const {
    return max(max(triangles.count, hinges.count), max(tetrahedra.count, seam_springs.count));
  }
  WG_HOST_DEVICE int first_hinge_force() const { return 3 * triangles.count; }
  WG_HOST_DEVICE int first_solid_force() const { return first_hinge_force() + 4 * hinges.count; }
  WG_HOST_DEVICE int first_seam_force() const { return first_solid_force() + 4 * tetrahedra.count; }
  WG_HOST_DEVICE int first_plate_block() const { return 3 * triangles.count; }
  WG_HOST_DEVICE int first_solid_block() const { return first_plate_block() + 15 * plates.count; }
};

/// A sphere or a plane, which moves with a node.
struct AnalyticCollider {
  Collider shape;
  int node = 0;
};

/// A node's contact with an analytic collider.
struct ColliderContact {
  int collider = 0;
  FrictionalContact contact;
  ContactLinearization linearization;
};

/// Three contacts a node are enough for the corner of a room.
inline constexpr int max_collider_contacts = 3;

/// A vertex-triangle or edge-edge pair from the last broad phase.
struct alignas(16) Pair {
  std::array<int, 4> nodes{};
  float distance = 0;  ///< The activation distance, at which its penalty begins.
  PairKind kind = PairKind::vertex_triangle;
  bool has_state = false;  ///< Whether its PairState is in use. Most pairs never touch theirs.
};

/// The constraint of a contact: normal · Σ weight × position should be at least `width`.
struct ContactPlane {
  std::array<float, 4> weights{};
  Vec3 normal;
  float width = 0;

  WG_HOST_DEVICE double gap(const PairPoints<double>& points) const {
    return dot(normal.as<double>(),
               weighted<double>({weights[0], weights[1], weights[2], weights[3]}, points));
  }
};

struct alignas(16) PairState {
  ContactPlane plane;
  FrictionalContact contact;
};

/// An active contact pair, linearized for this solve.
struct alignas(16) Spring {
  std::array<int, 4> nodes{};
  std::array<float, 4> weights{};
  ContactLinearization linearization;
  int pair = 0;
};

struct alignas(8) SpringEnd {
  int spring = 0;
  float weight = 0;
};

/// The pairs, sorted by the faces that own them and then by their keys.
struct PairList {
  int* starts = nullptr;
  int* keys = nullptr;
  Pair* pairs = nullptr;
  PairState* states = nullptr;
};

struct CandidatePair {
  int face = 0;
  int rank = 0;
  int key = 0;
};

struct alignas(16) PaddedPoint {
  Vec3 place;
  float margin = 0;
};

/// Bounding boxes at both ends of a motion. Unlike one swept box, they do not overlap for layers that fall
/// together.
struct alignas(16) MovingBox {
  Bounds<float> from;
  Bounds<float> to;
};

inline constexpr int box_branches = 8;
inline constexpr int max_box_levels = 10;

struct Contacts {
  Items<const AnalyticCollider> colliders;
  ColliderContact* collider_contacts = nullptr;  ///< The k-th contact of node i is at k × nodes + i.
  std::uint8_t* collider_contact_counts = nullptr;

  Items<Face> faces;  ///< The bodies' faces, and then the colliders'.
  int body_faces = 0;
  bool searches = false;
  bool within_bodies = false;

  PaddedPoint* from = nullptr;
  PaddedPoint* to = nullptr;
  Vec3d* searched = nullptr;  ///< The trial positions at the last broad phase.
  MovingBox* boxes = nullptr;
  int box_levels = 0;
  std::array<int, max_box_levels + 1> box_starts{};

  /// For each node of a deforming collider, a stamp of the last substep in which it pinched a body.
  int* last_pinched = nullptr;

  int room = 0;  ///< The capacity of the pair arrays.
  std::array<PairList, 2> lists;
  CandidatePair* candidates = nullptr;
  int* counters = nullptr;  ///< The counts of candidate pairs and of springs.
  int* scan_space = nullptr;
  Lists pairs_of_nodes;             ///< Room for all of each node's pairs.
  int* enlisted = nullptr;          ///< How much of that room each node uses.
  int* springs_of_pairs = nullptr;  ///< Each active pair's spring.
  int* spring_counts = nullptr;
  SpringEnd* spring_ends = nullptr;  ///< Laid out as `pairs_of_nodes`.
  Spring* springs = nullptr;
  PaddedVec3* spring_products = nullptr;
};

/// The spring by which the mouse pulls a node.
struct MouseSpring {
  int node = -1;
  Vec3d target;
  float stiffness = 0;
  float max_force = 0;
};

struct SolverSettings {
  Integrator integrator = Integrator::implicit_euler;
  double substep = 0;
  double tolerance = 0;
  int max_linear_iterations = 0;
  int max_newton_iterations = 0;
  Forces forces;
  Air air;
  bool loads_faces = false;  ///< Whether there are aerodynamic or pressure forces.
  MouseSpring mouse_spring;

  WG_HOST_DEVICE bool is_implicit() const { return integrator >= Integrator::implicit_euler; }
};

struct World {
  SolverSettings settings;
  int body_nodes = 0;  ///< The bodies' nodes come first, and the colliders' follow.
  /// The nodes that may be unknowns: the bodies', and all up to the last deforming collider's.
  int solved_nodes = 0;
  int all_nodes = 0;
  double total_mass = 0;  ///< The mass of the nodes that start free.
  double extent = 0;

  Node* nodes = nullptr;
  Items<const Part> parts;
  const Motion* motions = nullptr;
  const Keyframe* keyframes = nullptr;
  const Deformation* deformations = nullptr;
  const Attachment* attachments = nullptr;  ///< For each of the bodies' nodes, if any follows an animation.
  const std::uint8_t* is_on_seam = nullptr;
  Sewing sewing;
  const Vec3d* rest = nullptr;
  const Vec3d* start = nullptr;
  /// The circumradius of each node's largest face, with a margin for stretching.
  const float* reaches = nullptr;
  Lists faces_of_nodes;
  Vec3* face_forces = nullptr;
  const Vec3* external_forces = nullptr;  ///< If given, one for each node, in place of gravity and drag.
  /// For each part, a stamp of the last substep in which a pin or a contact supported it.
  int* last_supported = nullptr;

  Vec3d* positions = nullptr;
  Vec3d* velocities = nullptr;  ///< With Verlet integration they lag by half a substep.
  Vec3* shown_velocities = nullptr;
  Vec3d* earlier_positions = nullptr;  ///< The previous substep's state, for BDF2.
  Vec3d* earlier_velocities = nullptr;

  Vec3d* trial = nullptr;  ///< Newton's iterate, which may intersect.
  /// The positions furthest towards `trial` that CCD has proved free of intersection.
  Vec3d* safe = nullptr;
  /// The inertial prediction: where inertia and the explicit forces alone would lead.
  Vec3d* predicted = nullptr;

  Elements elements;
  Contacts contacts;
  Equations equations;
};

}  // namespace warpglass::cloth
