#pragma once

#include "compute/core/device/buffer.hpp"
#include "compute/raytracer/scene/layout.hpp"
#include "compute/raytracer/scene/options.hpp"

namespace warpglass::raytracer {

/// Owns the arrays behind a scene's Lights on a back end.
class LoadedLights {
 public:
  LoadedLights(Queue& queue, Lights& lights) : queue_(queue), lights_(lights) {}

  /// Loads the emissive objects. Returns, for each part, its first triangle's place in `emitter_leaves`.
  std::vector<int> set_layout(const SceneLayout& layout);

  /// Loads the punctual lights and the sky.
  void set_options(const Options& options);

 private:
  void load_punctual_lights();

  Queue& queue_;
  Lights& lights_;
  Buffer<LightNode> emitter_nodes_;
  Buffer<Emitter> emitters_;
  Buffer<int> emitter_leaves_;
  Buffer<ProxySphere> proxies_;
  Buffer<int> planes_;

  std::vector<PunctualLight> given_punctual_lights_;
  Buffer<PunctualLight> punctual_lights_;
  Buffer<LightNode> point_nodes_;
  std::shared_ptr<const Panorama> panorama_;
  Buffer<Vec3> sky_pixels_;
  Buffer<std::uint32_t> sky_starts_;
};

}  // namespace warpglass::raytracer
