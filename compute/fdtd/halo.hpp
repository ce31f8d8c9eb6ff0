#pragma once

#include "compute/core/ring_exchange.hpp"
#include "compute/fdtd/block.hpp"

namespace warpglass::fdtd {

/// Floats to copy, between arrays of the back end.
struct Piece {
  const float* from;
  float* to;
  std::size_t floats;
};

struct CopyPieces {
  static constexpr int gpu_threads = 1 << 15;

  const Piece* pieces;
  std::ptrdiff_t from_shift;
  std::ptrdiff_t to_shift;

  WG_HOST_DEVICE void operator()(int thread, int index) const {
    const Piece piece = pieces[index];
#ifdef __CUDA_ARCH__
    for (std::size_t i = thread; i < piece.floats; i += gpu_threads) {
      (piece.to + to_shift)[i] = (piece.from + from_shift)[i];
    }
#else
    std::copy_n(piece.from + from_shift + thread, piece.floats, piece.to + to_shift);
#endif
  }
};

/// Steps one rank's slab, and renews its margins from its neighbours'.
///
/// A round first steps a thin copy of each end of the slab. That gives the planes that the neighbours need,
/// which then travel while the whole slab is stepped.
class Halo {
 public:
  /// The slab must not have been stepped yet.
  Halo(const Model& model, Queue& queue, const Division& division, Block& slab, const MaterialGrid& sampled,
       const Coefficients& coefficients, const std::array<Grading, 3>& gradings);

  /// The copies of the slab's ends, which need the same tables, marks and waves as it.
  std::vector<Block>& ends() { return ends_; }

  void advance(int steps, const float* drives);

 private:
  struct Copies {
    Buffer<Piece> pieces;
    double floats = 0;
  };

  void plan_copies(const Division& division);
  void copy(const Copies& copies, std::ptrdiff_t from_shift, std::ptrdiff_t to_shift);
  void take_round(int steps, const float* drives, int row);

  Queue& queue_;
  Block& slab_;
  int steps_in_round_;
  std::vector<Block> ends_;
  std::optional<RingExchange> exchange_;

  Copies to_ends_;
  Copies to_outbox_;
  Copies from_inbox_;
};

}  // namespace warpglass::fdtd
