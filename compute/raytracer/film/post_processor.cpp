#include "compute/raytracer/film/post_processor.hpp"

#include "compute/raytracer/film/denoiser.hpp"

namespace warpglass::raytracer {
namespace {

constexpr int pixels_a_task = 8192;

}  // namespace

FrameNotes PostProcessor::resolve(const FilmBuffers& buffers, const Options& options,
                                  const PictureTarget& target) {
  const Extent extent{target.width, target.height, pixels_a_task};
  const auto pixels = static_cast<double>(extent.count());
  if (options.view == View::depth || options.view == View::cost) {
    return {.color_bar = paint_in_false_color({buffers.aovs, buffers.costs, target.width}, target)};
  }
  if (options.view != View::picture) {
    launch(queue_, {"resolve", (sizeof(Aov) + sizeof(Rgba)) * pixels}, extent,
           PaintAovs{buffers.aovs, options.view == View::normals, target});
    return {.caption = options.view == View::normals ? ", normals" : ", albedo"};
  }

  constexpr double flops_per_pixel = 3 * 7;
  const bool is_light = options.integrator != Integrator::normals;
  const bool denoises = options.integrator == Integrator::path &&
                        (options.denoise == Denoise::always ||
                         (options.denoise == Denoise::preview && buffers.samples < options.samples));
  const Film film = denoises ? denoised(buffers) : buffers.film;
  launch(queue_, {"resolve", (sizeof(Pixel) + sizeof(Rgba)) * pixels, flops_per_pixel * pixels}, extent,
         ResolveFilm{film, options.gain, is_light, target, options.tone_map});
  return {.caption = denoises ? ", denoised" : ""};
}

Film PostProcessor::denoised(const FilmBuffers& buffers) {
  constexpr int passes = 4;
  Film film = buffers.film;
  const Extent extent{film.width, film.height, pixels_a_task};
  const auto pixels = static_cast<std::size_t>(extent.count());
  if (filtered_.size() != 2 * pixels) {
    filtered_ = Buffer<Pixel>(queue_, 2 * pixels);
  }
  launch(queue_, {"denoise", 2.0 * sizeof(Pixel) * pixels}, extent,
         PoolVariance{film, buffers.samples, filtered_.data()});
  film.pixels = filtered_.data();
  for (int pass = 0; pass < passes; ++pass) {
    Pixel* into = filtered_.data() + (pass % 2 == 0 ? pixels : 0);
    launch(queue_, {"denoise", (2.0 * sizeof(Pixel) + sizeof(Aov)) * pixels}, extent,
           FilterPass{film, buffers.aovs, 1 << pass, into});
    film.pixels = into;
  }
  return film;
}

/// Paints depth or cost. The colour range leaves out rare extremes, such as a plane's horizon, which would
/// flatten the rest.
ColorBar PostProcessor::paint_in_false_color(const FalseColorSource& shown, const PictureTarget& target) {
  constexpr double deviations_shown = 2.5;
  if (color_map_.size() == 0) {
    color_map_ = Buffer<Rgba>(queue_, sequential_color_map());
  }
  const Extent extent{target.width, target.height, pixels_a_task};
  const double bytes = 1.0 * sizeof(float) * extent.count();
  const Totals totals = reduce(queue_, {"resolve", bytes}, extent, MeasureFalseColor{shown});
  const double mean = totals.sums[1] / max(totals.sums[0], 1.0);
  const double spread =
      deviations_shown * std::sqrt(max(totals.sums[2] / max(totals.sums[0], 1.0) - square(mean), 1e-8));
  const double low = shown.costs != nullptr ? 0 : std::exp(mean - spread);
  const double high = clamped(double{totals.peak}, std::exp(mean + 1e-4), std::exp(mean + spread));
  launch(
      queue_, {"resolve", 2 * bytes}, extent,
      PaintFalseColor{shown, static_cast<float>(low), static_cast<float>(high), color_map_.data(), target});
  return {shown.costs != nullptr ? "Steps a sample" : "Depth (m)", low, high, sequential_color_map()};
}

}  // namespace warpglass::raytracer
