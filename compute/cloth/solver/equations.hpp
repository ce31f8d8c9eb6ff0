#pragma once

// The sparse linear system of one Newton iteration, and its multilevel preconditioner.

#include <array>
#include <cstddef>

#include "compute/core/math/symmetric3.hpp"

namespace warpglass::cloth {

/// The rows that a GPU interleaves, one for each lane of a warp.
inline constexpr int rows_together_on_gpu = 32;

/// A vector padded to 16 bytes, which a GPU loads in one instruction.
struct alignas(16) PaddedVec3 {
  Vec3 value;
  float padding = 0;
};

/// A slice of a sliced-ELLPACK matrix, with `lanes` interleaved rows: one on the CPU, and 32 on the GPU. A
/// row has 3×3 blocks, and links, which are the scalar entries of quadratic bending. Both multiply
/// differences from the row's own value, so rounding cannot put a force on a translation. Padding points to
/// the row itself.
struct alignas(16) RowSlice {
  int first_block = 0;
  int blocks = 0;
  int first_link = 0;
  int links = 0;
};

struct alignas(8) Link {
  int column = 0;
  float weight = 0;
};

/// Nodes are ordered so that each aligned run of 8, 64, 512 and so on is a compact patch. A patch has six
/// rigid-body modes, and eight patches make a domain, whose 48×48 matrix is inverted densely.
inline constexpr int patch_branches = 8;
inline constexpr int rigid_modes = 6;
inline constexpr int domain_size = patch_branches * rigid_modes;
inline constexpr int domain_words = domain_size * domain_size;

/// The first two levels lie within a tile of nodes, which one thread block handles.
inline constexpr int tile_nodes = 512;
inline constexpr int tile_levels = 2;
inline constexpr int max_levels = 7;

/// Each thread block keeps the sums of all patches larger than a tile.
inline constexpr int max_large_patches = 400;

/// A 6-vector: a wrench (force and torque), or a twist (translation and small rotation).
struct alignas(8) SpatialVector {
  Vec3 linear;
  Vec3 angular;

  /// Adds a wrench that acts `arm` away.
  WG_HOST_DEVICE void add(const SpatialVector& load, Vec3 arm) {
    linear += load.linear;
    angular += load.angular + cross(arm, load.linear);
  }

  WG_HOST_DEVICE Vec3 displacement_at(Vec3 arm) const { return linear + cross(angular, arm); }
};

/// The 6×6 stiffness between two patches, by [force or torque][translation or rotation].
using PatchBlock = std::array<std::array<Matrix3, 2>, 2>;

struct alignas(16) LeverArm {
  Vec3 arm;        ///< The offset from the centre of its patch on the next level.
  float free = 1;  ///< 0 for a pinned node.
};

struct alignas(16) Quad {
  std::array<float, 4> words{};
};

struct Multilevel {
  int levels = 0;
  std::array<int, max_levels + 1> starts{};  ///< Each level's first patch, padded to whole domains.
  const int* row_starts = nullptr;
  const int* rows = nullptr;
  const int* columns = nullptr;
  PatchBlock* blocks = nullptr;
  LeverArm* node_levers = nullptr;
  LeverArm* patch_levers = nullptr;
  Quad* inverses = nullptr;  ///< The domains' inverses, as [domain][column / 4][row].
  SpatialVector* tile_loads = nullptr;
};

struct Equations {
  int tiles = 0;  ///< The number of tiles. The vectors are padded to whole tiles.
  const RowSlice* slices = nullptr;
  const int* columns = nullptr;
  const float* constants = nullptr;  ///< The constant part of each block, from quadratic bending.
  const int* source_starts = nullptr;
  /// The element blocks to sum: 2 × the block's slot, plus 1 if it is to be transposed.
  const int* sources = nullptr;
  const Link* links = nullptr;
  float* words = nullptr;

  /// Each node's inertia term, plus its stiffness against anything that is not simulated.
  Symmetric3* own = nullptr;
  /// `own` plus the node's contact springs, as if their other sides were fixed.
  Symmetric3* anchors = nullptr;
  Symmetric3* diagonal = nullptr;  ///< The elements' diagonal blocks.
  Symmetric3* jacobi = nullptr;
  Multilevel coarse;

  Vec3* right_side = nullptr;
  Vec3* solution = nullptr;
  Vec3* residual = nullptr;
  PaddedVec3* preconditioned = nullptr;
  Vec3* product = nullptr;
  Vec3* direction = nullptr;
  Vec3* direction_product = nullptr;
};

template <int lanes>
class SparseRow {
 public:
  WG_HOST_DEVICE SparseRow(const Equations& equations, int row)
      : slice_(equations.slices[row / lanes]),
        first_entry_(slice_.first_block + row % lanes),
        columns_(equations.columns + first_entry_),
        words_(equations.words + std::size_t{9} * slice_.first_block + row % lanes),
        links_(equations.links + slice_.first_link + row % lanes) {}

  WG_HOST_DEVICE int blocks() const { return slice_.blocks; }
  WG_HOST_DEVICE int links() const { return slice_.links; }
  WG_HOST_DEVICE int entry(int k) const { return first_entry_ + k * lanes; }
  WG_HOST_DEVICE int column(int k) const { return columns_[k * stride]; }
  WG_HOST_DEVICE Link link(int k) const { return links_[k * stride]; }

  /// One entry of a block, which is stored by columns.
  WG_HOST_DEVICE float& word(int k, int index) const { return words_[(9 * k + index) * stride]; }

  WG_HOST_DEVICE Matrix3 block(int k) const {
    return {{word(k, 0), word(k, 3), word(k, 6)},
            {word(k, 1), word(k, 4), word(k, 7)},
            {word(k, 2), word(k, 5), word(k, 8)}};
  }

  WG_HOST_DEVICE void set_block(int k, const Matrix3& m) const {
    WG_UNROLL
    for (int column = 0; column < 3; ++column) {
      word(k, 3 * column) = m.x[column];
      word(k, 3 * column + 1) = m.y[column];
      word(k, 3 * column + 2) = m.z[column];
    }
  }

 private:
  static constexpr std::ptrdiff_t stride = lanes;

  RowSlice slice_;
  int first_entry_;
  const int* columns_;
  float* words_;
  const Link* links_;
};

}  // namespace warpglass::cloth
