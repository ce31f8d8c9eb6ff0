#include "compute/lab/cases/spheres.hpp"

#include <fmt/format.h>

#include "compute/core/capabilities/still_image.hpp"
#include "compute/core/device/parallel.hpp"
#include "compute/core/text.hpp"
#include "compute/io/scene/scene_text.hpp"
#include "compute/lab/cases/sphere_scene.hpp"
#include "compute/lab/measure/pictures.hpp"
#include "compute/lab/measure/scene_trial.hpp"
#include "compute/lab/report/excerpts.hpp"

namespace warpglass::lab::spheres {
namespace {

/// Five rows of five balls. Every other one is a mirror, so neighbouring rays go very different ways.
Scene make_scene(bool small) {
  Scene scene = parse_scene(excerpt("lab/spheres.toml"), "spheres");
  for (int i = 0; i < 25; ++i) {
    const std::string object = scene.append("object");
    const Vec3i place{i % 5 - 2, 0, i / 5 - 2};
    scene.set(object + ".center", Numbers{1.3 * place.x, 0.55, 1.3 * place.z});
    scene.set(object + ".radius", 0.55);
    scene.set(object + ".material", i % 2 == 0 ? "mirror" : (i % 4 == 1 ? "red" : "teal"));
  }
  if (small) {
    scene.type().still_image->resize(scene, 200, 150);
  }
  return scene;
}

/// The scene's arrays on a back end.
struct Arrays {
  Buffer<raytracer::Shape> shapes;
  Buffer<raytracer::Material> materials;
  Buffer<raytracer::PointLight> lights;

  Arrays(Queue& queue, const SphereScene& settings)
      : shapes(queue, settings.shapes),
        materials(queue, settings.materials),
        lights(queue, settings.lights) {}

  AnalyticScene in(AnalyticScene world) const {
    world.geometry = {shapes.data(), shapes.count()};
    world.materials = materials.data();
    world.lights = lights.data();
    world.light_count = lights.count();
    return world;
  }
};

void upload_scene(Arrays& arrays, const SphereScene& settings) {
  arrays.shapes.upload(settings.shapes);
  arrays.materials.upload(settings.materials);
  arrays.lights.upload(settings.lights);
}

void trace_on_cpu(Queue& queue, const Job& job) {
  const auto scope = queue.measure({"trace"});
  parallel_for(job.film.height, 1, [&](std::int64_t row, std::int64_t /*end*/) {
    for (int column = 0; column < job.film.width; ++column) {
      const auto count_ray = [&](const Path&) {
        if (job.lanes != nullptr) {
          job.lanes[row * job.film.width + column].rays += 1;
        }
      };
      Path path = first_ray(job.film, column, static_cast<int>(row));
      for (int bounces = 0; bounces <= job.world.max_bounces && bounce(job.world, path, count_ray);
           ++bounces) {
      }
      job.target.put(path.column, path.row, encode_srgb(path.sum));
    }
  });
}

struct Approach {
  Launch launch = Launch::rows;
  Route route = Route::stays;
  bool uploads_scene = false;
  Backend backend = Backend::cuda;
};

class Plain final : public PictureTrial {
 public:
  Plain(Workbench& bench, const SphereScene& settings, Approach approach)
      : PictureTrial(bench, approach.backend, {settings.width, settings.height, approach.route}),
        settings_(settings),
        approach_(approach),
        arrays_(queue(), settings),
        paths_(queue(), approach.launch == Launch::each_bounce ? 2 * pixels() : 0),
        survivors_(queue(), settings.world.max_bounces) {}

  void frame() override {
    if (approach_.uploads_scene) {
      upload_scene(arrays_, settings_);
    }
    trace(nullptr);
  }

  std::vector<LaneCount> count_lanes() {
    const Buffer<LaneCount> lanes(queue(), pixels());
    trace(lanes.data());
    return lanes.download();
  }

