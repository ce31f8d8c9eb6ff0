#pragma once

#include <optional>

#include "compute/cloth/setup/layout.hpp"
#include "compute/cloth/step/course.hpp"
#include "compute/core/buffer.hpp"

namespace warpglass::cloth {

struct Pattern;
struct RestElements;

/// Two faces that start through each other.
struct Tangle {
  int first = 0;
  int second = 0;
  int faces = 0;  ///< That start through a later one, in the whole scene.
};

/// Owns a World on a back end, and runs it.
class Dynamics {
 public:
  /// Throws RunError if the substeps would be too many. The layout must outlive this.
  Dynamics(const Plan& plan, const Layout& layout, Queue& queue);

  void rewind();

  /// Takes the forces and the solver's limits.
  void apply(const Settings& settings);

  /// Until `last_substep` is done, or for about `seconds`.
  void run(std::int64_t last_substep, double seconds);

  /// Clears the course's counts of iterations and failures.
  void clear_counts();

  void tug(int node, Vec3d target);
  void set_motion(int node, int motion);

  /// Replaces gravity and drag by one force for each node, in the back end's memory.
  void set_external_forces(const Vec3* forces) { world_.external_forces = forces; }

  const World& world() const { return world_; }
  const Course& course() const { return course_; }
  int substeps() const { return substeps_; }

  /// The longest substep for an explicit integrator, or 0 for an implicit one.
  double stable_step() const { return stable_step_; }
  std::optional<Tangle> tangle() const { return tangle_; }

 private:
  using Memory = Buffer<std::byte>;

  template <class T>
  T* constant(const std::vector<T>& values);
  template <class T>
  Items<const T> constant_items(const std::vector<T>& values);
  template <class T>
  T* zeroed(std::size_t count);
  template <class T>
  void put(T* to, const std::vector<T>& values);

  void store_nodes(const Plan& plan);
  void store_elements(const Plan& plan, const RestElements& elements);
  void store_equations(const Pattern& pattern);
  void store_contacts(const Plan& plan);
  void make_room(int pairs);
  void choose_substeps(const Plan& plan);
  void find_tangle();
  void start_from(Phase phase);

  Queue& queue_;
  const Layout& layout_;
  std::vector<Memory> constants_;
  std::vector<Memory> variables_;
  std::vector<Memory> pair_memory_;
  Buffer<Slice> slice_;
  Buffer<double> scratch_;
  World world_;
  Course course_;
  double matrix_bytes_ = 0;
  int substeps_ = 1;
  double stable_step_ = 0;
  std::optional<Tangle> tangle_;
};

}  // namespace warpglass::cloth
