#include "compute/raytracer/raytracer.hpp"

#include <fmt/format.h>

#include "compute/core/buffer.hpp"
#include "compute/core/image_section.hpp"
#include "compute/core/slice_sizer.hpp"
#include "compute/raytracer/kernels.hpp"
#include "compute/raytracer/navigation.hpp"
#include "compute/raytracer/parameters.hpp"
#include "compute/raytracer/settings.hpp"

namespace warpglass::raytracer {
namespace {

/// In samples of single pixels. The first slice is a cautious guess from the size of the scene.
SliceSizer sizer_for(const Settings& settings, const Queue& queue) {
  const std::int64_t tests = queue.on_gpu() ? std::int64_t{20'000'000} * gpu_info().multiprocessors
                                            : std::int64_t{1'000'000} * cpu_threads();
  const std::int64_t rays = settings.integrator == Integrator::normals
                                ? 1
                                : (1 + settings.world.max_bounces) * (1 + std::ssize(settings.lights));
  const std::int64_t least = queue.on_gpu() ? std::int64_t{512} * gpu_info().multiprocessors : cpu_threads();
  return {tests / (rays * (4 + std::ssize(settings.shapes))), std::int64_t{1} << 32, least};
}

/// Orbiting a large scene must not send it across the bus at each frame.
template <class T>
void update(Buffer<T>& buffer, Queue& queue, const std::vector<T>& values, const std::vector<T>& old) {
  if (buffer.size() != values.size()) {
    buffer = Buffer<T>(queue, values);
  } else if (values != old) {
    buffer.upload(values);
  }
}

class RayTracer final : public Simulation {
 public:
  RayTracer(const Scene& scene, Queue& queue)
      : queue_(queue),
        scene_(scene),
        settings_(read_settings(scene)),
        sweep_(settings_.width, settings_.height),
        sizer_(sizer_for(settings_, queue)),
        pixels_(queue, sweep_.pixels()),
        one_depth_(queue, 1) {
    upload_world({});
    warm_up();
  }

  void advance(std::int64_t most_steps) override {
    const Stopwatch clock;
    if (sweep_.remaining() == sweep_.pixels()) {
      const std::int64_t affordable = std::max<std::int64_t>(1, sizer_.size() / sweep_.pixels());
      pass_samples_ =
          static_cast<int>(std::min({affordable, most_steps, std::int64_t{settings_.samples - samples_}}));
    }
    const Region region = sweep_.take(std::max<std::int64_t>(1, sizer_.size() / pass_samples_));
    const Totals totals = trace(region);
    rays_ += totals.sums[0];
    queue_.add_work({.name = "trace", .flops = totals.sums[0] * settings_.world.geometry.flops_per_ray()});
    pass_.add(totals);
    if (sweep_.remaining() == 0) {
      end_pass();
    }
    sizer_.record(region.pixels() * pass_samples_, clock.seconds());
  }

  Progress progress() const override { return {samples_, settings_.samples, sweep_.fraction_done(), rays_}; }

  void rewind() override {
    samples_ = 0;
    rays_ = 0;
    pass_ = {};
    sweep_.begin_pass();
    history_.clear();
  }

  void apply(const Scene& scene) override {
    const Settings old = std::exchange(settings_, read_settings(scene));
    upload_world(old);
    if (settings_.integrator != old.integrator || settings_.shapes.size() != old.shapes.size() ||
        settings_.world.max_bounces != old.world.max_bounces) {
      sizer_ = sizer_for(settings_, queue_);
    }

    // The samples so far still stand after a change of exposure, or a call for more of them.
    scene_.set("render.exposure", scene.get("render.exposure"));
    if (old.samples > 1 && settings_.samples > old.samples) {
      scene_.set("render.samples", scene.get("render.samples"));
    }
    if (scene_ != scene) {
      rewind();
    }
    scene_ = scene;
  }

  FrameLayout layout() const override { return {settings_.width, settings_.height}; }

