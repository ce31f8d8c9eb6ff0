#pragma once

#include <map>

#include "compute/core/buffer.hpp"
#include "compute/raytracer/layout.hpp"
#include "compute/raytracer/options.hpp"

namespace warpglass::raytracer {

/// Keeps the arrays behind a Scenery on a back end. Models and panoramas cross the bus once.
class LoadedScene {
 public:
  explicit LoadedScene(Queue& queue);

  const Layout& layout() const { return layout_; }
  const Scenery& scenery() const { return scenery_; }

  /// Returns whether the BVH must be built again.
  bool set_layout(Layout layout);

  /// After `set_layout`.
  void set_options(const Options& options);

 private:
  /// The CPU reads a host array where it is. A GPU's copy stays for as long as each layout asks for it.
  template <class T>
  const T* resident(const std::vector<T>& values);

  void load_emitters();

  Queue& queue_;
  Layout layout_;
  Scenery scenery_;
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

  std::vector<Lamp> host_lamps_;
  Buffer<Lamp> lamps_;
  std::shared_ptr<const Panorama> panorama_;
  Buffer<Vec3> sky_pixels_;
  Buffer<std::uint32_t> sky_starts_;
};

}  // namespace warpglass::raytracer