  void annotate(FrameTiming& frame) override {
    double rays = 0;
    double warp_casts = 0;
    for (const LaneCount& pixel : count_lanes()) {
      rays += pixel.rays;
      warp_casts += pixel.warp_casts;
    }
    StageTiming& stage = frame.stages.at(frame.find("trace") - frame.stages.data());
    stage.bytes = sizeof(Rgba) * static_cast<double>(pixels());
    stage.flops = rays * arrays_.in({}).geometry.flops_per_ray();
    stage.kernel.active_lanes = warp_casts > 0 ? rays / (32 * warp_casts) : 0;
  }

 private:
  std::size_t pixels() const { return static_cast<std::size_t>(settings_.width) * settings_.height; }

  void trace(LaneCount* lanes) {
    screen().show([&](const FrameTarget& target) {
      const Job job{arrays_.in(settings_.world),
                    {settings_.camera, settings_.width, settings_.height},
                    target.picture,
                    paths_.data(),
                    survivors_.data(),
                    lanes};
      queue().on_gpu() ? trace_on_gpu(queue(), job, approach_.launch) : trace_on_cpu(queue(), job);
    });
  }

  SphereScene settings_;
  Approach approach_;
  Arrays arrays_;
  Buffer<Path> paths_;
  Buffer<int> survivors_;
};

/// The two comparisons of one scene.
class Comparisons {
 public:
  Comparisons(Workbench& bench, const Scene& scene)
      : bench_(bench),
        scene_(scene),
        settings_(read_sphere_scene(scene)),
        arrays_(bench.queue(Backend::cpu), settings_) {}

  const SphereScene& settings() const { return settings_; }

  Comparison to_the_screen() const {
    const std::string copy = "screen.cpp:show_by_read_back";
    const std::string interop = "screen.cpp:show_by_interop";
    return comparison(
        "to the screen",
        {
            {.name = "upload, read back, texture upload",
             .backend = "cuda",
             .change =
                 "As asked: each frame sends the scene, reads the picture back, and hands it to OpenGL.",
             .sources = {"spheres.cpp:upload_scene", rows_, copy},
             .make = plain({.route = Route::read_back, .uploads_scene = true})},
            {.name = "read back, texture upload",
             .backend = "cuda",
             .change = "The scene stays on the GPU.",
             .sources = {rows_, copy},
             .make = plain({.route = Route::read_back})},
            {.name = "interop",
             .backend = "cuda",
             .change = "The kernel writes into OpenGL's texture.",
             .belief = "Interop beats a read-back",
             .sources = {rows_, interop},
             .make = plain({.route = Route::interop})},
            {.name = "CPU, texture upload",
             .backend = "cpu",
             .follows = "read back, texture upload",
             .change = "The same tracer on all threads.",
             .sources = {"spheres.cpp:trace_on_cpu", copy},
             .make = plain({.route = Route::read_back, .backend = Backend::cpu})},
            {.name = "Warpglass",
             .backend = "cuda",
             .follows = "interop",
             .change = general_,
             .sources = {product_, interop},
             .make = product(Backend::cuda, Route::interop)},
        });
  }

  Comparison tracing_alone() const {
    const std::string step = "spheres.hpp:bounce";
    const std::string follow = "spheres_kernels.cu:follow_path";
    return comparison("tracing alone",
                      {
                          {.name = "1-D blocks",
                           .backend = "cuda",
                           .change = "As asked: one kernel, in blocks of 128 pixels along the rows.",
                           .sources = {step, follow, rows_},
                           .make = plain({})},
                          {.name = "2-D blocks",
                           .backend = "cuda",
                           .change = "Blocks of 8×16 pixels.",
                           .belief = "2-D blocks diverge less, and so are faster",
                           .sources = {step, follow, "spheres_kernels.cu:trace_tiles"},
                           .make = plain({Launch::tiles})},
                          {.name = "a kernel for each bounce",
                           .backend = "cuda",
                           .change = "Each bounce is a launch, and the surviving rays are packed together.",
                           .belief = "A kernel for each bounce cures divergence, and so is faster",
                           .sources = {step, "spheres_kernels.cu:trace_one_bounce"},
                           .make = plain({Launch::each_bounce})},
                          {.name = "CPU",
                           .backend = "cpu",
                           .follows = "1-D blocks",
                           .change = "The same tracer on all threads.",
                           .sources = {step, "spheres.cpp:trace_on_cpu"},
                           .make = plain({.backend = Backend::cpu})},
                          {.name = "Warpglass, CPU",
                           .backend = "cpu",
                           .change = general_,
                           .sources = {"analytic/tracer.hpp:AnalyticTracer", product_},
                           .make = product(Backend::cpu, Route::stays)},
                          {.name = "Warpglass",
                           .backend = "cuda",
                           .follows = "2-D blocks",
                           .change = general_,
                           .sources = {"analytic/tracer.hpp:AnalyticTracer", product_},
                           .make = product(Backend::cuda, Route::stays)},
                      });
  }

