#pragma once

// One step's equations for the change of velocity, and conjugate gradients to solve them, in the form of
// Chronopoulos and Gear (1989), which needs one reduction an iteration instead of two.

#include <bit>
#include <cstddef>

#include "compute/cloth/matrix3.hpp"

namespace warpglass {
class Queue;
}

namespace warpglass::cloth {

/// A vertex shares an edge with its near neighbours, and only bending couples it to the far ones.
inline constexpr int near_neighbors = 6;
inline constexpr int all_neighbors = 18;

inline constexpr int rows_together_on_gpu = 32;

/// A vertex's row of the matrix, as 32-bit words `stride` apart. Elastic blocks sum to zero along a row, so
/// they multiply differences from the vertex's own value; rounding then cannot put a force on a rigid
/// translation.
struct Row {
  static constexpr int neighbors_at = 0;
  static constexpr int blocks_at = neighbors_at + all_neighbors;
  static constexpr int far_weights_at = blocks_at + 9 * near_neighbors;
  static constexpr int own_at = far_weights_at + all_neighbors - near_neighbors;  ///< Mass and contact.
  static constexpr int preconditioner_at = own_at + 9;  ///< Zero for a pinned vertex.
  static constexpr int words = preconditioner_at + 9;

  float* first;
  std::size_t stride;

  /// Rows are interleaved word by word in groups of `together`: 1 on the CPU, and a warp's worth on the GPU.
  WG_HOST_DEVICE static Row in(float* storage, std::size_t index, std::size_t together) {
    return {storage + index / together * together * words + index % together, together};
  }

  WG_HOST_DEVICE float& word(int at) const { return first[at * stride]; }
  WG_HOST_DEVICE int neighbor(int slot) const { return std::bit_cast<int>(word(neighbors_at + slot)); }
  WG_HOST_DEVICE void set_neighbor(int slot, int vertex) const {
    word(neighbors_at + slot) = std::bit_cast<float>(vertex);
  }
  WG_HOST_DEVICE float& far_weight(int slot) const { return word(far_weights_at + slot - near_neighbors); }

  WG_HOST_DEVICE Matrix3 matrix(int at) const {
    return {{word(at), word(at + 1), word(at + 2)},
            {word(at + 3), word(at + 4), word(at + 5)},
            {word(at + 6), word(at + 7), word(at + 8)}};
  }

  WG_HOST_DEVICE void set_matrix(int at, const Matrix3& m) const {
    WG_UNROLL
    for (int column = 0; column < 3; ++column) {
      word(at + column) = m.x[column];
      word(at + 3 + column) = m.y[column];
      word(at + 6 + column) = m.z[column];
    }
  }
};

/// Loaded in one access.
struct alignas(16) PaddedVec3 {
  Vec3 value;
  float padding = 0;
};

struct SolverCounts {
  int iterations = 0;
  int unconverged = 0;
  int overflowed = 0;
};

struct DotProducts {
  double residual = 0;   ///< r · M⁻¹r
  double curvature = 0;  ///< M⁻¹r · A M⁻¹r
};

/// One vertex's part of the iteration.
struct alignas(16) Iterate {
  Vec3 solution;
  Vec3 residual;
  Vec3 preconditioned;
  Vec3 product;
  Vec3 direction;
  Vec3 direction_product;

  WG_HOST_DEVICE void start(const Row& row, Vec3 right_side) {
    *this = {.residual = right_side, .preconditioned = row.matrix(Row::preconditioner_at) * right_side};
  }

  /// `shared` holds every vertex's preconditioned residual.
  WG_HOST_DEVICE void multiply(const Row& row, const PaddedVec3* shared, DotProducts& sums) {
    Vec3 sum = row.matrix(Row::own_at) * preconditioned;
    WG_UNROLL
    for (int slot = 0; slot < all_neighbors; ++slot) {
      const PaddedVec3 other = shared[row.neighbor(slot)];
      const Vec3 difference = other.value - preconditioned;
      sum += slot < near_neighbors ? row.matrix(Row::blocks_at + 9 * slot) * difference
                                   : row.far_weight(slot) * difference;
    }
    product = sum;
    sums.residual += dot(residual, preconditioned);
    sums.curvature += dot(product, preconditioned);
  }

  WG_HOST_DEVICE void descend(const Row& row, float step, float carry) {
    direction = preconditioned + carry * direction;
    direction_product = product + carry * direction_product;
    solution += step * direction;
    residual -= step * direction_product;
    preconditioned = row.matrix(Row::preconditioner_at) * residual;
  }
};

struct LinearSystem {
  int vertices = 0;
  float* words = nullptr;
  int rows_together = 1;
  Vec3* values = nullptr;  ///< The right side, and then the solution.
  PaddedVec3* shared = nullptr;
  Iterate* iterates = nullptr;
  DotProducts* partial_sums = nullptr;  ///< Room for `most_partial_sums`.
  SolverCounts* counts = nullptr;
  double tolerance = 0;
  int most_iterations = 0;

  static constexpr int most_partial_sums = 1024;

  WG_HOST_DEVICE Row row(int vertex) const { return Row::in(words, vertex, rows_together); }
};

/// The scalars of the iteration.
class StepSizes {
 public:
  /// Returns false when there is nothing more to do.
  WG_HOST_DEVICE bool update(DotProducts sums, const LinearSystem& system) {
    if (iterations_ == 0) {
      target_ = square(system.tolerance) * sums.residual;
    }
    overflowed_ = !std::isfinite(sums.residual + sums.curvature);
    converged_ = sums.residual <= target_;
    carry_ = iterations_ == 0 ? 0 : sums.residual / residual_;
    const double curvature = sums.curvature - (iterations_ == 0 ? 0 : square(carry_) * curvature_);
    if (converged_ || !(curvature > 0) || iterations_ == system.most_iterations) {
      return false;
    }
    residual_ = sums.residual;
    curvature_ = curvature;
    ++iterations_;
    return true;
  }

  WG_HOST_DEVICE float step() const { return static_cast<float>(residual_ / curvature_); }
  WG_HOST_DEVICE float carry() const { return static_cast<float>(carry_); }

  WG_HOST_DEVICE void report(SolverCounts& counts) const {
    counts.iterations += iterations_;
    counts.unconverged += converged_ ? 0 : 1;
    counts.overflowed += overflowed_ ? 1 : 0;
  }

 private:
  int iterations_ = 0;
  bool converged_ = false;
  bool overflowed_ = false;
  double target_ = 0;
  double residual_ = 0;
  double curvature_ = 0;
  double carry_ = 0;
};

void solve_on_cpu(const LinearSystem& system);
void solve_on_gpu(Queue& queue, const LinearSystem& system);

}  // namespace warpglass::cloth
