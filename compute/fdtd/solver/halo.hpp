#pragma once

#include "compute/core/distributed/ring_exchange.hpp"
#include "compute/fdtd/solver/block.hpp"

namespace warpglass::fdtd {

/// A range of floats to copy between arrays of the back end.
struct CopySpan {
  const float* from;
  float* to;
  std::size_t floats;
};

struct CopySpans {
  static constexpr int gpu_threads = 1 << 15;

  const CopySpan* pieces;

  WG_HOST_DEVICE void operator()(int thread, int index) const {
    const CopySpan piece = pieces[index];
#ifdef __CUDA_ARCH__
    for (std::size_t i = thread; i < piece.floats; i += gpu_threads) {
      piece.to[i] = piece.from[i];
    }
#else
    std::copy_n(piece.from + thread, piece.floats, piece.to);
#endif
  }
};

/// Steps one rank's slab, and exchanges its halo with the neighbouring ranks.
///
/// A round first steps a thin copy of each end of the slab. That gives the planes that the neighbours need,
/// so their exchange overlaps the stepping of the whole slab.
class Halo {
 public:
  /// The slab must not have been stepped yet.
  Halo(const FieldModel& model, Queue& queue, const Subdomain& subdomain, Block& slab,
       const MaterialGrid& sampled, const Coefficients& coefficients,
       const std::array<PmlGrading, 3>& gradings);

  /// The copies of the slab's ends, which need the same coefficients, tagged cells and plane waves as the
  /// slab.
  std::vector<Block>& ends() { return ends_; }

  void advance(int steps, const float* drives);

 private:
  struct Copies {
    Buffer<CopySpan> pieces;
    double floats = 0;
  };

  void plan_copies(const Subdomain& subdomain);
  void copy(const Copies& copies);
  void take_round(int steps, const float* drives, int row);

  Queue& queue_;
  Block& slab_;
  int steps_in_round_;
  std::vector<Block> ends_;
  std::optional<RingExchange> exchange_;

  // Copies from and to the slab are planned for each of its two positions.
  std::array<Copies, 2> to_ends_;
  Copies to_outbox_;
  std::array<Copies, 2> from_inbox_;
};

}  // namespace warpglass::fdtd
