// Each task is a small wavefront that stays in its core's cache, so that fields get whole batches of rays.

#include <atomic>

#include "compute/core/parallel.hpp"
#include "compute/raytracer/bvh/forest.hpp"
#include "compute/raytracer/bvh/walker.hpp"
#include "compute/raytracer/embree_scene.hpp"
#include "compute/raytracer/field/marcher.hpp"
#include "compute/raytracer/renderer.hpp"

namespace warpglass::raytracer {
namespace {

constexpr int task_rays = 256;

class CpuRenderer final : public Renderer {
 public:
  CpuRenderer(Queue& queue, const Layout& layout, const Scenery& scenery)
      : queue_(queue), layout_(layout), scenery_(scenery) {}

  void update(bool forest_changed) override {
    if (forest_changed || !embree_ || has_cutouts_ != scenery_.has_cutouts) {
      counting_forest_.reset();
      const auto scope = queue_.measure({"build BVH"});
      embree_.emplace(layout_, scenery_);
      has_cutouts_ = scenery_.has_cutouts;
    }
    fields_.clear();
    for (const Field& field : layout_.fields) {
      fields_.emplace_back(field.program);
    }
  }

  /// Embree does not tell its steps, so the cost view walks the GPU's kind of tree.
  int prepare(const Options& options, std::int64_t samples) override {
    if (options.view == View::cost && !counting_forest_) {
      counting_forest_.emplace(queue_, layout_, scenery_);
    }
    return static_cast<int>(std::min(samples, std::int64_t{128} * task_rays * cpu_threads()));
  }

  double trace(const Batch& batch, SampleResult* results) override {
    const auto scope = queue_.measure({"trace", 1.0 * sizeof(SampleResult) * batch.size()});
    std::atomic<std::int64_t> rays = 0;
    parallel_for(batch.size(), task_rays, [&](std::int64_t begin, std::int64_t end) {
      rays += with_integrator(batch.integrator, [&](auto which) {
        return trace_task<which>(batch, static_cast<int>(begin), static_cast<int>(end), results);
      });
    });
    return static_cast<double>(rays);
  }

  void cast(const Segment* segments, Contact* contacts, int count, Vec3 eye, Rays rays) override {
    const auto scope = queue_.measure({"trace", 1.0 * (sizeof(Segment) + sizeof(Contact)) * count});
    parallel_for(count, task_rays, [&](std::int64_t begin, std::int64_t end) {
      embree_->find_nearest({segments + begin, segments + end}, contacts + begin);
      if (rays == Rays::aimed) {
        embree_->close_pinholes({segments + begin, segments + end}, contacts + begin);
      }
      march({.segments = segments + begin,
             .contacts = contacts + begin,
             .count = static_cast<int>(end - begin)},
            eye);
    });
  }

 private:
  struct Task {
    std::array<Segment, task_rays> segments;
    std::array<Contact, task_rays> contacts;
    std::array<Path, task_rays> paths;
    std::array<Sampler, task_rays> samplers;
    std::vector<Connection> connections;
    std::vector<WaitingBranch> waiting;
  };

  void march(MarchJob job, Vec3 eye) const {
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      job.field = layout_.fields[i].frame;
      job.field.eye = eye;
      fields_[i].march(job);
    }
  }

  template <bool any>
  [[gnu::noinline]] Contact walk_and_count(const Segment& segment) const {
    WalkStack stack;
    return walk<true, any>(scenery_, counting_forest_->forest(scenery_), segment, stack);
  }

  [[gnu::noinline]] void find_contacts(const Batch& batch, Task& task, int count,
                                       SampleResult* results) const {
    if (batch.counts_steps) {
      std::transform(task.segments.begin(), task.segments.begin() + count, task.contacts.begin(),
                     [&](const Segment& segment) { return walk_and_count<false>(segment); });
    } else {
      embree_->find_nearest(std::span(task.segments).first(count), task.contacts.data());
      if (!batch.jitter) {
        embree_->close_pinholes(std::span(task.segments).first(count), task.contacts.data());
      }
    }
    march({.segments = task.segments.data(), .contacts = task.contacts.data(), .count = count},
          batch.film.camera.position);
    for (int i = 0; i < count && batch.counts_steps; ++i) {
      results[task.paths[i].sample].steps += static_cast<float>(task.contacts[i].steps);
    }
  }

  [[gnu::noinline]] void add_unblocked_light(const Batch& batch, std::vector<Connection>& connections,
                                             SampleResult* results) const {
    march({.connections = connections.data(), .count = static_cast<int>(connections.size())},
          batch.film.camera.position);
    for (const Connection& connection : connections) {
      SampleResult& result = results[connection.sample];
      const Contact counted = batch.counts_steps ? walk_and_count<true>(connection.segment) : Contact{};
      result.steps += static_cast<float>(counted.steps);
      if (batch.counts_steps ? !counted.found() : !embree_->is_blocked(connection.segment)) {
        result.radiance += connection.light;
      }
    }
  }

  /// Returns its rays.
  template <Integrator which>
  [[gnu::flatten]] std::int64_t trace_task(const Batch& batch, int begin, int end,
                                           SampleResult* results) const {
    thread_local Task reused;
    Task& task = reused;
    task.waiting.resize(which == Integrator::whitted ? task_rays * WaitingBranch::most : 0);
    int count = end - begin;
    for (int i = 0; i < count; ++i) {
      task.samplers[i] = batch.sampler(begin + i);
      task.segments[i] = batch.first_segment(begin + i, task.samplers[i]);
      task.paths[i] = Batch::first_path(begin + i, task.samplers[i]);
      results[begin + i] = {};
    }

    std::int64_t rays = 0;
    while (count > 0) {
      find_contacts(batch, task, count, results);
      task.connections.clear();
      int survivors = 0;
      for (int i = 0; i < count; ++i) {
        Path path = task.paths[i];
        Segment segment = task.segments[i];
        const std::ptrdiff_t own = path.sample - begin;
        const auto connect = [&](int /*slot*/, const Segment& shadow, Vec3 light) {
          task.connections.push_back({shadow, light, path.sample});
        };
        if (Batch::extend<which>(
                scenery_, task.samplers[own], path, segment, task.contacts[i],
                which == Integrator::whitted ? &task.waiting[own * WaitingBranch::most] : nullptr,
                results[path.sample].radiance, connect)) {
          task.paths[survivors] = path;
          task.segments[survivors++] = segment;
        }
      }
      add_unblocked_light(batch, task.connections, results);
      rays += std::exchange(count, survivors) + std::ssize(task.connections);
    }
    return rays;
  }

  Queue& queue_;
  const Layout& layout_;
  const Scenery& scenery_;
  std::optional<EmbreeScene> embree_;
  bool has_cutouts_ = false;
  std::optional<BuiltForest> counting_forest_;
  std::vector<CpuField> fields_;
};

}  // namespace

std::unique_ptr<Renderer> make_cpu_renderer(Queue& queue, const Layout& layout, const Scenery& scenery) {
  return std::make_unique<CpuRenderer>(queue, layout, scenery);
}

}  // namespace warpglass::raytracer
