// Compares the ray tracer's own kernels under each schedule: megakernel, persistent threads and wavefront.

#include "compute/lab/cases/path_tracer.hpp"

#include <fmt/format.h>

#include "compute/core/capabilities/still_image.hpp"
#include "compute/core/simulation.hpp"
#include "compute/core/text.hpp"
#include "compute/io/scene/scene_text.hpp"
#include "compute/lab/cases/knot.hpp"
#include "compute/lab/measure/pictures.hpp"
#include "compute/lab/report/excerpts.hpp"
#include "compute/raytracer/analytic/random.hpp"
#include "compute/raytracer/renderer.hpp"
#include "compute/raytracer/scene/loaded_scene.hpp"

namespace warpglass::lab::path_tracer {
namespace {

using namespace raytracer;

/// A knot in a closed room, so that every ray hits a triangle.
struct Room {
  Options options;
  std::shared_ptr<Model> model = std::make_shared<Model>();
  SceneLayout layout;

  Room(const Scene& scene, int rings, int sides)
      : options(read_options(scene)), layout(lay_out(scene, collect_stats(scene), options.origin)) {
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
        renderer_(Renderer::create(queue, loaded_.layout(), loaded_.scene_data())) {
    loaded_.set_layout(room.layout);
    loaded_.set_options(room.options);
    renderer_->update(true);
  }

 protected:
  Renderer& renderer() const { return *renderer_; }
  const SceneData& scene_data() const { return loaded_.scene_data(); }

 private:
  LoadedScene loaded_;
  std::unique_ptr<Renderer> renderer_;
};

/// Times whole paths. Its result is the luminance of each sample.
class WholePaths final : public RoomTrial {
 public:
  WholePaths(Queue& queue, const Room& room, Schedule schedule)
      : RoomTrial(queue, room), batch_(room.batch(room.options.samples)), results_(queue, batch_.size()) {
    Options options = room.options;
    options.schedule = schedule;
    const int row_samples = options.width * options.samples;
    rows_at_once_ = max(renderer().prepare(options, batch_.size()) / row_samples, 1);
    rows_at_once_ =
        rows_at_once_ >= options.height ? options.height : max(rows_at_once_ / Batch::band, 1) * Batch::band;
  }

