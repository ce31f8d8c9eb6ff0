#pragma once

#include <array>

#include "compute/core/device/buffer.hpp"

namespace warpglass {

/// A halo exchange: passes floats between each rank and its two neighbours on a ring, overlapped with
/// computation.
///
/// A GPU copies directly from a neighbour's on the same machine, by CUDA IPC, if it can. All else goes in
/// messages.
class RingExchange {
 public:
  /// Counts for the rank below, and then the rank above. The outboxes and inboxes are in that order too.
  using Counts = std::array<std::size_t, 2>;

  RingExchange(Queue& queue, Counts sent, Counts received);

  float* outbox() const { return outbox_; }
  float* inbox() const { return inbox_.data(); }

  /// Sends the outbox, after the queue's work so far, and fills the inbox. `work` runs meanwhile, and must
  /// touch neither.
  void pass_during(const std::function<void()>& work);

 private:
  struct Link {
    int rank = 0;
    std::size_t sent_from = 0;
    std::size_t sent = 0;
    std::size_t received_at = 0;
    std::size_t received = 0;
    const float* source = nullptr;  ///< The address in the neighbour's outbox, if CUDA IPC can read it.
    bool is_read_in_place = false;  ///< Whether the neighbour reads our outbox by CUDA IPC.
    std::byte signal{};
  };

  void share_outboxes();
  void post(const float* outgoing, float* incoming);
  void pass_between_gpus();

  Queue& queue_;
  std::unique_ptr<Queue> copy_queue_;  ///< A second stream, so that copies overlap computation.
  std::array<Link, 2> links_;
  std::size_t floats_sent_;
  Buffer<float> private_outbox_;
  float* outbox_ = nullptr;
  Buffer<float> inbox_;
};

}  // namespace warpglass
