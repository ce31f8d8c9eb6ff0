#pragma once

#include "compute/core/simulation.hpp"

namespace warpglass {

/// Receives the next rows of an image.
using BandSink = std::function<void(const Image&)>;

/// Receives the next frame of a video, and the scene that it shows.
using FrameSink = std::function<void(const Image&, const Scene&)>;

/// For a simulation whose result is an image rather than a state in time. Its results include a LinearImage.
struct StillImage {
  /// Sets the image's size in pixels.
  void (*resize)(Scene&, int width, int height);

  /// Changes the scene to the frame at `phase`, from 0 to 1, of a zoom or a turntable.
  void (*animate)(Scene&, double phase);

  /// Renders a poster in memory that does not grow with its height. Optional.
  void (*render_in_bands)(const Scene&, Queue&, const BandSink&, const ProgressReport&) = nullptr;

  /// Renders the frames of `animate`, and shares work between them. Optional.
  void (*render_video)(const Scene&, Queue&, int frames, const FrameSink&, const ProgressReport&) = nullptr;
};

inline bool renders_in_bands(const SimulationType& type) {
  return type.still_image != nullptr && type.still_image->render_in_bands != nullptr;
}

inline bool renders_own_video(const SimulationType& type) {
  return type.still_image != nullptr && type.still_image->render_video != nullptr;
}

}  // namespace warpglass
