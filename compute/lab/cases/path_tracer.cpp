// The product's own kernels, in each of the ways that they can be scheduled.

#include "compute/lab/cases/path_tracer.hpp"

#include <fmt/format.h>

#include "compute/core/capabilities/still_image.hpp"
#include "compute/core/simulation.hpp"
#include "compute/core/text.hpp"
#include "compute/io/scene_text.hpp"
#include "compute/lab/cases/knot.hpp"
#include "compute/lab/excerpts.hpp"
#include "compute/lab/pictures.hpp"
#include "compute/raytracer/loaded_scene.hpp"
#include "compute/raytracer/renderer.hpp"

namespace warpglass::lab::path_tracer {
namespace {

using namespace raytracer;

/// A knot in a closed room, so that every ray meets a triangle.
struct Room {
  Options options;
  std::shared_ptr<Model> model = std::make_shared<Model>();
  Layout layout;

  Room(const Scene& scene, int rings, int sides)
      : options(read_options(scene)), layout(lay_out(scene, take_census(scene), options.origin)) {
    model->meshes = {knot_mesh(rings, sides), cube_mesh(8)};
    layout.models.push_back(model);
    layout.parts = {{.mesh = &model->meshes.front(), .material = 0},
                    {.mesh = &model->meshes.back(), .material = 1}};
  }

  std::size_t triangles() const { return model->meshes.front().triangles.size(); }

  Batch batch(int samples) const {
    return {.film = {options.camera, options.width, options.height},
            .region = {0, 0, options.width, options.height},
            .samples = samples,
            .jitter = samples > 1};
  }
};

class RoomTrial : public Trial {
 public:
  RoomTrial(Queue& queue, const Room& room)
      : Trial(queue),
        loaded_(queue),
        renderer_(Renderer::create(queue, loaded_.layout(), loaded_.scenery())) {
    loaded_.set_layout(room.layout);
    loaded_.set_options(room.options);
    renderer_->update(true);
  }

 protected:
  Renderer& renderer() const { return *renderer_; }
  const Scenery& scenery() const { return loaded_.scenery(); }

 private:
  LoadedScene loaded_;
  std::unique_ptr<Renderer> renderer_;
};

/// Its result is the luminance of each sample.
class WholePaths final : public RoomTrial {
 public:
  WholePaths(Queue& queue, const Room& room, Schedule schedule)
      : RoomTrial(queue, room), batch_(room.batch(room.options.samples)), results_(queue, batch_.size()) {
    Options options = room.options;
    options.schedule = schedule;
    const int row_samples = options.width * options.samples;
    rows_at_once_ = greater(renderer().prepare(options, batch_.size()) / row_samples, 1);
    rows_at_once_ = rows_at_once_ >= options.height ? options.height
                                                    : greater(rows_at_once_ / Batch::band, 1) * Batch::band;
  }

  void frame() override {
    for (Batch part = batch_; part.region.top < batch_.region.height; part.region.top += rows_at_once_) {
      part.region.height = lesser(rows_at_once_, batch_.region.height - part.region.top);
      renderer().trace(part,
                       results_.data() + std::ptrdiff_t{part.region.top} * part.region.width * part.samples);
    }
  }

  std::vector<float> result() override {
    std::vector<float> levels;
    for (const SampleResult& sample : results_.download()) {
      levels.push_back(luminance(sample.radiance));
    }
    return levels;
  }

 private:
  Batch batch_;
  Buffer<SampleResult> results_;
  int rows_at_once_ = 0;
};

/// Its result is each ray's distance.
class RaysAlone final : public RoomTrial {
 public:
  RaysAlone(Queue& queue, const Room& room, const std::vector<Segment>& segments, Rays rays)
      : RoomTrial(queue, room), segments_(queue, segments), contacts_(queue, segments.size()), rays_(rays) {}

  void frame() override { renderer().cast(segments_.data(), contacts_.data(), segments_.count(), {}, rays_); }

