#include "compute/core/graphics/color.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace warpglass {
namespace {

Vec3 oklab(Oklch color) {
  const float hue = color.hue_degrees * pi_f / 180;
  return {color.lightness, color.chroma * std::cos(hue), color.chroma * std::sin(hue)};
}

Vec3 linear_from_oklab(Vec3 lab) {
  const Vec3 roots{dot(lab, {1, 0.39633778F, 0.21580376F}), dot(lab, {1, -0.10556135F, -0.06385417F}),
                   dot(lab, {1, -0.08948418F, -1.29148555F})};
  const Vec3 cones = roots * roots * roots;
  return {dot(cones, {4.07674166F, -3.30771159F, 0.23096993F}),
          dot(cones, {-1.26843800F, 2.60975740F, -0.34131940F}),
          dot(cones, {-0.00419609F, -0.70341861F, 1.70761470F})};
}

}  // namespace

std::vector<Rgba> gradient(const std::vector<Oklch>& stops, int size) {
  const int spans = static_cast<int>(stops.size()) - 1;
  std::vector<Rgba> colors(size);
  for (int i = 0; i < size; ++i) {
    const float position = static_cast<float>(i * spans) / static_cast<float>(size - 1);
    const int span = min(static_cast<int>(position), spans - 1);
    const Vec3 lab = mix(oklab(stops[span]), oklab(stops[span + 1]), position - static_cast<float>(span));
    colors[i] = encode_srgb(linear_from_oklab(lab));
  }
  return colors;
}

std::vector<Rgba> cyclic_gradient(const std::vector<double>& stops, int size) {
  struct Stop {
    double position;
    Vec3 color;
  };
  std::vector<Stop> cycle;
  for (std::size_t i = 0; i + 3 < stops.size(); i += 4) {
    cycle.push_back(
        {stops[i], unpack(encode_srgb(Vec3d{stops[i + 1], stops[i + 2], stops[i + 3]}.as<float>()))});
  }
  std::stable_sort(cycle.begin(), cycle.end(),
                   [](const Stop& a, const Stop& b) { return a.position < b.position; });
  const Stop first = cycle.front();
  cycle.insert(cycle.begin(), {cycle.back().position - 1, cycle.back().color});
  cycle.push_back({first.position + 1, first.color});

  std::vector<Rgba> colors(size);
  std::size_t next = 1;
  for (int i = 0; i < size; ++i) {
    const double position = 1.0 * i / size;
    while (cycle[next].position <= position) {
      ++next;
    }
    const Stop& before = cycle[next - 1];
    const double share = (position - before.position) / (cycle[next].position - before.position);
    colors[i] = pack(mix(before.color, cycle[next].color, static_cast<float>(share)));
  }
  return colors;
}

std::string series_color(std::size_t index) {
  constexpr std::array colors{"#3d8fe0", "#e69f00", "#12a884", "#cc79a7", "#d55e00",
                              "#6cc4ee", "#8d7ae0", "#b5b537", "#8a93a3"};
  if (index < colors.size()) {
    return colors.at(index);
  }
  // Further hues are a golden angle apart, in turn darker and lighter than those above.
  const auto turn = static_cast<float>(index - colors.size());
  const Rgba color =
      encode_srgb(linear_from_oklab(oklab({index % 2 == 1 ? 0.52F : 0.8F, 0.11F, 10 + 137.508F * turn})));
  return fmt::format("#{:02x}{:02x}{:02x}", color.r, color.g, color.b);
}

const std::vector<Rgba>& sequential_color_map() {
  static const auto colors = gradient({{0.16F, 0.04F, 285},
                                       {0.32F, 0.14F, 300},
                                       {0.48F, 0.17F, 345},
                                       {0.64F, 0.18F, 30},
                                       {0.80F, 0.15F, 70},
                                       {0.96F, 0.10F, 105}},
                                      color_map_size);
  return colors;
}

const std::vector<Rgba>& diverging_color_map() {
  static const auto colors = gradient({{0.92F, 0.06F, 205},
                                       {0.68F, 0.13F, 240},
                                       {0.44F, 0.13F, 262},
                                       {0.20F, 0, 0},
                                       {0.44F, 0.13F, 25},
                                       {0.68F, 0.16F, 50},
                                       {0.92F, 0.10F, 92}},
                                      color_map_size);
  return colors;
}

}  // namespace warpglass
