#include "compute/fractal/render/exports.hpp"

#include <fmt/format.h>

#include "compute/core/run/memory_check.hpp"
#include "compute/fractal/explore/navigation.hpp"
#include "compute/fractal/math/decimal.hpp"
#include "compute/fractal/render/renderer.hpp"

namespace warpglass::fractal {
namespace {

/// Checks the memory for the counts with their high bits, and a copy of the colours.
void require_samples(const Scene& scene, const Queue& queue, double pixels, int samples) {
  require_memory(
      {.working_bytes = pixels * (samples * (bytes_per_pixel + sizeof(std::int32_t)) + 2 * sizeof(Rgba)),
       .host_bytes = pixels * sizeof(Rgba),
       .blame = {.cause = fmt::format("{:.0f} pixels of {} samples", pixels, samples)}},
      scene, queue.backend(), Replacing::no);
}

/// A zoom video, as keyframes that are a factor of two apart and twice as fine as its frames. Each frame is
/// resampled from the narrowest keyframe that holds it. With a `fineness` of 1, each frame is its own
/// keyframe.
class ZoomVideo {
 public:
  ZoomVideo(Queue& queue, const FractalSettings& settings, int fineness)
      : queue_(queue),
        last_(settings.view),
        fineness_(fineness),
        key_(finer(settings).view),
        renderer_(queue, finer(settings), key_.height),
        key_pixels_(queue, static_cast<std::size_t>(key_.width) * key_.height),
        frame_pixels_(queue, static_cast<std::size_t>(last_.width) * last_.height) {
    // The deepest view's reference has the precision for all the others, and is extended as they need.
    renderer_.begin(key_);
  }

  Image frame(const FractalView& view, const ProgressReport& report) {
    constexpr double rounding_of_radii = 1e-3;
    const double halvings = std::ceil(log2_of(view.radius / last_.radius) - rounding_of_radii);
    const FloatExp radius = fineness_ == 1 ? view.radius : normalized(last_.radius * wide_exp2(halvings));
    if (!renderer_.finished() || key_.radius != radius) {
      key_.radius = radius;
      renderer_.begin(key_);
      renderer_.finish(report);
      key_.rule.limit = renderer_.limit();  // an automatic limit continues from here
    }
    const auto pixels_shown = static_cast<float>(in_scale(key_.spacing() / view.spacing()));
    if (fineness_ == 1) {
      renderer_.draw({view.width, view.height, frame_pixels_.data()});
    } else {
      renderer_.draw({key_.width, key_.height, key_pixels_.data()}, nullptr, pixels_shown);
      resample(queue_, key_, key_pixels_.data(), view, frame_pixels_.data(), 2);
    }
    return {view.width, view.height, frame_pixels_.download()};
  }

 private:
  FractalSettings finer(FractalSettings settings) const {
    settings.view.width *= fineness_;
    settings.view.height *= fineness_;
    return settings;
  }

  Queue& queue_;
  FractalView last_;
  int fineness_;
  FractalView key_;
  Renderer renderer_;
  Buffer<Rgba> key_pixels_;
  Buffer<Rgba> frame_pixels_;
};

}  // namespace

void resample(Queue& queue, const FractalView& from, const Rgba* source, const FractalView& to, Rgba* target,
              int taps) {
  const FloatExp resolution = to.at_finest(std::min(from.spacing(), to.spacing()));
  const auto in_source_pixels = [&](FloatExp length) {
    constexpr double far_outside = 1e12;
    return clamped(in_scale(length / from.spacing()), -far_outside, far_outside);
  };
  const Complex<double> moved{in_source_pixels(difference(to.center_re, from.center_re, resolution)),
                              in_source_pixels(difference(to.center_im, from.center_im, resolution))};
  const Matrix<double> to_picture = from.axes.inverse();
  const double pixels = 1.0 * to.width * to.height;
  launch(queue, {"rescale", 2 * sizeof(Rgba) * pixels, 30 * square(taps) * pixels},
         {to.width, to.height, 16384},
         Resample{source,
                  from.width,
                  from.height,
                  (to_picture * to.axes * in_source_pixels(to.spacing())).as<float>(),
                  (to_picture * moved).as<float>(),
                  taps,
                  {to.width, to.height, target}});
}

void render_in_bands(const Scene& scene, Queue& queue, const BandSink& sink, const ProgressReport& report) {
  constexpr std::int64_t samples_in_a_band = 1 << 23;
  render_in_bands_of(samples_in_a_band, scene, queue, sink, report);
}

void render_in_bands_of(std::int64_t samples, const Scene& scene, Queue& queue, const BandSink& sink,
                        const ProgressReport& report) {
  const FractalSettings settings = read_settings(scene);
  FractalView view = settings.view;
  const int rim = settings.coloring.needs_neighbours() ? 1 : 0;
  const auto rows = static_cast<int>(
      clamped<std::int64_t>(samples / view.width / settings.samples, 1 + 7 * rim, view.height));
  require_samples(scene, queue, 1.0 * view.width * (rows + 2 * rim), settings.samples);
  Renderer renderer(queue, settings, rows + 2 * rim);
  const Buffer<Rgba> pixels(queue, static_cast<std::size_t>(view.width) * (rows + 2 * rim));

  const auto band = [&](int index) {
    const int top = index * rows;
    const int kept = std::min(rows, view.height - top);
    const int above = std::max(0, top - rim);
    const int below = std::max(0, view.height - top - kept - rim);
    renderer.begin(view, above, below);
    renderer.finish([&](double fraction) { report((top + fraction * kept) / view.height); });
    view.rule.limit = renderer.limit();
    view.rule.raises_limit = false;

    renderer.draw({view.width, view.height - above - below, pixels.data()});
    const auto width = static_cast<std::size_t>(view.width);
    return Image{view.width, kept, pixels.download(width * (top - above), width * kept)};
  };
  render_round_robin(queue.ranks(), divide_rounding_up(view.height, rows), 1, band,
                     [&](int /*index*/, const Image& image) { sink(image); });
}

void render_zoom_video(const Scene& scene, Queue& queue, int frames, const FrameSink& sink,
                       const ProgressReport& report) {
  const auto scene_of_frame = [&](int frame) {
    Scene moved = scene;
    animate(moved, frames > 1 ? 1.0 * frame / (frames - 1) : 1);
    return moved;
  };
  const FractalSettings settings = read_settings(scene);
  const FractalView& last = settings.view;

  // A keyframe costs as much as four frames.
  const double keys = 1 + std::ceil(log2_of(read_view(scene_of_frame(0)).radius / last.radius));
  const int fineness = frames > 4 * keys ? 2 : 1;
  require_samples(scene, queue, 1.0 * square(fineness) * last.width * last.height, settings.samples);
  ZoomVideo film(queue, settings, fineness);
  const auto make = [&](int frame) {
    report(1.0 * frame / frames);
    return film.frame(read_view(scene_of_frame(frame)),
                      [&](double part) { report((frame + part) / frames); });
  };

  // A rank takes the frames of several keyframes at a time, since those at both ends of its batch are
  // rendered twice.
  constexpr double keyframes_per_batch = 4;
  constexpr double max_pixels_per_batch = 1 << 28;
  const double batch = std::min({keyframes_per_batch * frames / keys, 1.0 * frames / queue.ranks().count(),
                                 max_pixels_per_batch / last.width / last.height});
  render_round_robin(queue.ranks(), frames, fineness == 1 ? 1 : static_cast<int>(std::ceil(batch)), make,
                     [&](int frame, const Image& image) { sink(image, scene_of_frame(frame)); });
}

}  // namespace warpglass::fractal
