#include "compute/raytracer/engine.hpp"

#include "compute/core/run/memory_check.hpp"
#include "compute/core/scene/image_section.hpp"
#include "compute/raytracer/analytic/trace_samples.hpp"
#include "compute/raytracer/bvh/builder.hpp"

namespace warpglass::raytracer {

Engine::Engine(const Scene& scene, Queue& queue)
    : queue_(queue),
      options_(read_options(scene)),
      loaded_(queue),
      renderer_(Renderer::create(queue, loaded_.layout(), loaded_.scene_data())) {
  load_objects(scene);
  load_options();
}

bool Engine::apply(const Scene& old, const Scene& scene) {
  options_ = read_options(scene);
  const bool reloads = options_.origin != layout().origin ||
                       old.get("render.geometry") != scene.get("render.geometry") ||
                       old.get("render.time") != scene.get("render.time") ||
                       old.get("render.video_seconds") != scene.get("render.video_seconds") ||
                       !old.has_same("material", scene) || !old.has_same("object", scene);
  if (reloads) {
    load_objects(scene);
  }
  load_options();
  return reloads;
}

void Engine::load_objects(const Scene& scene) {
  const SceneStats stats = collect_stats(scene);
  require_memory(footprint_of(scene, stats), scene, queue_.backend(), Replacing::yes);
  renderer_->update(loaded_.set_layout(lay_out(scene, stats, options_.origin)));
}

void Engine::load_options() {
  loaded_.set_options(options_);
  const std::int64_t all = std::int64_t{options_.width} * options_.height * options_.samples;
  is_plain_ = suits_analytic_tracer();
  if (!is_plain_) {
    capacity_ = renderer_->prepare(options_, all);
    if (std::cmp_greater(capacity_, results_.size())) {
      results_ = Buffer<SampleResult>(queue_, capacity_);
    }
    return;
  }
  capacity_ = std::int64_t{1} << 32;
  std::vector<PointLight> lights(options_.punctual_lights.size());
  std::transform(options_.punctual_lights.begin(), options_.punctual_lights.end(), lights.begin(),
                 [](const PunctualLight& punctual_light) {
                   return PointLight{punctual_light.place, punctual_light.power};
                 });
  if (lights != host_point_lights_) {
    point_lights_ = Buffer<PointLight>(queue_, lights);
    host_point_lights_ = std::move(lights);
  }
}

/// Whether `AnalyticTracer` can draw the scene: a few spheres and planes, and no Monte Carlo integration. On
/// a GPU its one small kernel is over ten times as fast as the wavefront.
bool Engine::suits_analytic_tracer() const {
  constexpr int max_shapes = 64;
  const auto is_plain = [](const Material& material) {
    return material.kind != Material::Kind::pbr &&
           (material.kind != Material::Kind::glass || material.alpha == 0);
  };
  return options_.integrator != Integrator::path && options_.view != View::cost &&
         options_.lens.radius == 0 && !options_.panorama && layout().models.empty() &&
         layout().fields.empty() && (std::ssize(layout().shapes) <= max_shapes || options_.march_steps > 0) &&
         std::all_of(layout().materials.begin(), layout().materials.end(), is_plain) &&
         std::none_of(options_.punctual_lights.begin(), options_.punctual_lights.end(),
                      [](const PunctualLight& punctual_light) {
                        return punctual_light.is_sun || !punctual_light.is_plain();
                      });
}

Batch Engine::batch_of(Region region) const {
  return {.film = {options_.camera, options_.width, options_.height},
          .region = region,
          .seed = options_.seed,
          .integrator = options_.integrator};
}

Totals Engine::trace(Pixel* pixels, float* costs, Region region, int first_sample, int samples) {
  Batch batch = batch_of(region);
  batch.film.pixels = pixels;
  batch.lens = options_.lens;
  batch.first_sample = first_sample;
  batch.samples = samples;
  batch.jitter = options_.samples > 1;
  batch.counts_steps = costs != nullptr;
  if (is_plain_) {
    return trace_analytic(batch);
  }
  const double rays = renderer_->trace(batch, results_.data());
  const double bytes = 1.0 * sizeof(SampleResult) * batch.size() +
                       (first_sample > 0 ? 2.0 : 1.0) * sizeof(Pixel) * static_cast<double>(region.pixels());
  Totals totals = reduce(queue_, {"film", bytes, AddSamples::flops_a_sample * batch.size()},
                         {static_cast<int>(region.pixels())}, AddSamples{batch, results_.data(), costs});
  totals.sums[0] = rays;
  return totals;
}

Totals Engine::trace_analytic(const Batch& batch) {
  const ShapeList geometry{scene_data().loose.shapes, static_cast<int>(layout().shapes.size()),
                           options_.march_steps};
  const AnalyticScene world{geometry,
                            scene_data().materials,
                            point_lights_.data(),
                            point_lights_.count(),
                            options_.sky.gradient,
                            options_.max_bounces,
                            options_.ambient};
  const Region region = batch.region;
  const double bytes =
      (batch.first_sample > 0 ? 2.0 : 1.0) * sizeof(Pixel) * static_cast<double>(region.pixels());
  const auto grain = static_cast<int>(std::clamp<std::int64_t>(region.pixels() / 256, 1, 256));
  const auto trace = [&](auto integrator) {
    return reduce(
        queue_, {.name = "trace", .bytes = bytes},
        {region.width, divide_rounding_up(region.height, TraceSamples<integrator>::rows_a_thread), grain},
        TraceSamples<integrator>{world, batch.film, region, batch.first_sample,
                                 batch.first_sample + batch.samples, batch.jitter, batch.seed});
  };
  const Totals totals = batch.integrator == Integrator::whitted
                            ? trace(std::integral_constant<Integrator, Integrator::whitted>{})
                            : trace(std::integral_constant<Integrator, Integrator::normals>{});
  queue_.add_work({.name = "trace", .flops = totals.sums[0] * geometry.flops_per_ray()});
  return totals;
}

void Engine::render_aovs(Region region, Region covered, Aov* aovs) {
  const std::int64_t room = std::min<std::int64_t>(region.pixels(), queue_.on_gpu() ? 1 << 22 : 1 << 16);
  if (std::cmp_greater(room, rays_.size())) {
    rays_ = Buffer<Ray>(queue_, room);
    hits_ = Buffer<Hit>(queue_, room);
  }
  for (PixelSweep sweep(region.width, region.height); sweep.remaining() > 0;) {
    const Region part = sweep.take(room);
    const Batch batch = batch_of({region.left + part.left, region.top + part.top, part.width, part.height});
    const double rays = batch.size();
    launch(queue_, {"AOVs", sizeof(Ray) * rays}, {batch.size()}, AimAtCenters{batch, rays_.data()});
    renderer_->cast(rays_.data(), hits_.data(), batch.size(), options_.camera.position, RayCoherence::aimed);
    launch(queue_, {"AOVs", (sizeof(Ray) + sizeof(Hit) + sizeof(Aov)) * rays}, {batch.size()},
           RecordAovs{scene_data(), batch, rays_.data(), hits_.data(), covered, aovs});
  }
}

/// The memory for the film and its AOVs, and then for the models, their BVHs and the instance lists.
Footprint footprint_of(const Scene& scene, const SceneStats& stats) {
  constexpr double result_bytes = sizeof(Pixel) + sizeof(Aov) + 10 * sizeof(float);
  const bool denoises = scene.entry("render").text("denoise") != "off";
  Footprint footprint =
      image_footprint(scene, (denoises ? 3 : 1) * sizeof(Pixel) + sizeof(Aov) + sizeof(float), result_bytes);
  const double lists = stats.spheres * (sizeof(Shape) + sizeof(int) + sizeof(Vec3)) +
                       stats.parts * (sizeof(Instance) + sizeof(BvhInstance)) +
                       stats.emitters * (sizeof(Emitter) + sizeof(int) + sizeof(LightNode));
  const double objects = stats.model_bytes + stats.primitives * BuiltTree::peak_bytes + lists;
  if (objects > footprint.working_bytes) {
    footprint.blame = stats.largest;
    footprint.advice = nullptr;
  }
  footprint.working_bytes += objects;
  footprint.host_bytes += 2 * lists;
  return footprint;
}

}  // namespace warpglass::raytracer
