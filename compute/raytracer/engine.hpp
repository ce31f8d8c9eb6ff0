#pragma once

#include "compute/core/simulation.hpp"
#include "compute/raytracer/analytic/tracer.hpp"
#include "compute/raytracer/film/film_kernels.hpp"
#include "compute/raytracer/renderer.hpp"
#include "compute/raytracer/scene/loaded_scene.hpp"

namespace warpglass::raytracer {

/// A scene that is ready to be traced on a back end.
class Engine {
 public:
  Engine(const Scene& scene, Queue& queue);

  /// Rebuilds only what an edit has outdated. Returns whether that included the objects or materials.
  bool apply(const Scene& old, const Scene& scene);

  const Options& options() const { return options_; }
  const SceneLayout& layout() const { return loaded_.layout(); }
  const SceneData& scene_data() const { return loaded_.scene_data(); }
  Renderer& renderer() const { return *renderer_; }

  /// The most samples that one call of `trace` takes.
  std::int64_t capacity() const { return capacity_; }

  /// Adds samples to a region of a film. Returns the rays, and the sums of the pixels' variance and
  /// luminance.
  Totals trace(Pixel* pixels, float* costs, Region region, int first_sample, int samples);

  /// Renders the AOVs of `region` into an array that covers `covered`.
  void render_aovs(Region region, Region covered, Aov* aovs);

 private:
  void load_objects(const Scene& scene);
  void load_options();
  Batch batch_of(Region region) const;
  bool suits_analytic_tracer() const;
  Totals trace_analytic(const Batch& batch);

  Queue& queue_;
  Options options_;
  LoadedScene loaded_;
  std::unique_ptr<Renderer> renderer_;
  std::int64_t capacity_ = 0;
  bool is_plain_ = false;
  Buffer<SampleResult> results_;
  Buffer<PointLight> point_lights_;
  std::vector<PointLight> host_point_lights_;
  Buffer<Ray> rays_;
  Buffer<Hit> hits_;
};

Footprint footprint_of(const Scene& scene, const SceneStats& stats);

}  // namespace warpglass::raytracer