  FrameNotes draw(const FrameTarget& target) override {
    constexpr double flops_per_pixel = 3 * 7;
    const auto pixels = static_cast<double>(pixels_.size());
    launch(queue_, {"develop", (sizeof(Pixel) + sizeof(Rgba)) * pixels, flops_per_pixel * pixels},
           {settings_.width, settings_.height, 8192},
           DevelopFilm{film(), settings_.gain, settings_.integrator != Integrator::normals, target.picture});
    return {.caption = fmt::format("{}, {} of {} samples", scene_.entry("render").text("integrator"),
                                   samples_, settings_.samples)};
  }

  std::string inspect(PicturePoint point) override {
    const PixelIndex at(point, settings_.width, settings_.height);
    if (!at.inside(settings_.width, settings_.height)) {
      return "";
    }
    const Vec3 radiance = pixels_.at(film().index(at.column, at.row)).mean;
    const float depth = depths({at.column, at.row, 1, 1}, one_depth_).front();
    return fmt::format("pixel {}, {}: radiance {:.4g}, {:.4g}, {:.4g}; {}", at.column, at.row, radiance.x,
                       radiance.y, radiance.z,
                       depth == no_hit ? "no hit" : fmt::format("depth {:.5g} m", depth));
  }

  std::vector<std::string> plot_titles() const override {
    if (settings_.samples == 1) {
      return {"Middle row"};
    }
    return {"Noise", "Mean luminance", "Middle row"};
  }

  Plot plot(std::size_t index) override {
    return index + 1 == plot_titles().size() ? row_plot() : history_plot(index == 0);
  }

  Results results() override {
    const auto rows = static_cast<std::size_t>(settings_.height);
    const auto columns = static_cast<std::size_t>(settings_.width);
    std::vector<float> radiance;
    radiance.reserve(3 * pixels_.size());
    for (const Pixel& pixel : pixels_.download()) {
      radiance.insert(radiance.end(), {pixel.mean.x, pixel.mean.y, pixel.mean.z});
    }
    Results results;
    results.datasets.push_back({"/radiance",
                                settings_.integrator == Integrator::normals ? "1" : "W/(m^2 sr)",
                                {rows, columns, 3},
                                std::move(radiance)});
    results.datasets.push_back(
        {"/depth",
         "m",
         {rows, columns},
         depths({0, 0, settings_.width, settings_.height}, Buffer<float>(queue_, pixels_.size()))});
    return results;
  }

 private:
  struct Milestone {
    double samples;
    double noise;
    double luminance;
  };

  Film film() const { return {settings_.camera, settings_.width, settings_.height, pixels_.data()}; }

  void upload_world(const Settings& old) {
    update(shapes_, queue_, settings_.shapes, old.shapes);
    update(materials_, queue_, settings_.materials, old.materials);
    update(lights_, queue_, settings_.lights, old.lights);
    World& world = settings_.world;
    world.geometry.shapes = shapes_.data();
    world.geometry.count = shapes_.count();
    world.materials = materials_.data();
    world.lights = lights_.data();
    world.light_count = lights_.count();
  }

  /// A kernel's first launch costs as much as a whole small frame, and is part of setting up.
  void warm_up() {
    trace({0, 0, 1, 1});
    const Buffer<Rgba> pixel(queue_, 1);
    launch(queue_, {.name = "develop"}, {1}, DevelopFilm{film(), 1, true, {1, 1, pixel.data()}});
    queue_.wait();
  }

  template <Integrator integrator>
  Totals trace_with(Region region) {
    const double bytes = (samples_ > 0 ? 2.0 : 1.0) * sizeof(Pixel) * static_cast<double>(region.pixels());
    const auto grain = static_cast<int>(std::clamp<std::int64_t>(region.pixels() / 256, 1, 256));
    return reduce(queue_, {.name = "trace", .bytes = bytes}, {region.width, region.height, grain},
                  TraceSamples<integrator>{settings_.world, film(), region, samples_,
                                           samples_ + pass_samples_, settings_.samples > 1, settings_.seed});
  }

