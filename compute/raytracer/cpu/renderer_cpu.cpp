// The CPU renderer. Each task is a small wavefront, so that shading and distance fields get full SIMD vectors
// of rays.

#include <atomic>

#include "compute/core/device/parallel.hpp"
#include "compute/raytracer/bvh/traversal.hpp"
#include "compute/raytracer/bvh/two_level_bvh.hpp"
#include "compute/raytracer/cpu/embree_scene.hpp"
#include "compute/raytracer/cpu/shader.hpp"
#include "compute/raytracer/renderer.hpp"
#include "compute/raytracer/sdf/marcher.hpp"

namespace warpglass::raytracer {
namespace {

constexpr int task_rays = Task::max_paths;

class CpuRenderer final : public Renderer {
 public:
  CpuRenderer(Queue& queue, const SceneLayout& layout, const SceneData& scene_data)
      : queue_(queue), layout_(layout), scene_data_(scene_data) {}

  void update(bool bvh_changed) override {
    if (bvh_changed || !embree_ || has_cutouts_ != scene_data_.has_cutouts) {
      counting_bvh_.reset();
      const auto scope = queue_.measure({"build BVH"});
      embree_.emplace(layout_, scene_data_);
      has_cutouts_ = scene_data_.has_cutouts;
    }
    fields_.clear();
    for (const DistanceField& field : layout_.fields) {
      fields_.emplace_back(field.function);
    }
  }

  /// Embree does not report its traversal steps, so the cost view traverses the GPU's kind of BVH.
  int prepare(const Options& options, std::int64_t samples) override {
    if (options.view == View::cost && !counting_bvh_) {
      counting_bvh_.emplace(queue_, layout_, scene_data_);
    }
    return static_cast<int>(std::min(samples, std::int64_t{128} * task_rays * cpu_threads()));
  }

  double trace(const Batch& batch, SampleResult* results) override {
    std::atomic<std::int64_t> ray_count = 0;
    {
      const auto scope = queue_.measure({"trace", 1.0 * sizeof(SampleResult) * batch.size()});
      parallel_for(batch.size(), task_rays, [&](std::int64_t begin, std::int64_t end) {
        ray_count += trace_task(batch, static_cast<int>(begin), static_cast<int>(end), results);
      });
    }
    queue_.add_work(
        {.name = "trace", .flops = min_flops(static_cast<double>(ray_count), layout_, scene_data_)});
    return static_cast<double>(ray_count);
  }

  void cast(const Ray* rays, Hit* hits, int count, Vec3 eye, RayCoherence coherence) override {
    const auto scope = queue_.measure(
        {"trace", 1.0 * (sizeof(Ray) + sizeof(Hit)) * count, min_flops(count, layout_, scene_data_)});
    parallel_for(count, task_rays, [&](std::int64_t begin, std::int64_t end) {
      embree_->find_nearest({rays + begin, rays + end}, hits + begin, coherence == RayCoherence::coherent);
      if (coherence == RayCoherence::aimed) {
        embree_->close_pinholes({rays + begin, rays + end}, hits + begin);
      }
      march({.rays = rays + begin, .hits = hits + begin, .count = static_cast<int>(end - begin)}, eye);
    });
  }

 private:
  void march(const MarchJob& job, Vec3 eye) const {
    for_each_march(layout_, scene_data_, job, eye,
                   [&](std::size_t field, const MarchJob& each) { march_on_cpu(fields_[field], each); });
  }

  template <bool any>
  Hit traverse_and_count(const Ray& ray) const {
    TraversalStack stack;
    return traverse<true, any>(scene_data_, counting_bvh_->bvh(scene_data_), ray, stack);
  }

