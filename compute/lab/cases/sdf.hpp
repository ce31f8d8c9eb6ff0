#pragma once

// Sphere tracing of one ball, of radius 40 and seen from 100 away, coloured by its normal.

#include "compute/core/graphics/frame.hpp"
#include "compute/lab/measure/comparison.hpp"

namespace warpglass::lab::sdf {

inline constexpr int max_steps = 100;
inline constexpr float radius = 40;
inline constexpr float background = 0.2F;

WG_HOST_DEVICE inline Vec3 eye() {
  return {0, 0, -100};
}

WG_HOST_DEVICE inline Vec3 direction_through(int column, int row, int width, int height) {
  const float scale = 0.57735027F / static_cast<float>(height);  // tan 30°
  return normalized(Vec3{scale * static_cast<float>(width - 1 - 2 * column),
                         scale * static_cast<float>(height - 1 - 2 * row), 1});
}

struct Marched {
  Vec3 place;
  bool hit;
  int steps;

  WG_HOST_DEVICE Vec3 color() const {
    return hit ? 0.5F * (normalized(place) + Vec3{1, 1, 1}) : Vec3{background, background, background};
  }
};

WG_HOST_DEVICE inline Marched march_as_asked(Vec3 direction) {
  float travelled = 0;
  float distance = 0;
  int steps = 0;
  for (; steps < max_steps; ++steps) {
    distance = length(eye() + travelled * direction) - radius;
    travelled += 0.999 * distance;
  }
  return {eye() + travelled * direction, distance < 0.001, steps};
}

WG_HOST_DEVICE inline Marched march_in_float(Vec3 direction) {
  float travelled = 0;
  float distance = 0;
  int steps = 0;
  for (; steps < max_steps; ++steps) {
    distance = length(eye() + travelled * direction) - radius;
    travelled += 0.999F * distance;
  }
  return {eye() + travelled * direction, distance < 0.001F, steps};
}

WG_HOST_DEVICE inline Marched march_until_done(Vec3 direction) {
  float travelled = 0;
  float distance = 1;
  int steps = 0;
  for (; steps < max_steps && distance >= 0.001F && travelled < 200; ++steps) {
    distance = length(eye() + travelled * direction) - radius;
    travelled += 0.999F * distance;
  }
  return {eye() + travelled * direction, distance < 0.001F, steps};
}

enum class Marcher : std::uint8_t { as_asked, in_float, until_done };

/// Four floats.
struct alignas(16) Texel {
  Vec3 color;
  float alpha = 1;
};

/// `target` holds Texels if `floats` says so.
void march_on_gpu(Queue& queue, Marcher marcher, bool floats, const PictureTarget& target);

/// Makes textures of two pictures, and returns what launches the kernel that adds them.
std::function<void(const PictureTarget&)> add_on_gpu(Queue& queue, const Texel* a, const Texel* b, int width,
                                                     int height);

Comparison adding_comparison(Workbench& bench, int width, int height);
void measure(Workbench& bench, Case& into);

}  // namespace warpglass::lab::sdf
