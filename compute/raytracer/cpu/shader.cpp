// Highway compiles this file once for each instruction set.

#include "compute/raytracer/cpu/shader.hpp"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/raytracer/cpu/shader.cpp"

// Each set costs build time, and SVE's vectors cannot be members. Clang does not give a set to lambdas.
#ifndef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#ifdef __clang__
#define HWY_COMPILE_ONLY_STATIC
#endif
#endif
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace warpglass::raytracer::HWY_NAMESPACE {

// clang-format off: each needs those before it
#include "compute/raytracer/cpu/many_lanes.inl"
#include "compute/raytracer/cpu/transposing.inl"
#include "compute/raytracer/scene/intersection.inl"
#include "compute/raytracer/shading/optics.inl"
#include "compute/raytracer/shading/sampler.inl"
#include "compute/raytracer/shading/albedo_tables.inl"
#include "compute/raytracer/shading/bsdf.inl"
#include "compute/raytracer/shading/light_tree.inl"
#include "compute/raytracer/shading/sources.inl"
#include "compute/raytracer/shading/sky.inl"
#include "compute/raytracer/shading/interaction.inl"
#include "compute/raytracer/shading/surface.inl"
#include "compute/raytracer/shading/lights.inl"
#include "compute/raytracer/shading/paths.inl"
#include "compute/raytracer/cpu/loose.inl"
// clang-format on

static_assert(Task::max_paths % lanes == 0);

struct ShadowRay {
  Ray ray;
  Vec3 light;
  Whole sample;
};

struct Start {
  Bits column;
  Bits row;
  Bits pixel_index;
  Bits number;
};

inline Sampler samplers_at(const Task& task, int first) {
  const auto word = [&](int which) { return hn::LoadU(Tag<std::uint32_t>{}, &task.samplers[which][first]); };
  return __builtin_bit_cast(Sampler, (std::array{word(0), word(1)}));
}

inline void put_samplers(const Sampler& sampler, Mask active, Task& task, int first) {
  const Tag<std::uint32_t> tag;
  const auto words = __builtin_bit_cast(std::array<Bits, 2>, sampler);
  for (int which = 0; which < 2; ++which) {
    hn::StoreU(hn::Compress(words[which].all, hn::MaskFromVec(hn::BitCast(tag, active.all))), tag,
               &task.samplers[which][first]);
  }
}

[[gnu::flatten]] void start_paths(const Batch& batch, int first, int count, Task& task) {
  task.count = count;
  for (int i = 0; i < count; i += lanes) {
    const Whole sample(hn::Iota(Tag<int>{}, first + i));
    const Mask active = first_lanes(count - i);
    const auto start = each_lane<Start>(
        active,
        [&](int one) {
          const Batch::Pixel at = batch.pixel(one / batch.samples);
          return std::array{at.column, at.row, static_cast<int>(batch.film.index(at.column, at.row)),
                            batch.first_sample + one % batch.samples};
        },
        sample);
    const Sampler sampler(batch.seed, start.pixel_index, start.number);
    put(camera_ray(batch.film, batch.lens, batch.jitter, to_real(start.column), to_real(start.row), sampler),
        active, &task.rays[i]);
    put(first_path(sample, sampler), active, &task.paths[i]);
    put_samplers(sampler, active, task, i);
  }
}

[[gnu::flatten]] void extend_paths(const SceneData& scene_data, Task& task, SampleResult* results) {
  int survivors = 0;
  for (int i = 0; i < task.count; i += lanes) {
    const int left = task.count - i;
    const Mask active = first_lanes(left);
    auto path = joined<Path>(&task.paths[i], left);
    auto ray = joined<Ray>(&task.rays[i], left);
    auto hit = joined<Hit>(&task.hits[i], left);
    hit.owner = select(active, hit.owner, raytracer::Hit::nothing);
    const Sampler sampler = samplers_at(task, i);

    const auto connect = [&](int /*slot*/, const Ray& shadow, Vec3 light) {
      const auto shadow_rays = split<raytracer::ShadowRay>(ShadowRay{shadow, light, path.sample});
      for_lanes(max_component(light) > 0, [&](int lane) { task.shadow_rays.push_back(shadow_rays[lane]); });
    };
    Vec3 radiance;
    const Mask goes_on = extend_path<true>(scene_data, sampler, path, ray, hit, radiance, connect);

    const auto found = split<warpglass::Vec3>(radiance);
    for_lanes(active && !(brightness(radiance) == 0),
              [&](int lane) { results[task.paths[i + lane].sample].radiance += found[lane]; });
    put(path, goes_on, &task.paths[survivors]);
    put_samplers(sampler, goes_on, task, survivors);
    survivors += put(ray, goes_on, &task.rays[survivors]);
  }
  task.count = survivors;
}

[[gnu::flatten]] void find_nearest_loose(const SceneData& scene_data, const LooseTriangles& triangles,
                                         std::span<const raytracer::Ray> rays, raytracer::Hit* hits) {
  for (int i = 0; i < std::ssize(rays); i += lanes) {
    const int left = static_cast<int>(rays.size()) - i;
    const Mask active = first_lanes(left);
    put(nearest_loose(scene_data, triangles, joined<Ray>(&rays[i], left), active), active, hits + i);
  }
}

[[gnu::flatten]] void drop_blocked_by_loose(const SceneData& scene_data, const LooseTriangles& triangles,
                                            std::vector<raytracer::ShadowRay>& shadow_rays) {
  int kept = 0;
  for (int i = 0; i < std::ssize(shadow_rays); i += lanes) {
    const int left = static_cast<int>(shadow_rays.size()) - i;
    const Mask active = first_lanes(left);
    const Ray ray = joined<ShadowRay>(&shadow_rays[i], left).ray;
    for_lanes(active && !is_blocked_by_loose(scene_data, triangles, ray, active),
              [&](int lane) { shadow_rays[kept++] = shadow_rays[i + lane]; });
  }
  shadow_rays.resize(kept);
}

}  // namespace warpglass::raytracer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpglass::raytracer {

HWY_EXPORT(start_paths);
HWY_EXPORT(extend_paths);
HWY_EXPORT(find_nearest_loose);
HWY_EXPORT(drop_blocked_by_loose);

void start_paths(const Batch& batch, int first, int count, Task& task) {
  HWY_DYNAMIC_DISPATCH(start_paths)(batch, first, count, task);
}

void extend_paths(const SceneData& scene_data, Task& task, SampleResult* results) {
  HWY_DYNAMIC_DISPATCH(extend_paths)(scene_data, task, results);
}

void find_nearest_loose(const SceneData& scene_data, const LooseTriangles& triangles,
                        std::span<const Ray> rays, Hit* hits) {
  HWY_DYNAMIC_DISPATCH(find_nearest_loose)(scene_data, triangles, rays, hits);
}

void drop_blocked_by_loose(const SceneData& scene_data, const LooseTriangles& triangles,
                           std::vector<ShadowRay>& shadow_rays) {
  if (scene_data.loose.count > 0 || !triangles.triangles.empty()) {
    HWY_DYNAMIC_DISPATCH(drop_blocked_by_loose)(scene_data, triangles, shadow_rays);
  }
}

}  // namespace warpglass::raytracer
#endif
