#include "compute/raytracer/raytracer.hpp"

#include <fmt/format.h>

#include <cstring>

#include "compute/core/capabilities/backend_hints.hpp"
#include "compute/core/capabilities/file_support.hpp"
#include "compute/core/capabilities/interaction.hpp"
#include "compute/core/capabilities/navigation.hpp"
#include "compute/core/capabilities/still_image.hpp"
#include "compute/core/device/runtime_compiler.hpp"
#include "compute/core/scene/image_section.hpp"
#include "compute/core/timing/slice_sizer.hpp"
#include "compute/raytracer/engine.hpp"
#include "compute/raytracer/film/convergence.hpp"
#include "compute/raytracer/film/post_processor.hpp"
#include "compute/raytracer/scene/bare_model.hpp"
#include "compute/raytracer/scene/bare_shader.hpp"
#include "compute/raytracer/scene/checks.hpp"
#include "compute/raytracer/scene/design.hpp"
#include "compute/raytracer/scene/navigation.hpp"
#include "compute/raytracer/scene/parameters.hpp"

namespace warpglass::raytracer {
namespace {

/// Sizes slices in pixel samples. The first slice is a cautious guess from the size of the scene.
SliceSizer sizer_for(const Engine& engine, const Queue& queue) {
  constexpr int tests_for_a_tree = 30;
  constexpr int tests_for_a_field_instruction = 4;
  const std::int64_t tests = queue.on_gpu() ? std::int64_t{20'000'000} * gpu_info().multiprocessors
                                            : std::int64_t{1'000'000} * cpu_threads();
  const Options& options = engine.options();
  const std::int64_t rays = options.integrator == Integrator::normals
                                ? 1
                                : (1 + options.max_bounces) * (1 + std::ssize(options.punctual_lights));
  const SceneLayout& layout = engine.layout();
  std::int64_t tests_a_ray = 4 + layout.loose_shapes + (layout.has_tree() ? tests_for_a_tree : 0);
  for (const DistanceField& field : layout.fields) {
    tests_a_ray += tests_for_a_field_instruction * std::ssize(field.function.program().instructions);
  }
  const std::int64_t minimum =
      queue.on_gpu() ? std::int64_t{512} * gpu_info().multiprocessors : cpu_threads();
  return {tests / (rays * tests_a_ray), std::int64_t{1} << 32, minimum};
}

template <class Item, class Member>
std::vector<float> floats_of(const std::vector<Item>& items, Member Item::* member) {
  constexpr std::size_t each = std::is_same_v<Member, Vec3> ? 3 : 1;
  static_assert(sizeof(Member) == each * sizeof(float));
  std::vector<float> values(each * items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    std::memcpy(&values[each * i], &(items[i].*member), sizeof(Member));
  }
  return values;
}

class RayTracer final : public Simulation, public Pickable {
 public:
  RayTracer(const Scene& scene, Queue& queue)
      : queue_(queue),
        scene_(scene),
        engine_(scene, queue),
        post_processor_(queue),
        sweep_(options().width, options().height),
        sizer_(sizer_for(engine_, queue)),
        pixels_(queue, sweep_.pixels()),
        one_aov_(queue, 1) {
    provide_for_view();
    warm_up();
  }

  void advance(std::int64_t max_steps) override {
    const Stopwatch clock;
    const std::int64_t slice = std::min(sizer_.size(), engine_.capacity());
    if (sweep_.remaining() == sweep_.pixels()) {
      // A pixel's samples share BVH nodes in the cache, so passes take more samples once the picture has
      // formed.
      constexpr int deep_enough = 16;
      const std::int64_t wanted =
          std::max<std::int64_t>(std::clamp(samples_, 1, deep_enough), slice / sweep_.pixels());
      pass_samples_ =
          static_cast<int>(std::min({wanted, max_steps, std::int64_t{options().samples - samples_}}));
    }
    const Region region = sweep_.take(std::max<std::int64_t>(1, slice / pass_samples_));
    if (samples_ == 0 && aovs_.size() > 0) {
      engine_.render_aovs(region, whole(), aovs_.data());
    }
    const Totals totals = engine_.trace(pixels_.data(), costs_.data(), region, samples_, pass_samples_);
    rays_ += totals.sums[0];
    pass_.add(totals);
    seconds_ += clock.seconds();
    if (sweep_.remaining() == 0) {
      end_pass();
    }
    sizer_.record(region.pixels() * pass_samples_, clock.seconds());
  }

  Progress progress() const override { return {samples_, options().samples, sweep_.fraction_done(), rays_}; }

  void rewind() override {
    samples_ = 0;
    rays_ = 0;
    seconds_ = 0;
    pass_ = {};
    sweep_.begin_pass();
    convergence_ = {};
  }

