#include <algorithm>
#include <map>

#include "compute/raytracer/bvh/forest.hpp"
#include "compute/raytracer/field/marcher.hpp"
#include "compute/raytracer/gpu_kernels.hpp"

namespace warpglass::raytracer {
namespace {

/// The arrays of a wavefront.
struct WaveRoom {
  int size = 0;
  int slots = 0;
  bool has_branches = false;
  std::array<Buffer<Segment>, 2> segments;
  std::array<Buffer<Path>, 2> paths;
  Buffer<Contact> contacts;
  Buffer<Connection> connections;
  Buffer<WaitingBranch> waiting;
  Buffer<int> counts;

  static double bytes_a_path(int slots, bool has_branches) {
    return 2 * (sizeof(Segment) + sizeof(Path)) + sizeof(Contact) + sizeof(Connection) * slots +
           (has_branches ? sizeof(WaitingBranch) * WaitingBranch::most : 0);
  }

  static WaveRoom of(Queue& queue, int size, int slots, bool has_branches) {
    const auto count = static_cast<std::size_t>(size);
    return {size,
            slots,
            has_branches,
            {{{queue, count}, {queue, count}}},
            {{{queue, count}, {queue, count}}},
            {queue, count},
            {queue, count * slots},
            {queue, has_branches ? count * WaitingBranch::most : 0},
            {queue, std::size_t{1} + slots}};
  }

  Wave wave(int bounces, int count) const {
    return {segments.at(bounces % 2).data(), paths.at(bounces % 2).data(), count};
  }
};

class CudaRenderer final : public Renderer {
 public:
  CudaRenderer(Queue& queue, const Layout& layout, const Scenery& scenery)
      : queue_(queue),
        layout_(layout),
        scenery_(scenery),
        counters_(queue, counters_at_once),
        rays_(queue, 1) {}

  void update(bool forest_changed) override {
    if (forest_changed) {
      forest_ = {};
      forest_ = BuiltForest(queue_, layout_, scenery_);
    }
    auto former = std::exchange(kernels_, {});
    fields_.clear();
    for (const Field& field : layout_.fields) {
      kernels_.insert(former.extract(field.program));
      if (!kernels_.contains(field.program)) {
        kernels_[field.program] = load_field_kernel(field.program);
      }
      fields_.push_back(kernels_[field.program]);
    }
  }

  int prepare(const Options& options, std::int64_t samples) override {
    // So many paths keep the GPU full until the last bounces. They take a small share of its memory.
    constexpr int paths_a_multiprocessor = 65536;
    constexpr double most_memory_share = 0.04;
    schedule_ = schedule_for(options);
    const std::int64_t filling = std::int64_t{paths_a_multiprocessor} * gpu_info().multiprocessors;
    if (schedule_ != Schedule::wavefront) {
      room_ = {};
      return static_cast<int>(std::min(samples, 2 * filling));
    }
    const int slots = connection_slots(scenery_.lights, options.integrator);
    const bool has_branches = options.integrator == Integrator::whitted;
    const auto affordable = static_cast<std::int64_t>(most_memory_share * gpu_info().memory_bytes /
                                                      WaveRoom::bytes_a_path(slots, has_branches));
    const auto size = static_cast<int>(std::min({samples, filling, affordable}));
    if (size > room_.size || slots != room_.slots || has_branches != room_.has_branches) {
      room_ = {};
      room_ = WaveRoom::of(queue_, size, slots, has_branches);
    }
    return size;
  }

  double trace(const Batch& batch, SampleResult* results) override {
    if (schedule_ == Schedule::wavefront) {
      return trace_in_waves(batch, results);
    }
    rays_.zero();
    int* next = fresh_counter();
    {
      const auto scope = queue_.measure({"trace", 1.0 * sizeof(SampleResult) * batch.size()});
      follow_paths(queue_, scene(), batch, results, schedule_ == Schedule::persistent, next, rays_.data());
    }
    const auto rays = static_cast<double>(
        *static_cast<const unsigned long long*>(queue_.read_back(rays_.data(), sizeof(unsigned long long))));
    queue_.add_work({.name = "trace", .flops = least_flops(rays, layout_, scenery_)});
    return rays;
  }