  Totals trace(Region region) {
    if (settings_.integrator == Integrator::path) {
      return trace_with<Integrator::path>(region);
    }
    return settings_.integrator == Integrator::whitted ? trace_with<Integrator::whitted>(region)
                                                       : trace_with<Integrator::normals>(region);
  }

  void end_pass() {
    const Totals totals = std::exchange(pass_, {});
    if (!std::isfinite(totals.sums[2])) {
      throw RunError(
          "The run diverged: the radiance overflowed. Dim the lights, or move them off the surfaces.");
    }
    samples_ += pass_samples_;
    sweep_.begin_pass();

    // The plots' axis is logarithmic, so later passes are kept ever more rarely.
    if (history_.empty() || samples_ > 1.02 * history_.back().samples || samples_ == settings_.samples) {
      const auto pixels = static_cast<double>(pixels_.size());
      const double luminance = totals.sums[2] / pixels;
      history_.push_back({1.0 * samples_,
                          luminance > 0 ? 100 * std::sqrt(totals.sums[1] / pixels) / luminance : 0,
                          luminance});
    }
  }

  std::vector<float> depths(Region region, const Buffer<float>& into) {
    const auto rays = static_cast<double>(region.pixels());
    launch(queue_, {"depth", sizeof(float) * rays, rays * settings_.world.geometry.flops_per_ray()},
           {region.width, region.height}, TraceDepth{settings_.world.geometry, film(), region, into.data()});
    return into.download();
  }

  Plot history_plot(bool noise) const {
    Plot plot{.x_label = "Samples a pixel",
              .y_label = noise ? "RMS error (% of mean)" : "Luminance (W/m²/sr)",
              .log_x = true,
              .log_y = noise,
              .series = {{noise ? "noise" : "mean"}}};
    for (const Milestone& milestone : history_) {
      if (!noise || milestone.samples > 1) {
        plot.x.push_back(milestone.samples);
        plot.series[0].values.push_back(noise ? milestone.noise : milestone.luminance);
      }
    }
    return plot;
  }

  Plot row_plot() const {
    constexpr int most_columns = 2048;
    const int columns = std::min(settings_.width, most_columns);
    int column = (settings_.width - columns) / 2;
    Plot plot{.x_label = "Column", .y_label = "Radiance (W/m²/sr)", .series = {{"blue"}, {"red"}, {"green"}}};
    for (const Pixel& pixel : pixels_.download(film().index(column, settings_.height / 2), columns)) {
      plot.x.push_back(column++);
      plot.series[0].values.push_back(pixel.mean.z);
      plot.series[1].values.push_back(pixel.mean.x);
      plot.series[2].values.push_back(pixel.mean.y);
    }
    return plot;
  }

  Queue& queue_;
  Scene scene_;
  Settings settings_;
  PixelSweep sweep_;
  SliceSizer sizer_;
  Buffer<Pixel> pixels_;
  Buffer<float> one_depth_;
  Buffer<Shape> shapes_;
  Buffer<Material> materials_;
  Buffer<PointLight> lights_;

  int samples_ = 0;
  int pass_samples_ = 1;
  Totals pass_;
  double rays_ = 0;
  std::vector<Milestone> history_;
};

Footprint footprint(const Scene& scene) {
  return image_footprint(scene, sizeof(Pixel) + sizeof(float), sizeof(Pixel) + sizeof(Vec3));
}

}  // namespace

const SimulationType& type() {
  static const SimulationType raytracer{
      .name = "raytracer",
      .label = "Ray tracer",
      .rate_unit = "rays/s",
      .sections = sections(),
      .check = check,
      .footprint = footprint,
      .create = create_simulation<RayTracer>,
      .navigate = navigate,
      .resize = resize_image,
      .animate = animate,
  };
  return raytracer;
}

}  // namespace warpglass::raytracer