  void find_hits(const Batch& batch, Task& task, SampleResult* results) const {
    const int count = task.count;
    if (batch.counts_steps) {
      std::transform(task.rays.begin(), task.rays.begin() + count, task.hits.begin(),
                     [&](const Ray& ray) { return traverse_and_count<false>(ray); });
    } else {
      embree_->find_nearest(std::span(task.rays).first(count), task.hits.data(),
                            batch.jitter && task.paths[0].bounces == 0);
      if (!batch.jitter) {
        embree_->close_pinholes(std::span(task.rays).first(count), task.hits.data());
      }
    }
    march({.rays = task.rays.data(), .hits = task.hits.data(), .count = count}, batch.film.camera.position);
    for (int i = 0; i < count && batch.counts_steps; ++i) {
      results[task.paths[i].sample].steps += static_cast<float>(task.hits[i].steps);
    }
  }

  void trace_shadow_rays(const Batch& batch, std::vector<ShadowRay>& shadow_rays,
                         SampleResult* results) const {
    march({.shadow_rays = shadow_rays.data(), .count = static_cast<int>(shadow_rays.size())},
          batch.film.camera.position);
    if (batch.counts_steps) {
      std::erase_if(shadow_rays, [&](const ShadowRay& shadow_ray) {
        const Hit hit = traverse_and_count<true>(shadow_ray.ray);
        results[shadow_ray.sample].steps += static_cast<float>(hit.steps);
        return hit.found();
      });
    } else {
      embree_->drop_blocked(shadow_rays);
    }
    for (const ShadowRay& shadow_ray : shadow_rays) {
      results[shadow_ray.sample].radiance += shadow_ray.light;
    }
  }

  /// A scalar `extend_paths` for the Whitted and normals integrators. `first` is the task's first sample.
  template <Integrator which>
  [[gnu::flatten]] void extend_one_by_one(Task& task, int first, SampleResult* results) const {
    thread_local std::vector<WaitingBranch> waiting(std::size_t{task_rays} * WaitingBranch::maximum);
    const int count = std::exchange(task.count, 0);
    for (int i = 0; i < count; ++i) {
      Path path = task.paths[i];
      Ray ray = task.rays[i];
      const auto connect = [&](int /*slot*/, const Ray& shadow, Vec3 light) {
        task.shadow_rays.push_back({shadow, light, path.sample});
      };
      if (Batch::extend<which, false>(scene_data_, {}, path, ray, task.hits[i],
                                      &waiting[std::ptrdiff_t{path.sample - first} * WaitingBranch::maximum],
                                      results[path.sample].radiance, connect)) {
        task.paths[task.count] = path;
        task.rays[task.count++] = ray;
      }
    }
  }

  /// Traces one task's samples, and returns the number of rays.
  std::int64_t trace_task(const Batch& batch, int begin, int end, SampleResult* results) const {
    thread_local Task task;
    start_paths(batch, begin, end - begin, task);
    std::fill(results + begin, results + end, SampleResult{});
    std::int64_t ray_count = 0;
    while (task.count > 0) {
      ray_count += task.count;
      find_hits(batch, task, results);
      task.shadow_rays.clear();
      if (batch.integrator == Integrator::path) {
        extend_paths(scene_data_, task, results);
      } else if (batch.integrator == Integrator::whitted) {
        extend_one_by_one<Integrator::whitted>(task, begin, results);
      } else {
        extend_one_by_one<Integrator::normals>(task, begin, results);
      }
      ray_count += std::ssize(task.shadow_rays);
      trace_shadow_rays(batch, task.shadow_rays, results);
    }
    return ray_count;
  }

  Queue& queue_;
  const SceneLayout& layout_;
  const SceneData& scene_data_;
  std::optional<EmbreeScene> embree_;
  bool has_cutouts_ = false;
  std::optional<BuiltBvh> counting_bvh_;
  std::vector<FieldInterpreter> fields_;
};

}  // namespace

std::unique_ptr<Renderer> make_cpu_renderer(Queue& queue, const SceneLayout& layout,
                                            const SceneData& scene_data) {
  return std::make_unique<CpuRenderer>(queue, layout, scene_data);
}

}  // namespace warpglass::raytracer
