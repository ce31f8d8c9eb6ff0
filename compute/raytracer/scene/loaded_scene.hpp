#pragma once

#include <map>

#include "compute/raytracer/scene/loaded_lights.hpp"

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

  void load_albedos();

  Queue& queue_;
  SceneLayout layout_;
  SceneData scene_data_;
  LoadedLights lights_{queue_, scene_data_.lights};
  std::map<const void*, Buffer<std::byte>> residents_;
  std::map<const void*, Buffer<std::byte>> former_residents_;

  Buffer<float> levels_;
  Buffer<AlbedoCell> albedos_;
  Buffer<Instance> instances_;
  Buffer<FieldLook> fields_;
  Buffer<Texture> textures_;
};

}  // namespace warpglass::raytracer
