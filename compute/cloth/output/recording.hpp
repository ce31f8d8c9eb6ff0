#pragma once

#include <vector>

#include "compute/cloth/scene/spec.hpp"
#include "compute/core/device/buffer.hpp"

namespace warpglass::cloth {

/// The nodes' positions and velocities, in the back end's memory.
struct Pose {
  const Vec3d* positions = nullptr;
  const Vec3* velocities = nullptr;
};

struct KeptNode {
  Vec3 moved;  ///< The displacement from the start, so that a float resolves small strains.
  Vec3 velocity;
};

struct KeepNodes {
  Pose pose;
  const Vec3d* start;
  KeptNode* kept;

  WG_HOST_DEVICE void operator()(int i) const {
    kept[i] = {(pose.positions[i] - start[i]).as<float>(), pose.velocities[i]};
  }
};

struct RecallNodes {
  const KeptNode* kept;
  const Vec3d* start;
  Vec3d* positions;
  Vec3* velocities;

  WG_HOST_DEVICE void operator()(int i) const {
    positions[i] = start[i] + kept[i].moved.as<double>();
    velocities[i] = kept[i].velocity;
  }
};

/// A run's kept frames, evenly spaced from its start. They stay on the back end.
class Recording {
 public:
  Recording(const ClothSpec& spec, const World& world, Queue& queue);

  static double bytes_for(const ClothSpec& spec);

  void clear() { frames_ = 0; }

  /// Stores the pose if a frame is due. Past the scene's end it stops once its memory is full.
  void keep(std::int64_t step, Pose pose);

  /// A kept frame's pose, which is valid until the next call.
  Pose recall(std::size_t frame);

  std::size_t frames() const { return frames_; }
  std::int64_t step_of(std::size_t frame) const { return static_cast<std::int64_t>(frame) * interval_; }
  std::size_t frame_near(std::int64_t step) const;

 private:
  KeptNode* place_of(std::size_t frame) const;

  Queue& queue_;
  const Vec3d* start_;
  int nodes_;
  std::int64_t interval_;
  std::size_t max_frames_;
  std::size_t frames_in_block_;
  std::size_t frames_ = 0;
  std::vector<Buffer<KeptNode>> blocks_;
  Buffer<Vec3d> positions_;
  Buffer<Vec3> velocities_;
};

}  // namespace warpglass::cloth
