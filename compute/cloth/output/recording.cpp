#include "compute/cloth/output/recording.hpp"

#include <algorithm>

#include "compute/core/device/launch.hpp"

namespace warpglass::cloth {
namespace {

/// The number of frames that are kept unless the scene asks for more.
std::int64_t default_frames(double nodes) {
  constexpr double default_bytes = 1e9;
  return static_cast<std::int64_t>(clamped(default_bytes / (sizeof(KeptNode) * nodes), 2.0, 10'000.0));
}

std::int64_t interval_of(const ClothSpec& spec) {
  return spec.steps_between_frames > 0
             ? spec.steps_between_frames
             : divide_rounding_up(spec.steps, default_frames(spec.node_count()) - 1);
}

std::int64_t frames_of(const ClothSpec& spec) {
  return 1 + spec.steps / interval_of(spec);
}

}  // namespace

Recording::Recording(const ClothSpec& spec, const World& world, Queue& queue)
    : queue_(queue),
      start_(world.start),
      nodes_(world.all_nodes),
      interval_(interval_of(spec)),
      max_frames_(std::max(frames_of(spec), default_frames(nodes_))),
      frames_in_block_(std::clamp<std::int64_t>(default_frames(nodes_) / 16, 1, frames_of(spec))),
      positions_(queue, nodes_),
      velocities_(queue, nodes_) {}

double Recording::bytes_for(const ClothSpec& spec) {
  return sizeof(KeptNode) * spec.node_count() * static_cast<double>(frames_of(spec));
}

KeptNode* Recording::place_of(std::size_t frame) const {
  return blocks_[frame / frames_in_block_].data() + frame % frames_in_block_ * nodes_;
}

void Recording::keep(std::int64_t step, Pose pose) {
  if (step != step_of(frames_) || frames_ == max_frames_) {
    return;
  }
  if (frames_ == blocks_.size() * frames_in_block_) {
    blocks_.emplace_back(queue_, frames_in_block_ * nodes_);
  }
  launch(queue_, {"keep", 84.0 * nodes_, 3.0 * nodes_}, {nodes_},
         KeepNodes{pose, start_, place_of(frames_++)});
}

Pose Recording::recall(std::size_t frame) {
  launch(queue_, {"keep", 84.0 * nodes_, 3.0 * nodes_}, {nodes_},
         RecallNodes{place_of(frame), start_, positions_.data(), velocities_.data()});
  return {positions_.data(), velocities_.data()};
}

std::size_t Recording::frame_near(std::int64_t step) const {
  return std::min<std::size_t>((std::max<std::int64_t>(step, 0) + interval_ / 2) / interval_, frames_ - 1);
}

}  // namespace warpglass::cloth
