#pragma once

#include "compute/core/simulation.hpp"
#include "compute/raytracer/film_kernels.hpp"
#include "compute/raytracer/loaded_scene.hpp"
#include "compute/raytracer/renderer.hpp"

namespace warpglass::raytracer {

/// A scene that is ready to be traced on a back end.
class Engine {
 public:
  Engine(const Scene& scene, Queue& queue);

  /// Does again only what the edit has outdated. Returns whether that included the objects or materials.
  bool apply(const Scene& old, const Scene& scene);

  const Options& options() const { return options_; }
  const Layout& layout() const { return loaded_.layout(); }
  const Scenery& scenery() const { return loaded_.scenery(); }
  Renderer& renderer() const { return *renderer_; }

  /// The most samples that one call of `trace` takes.
  std::int64_t capacity() const { return capacity_; }

  /// Adds samples to a region of a film. Returns the rays, and the sums of the pixels' variance and
  /// luminance.
  Totals trace(Pixel* pixels, float* costs, Region region, int first_sample, int samples);

  /// Fills in the part `region` of guides that cover `covered`.
  void survey(Region region, Region covered, Guide* guides);

 private:
  void load_objects(const Scene& scene);
  void load_options();
  Batch batch_of(Region region) const;
  bool suits_plain_tracer() const;
  Totals trace_plainly(const Batch& batch);

  Queue& queue_;
  Options options_;
  LoadedScene loaded_;
  std::unique_ptr<Renderer> renderer_;
  std::int64_t capacity_ = 0;
  bool is_plain_ = false;
  Buffer<SampleResult> results_;
  Buffer<PointLight> point_lights_;
  std::vector<PointLight> host_point_lights_;
  Buffer<Segment> segments_;
  Buffer<Contact> contacts_;
};

Footprint footprint_of(const Scene& scene, const Census& census);

}  // namespace warpglass::raytracer
