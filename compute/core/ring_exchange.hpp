#pragma once

#include <array>

#include "compute/core/buffer.hpp"

namespace warpglass {

/// Passes floats between each rank and its two neighbours on a ring, while the ranks' queues go on working.
///
/// A GPU copies straight from a neighbour's on the same machine, if it can. All else goes in messages.
class RingExchange {
 public:
  /// For the rank below, and then the rank above. The boxes are in that order too.
  using Counts = std::array<std::size_t, 2>;

  RingExchange(Queue& queue, Counts sent, Counts received);

  float* outbox() const { return outbox_; }
  float* inbox() const { return inbox_.data(); }

  /// Sends the outbox, as the queue's work so far leaves it, and fills the inbox. `work` runs meanwhile, and
  /// must leave both alone.
  void pass_during(const std::function<void()>& work);

 private:
  struct Link {
    int rank = 0;
    std::size_t sent_from = 0;
    std::size_t sent = 0;
    std::size_t received_at = 0;
    std::size_t received = 0;
    const float* source = nullptr;  ///< In the neighbour's outbox, if that can be read from here.
    bool is_read_in_place = false;  ///< Whether the neighbour reads ours so.
    std::byte signal{};
  };

  void share_outboxes();
  void post(const float* outgoing, float* incoming);
  void pass_between_gpus();

  Queue& queue_;
  std::unique_ptr<Queue> courier_;  ///< Copies while the other computes.
  std::array<Link, 2> links_;
  std::size_t floats_sent_;
  Buffer<float> private_outbox_;
  float* outbox_ = nullptr;
  Buffer<float> inbox_;
};

}  // namespace warpglass
