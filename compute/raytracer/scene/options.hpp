#pragma once

#include "compute/core/scene/scene.hpp"
#include "compute/raytracer/shading/batch.hpp"
#include "compute/raytracer/shading/integrator.hpp"

namespace warpglass::raytracer {

/// How a GPU's threads are assigned to paths. Each gives the same picture, up to rounding.
enum class Schedule : std::uint8_t { automatic, kernel, persistent, wavefront };

enum class View : std::uint8_t { picture, normals, albedo, depth, cost };
enum class Denoise : std::uint8_t { off, preview, always };

/// All of a scene but its objects and materials. It is quick to read, once its models are cached.
struct Options {
  int width = 0;
  int height = 0;
  Vec3d origin;  ///< The same origin as in SceneLayout.
  Camera camera;
  Lens lens;

  Integrator integrator = Integrator::path;
  Schedule schedule = Schedule::automatic;
  int samples = 1;
  std::uint32_t seed = 0;
  int max_bounces = 0;
  int march_steps = 0;
  float ambient = 0;
  bool scatters_once = false;

  std::vector<PunctualLight> punctual_lights;
  Sky sky;  ///< Its arrays point into the panorama, on the host.
  std::shared_ptr<const Panorama> panorama;

  float gain = 1;
  ToneMap tone_map = ToneMap::none;
  View view = View::picture;
  Denoise denoise = Denoise::off;

  bool needs_aovs() const { return view == View::picture ? denoise != Denoise::off : view != View::cost; }
};

/// Throws InputError if values conflict, or the panorama cannot be read.
Options read_options(const Scene& scene);

}  // namespace warpglass::raytracer
