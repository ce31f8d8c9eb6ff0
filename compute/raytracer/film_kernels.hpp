#pragma once

// From samples to the film, and what is known of each pixel besides.

#include "compute/raytracer/batch.hpp"

namespace warpglass::raytracer {

/// Adds a batch's samples to its pixels, in order. Returns what `TraceSamples` does, less the rays.
struct AddSamples {
  static constexpr double flops_a_sample = 24;

  Batch batch;
  const SampleResult* results;
  float* costs;  ///< May be null.

  WG_HOST_DEVICE Totals operator()(int place) const {
    const Batch::Pixel at = batch.pixel(place);
    const std::size_t index = batch.film.index(at.column, at.row);
    Pixel pixel = batch.first_sample > 0 ? batch.film.pixels[index] : Pixel{};
    float steps = 0;
    for (int i = 0; i < batch.samples; ++i) {
      const SampleResult result = results[place * batch.samples + i];
      pixel.add(result.radiance, batch.first_sample + i);
      steps += result.steps;
    }
    batch.film.pixels[index] = pixel;
    const int count = batch.first_sample + batch.samples;
    if (costs != nullptr) {
      costs[index] =
          (static_cast<float>(batch.first_sample) * costs[index] + steps) / static_cast<float>(count);
    }
    return {{0, pixel.variance(count), luminance(pixel.mean)}};
  }
};

/// What the ray through a pixel's centre meets.
struct alignas(16) Guide {
  Vec3 normal;  ///< Outward.
  float depth = no_hit;
  Vec3 albedo;
  int object = -1;
};

struct AimAtCenters {
  Batch batch;  ///< Of one sample, with no jitter and no lens.
  Segment* segments;

  WG_HOST_DEVICE void operator()(int place) const { segments[place] = batch.first_segment(place, {}); }
};

struct RecordGuides {
  Scenery scenery;
  Batch batch;
  const Segment* segments;
  const Contact* contacts;
  Region covered;  ///< By `guides`.
  Guide* guides;

  WG_HOST_DEVICE void operator()(int place) const {
    const Batch::Pixel at = batch.pixel(place);
    Guide guide;
    if (const Contact contact = contacts[place]; contact.found()) {
      const Spot spot = spot_at(scenery, segments[place], contact);
      guide = {spot.outward, contact.distance, spot.finish.color, scenery.object_at(contact)};
    }
    guides[static_cast<std::size_t>(at.row - covered.top) * covered.width + at.column - covered.left] = guide;
  }
};

/// A number for each pixel that a view shows in false colour: its cost if there are costs, and else its
/// depth.
struct Shown {
  const Guide* guides;
  const float* costs;
  int width;

  WG_HOST_DEVICE float at(int x, int y) const {
    const std::size_t index = static_cast<std::size_t>(y) * width + x;
    return costs != nullptr ? costs[index] : guides[index].depth;
  }
};

/// Returns the count of the finite values, and the sums of their logarithms and of those squared.
struct MeasureShown {
  Shown shown;

  WG_HOST_DEVICE Totals operator()(int x, int y) const {
    const float value = shown.at(x, y);
    return value > 0 && value < no_hit ? Totals{{1, std::log(value), square(double{std::log(value)})}, value}
                                       : Totals{};
  }
};

struct PaintShown {
  Shown shown;
  float low;
  float high;
  const Rgba* colors;
  PictureTarget target;

  WG_HOST_DEVICE void operator()(int x, int y) const {
    const float value = shown.at(x, y);
    const float level = clamped((value - low) / (high - low), 0.0F, 1.0F) * (color_map_size - 1);
    target.put(x, y, value < no_hit ? colors[static_cast<int>(level)] : Rgba{});
  }
};

struct PaintGuides {
  const Guide* guides;
  bool shows_normals;
  PictureTarget target;

  WG_HOST_DEVICE void operator()(int x, int y) const {
    const Guide guide = guides[static_cast<std::size_t>(y) * target.width + x];
    const Rgba color =
        shows_normals ? pack(0.5F * (guide.normal + Vec3{1, 1, 1})) : encode_srgb(guide.albedo);
    target.put(x, y, guide.object >= 0 ? color : Rgba{});
  }
};

}  // namespace warpglass::raytracer
