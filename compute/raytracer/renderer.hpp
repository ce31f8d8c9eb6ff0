#pragma once

#include <memory>

#include "compute/core/queue.hpp"
#include "compute/raytracer/layout.hpp"
#include "compute/raytracer/options.hpp"

namespace warpglass::raytracer {

enum class Rays : std::uint8_t {
  scattered,
  coherent,  ///< Neighbours go nearly the same way.
  aimed,     ///< They are also in a pattern, with no jitter, so they may go exactly through vertices.
};

/// A back end's loops over rays. All arrays are in its memory.
class Renderer {
 public:
  /// For the queue's back end. The layout and scenery stay where they are, and may change between calls.
  static std::unique_ptr<Renderer> create(Queue& queue, const Layout& layout, const Scenery& scenery);

  virtual ~Renderer() = default;

  /// Must follow a change of the layout.
  virtual void update(bool forest_changed) = 0;

  /// Makes room for batches of up to so many samples, and returns how many it can take.
  virtual int prepare(const Options& options, std::int64_t samples) = 0;

  /// Returns the number of rays.
  virtual double trace(const Batch& batch, SampleResult* results) = 0;

  /// The nearest surface on each segment. A field's detail goes by the distance from `eye`.
  virtual void cast(const Segment* segments, Contact* contacts, int count, Vec3 eye, Rays rays) = 0;
};

/// Each ray tests the loose shapes and, at the least, the eight boxes of a tree's root.
inline double least_flops(double rays, const Layout& layout, const Scenery& scenery) {
  constexpr int root_flops = 8 * 6 * 2;
  return rays * (scenery.loose.flops_per_ray() + (layout.has_tree() ? root_flops : 0));
}

std::unique_ptr<Renderer> make_cpu_renderer(Queue& queue, const Layout& layout, const Scenery& scenery);
std::unique_ptr<Renderer> make_cuda_renderer(Queue& queue, const Layout& layout, const Scenery& scenery);

inline std::unique_ptr<Renderer> Renderer::create(Queue& queue, const Layout& layout,
                                                  const Scenery& scenery) {
  if constexpr (built_with_cuda) {
    if (queue.on_gpu()) {
      return make_cuda_renderer(queue, layout, scenery);
    }
  }
  return make_cpu_renderer(queue, layout, scenery);
}

}  // namespace warpglass::raytracer