  void cast(const Segment* segments, Contact* contacts, int count, Vec3 eye, Rays rays) override {
    int* next = fresh_counter();
    {
      const auto scope = queue_.measure({"trace", 1.0 * (sizeof(Segment) + sizeof(Contact)) * count,
                                         least_flops(count, layout_, scenery_)});
      find_nearest(queue_, scene(), segments, contacts, count, rays, next);
    }
    march({.segments = segments, .contacts = contacts, .count = count}, eye);
  }

 private:
  static constexpr int counters_at_once = 1024;
  static constexpr double flops_to_aim = 30;
  static constexpr double flops_to_meet_the_sky = 16;  // the least that shading can take

  GpuScene scene() const { return {scenery_, forest_.forest(scenery_)}; }

  Schedule schedule_for(const Options& options) const {
    if (options.integrator != Integrator::path || options.view == View::cost || !fields_.empty()) {
      return Schedule::wavefront;
    }
    if (options.schedule != Schedule::automatic) {
      return options.schedule;
    }
    // A wavefront wins wherever there is a tree to walk, as the lab's path-tracer case shows.
    return forest_.primitives() == 0 ? Schedule::persistent : Schedule::wavefront;
  }

  /// In a tiny tree all walks are about as long, wherever they go.
  Rays later_rays() const {
    constexpr std::size_t most_for_even_walks = 100;
    return forest_.primitives() <= most_for_even_walks ? Rays::coherent : Rays::scattered;
  }

  int* fresh_counter() {
    if (counters_used_ == counters_at_once) {
      counters_.zero();
      counters_used_ = 0;
    }
    return counters_.data() + counters_used_++;
  }

  void march(MarchJob job, Vec3 eye) {
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      job.field = layout_.fields[i].frame;
      job.field.eye = eye;
      int* next = fresh_counter();
      const auto scope = queue_.measure({"march", 1.0 * (sizeof(Segment) + sizeof(Contact)) * job.count});
      fields_[i](queue_, job, next);
    }
  }

  /// Returns the size of the next wave, and then of each slot's connections.
  std::vector<int> shade(const Batch& batch, const Wave& wave, const Wave& next_wave, SampleResult* results) {
    room_.counts.zero();
    {
      const auto scope =
          queue_.measure({"shade", 1.0 * (sizeof(Segment) + sizeof(Path) + sizeof(Contact)) * wave.count,
                          flops_to_meet_the_sky * wave.count});
      shade_wave(queue_, scenery_, batch,
                 {wave, room_.contacts.data(), next_wave, room_.connections.data(), room_.size,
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
      const auto scope = queue_.measure(
          {"camera", 1.0 * (sizeof(Segment) + sizeof(Path) + sizeof(SampleResult)) * wave.count,
           flops_to_aim * wave.count});
      start_wave(queue_, batch, wave, results);
    }
    double rays = 0;
    for (int bounces = 0; wave.count > 0; ++bounces) {
      cast(wave.segments, room_.contacts.data(), wave.count, eye,
           bounces == 0 ? Rays::coherent : later_rays());
      const std::vector<int> counts = shade(batch, wave, room_.wave(bounces + 1, 0), results);
      rays += wave.count;
      // Slot by slot, so that a sample's light is always added in the same order.
      for (int slot = 0; slot < room_.slots; ++slot) {
        if (const int count = counts[1 + slot]; count > 0) {
          Connection* connections = room_.connections.data() + std::ptrdiff_t{slot} * room_.size;
          march({.connections = connections, .count = count}, eye);
          int* next = fresh_counter();
          const auto scope = queue_.measure(
              {"shadows", 1.0 * sizeof(Connection) * count, least_flops(count, layout_, scenery_)});
          add_unblocked_light(queue_, scene(), connections, count, results, batch.counts_steps, later_rays(),
                              next);
          rays += count;
        }
      }
      wave = room_.wave(bounces + 1, counts[0]);
    }
    return rays;
  }

  Queue& queue_;
  const Layout& layout_;
  const Scenery& scenery_;
  BuiltForest forest_;
  std::map<FieldProgram, GpuField> kernels_;
  std::vector<GpuField> fields_;
  Schedule schedule_ = Schedule::wavefront;
  WaveRoom room_;
  Buffer<int> counters_;
  int counters_used_ = 0;
  Buffer<unsigned long long> rays_;
};

}  // namespace

std::unique_ptr<Renderer> make_cuda_renderer(Queue& queue, const Layout& layout, const Scenery& scenery) {
  return std::make_unique<CudaRenderer>(queue, layout, scenery);
}

}  // namespace warpglass::raytracer
