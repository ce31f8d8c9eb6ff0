#pragma once

#include "compute/io/model/model.hpp"

namespace warpglass::raytracer {

struct Texel {
  Vec3 color;
  float alpha = 0;
};

/// A texture that is filtered in software, so that both back ends agree. Supersampling takes the place of a
/// mipmap.
struct Texture {
  const Rgba* pixels = nullptr;
  int width = 0;
  int height = 0;
  const float* levels = nullptr;  ///< The linear value of each of a channel's 256 levels.
  TextureUse use;

  WG_HOST_DEVICE Texel at(float u, float v) const {
    constexpr float farthest = 1e9F;
    const float inset = use.is_blocky ? 0 : 0.5F;
    const float x =
        clamped(dot(use.to_u, {u, v, 1}) * static_cast<float>(width) - inset, -farthest, farthest);
    const float y =
        clamped(dot(use.to_v, {u, v, 1}) * static_cast<float>(height) - inset, -farthest, farthest);
    const float right = use.is_blocky ? 0 : x - std::floor(x);
    const float below = use.is_blocky ? 0 : y - std::floor(y);
    const auto column = static_cast<int>(std::floor(x));
    const auto row = static_cast<int>(std::floor(y));
    const Rgba* upper = pixels + static_cast<std::size_t>(wrapped(row, height, use.wrap_v)) * width;
    const Rgba* lower = pixels + static_cast<std::size_t>(wrapped(row + 1, height, use.wrap_v)) * width;
    const int first = wrapped(column, width, use.wrap_u);
    const int second = wrapped(column + 1, width, use.wrap_u);

    Texel sum;
    const auto add = [&](Rgba pixel, float weight) {
      sum.color += weight * Vec3{levels[pixel.r], levels[pixel.g], levels[pixel.b]};
      sum.alpha += weight * static_cast<float>(pixel.a) * (1.0F / 255);
    };
    add(upper[first], (1 - right) * (1 - below));
    add(upper[second], right * (1 - below));
    add(lower[first], (1 - right) * below);
    add(lower[second], right * below);
    return sum;
  }

 private:
  WG_HOST_DEVICE static int wrapped(int index, int size, Wrap wrap) {
    if (index >= 0 && index < size) {
      return index;
    }
    if (wrap == Wrap::clamp) {
      return index < 0 ? 0 : size - 1;
    }
    const int period = wrap == Wrap::repeat ? size : 2 * size;
    index %= period;
    index += index < 0 ? period : 0;
    return index < size ? index : period - 1 - index;
  }
};

}  // namespace warpglass::raytracer
