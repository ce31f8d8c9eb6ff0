// Each task is a small wavefront, so that shading and fields get whole vectors of rays.

#include <atomic>

#include "compute/core/parallel.hpp"
#include "compute/raytracer/bvh/forest.hpp"
#include "compute/raytracer/bvh/walker.hpp"
#include "compute/raytracer/embree_scene.hpp"
#include "compute/raytracer/field/marcher.hpp"
#include "compute/raytracer/lanes/shader.hpp"
#include "compute/raytracer/renderer.hpp"

namespace warpglass::raytracer {
namespace {

constexpr int task_rays = Task::most_paths;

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
    std::atomic<std::int64_t> rays = 0;
    {
      const auto scope = queue_.measure({"trace", 1.0 * sizeof(SampleResult) * batch.size()});
      parallel_for(batch.size(), task_rays, [&](std::int64_t begin, std::int64_t end) {
        rays += trace_task(batch, static_cast<int>(begin), static_cast<int>(end), results);
      });
    }
    queue_.add_work({.name = "trace", .flops = least_flops(static_cast<double>(rays), layout_, scenery_)});
    return static_cast<double>(rays);
  }

  void cast(const Segment* segments, Contact* contacts, int count, Vec3 eye, Rays rays) override {
    const auto scope = queue_.measure(
        {"trace", 1.0 * (sizeof(Segment) + sizeof(Contact)) * count, least_flops(count, layout_, scenery_)});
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
  void march(MarchJob job, Vec3 eye) const {
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      job.field = layout_.fields[i].frame;
      job.field.eye = eye;
      fields_[i].march(job);
    }
  }

  template <bool any>
  Contact walk_and_count(const Segment& segment) const {
    WalkStack stack;
    return walk<true, any>(scenery_, counting_forest_->forest(scenery_), segment, stack);
  }

  void find_contacts(const Batch& batch, Task& task, SampleResult* results) const {
    const int count = task.count;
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

  void add_unblocked_light(const Batch& batch, std::vector<Connection>& connections,
                           SampleResult* results) const {
    march({.connections = connections.data(), .count = static_cast<int>(connections.size())},
          batch.film.camera.position);
    if (batch.counts_steps) {
      std::erase_if(connections, [&](const Connection& connection) {
        const Contact contact = walk_and_count<true>(connection.segment);
        results[connection.sample].steps += static_cast<float>(contact.steps);
        return contact.found();
      });
    } else {
      embree_->drop_blocked(connections);
    }
    for (const Connection& connection : connections) {
      results[connection.sample].radiance += connection.light;
    }
  }

  /// `extend_paths` for the integrators that branch or stop at once. `first` is the task's first sample.
  template <Integrator which>
  [[gnu::flatten]] void extend_one_by_one(Task& task, int first, SampleResult* results) const {
    thread_local std::vector<WaitingBranch> waiting(std::size_t{task_rays} * WaitingBranch::most);
    const int count = std::exchange(task.count, 0);
    for (int i = 0; i < count; ++i) {
      Path path = task.paths[i];
      Segment segment = task.segments[i];
      const auto connect = [&](int /*slot*/, const Segment& shadow, Vec3 light) {
        task.connections.push_back({shadow, light, path.sample});
      };
      if (Batch::extend<which>(scenery_, {}, path, segment, task.contacts[i],
                               &waiting[std::ptrdiff_t{path.sample - first} * WaitingBranch::most],
                               results[path.sample].radiance, connect)) {
        task.paths[task.count] = path;
        task.segments[task.count++] = segment;
      }
    }
  }

  /// Returns its rays.
  std::int64_t trace_task(const Batch& batch, int begin, int end, SampleResult* results) const {
    thread_local Task task;
    start_paths(batch, begin, end - begin, task);
    std::fill(results + begin, results + end, SampleResult{});
    std::int64_t rays = 0;
    while (task.count > 0) {
      rays += task.count;
      find_contacts(batch, task, results);
      task.connections.clear();
      if (batch.integrator == Integrator::path) {
        extend_paths(scenery_, task, results);
      } else if (batch.integrator == Integrator::whitted) {
        extend_one_by_one<Integrator::whitted>(task, begin, results);
      } else {
        extend_one_by_one<Integrator::normals>(task, begin, results);
      }
      rays += std::ssize(task.connections);
      add_unblocked_light(batch, task.connections, results);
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