  std::vector<float> result() override {
    std::vector<float> distances;
    for (const Contact& contact : contacts_.download()) {
      distances.push_back(contact.distance);
    }
    return distances;
  }

  /// On the CPU, after a frame.
  std::vector<Segment> scattered(int bounces) const {
    std::vector<Segment> next(segments_.size());
    for (std::uint32_t i = 0; i < next.size(); ++i) {
      const Spot spot = spot_at(scenery(), segments_.data()[i], contacts_.data()[i]);
      Random random(bounces, i, 0);
      const float area = random.next();
      const Vec3 cosine_weighted = on_circle(std::sqrt(area), random.next(), std::sqrt(1 - area));
      next[i] = spot.leaving(to_world(cosine_weighted, Tangents(spot.face), spot.face), false);
    }
    return next;
  }

 private:
  Buffer<Segment> segments_;
  Buffer<Contact> contacts_;
  Rays rays_;
};

class Building final : public RoomTrial {
 public:
  using RoomTrial::RoomTrial;

  void frame() override { renderer().update(true); }

  /// The distance straight ahead, which shows that there is a tree.
  std::vector<float> result() override {
    const Buffer<Segment> segment(queue(),
                                  std::vector{Segment{.origin = {3, 0, 7}, .direction = {0, 0, -1}}});
    const Buffer<Contact> contact(queue(), 1);
    renderer().cast(segment.data(), contact.data(), 1, {}, Rays::coherent);
    return {contact.at(0).distance};
  }
};

Ladder schedules(Workbench& bench, const Room& room, bool with_cpu) {
  const auto make = [&](Backend backend, Schedule schedule) -> TrialMaker {
    return [&bench, &room, backend, schedule] {
      return std::make_unique<WholePaths>(bench.queue(backend), room, schedule);
    };
  };
  Ladder ladder{
      fmt::format("whole paths, {} triangles", room.triangles()),
      {.tolerance = 1e-2, .share_exempt = 0.05},  // rounding sends a few paths elsewhere
      {},
      {{.name = "one kernel",
        .backend = "cuda",
        .change = "A thread follows one path to its end.",
        .sources = {"whole_paths.cu:Traveller", "whole_paths.cu:follow_one_path"},
        .make = make(Backend::cuda, Schedule::kernel)},
       {.name = "persistent threads",
        .backend = "cuda",
        .change = "Lanes whose paths have ended start new ones.",
        .belief = "Refilling idle lanes is faster",
        .sources = {"whole_paths.cu:Traveller", "whole_paths.cu:follow_path_after_path"},
        .make = make(Backend::cuda, Schedule::persistent)},
       {.name = "wavefront",
        .backend = "cuda",
        .change = "Walking and shading are kernels of their own, and paths wait in memory between them.",
        .belief = "A wavefront beats one large kernel",
        .sources = {"wavefront.cu:walk_ray_after_ray", "wavefront.cu:shade_paths"},
        .make = make(Backend::cuda, Schedule::wavefront)}}};
  if (with_cpu) {
    ladder.rungs.push_back({.name = "CPU",
                            .backend = "cpu",
                            .change = "Small wavefronts on all threads, with Embree.",
                            .sources = {"renderer_cpu.cpp:CpuRenderer"},
                            .make = make(Backend::cpu, Schedule::automatic)});
  }
  return ladder;
}

/// The rays of each bounce start where Embree found the last ones to end.
void measure_rays(Workbench& bench, const Room& room, Case& into) {
  const Batch batch = room.batch(1);
  std::vector<Segment> segments(batch.size());
  for (int i = 0; i < batch.size(); ++i) {
    segments[i] = batch.first_segment(i, {});
  }
  int bounces = 0;
  for (const char* name : {"primary rays", "first diffuse bounce", "second diffuse bounce"}) {
    RaysAlone on_cpu(bench.queue(Backend::cpu), room, segments, Rays::coherent);
    on_cpu.frame();
    const std::vector<float> distances = on_cpu.result();
    const auto make = [&](Backend backend, Rays rays) -> TrialMaker {
      return [&, backend, rays] {
        return std::make_unique<RaysAlone>(bench.queue(backend), room, segments, rays);
      };
    };
    const std::size_t first = into.variants.size();
    climb({name,
           {.tolerance = 1e-3, .share_exempt = 1e-4},
           [&](std::size_t ray) { return distances[ray]; },
           {{.name = "a thread for each ray",
             .backend = "cuda",
             .change = "A warp is busy until its longest walk ends.",
             .sources = {"walker.hpp:Walker", "wavefront.cu:walk_one_ray"},
             .make = make(Backend::cuda, Rays::coherent)},
            {.name = "persistent threads",
             .backend = "cuda",
             .change = "Lanes whose rays have ended take new ones.",
             .belief = "Refilling idle lanes is faster",
             .sources = {"walker.hpp:Walker", "wavefront.cu:walk_ray_after_ray"},
             .make = make(Backend::cuda, Rays::scattered)},
            {.name = "CPU",
             .backend = "cpu",
             .change = "Embree, on all threads.",
             .sources = {"renderer_cpu.cpp:CpuRenderer"},
             .make = make(Backend::cpu, bounces == 0 ? Rays::coherent : Rays::scattered)}}},
          bench, into);
    for (const Variant& variant : std::span(into.variants).subspan(first)) {
      if (variant.ran()) {
        into.findings.push_back(fmt::format(
            "{}: {}.", variant.name(), with_prefix(1e3 * batch.size() / variant.time.median, " rays/s")));
      }
    }
    segments = on_cpu.scattered(++bounces);
  }
}

Ladder building(Workbench& bench, const Room& room) {
  const auto make = [&](Backend backend) -> TrialMaker {
    return [&bench, &room, backend] { return std::make_unique<Building>(bench.queue(backend), room); };
  };
  return {"building the BVH",
          {.tolerance = 1e-4},
          {},
          {{.name = "Embree",
            .backend = "cpu",
            .change = "Binned splits, on all threads.",
            .sources = {"renderer_cpu.cpp:CpuRenderer"},
            .make = make(Backend::cpu)},
           {.name = "clustering",
            .backend = "cuda",
            .change = "Neighbours along a Morton curve merge, and the tree is then widened. Its allocations "
                      "are counted.",
            .sources = {"clustering.hpp:FindPartners", "clustering.hpp:MergePartners"},
            .make = make(Backend::cuda)}}};
}

Picture picture_of(const Room& room, const std::vector<float>& levels) {
  const Batch batch = room.batch(room.options.samples);
  std::vector<float> means(batch.region.pixels());
  for (int sample = 0; sample < std::ssize(levels); ++sample) {
    const Batch::Pixel at = batch.pixel(sample / batch.samples);
    means[batch.film.index(at.column, at.row)] += levels[sample] / static_cast<float>(batch.samples);
  }
  return make_picture("The frame's luminance", room.options.width, room.options.height,
                      [&](std::size_t pixel) { return encode_srgb(means[pixel] * Vec3{1, 1, 1}); });
}

}  // namespace

void measure(Workbench& bench, Case& into) {
  const bool quick = bench.options().quick;
  // Whole paths at a size that fills a GPU would take a CPU many seconds a frame.
  const bool is_small = quick || !gpu_info().usable;
  Scene scene = parse_scene(excerpt("lab/path-tracer.toml"), "path-tracer");
  if (is_small) {
    scene.type().still_image->resize(scene, quick ? 96 : 320, quick ? 54 : 180);
  }
  const Room large(scene, quick ? 500 : 5000, quick ? 10 : 100);
  climb(schedules(bench, Room(scene, 50, 5), is_small), bench, into);
  into.pictures.push_back(picture_of(large, climb(schedules(bench, large, is_small), bench, into)));
  measure_rays(bench, large, into);
  climb(building(bench, large), bench, into);
}

}  // namespace warpglass::lab::path_tracer