  void frame() override {
    for (Batch part = batch_; part.region.top < batch_.region.height; part.region.top += rows_at_once_) {
      part.region.height = min(rows_at_once_, batch_.region.height - part.region.top);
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

/// Times ray casting alone. Its result is each ray's hit distance.
class RaysAlone final : public RoomTrial {
 public:
  RaysAlone(Queue& queue, const Room& room, const std::vector<Ray>& rays, RayCoherence coherence)
      : RoomTrial(queue, room), rays_(queue, rays), hits_(queue, rays.size()), coherence_(coherence) {}

  void frame() override { renderer().cast(rays_.data(), hits_.data(), rays_.count(), {}, coherence_); }

  std::vector<float> result() override {
    std::vector<float> distances;
    for (const Hit& hit : hits_.download()) {
      distances.push_back(hit.distance);
    }
    return distances;
  }

  /// The diffuse bounce rays from the last frame's hits, generated on the CPU.
  std::vector<Ray> scattered(int bounces) const {
    std::vector<Ray> next(rays_.size());
    for (std::uint32_t i = 0; i < next.size(); ++i) {
      const SurfaceInteraction interaction = interaction_at(scene_data(), rays_.data()[i], hits_.data()[i]);
      Random random(bounces, i, 0);
      const float area = random.next();
      const Vec3 cosine_weighted = on_circle(std::sqrt(area), random.next(), std::sqrt(1 - area));
      next[i] =
          interaction.leaving(to_world(cosine_weighted, Tangents(interaction.face), interaction.face), false);
    }
    return next;
  }

 private:
  Buffer<Ray> rays_;
  Buffer<Hit> hits_;
  RayCoherence coherence_;
};

class Building final : public RoomTrial {
 public:
  using RoomTrial::RoomTrial;

  void frame() override { renderer().update(true); }

  /// The hit distance straight ahead, which shows that the BVH works.
  std::vector<float> result() override {
    const Buffer<Ray> ray(queue(), std::vector{Ray{.origin = {3, 0, 7}, .direction = {0, 0, -1}}});
    const Buffer<Hit> hit(queue(), 1);
    renderer().cast(ray.data(), hit.data(), 1, {}, RayCoherence::coherent);
    return {hit.at(0).distance};
  }
};

Comparison schedules(Workbench& bench, const Room& room, bool with_cpu) {
  const auto make = [&](Backend backend, Schedule schedule) -> TrialMaker {
    return [&bench, &room, backend, schedule] {
      return std::make_unique<WholePaths>(bench.queue(backend), room, schedule);
    };
  };
  Comparison comparison{
      fmt::format("whole paths, {} triangles", room.triangles()),
      {.tolerance = 1e-2, .share_exempt = 0.05},  // rounding sends a few paths elsewhere
      {},
      {{.name = "one kernel",
        .backend = "cuda",
        .change = "A thread follows one path to its end.",
        .sources = {"megakernel.cu:PathState", "megakernel.cu:trace_one_path"},
        .make = make(Backend::cuda, Schedule::kernel)},
       {.name = "persistent threads",
        .backend = "cuda",
        .change = "Path regeneration: lanes whose paths have ended start new ones.",
        .belief = "Refilling idle lanes is faster",
        .sources = {"megakernel.cu:PathState", "megakernel.cu:trace_with_regeneration"},
        .make = make(Backend::cuda, Schedule::persistent)},
       {.name = "wavefront",
        .backend = "cuda",
        .change = "Traversal and shading are kernels of their own, and paths wait in memory between them.",
        .belief = "A wavefront beats one large kernel",
        .sources = {"traversal_kernels.cu:traverse_persistently", "wavefront.cu:shade_paths"},
        .make = make(Backend::cuda, Schedule::wavefront)}}};
  if (with_cpu) {
    comparison.variants.push_back({.name = "CPU",
                                   .backend = "cpu",
                                   .change = "Small wavefronts on all threads, with Embree.",
                                   .sources = {"renderer_cpu.cpp:CpuRenderer"},
                                   .make = make(Backend::cpu, Schedule::automatic)});
  }
  return comparison;
}

/// The rays of each bounce start where Embree found the last ones to end.
void measure_rays(Workbench& bench, const Room& room, Case& into) {
  const Batch batch = room.batch(1);
  std::vector<Ray> rays(batch.size());
  for (int i = 0; i < batch.size(); ++i) {
    rays[i] = batch.first_ray(i, {});
  }
  int bounces = 0;
  for (const char* name : {"primary rays", "first diffuse bounce", "second diffuse bounce"}) {
    RaysAlone on_cpu(bench.queue(Backend::cpu), room, rays, RayCoherence::coherent);
    on_cpu.frame();
    const std::vector<float> distances = on_cpu.result();
    const auto make = [&](Backend backend, RayCoherence coherence) -> TrialMaker {
      return [&, backend, coherence] {
        return std::make_unique<RaysAlone>(bench.queue(backend), room, rays, coherence);
      };
    };
    const std::size_t first = into.variants.size();
    run_comparison(
        {name,
         {.tolerance = 1e-3, .share_exempt = 1e-4},
         [&](std::size_t ray_index) { return distances[ray_index]; },
         {{.name = "a thread for each ray",
           .backend = "cuda",
           .change = "A warp is busy until its longest traversal ends.",
           .sources = {"traversal.hpp:Traversal", "traversal_kernels.cu:traverse_one_ray"},
           .make = make(Backend::cuda, RayCoherence::coherent)},
          {.name = "persistent threads",
           .backend = "cuda",
           .change = "Lanes whose rays have ended take new ones.",
           .belief = "Refilling idle lanes is faster",
           .sources = {"traversal.hpp:Traversal", "traversal_kernels.cu:traverse_persistently"},
           .make = make(Backend::cuda, RayCoherence::scattered)},
          {.name = "CPU",
           .backend = "cpu",
           .change = "Embree, on all threads.",
           .sources = {"renderer_cpu.cpp:CpuRenderer"},
           .make = make(Backend::cpu, bounces == 0 ? RayCoherence::coherent : RayCoherence::scattered)}}},
        bench, into);
    for (const VariantResult& variant : std::span(into.variants).subspan(first)) {
      if (variant.ran()) {
        into.findings.push_back(fmt::format(
            "{}: {}.", variant.name(), with_prefix(1e3 * batch.size() / variant.time.median, " rays/s")));
      }
    }
    rays = on_cpu.scattered(++bounces);
  }
}

Comparison building(Workbench& bench, const Room& room) {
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
            .change = "PLOC merges neighbours along a Morton curve, and the BVH is then collapsed to 8 "
                      "children a node. Its allocations "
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
  run_comparison(schedules(bench, Room(scene, 50, 5), is_small), bench, into);
  into.pictures.push_back(picture_of(large, run_comparison(schedules(bench, large, is_small), bench, into)));
  measure_rays(bench, large, into);
  run_comparison(building(bench, large), bench, into);
}

}  // namespace warpglass::lab::path_tracer
