#pragma once

#include "compute/cloth/setup/layout.hpp"
#include "compute/cloth/solver/solver_state.hpp"
#include "compute/core/device/buffer.hpp"

namespace warpglass::cloth {

struct SparsityPattern;
struct RestElements;

/// Owns a World's arrays on a back end, and runs the solver on it.
class Dynamics {
 public:
  /// Throws RunError if it would need too many substeps. The layout must outlive this.
  Dynamics(const ClothSpec& spec, const MeshLayout& layout, Queue& queue);

  void rewind();

  /// Applies new forces and solver limits.
  void apply(const SolverSettings& settings);

  /// Steps until `last_substep` is done, or for about `seconds` of wall time.
  void run(std::int64_t last_substep, double seconds);

  /// Clears the solver's counts of iterations and failures.
  void clear_counts();

  void set_mouse_spring(int node, Vec3d target);
  void set_motion(int node, int motion);

  /// Replaces gravity and drag by one force for each node, in the back end's memory.
  void set_external_forces(const Vec3* forces) { world_.external_forces = forces; }

  const World& world() const { return world_; }
  const SolverState& state() const { return state_; }
  int substeps() const { return substeps_; }

  /// The longest substep for an explicit integrator, or 0 for an implicit one.
  double stable_step() const { return stable_step_; }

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

  void store_nodes(const ClothSpec& spec);
  void store_deformations(const ClothSpec& spec);
  void store_materials(const ClothSpec& spec);
  void store_elements(const ClothSpec& spec, const RestElements& elements);
  void store_equations(const SparsityPattern& pattern);
  void store_contacts(const ClothSpec& spec);
  void reserve_pairs(int pairs);
  void choose_substeps(const ClothSpec& spec);
  void start_from(Phase phase);

  Queue& queue_;
  const MeshLayout& layout_;
  std::vector<Memory> constants_;
  std::vector<Memory> variables_;
  std::vector<Memory> pair_memory_;
  Buffer<Slice> slice_;
  Buffer<double> scratch_;
  World world_;
  SolverState state_;
  double matrix_bytes_ = 0;
  int substeps_ = 1;
  double stable_step_ = 0;
  std::vector<ShellTriangle> unshrunk_triangles_;  ///< The rest shapes at the start, if they change.
};

}  // namespace warpglass::cloth
