#pragma once

#include <memory>

#include "compute/core/device/queue.hpp"
#include "compute/raytracer/scene/layout.hpp"
#include "compute/raytracer/scene/options.hpp"

namespace warpglass::raytracer {

enum class RayCoherence : std::uint8_t {
  scattered,
  coherent,  ///< Neighbouring rays have nearly the same direction.
  /// Coherent and on a regular grid, with no jitter, so they may pass exactly through vertices.
  aimed,
};

/// A back end's loops over rays. All arrays are in its memory.
class Renderer {
 public:
  /// Creates the renderer for the queue's back end. The layout and the scene data must not move, and may
  /// change between calls.
  static std::unique_ptr<Renderer> create(Queue& queue, const SceneLayout& layout,
                                          const SceneData& scene_data);

  virtual ~Renderer() = default;

  /// Call this after the layout has changed.
  virtual void update(bool bvh_changed) = 0;

  /// Allocates for batches of up to `samples` samples, and returns how many it can take.
  virtual int prepare(const Options& options, std::int64_t samples) = 0;

  /// Traces a batch, and returns the number of rays.
  virtual double trace(const Batch& batch, SampleResult* results) = 0;

  /// Finds each ray's closest hit. A distance field's tolerance grows with the distance from `eye`.
  virtual void cast(const Ray* rays, Hit* hits, int count, Vec3 eye, RayCoherence coherence) = 0;
};

/// A lower bound on the flops: each ray tests the loose shapes and the eight boxes of the BVH's root.
inline double min_flops(double ray_count, const SceneLayout& layout, const SceneData& scene_data) {
  constexpr int root_flops = 8 * 6 * 2;
  return ray_count * (scene_data.loose.flops_per_ray() + (layout.has_tree() ? root_flops : 0));
}

/// Calls `march(field, job)` for each field in turn. Shadow rays that are aimed at fields must find them
/// first.
template <class MarchField>
void for_each_march(const SceneLayout& layout, const SceneData& scene_data, MarchJob job, Vec3 eye,
                    const MarchField& march) {
  for (const bool aims : {true, false}) {
    for (std::size_t i = 0; i < layout.fields.size(); ++i) {
      job.field = layout.fields[i].frame;
      job.field.eye = eye;
      job.proxies = aims ? scene_data.lights.proxies : nullptr;
      job.own_proxies = layout.fields[i].look.proxies;
      if (!aims || (job.shadow_rays != nullptr && job.own_proxies.count > 0)) {
        march(i, job);
      }
    }
  }
}

std::unique_ptr<Renderer> make_cpu_renderer(Queue& queue, const SceneLayout& layout,
                                            const SceneData& scene_data);
std::unique_ptr<Renderer> make_cuda_renderer(Queue& queue, const SceneLayout& layout,
                                             const SceneData& scene_data);

inline std::unique_ptr<Renderer> Renderer::create(Queue& queue, const SceneLayout& layout,
                                                  const SceneData& scene_data) {
  if constexpr (built_with_cuda) {
    if (queue.on_gpu()) {
      return make_cuda_renderer(queue, layout, scene_data);
    }
  }
  return make_cpu_renderer(queue, layout, scene_data);
}

}  // namespace warpglass::raytracer
