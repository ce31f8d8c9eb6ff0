#pragma once

#include <map>

#include "compute/core/device/buffer.hpp"
#include "compute/raytracer/scene/layout.hpp"
#include "compute/raytracer/scene/options.hpp"

namespace warpglass::raytracer {

/// Owns the arrays behind a SceneData on a back end. Models and environment maps are uploaded once.
class LoadedScene {
 public:
  explicit LoadedScene(Queue& queue);

  const SceneLayout& layout() const { return layout_; }
  const SceneData& scene_data() const { return scene_data_; }

  /// Returns whether the BVH must be rebuilt.
  bool set_layout(SceneLayout layout);

  /// Call this after `set_layout`.
  void set_options(const Options& options);

 private:
  /// A host array on the back end. The CPU reads it in place. A GPU's copy is kept while each new layout uses
  /// it.
  template <class T>
  const T* resident(const std::vector<T>& values);

  void load_emitters();

  Queue& queue_;
  SceneLayout layout_;
  SceneData scene_data_;
  float emitted_power_ = 0;
  std::map<const void*, Buffer<std::byte>> residents_;
  std::map<const void*, Buffer<std::byte>> former_residents_;

  Buffer<float> levels_;
  Buffer<CoatAlbedo> coats_;
  Buffer<Instance> instances_;
  Buffer<FieldLook> fields_;
  Buffer<Texture> textures_;
  Buffer<Emitter> emitters_;
  Buffer<std::uint32_t> emitter_starts_;

  std::vector<PunctualLight> host_punctual_lights_;
  Buffer<PunctualLight> punctual_lights_;
  std::shared_ptr<const Panorama> panorama_;
  Buffer<Vec3> sky_pixels_;
  Buffer<std::uint32_t> sky_starts_;
};

}  // namespace warpglass::raytracer
