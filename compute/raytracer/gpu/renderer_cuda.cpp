#include <algorithm>
#include <map>

#include "compute/raytracer/bvh/two_level_bvh.hpp"
#include "compute/raytracer/gpu/gpu_kernels.hpp"
#include "compute/raytracer/sdf/marcher.hpp"

namespace warpglass::raytracer {
namespace {

/// The arrays of a wavefront.
struct WavefrontBuffers {
  int size = 0;
  int slots = 0;
  bool has_branches = false;
  std::array<Buffer<Ray>, 2> rays;
  std::array<Buffer<Path>, 2> paths;
  Buffer<Hit> hits;
  Buffer<ShadowRay> shadow_rays;
  Buffer<WaitingBranch> waiting;
  Buffer<int> counts;

  static double bytes_a_path(int slots, bool has_branches) {
    return 2 * (sizeof(Ray) + sizeof(Path)) + sizeof(Hit) + sizeof(SuspendedRay) + sizeof(ShadowRay) * slots +
           (has_branches ? sizeof(WaitingBranch) * WaitingBranch::maximum : 0);
  }

  static WavefrontBuffers of(Queue& queue, int size, int slots, bool has_branches) {
    const auto count = static_cast<std::size_t>(size);
    return {size,
            slots,
            has_branches,
            {{{queue, count}, {queue, count}}},
            {{{queue, count}, {queue, count}}},
            {queue, count},
            {queue, count * slots},
            {queue, has_branches ? count * WaitingBranch::maximum : 0},
            {queue, std::size_t{1} + slots}};
  }

  Wave wave(int bounces, int count) const {
    return {rays.at(bounces % 2).data(), paths.at(bounces % 2).data(), count};
  }
};

class CudaRenderer final : public Renderer {
 public:
  CudaRenderer(Queue& queue, const SceneLayout& layout, const SceneData& scene_data)
      : queue_(queue),
        layout_(layout),
        scene_data_(scene_data),
        counters_(queue, counters_at_once),
        ray_count_(queue, 1) {}

  void update(bool bvh_changed) override {
    if (bvh_changed) {
      bvh_ = {};
      bvh_ = BuiltBvh(queue_, layout_, scene_data_);
    }
    auto former = std::exchange(kernels_, {});
    fields_.clear();
    for (const DistanceField& field : layout_.fields) {
      const FieldProgram& program = field.function.program();
      kernels_.insert(former.extract(program));
      const auto kernel = kernels_.try_emplace(program, queue_, field.function, marching_kernel()).first;
      fields_.emplace_back(kernel->second).bind(field.function);
    }
  }

  int prepare(const Options& options, std::int64_t samples) override {
    // This many paths keep the GPU full until the last bounces. They take a small part of its memory.
    constexpr int paths_a_multiprocessor = 65536;
    constexpr double max_memory_share = 0.04;
    schedule_ = schedule_for(options);
    counts_steps_ = options.view == View::cost;
    const std::int64_t filling = std::int64_t{paths_a_multiprocessor} * gpu_info().multiprocessors;
    if (schedule_ != Schedule::wavefront) {
      room_ = {};
      return static_cast<int>(std::min(samples, 2 * filling));
    }
    const int slots = shadow_ray_slots(scene_data_.lights, options.integrator);
    const bool has_branches = options.integrator == Integrator::whitted;
    const auto affordable = static_cast<std::int64_t>(max_memory_share * gpu_info().memory_bytes /
                                                      WavefrontBuffers::bytes_a_path(slots, has_branches));
    const auto size = static_cast<int>(std::min({samples, filling, affordable}));
    if (size > room_.size || slots != room_.slots || has_branches != room_.has_branches) {
      room_ = {};
      room_ = WavefrontBuffers::of(queue_, size, slots, has_branches);
    }
    return size;
  }

  double trace(const Batch& batch, SampleResult* results) override {
    if (schedule_ == Schedule::wavefront) {
      return trace_in_waves(batch, results);
    }
    ray_count_.zero();
    int* next = fresh_counters();
    {
      const auto scope = queue_.measure({"trace", 1.0 * sizeof(SampleResult) * batch.size()});
      trace_megakernel(queue_, scene(), batch, results, schedule_ == Schedule::persistent, next,
                       ray_count_.data());
    }
    const auto ray_count = static_cast<double>(*static_cast<const unsigned long long*>(
        queue_.read_back(ray_count_.data(), sizeof(unsigned long long))));
    queue_.add_work({.name = "trace", .flops = min_flops(ray_count, layout_, scene_data_)});
    return ray_count;
  }

  void cast(const Ray* rays, Hit* hits, int count, Vec3 eye, RayCoherence coherence) override {
    cast(rays, hits, count, eye, coherence, scratch_for(count, false));
  }

 private:
  static constexpr int counters_at_once = 1024;
  static constexpr double flops_to_aim = 30;
  static constexpr double flops_for_a_miss = 16;  // a lower bound on the flops of shading

  void cast(const Ray* rays, Hit* hits, int count, Vec3 eye, RayCoherence coherence,
            const TraversalScratch& scratch) {
    {
      const auto scope = queue_.measure(
          {"trace", 1.0 * (sizeof(Ray) + sizeof(Hit)) * count, min_flops(count, layout_, scene_data_)});
      find_nearest(queue_, scene(), rays, hits, count,
                   coherence == RayCoherence::scattered ? later_rays() : coherence, scratch);
    }
    march({.rays = rays, .hits = hits, .count = count, .is_coherent = coherence != RayCoherence::scattered},
          eye);
  }

  GpuScene scene() const { return {scene_data_, bvh_.bvh(scene_data_)}; }