  void apply(const Scene& scene) override {
    const Options old = options();
    const bool reloaded = engine_.apply(scene_, scene);
    if (reloaded || options().integrator != old.integrator || options().max_bounces != old.max_bounces) {
      sizer_ = sizer_for(engine_, queue_);
    }

    // The samples so far stay valid after a change of post-processing, or an increase of the sample count.
    for (const char* path : {"render.exposure", "render.tone_map", "render.denoise", "render.view"}) {
      scene_.set(path, scene.get(path));
    }
    if (old.samples > 1 && options().samples > old.samples) {
      scene_.set("render.samples", scene.get("render.samples"));
    }
    if (!scene_.has_same_results(scene) || (options().view == View::cost && old.view != View::cost)) {
      rewind();
    }
    scene_ = scene;
    provide_for_view();
  }

  FrameLayout layout() const override { return {options().width, options().height}; }

  FrameNotes draw(const FrameTarget& target) override {
    FrameNotes notes =
        post_processor_.resolve({film(), samples_, aovs_.data(), costs_.data()}, options(), target.picture);
    notes.caption = fmt::format("{}, {} of {} samples{}", scene_.entry("render").text("integrator"), samples_,
                                options().samples, notes.caption);
    return notes;
  }

  std::string inspect(PicturePoint point) override {
    const PixelIndex at(point, options().width, options().height);
    if (!at.inside(options().width, options().height)) {
      return "";
    }
    const std::size_t index = film().index(at.column, at.row);
    const Vec3 radiance = pixels_.at(index).mean;
    const Aov aov = aov_at(at);
    return fmt::format(
        "pixel {}, {}: radiance {:.4g}, {:.4g}, {:.4g}; {}{}", at.column, at.row, radiance.x, radiance.y,
        radiance.z,
        aov.object < 0 ? "no hit" : fmt::format("depth {:.5g} m; object {}", aov.depth, aov.object),
        costs_.size() > 0 ? fmt::format("; {:.0f} steps", costs_.at(index)) : "");
  }

  std::string pick(PicturePoint point) override {
    const PixelIndex at(point, options().width, options().height);
    const int object = at.inside(options().width, options().height) ? aov_at(at).object : -1;
    return object < 0 ? "" : scene_.entry("object", object).path();
  }

  std::vector<std::string> plot_titles() const override {
    if (options().samples == 1) {
      return {"Middle row"};
    }
    return {"Noise", "Mean luminance", "Middle row", "Noise against time"};
  }

  Plot plot(std::size_t index) override {
    if (options().samples == 1 || index == 2) {
      return row_plot();
    }
    return index == 1 ? convergence_.luminance_plot() : convergence_.noise_plot(index == 3);
  }

  Results results() override {
    const std::vector<std::size_t> flat{static_cast<std::size_t>(options().height),
                                        static_cast<std::size_t>(options().width)};
    const std::vector<std::size_t> colored{flat[0], flat[1], 3};
    const Buffer<Aov> rendered(queue_, pixels_.size());
    engine_.render_aovs(whole(), whole(), rendered.data());
    const std::vector<Aov> aovs = rendered.download();

    Results results;
    results.datasets.push_back({"/radiance", options().integrator == Integrator::normals ? "1" : "W/(m^2 sr)",
                                colored, floats_of(pixels_.download(), &Pixel::mean)});
    results.datasets.push_back({"/depth", "m", flat, floats_of(aovs, &Aov::depth)});
    results.datasets.push_back({"/normal", "1", colored, floats_of(aovs, &Aov::normal)});
    results.datasets.push_back({"/albedo", "1", colored, floats_of(aovs, &Aov::albedo)});
    if (costs_.size() > 0) {
      results.datasets.push_back({"/cost", "steps", flat, costs_.download()});
    }
    results.images = {{"radiance",
                       {{"/radiance", {"R", "G", "B"}},
                        {"/depth", {"Z"}},
                        {"/normal", {"normal.X", "normal.Y", "normal.Z"}},
                        {"/albedo", {"albedo.R", "albedo.G", "albedo.B"}}}}};
    return results;
  }

  std::vector<ArrayView> arrays() override {
    constexpr std::int64_t floats = sizeof(Pixel) / sizeof(float);
    return {{"/radiance",
             &pixels_.data()->mean.x,
             {options().height, options().width, 3},
             {floats * options().width, floats, 1}}};
  }

 private:
  const Options& options() const { return engine_.options(); }
  Film film() const { return {options().camera, options().width, options().height, pixels_.data()}; }
  Region whole() const { return {0, 0, options().width, options().height}; }

