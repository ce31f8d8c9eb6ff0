#pragma once

// Kernels that accumulate samples into the film, and that render its arbitrary output variables (AOVs).

#include "compute/core/device/launch.hpp"
#include "compute/raytracer/shading/batch.hpp"

namespace warpglass::raytracer {

/// Adds a batch's samples to its pixels, in order. Returns the sums of the pixels' variance and luminance.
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

/// A pixel's AOVs: what the ray through its centre hits.
struct alignas(16) Aov {
  Vec3 normal;  ///< The outward normal.
  float depth = no_hit;
  Vec3 albedo;
  int object = -1;
};

struct AimAtCenters {
  Batch batch;  ///< A batch of one sample a pixel, with no jitter and no lens.
  Ray* rays;

  WG_HOST_DEVICE void operator()(int place) const { rays[place] = batch.first_ray(place, {}); }
};

struct RecordAovs {
  SceneData scene_data;
  Batch batch;
  const Ray* rays;
  const Hit* hits;
  Region covered;  ///< The region that `aovs` covers.
  Aov* aovs;

  WG_HOST_DEVICE void operator()(int place) const {
    const Batch::Pixel at = batch.pixel(place);
    Aov aov;
    if (const Hit hit = hits[place]; hit.found()) {
      const SurfaceInteraction interaction = interaction_at(scene_data, rays[place], hit);
      aov = {interaction.outward, hit.distance, interaction.material_values.color, scene_data.object_at(hit)};
    }
    aovs[static_cast<std::size_t>(at.row - covered.top) * covered.width + at.column - covered.left] = aov;
  }
};

/// The value that a view shows in false colour: a pixel's cost if there are costs, and else its depth.
struct FalseColorSource {
  const Aov* aovs;
  const float* costs;
  int width;

  WG_HOST_DEVICE float at(int x, int y) const {
    const std::size_t index = static_cast<std::size_t>(y) * width + x;
    return costs != nullptr ? costs[index] : aovs[index].depth;
  }
};

/// Returns the count of the finite values, and the sums of their logarithms and of those squared.
struct MeasureFalseColor {
  FalseColorSource shown;

  WG_HOST_DEVICE Totals operator()(int x, int y) const {
    const float value = shown.at(x, y);
    return value > 0 && value < no_hit ? Totals{{1, std::log(value), square(double{std::log(value)})}, value}
                                       : Totals{};
  }
};

struct PaintFalseColor {
  FalseColorSource shown;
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

struct PaintAovs {
  const Aov* aovs;
  bool shows_normals;
  PictureTarget target;

  WG_HOST_DEVICE void operator()(int x, int y) const {
    const Aov aov = aovs[static_cast<std::size_t>(y) * target.width + x];
    const Rgba color = shows_normals ? pack(0.5F * (aov.normal + Vec3{1, 1, 1})) : encode_srgb(aov.albedo);
    target.put(x, y, aov.object >= 0 ? color : Rgba{});
  }
};

}  // namespace warpglass::raytracer