  Schedule schedule_for(const Options& options) const {
    if (options.integrator != Integrator::path || options.view == View::cost || !fields_.empty() ||
        scene_data_.has_layers) {
      return Schedule::wavefront;
    }
    if (options.schedule != Schedule::automatic) {
      return options.schedule;
    }
    // The wavefront wins wherever there is a BVH to traverse, as the lab's path-tracer case shows.
    return bvh_.primitives() == 0 ? Schedule::persistent : Schedule::wavefront;
  }

  /// How secondary rays are traced. In a tiny BVH all traversals are about as long, so they count as
  /// coherent.
  RayCoherence later_rays() const {
    constexpr std::size_t max_coherent_primitives = 100;
    return bvh_.primitives() <= max_coherent_primitives ? RayCoherence::coherent : RayCoherence::scattered;
  }

  /// Two counters that are zero.
  int* fresh_counters() {
    if (counters_used_ == counters_at_once) {
      counters_.zero();
      counters_used_ = 0;
    }
    return counters_.data() + std::exchange(counters_used_, counters_used_ + 2);
  }

  /// The camera looks at the detail, so rays from what it sees are seldom settled at the BVH's root.
  TraversalScratch scratch_for(int rays, bool has_scattered_twice) {
    const bool suspends = has_scattered_twice && later_rays() == RayCoherence::scattered && !counts_steps_ &&
                          !scene().bvh.is_mixed;
    if (suspends && rays > suspended_.count()) {
      suspended_ = {};
      suspended_ = Buffer<SuspendedRay>(queue_, std::max(rays, room_.size));
    }
    int* counters = fresh_counters();
    return {counters, counters + 1, suspends ? suspended_.data() : nullptr};
  }

  void march(const MarchJob& job, Vec3 eye) {
    for_each_march(layout_, scene_data_, job, eye, [&](std::size_t field, const MarchJob& each) {
      int* next = fresh_counters();
      {
        const auto scope = queue_.measure({"march", 1.0 * (sizeof(Ray) + sizeof(Hit)) * job.count});
        march_on_gpu(queue_, fields_[field], each, next);
      }
      fields_[field].check_loops(queue_);
    });
  }

  /// Shades a wave. Returns the size of the next wave, and then each slot's number of shadow rays.
  std::vector<int> shade(const Batch& batch, const Wave& wave, const Wave& next_wave, SampleResult* results) {
    room_.counts.zero();
    {
      const auto scope =
          queue_.measure({"shade", 1.0 * (sizeof(Ray) + sizeof(Path) + sizeof(Hit)) * wave.count,
                          flops_for_a_miss * wave.count});
      shade_wave(queue_, scene_data_, batch,
                 {wave, room_.hits.data(), next_wave, room_.shadow_rays.data(), room_.size,
                  room_.counts.data(), room_.waiting.data(), results});
    }
    const auto* counts =
        static_cast<const int*>(queue_.read_back(room_.counts.data(), sizeof(int) * room_.counts.size()));
    return {counts, counts + room_.counts.size()};
  }

  double trace_in_waves(const Batch& batch, SampleResult* results) {
    const Vec3 eye = batch.film.camera.position;
    Wave wave = room_.wave(0, batch.size());
    {
      const auto scope =
          queue_.measure({"camera", 1.0 * (sizeof(Ray) + sizeof(Path) + sizeof(SampleResult)) * wave.count,
                          flops_to_aim * wave.count});
      start_wave(queue_, batch, wave, results);
    }
    double ray_count = 0;
    for (int bounces = 0; wave.count > 0; ++bounces) {
      cast(wave.rays, room_.hits.data(), wave.count, eye,
           bounces == 0 ? RayCoherence::coherent : RayCoherence::scattered,
           scratch_for(wave.count, bounces >= 2));
      const std::vector<int> counts = shade(batch, wave, room_.wave(bounces + 1, 0), results);
      ray_count += wave.count;
      // Go slot by slot, so that a sample's light is always added in the same order.
      for (int slot = 0; slot < room_.slots; ++slot) {
        if (const int count = counts[1 + slot]; count > 0) {
          ShadowRay* shadow_rays = room_.shadow_rays.data() + std::ptrdiff_t{slot} * room_.size;
          march({.shadow_rays = shadow_rays, .count = count}, eye);
          const TraversalScratch scratch = scratch_for(count, bounces >= 1);
          const auto scope = queue_.measure(
              {"shadows", 1.0 * sizeof(ShadowRay) * count, min_flops(count, layout_, scene_data_)});
          trace_shadow_rays(queue_, scene(), shadow_rays, count, results, batch.counts_steps, later_rays(),
                            scratch);
          ray_count += count;
        }
      }
      wave = room_.wave(bounces + 1, counts[0]);
    }
    return ray_count;
  }

  Queue& queue_;
  const SceneLayout& layout_;
  const SceneData& scene_data_;
  BuiltBvh bvh_;
  std::map<FieldProgram, FieldKernel> kernels_;
  std::vector<FieldKernel> fields_;
  Schedule schedule_ = Schedule::wavefront;
  bool counts_steps_ = false;
  WavefrontBuffers room_;
  Buffer<SuspendedRay> suspended_;
  Buffer<int> counters_;
  int counters_used_ = 0;
  Buffer<unsigned long long> ray_count_;
};

}  // namespace

std::unique_ptr<Renderer> make_cuda_renderer(Queue& queue, const SceneLayout& layout,
                                             const SceneData& scene_data) {
  return std::make_unique<CudaRenderer>(queue, layout, scene_data);
}

}  // namespace warpglass::raytracer