  /// Allocates what the view needs. AOVs are rendered with the first sample, so those that are enabled later
  /// must catch up.
  void provide_for_view() {
    if (!options().needs_aovs()) {
      aovs_ = {};
    } else if (aovs_.size() == 0) {
      aovs_ = Buffer<Aov>(queue_, pixels_.size());
      if (rays_ > 0) {
        engine_.render_aovs(whole(), whole(), aovs_.data());
      }
    }
    if ((options().view == View::cost) != (costs_.size() > 0)) {
      costs_ = options().view == View::cost ? Buffer<float>(queue_, pixels_.size()) : Buffer<float>();
    }
  }

  /// A kernel's first launch costs as much as a whole small frame, so it is done during set-up.
  void warm_up() {
    const Region middle{options().width / 2, options().height / 2, 1, 1};
    engine_.trace(pixels_.data(), costs_.data(), middle, 0, 1);
    const Buffer<Rgba> pixel(queue_, 1);
    launch(queue_, {.name = "resolve"}, {1}, ResolveFilm{film(), 1, true, {1, 1, pixel.data()}});
    queue_.wait();
  }

  Aov aov_at(PixelIndex at) {
    const Region pixel{at.column, at.row, 1, 1};
    engine_.render_aovs(pixel, pixel, one_aov_.data());
    return one_aov_.at(0);
  }

  void end_pass() {
    const Totals totals = std::exchange(pass_, {});
    if (!std::isfinite(totals.sums[2])) {
      throw RunError(
          "The run diverged: the radiance overflowed. Dim the lights, or move them off the surfaces.");
    }
    samples_ += pass_samples_;
    sweep_.begin_pass();
    const auto pixels = static_cast<double>(pixels_.size());
    convergence_.record({samples_, seconds_, totals.sums[1] / pixels, totals.sums[2] / pixels},
                        samples_ == options().samples);
  }

  Plot row_plot() const {
    constexpr int max_columns = 2048;
    const int columns = std::min(options().width, max_columns);
    int column = (options().width - columns) / 2;
    Plot plot{.x_label = "Column", .y_label = "Radiance (W/m²/sr)", .series = {{"blue"}, {"red"}, {"green"}}};
    for (const Pixel& pixel : pixels_.download(film().index(column, options().height / 2), columns)) {
      plot.x.push_back(column++);
      plot.series[0].values.push_back(pixel.mean.z);
      plot.series[1].values.push_back(pixel.mean.x);
      plot.series[2].values.push_back(pixel.mean.y);
    }
    return plot;
  }

  Queue& queue_;
  Scene scene_;
  Engine engine_;
  PostProcessor post_processor_;
  PixelSweep sweep_;
  SliceSizer sizer_;
  Buffer<Pixel> pixels_;
  Buffer<Aov> aovs_;
  Buffer<float> costs_;
  Buffer<Aov> one_aov_;

  int samples_ = 0;
  int pass_samples_ = 1;
  Totals pass_;
  double rays_ = 0;
  double seconds_ = 0;
  Convergence convergence_;
};

std::string lacks_for_gpu(const Scene& scene) {
  if constexpr (built_with_cuda) {
    const std::vector<Entry> objects = scene.entries("object");
    try {
      if (std::any_of(objects.begin(), objects.end(),
                      [](const Entry& each) { return each.text("shape") == "sdf"; })) {
        runtime_compiler_version();
      }
    } catch (const Unavailable& error) {
      return fmt::format("a distance field on the GPU needs the CUDA Toolkit's NVRTC, and {}.", error.what());
    }
  }
  return "";
}

std::vector<Importer> importers() {
  std::vector<Importer> all;
  all.reserve(model_formats.size() + 2);
  for (const ModelFormat& format : model_formats) {
    all.push_back({format.label, format.extension, scene_around_model});
  }
  all.push_back({"GLSL distance fields", ".glsl", scene_around_shader});
  all.push_back({"Fragment shaders", ".frag", scene_around_shader});
  return all;
}

}  // namespace

const SimulationType& type() {
  static const Navigation navigation{.navigate = navigate, .fit = fit_camera};
  static const StillImage still_image{resize_image, animate};
  static const BackendHints backend_hints{.lacks_for_gpu = lacks_for_gpu};
  static const FileSupport file_support{.importers = importers(), .result_files = [](const Scene&) {
                                          return ResultFiles{.companions = {{"radiance.exr"}}};
                                        }};
  static const SimulationType raytracer{
      .name = "raytracer",
      .label = "Ray tracer",
      .rate_unit = "rays/s",
      .sections = sections(),
      .check = check,
      .footprint = [](const Scene& scene) { return footprint_of(scene, collect_stats(scene)); },
      .create = create_simulation<RayTracer>,
      .navigation = &navigation,
      .still_image = &still_image,
      .backend_hints = &backend_hints,
      .file_support = &file_support,
      .design = &design(),
  };
  return raytracer;
}

}  // namespace warpglass::raytracer
