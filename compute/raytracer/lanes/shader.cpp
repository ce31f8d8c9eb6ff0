// Highway compiles this file once for each instruction set.

#include "compute/raytracer/lanes/shader.hpp"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/raytracer/lanes/shader.cpp"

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
#include "compute/raytracer/lanes/many_lanes.inl"
#include "compute/raytracer/lanes/transposing.inl"
#include "compute/raytracer/laws/meeting.inl"
#include "compute/raytracer/laws/optics.inl"
#include "compute/raytracer/laws/sampler.inl"
#include "compute/raytracer/laws/bsdf.inl"
#include "compute/raytracer/laws/sources.inl"
#include "compute/raytracer/laws/sky.inl"
#include "compute/raytracer/laws/spot.inl"
#include "compute/raytracer/laws/surface.inl"
#include "compute/raytracer/laws/lights.inl"
#include "compute/raytracer/laws/paths.inl"
#include "compute/raytracer/lanes/loose.inl"
// clang-format on

static_assert(Task::most_paths % lanes == 0);

struct Connection {
  Segment segment;
  Vec3 light;
  Whole sample;
};

struct Start {
  Bits column;
  Bits row;
  Bits pixel_index;
  Bits number;
};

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
    put(camera_segment(batch.film, batch.lens, batch.jitter, to_real(start.column), to_real(start.row),
                       sampler),
        active, &task.segments[i]);
    put(first_path(sample, sampler), active, &task.paths[i]);
    put(sampler, active, &task.samplers[i]);
  }
}

[[gnu::flatten]] void extend_paths(const Scenery& scenery, Task& task, SampleResult* results) {
  int survivors = 0;
  for (int i = 0; i < task.count; i += lanes) {
    const int left = task.count - i;
    const Mask active = first_lanes(left);
    auto path = joined<Path>(&task.paths[i], left);
    auto segment = joined<Segment>(&task.segments[i], left);
    auto contact = joined<Contact>(&task.contacts[i], left);
    contact.owner = choose(active, contact.owner, raytracer::Contact::nothing);
    const auto sampler = each_lane<Sampler>(
        active, [&](int one) { return task.samplers[one]; }, Whole(hn::Iota(Tag<int>{}, i)));

    const auto connect = [&](int /*slot*/, const Segment& shadow, Vec3 light) {
      const auto connections = split<raytracer::Connection>(Connection{shadow, light, path.sample});
      for_lanes(largest(light) > 0, [&](int lane) { task.connections.push_back(connections[lane]); });
    };
    Vec3 radiance;
    const Mask goes_on = extend_path(scenery, sampler, path, segment, contact, radiance, connect);

    const auto found = split<warpglass::Vec3>(radiance);
    for_lanes(active && !(brightness(radiance) == 0),
              [&](int lane) { results[task.paths[i + lane].sample].radiance += found[lane]; });
    put(path, goes_on, &task.paths[survivors]);
    put(segment, goes_on, &task.segments[survivors]);
    survivors += put(sampler, goes_on, &task.samplers[survivors]);
  }
  task.count = survivors;
}

[[gnu::flatten]] void find_nearest_loose(const Scenery& scenery, const LooseTriangles& triangles,
                                         std::span<const raytracer::Segment> segments,
                                         raytracer::Contact* contacts) {
  for (int i = 0; i < std::ssize(segments); i += lanes) {
    const int left = static_cast<int>(segments.size()) - i;
    const Mask active = first_lanes(left);
    put(nearest_loose(scenery, triangles, joined<Segment>(&segments[i], left), active), active, contacts + i);
  }
}

[[gnu::flatten]] void drop_blocked_by_loose(const Scenery& scenery, const LooseTriangles& triangles,
                                            std::vector<raytracer::Connection>& connections) {
  int kept = 0;
  for (int i = 0; i < std::ssize(connections); i += lanes) {
    const int left = static_cast<int>(connections.size()) - i;
    const Mask active = first_lanes(left);
    const Segment segment = joined<Connection>(&connections[i], left).segment;
    for_lanes(active && !nearest_loose(scenery, triangles, segment, active).found(),
              [&](int lane) { connections[kept++] = connections[i + lane]; });
  }
  connections.resize(kept);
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

void extend_paths(const Scenery& scenery, Task& task, SampleResult* results) {
  HWY_DYNAMIC_DISPATCH(extend_paths)(scenery, task, results);
}

void find_nearest_loose(const Scenery& scenery, const LooseTriangles& triangles,
                        std::span<const Segment> segments, Contact* contacts) {
  HWY_DYNAMIC_DISPATCH(find_nearest_loose)(scenery, triangles, segments, contacts);
}

void drop_blocked_by_loose(const Scenery& scenery, const LooseTriangles& triangles,
                           std::vector<Connection>& connections) {
  if (scenery.loose.count > 0 || !triangles.triangles.empty()) {
    HWY_DYNAMIC_DISPATCH(drop_blocked_by_loose)(scenery, triangles, connections);
  }
}

}  // namespace warpglass::raytracer
#endif