 private:
  TrialMaker plain(Approach approach) const {
    return [this, approach] { return std::make_unique<Plain>(bench_, settings_, approach); };
  }

  TrialMaker product(Backend backend, Route route) const {
    return [this, backend, route] { return finished_picture_trial(bench_, scene_, backend, route); };
  }

  /// One channel of one pixel, from the product's tracer on the CPU.
  double expected(std::size_t index) const {
    const AnalyticScene world = arrays_.in(settings_.world);
    const auto pixel = static_cast<int>(index / 3);
    const Path path = first_ray({settings_.camera, settings_.width, settings_.height},
                                pixel % settings_.width, pixel / settings_.width);
    return 255 * unpack(encode_srgb(
                     raytracer::AnalyticTracer(world).whitted(path.ray)))[static_cast<int>(index % 3)];
  }

  Comparison comparison(const std::string& name, std::vector<Variant> variants) const {
    return {name,
            {.tolerance = 1.5, .share_exempt = 0.002},
            [this](std::size_t index) { return expected(index); },
            std::move(variants)};
  }

  const std::string rows_ = "spheres_kernels.cu:trace_rows";
  const std::string product_ = "trace_samples.hpp:TraceSamples";
  const std::string general_ =
      "The product's tracer, which also has glass, many lights, a film of floats and a noise estimate.";

  Workbench& bench_;
  const Scene& scene_;
  SphereScene settings_;
  Arrays arrays_;
};

/// Bounds the gain from removing divergence, by the measured warp execution efficiency.
void settle_divergence(Case& into) {
  for (const VariantResult& variant : into.variants) {
    const StageTiming* trace = variant.frame.find("trace");
    if (trace == nullptr || trace->kernel.active_lanes == 0 ||
        (!variant.follows.empty() && variant.comparison == into.variants.front().comparison)) {
      continue;
    }
    const double lost = trace->milliseconds * (1 - trace->kernel.active_lanes);
    into.findings.push_back(
        fmt::format("{}: {} of a warp's lanes are active when it casts rays; with no divergence at all, this "
                    "frame would be at most {} times faster.",
                    variant.name(), percent_text(trace->kernel.active_lanes),
                    factor_text(variant.time.median / (variant.time.median - lost))));
  }
}

void add_lane_maps(Workbench& bench, const SphereScene& settings, Case& into) {
  for (const auto& [launch, name] : {std::pair{Launch::rows, "1-D blocks"},
                                     {Launch::tiles, "2-D blocks"},
                                     {Launch::each_bounce, "a kernel for each bounce"}}) {
    const std::vector<LaneCount> lanes = Plain(bench, settings, {launch}).count_lanes();
    into.pictures.push_back(make_picture(
        fmt::format("Active lanes with {}: yellow is all 32, black is none", name), settings.width,
        settings.height,
        [&](std::size_t pixel) { return heat_color(lanes[pixel].rays / (32 * lanes[pixel].warp_casts)); }));
  }
}

}  // namespace

void measure(Workbench& bench, Case& into) {
  const Scene scene = make_scene(bench.options().quick);
  const Comparisons comparisons(bench, scene);
  const SphereScene& settings = comparisons.settings();
  run_comparison(comparisons.to_the_screen(), bench, into);
  const std::vector<float> levels = run_comparison(comparisons.tracing_alone(), bench, into);
  into.pictures.push_back(picture_of_levels("The frame", settings.width, settings.height, levels));
  settle_divergence(into);
  if (gpu_info().usable) {
    add_lane_maps(bench, settings, into);
  }
}

}  // namespace warpglass::lab::spheres
