#include "compute/raytracer/shading/albedo_tables.hpp"

#include <map>
#include <mutex>

#include "compute/core/device/parallel.hpp"
#include "compute/raytracer/shading/bsdf.hpp"

namespace warpglass::raytracer {
namespace {

/// The inverse of `albedo_coordinate`, by bisection.
float cosine_at(float coordinate, float alpha) {
  float low = 0;
  float high = 1;
  for (int step = 0; step < 40; ++step) {
    const float middle = 0.5F * (low + high);
    (albedo_coordinate(middle, alpha) < coordinate ? low : high) = middle;
  }
  return max(high, 1e-6F);
}

/// Averages `integrand(view, alpha, u, v)` over Hammersley's points, at each node of a table.
template <class Integrand>
AlbedoTable tabulate(int samples, const Integrand& integrand) {
  constexpr int stride = albedo_columns + 1;
  std::vector<Albedos> nodes(std::size_t{stride} * (albedo_rows + 1));
  parallel_for(std::ssize(nodes), stride, [&](std::int64_t begin, std::int64_t end) {
    for (auto node = static_cast<int>(begin); node < end; ++node) {
      const auto [row, column] = std::div(node, stride);
      const float alpha = max(square(static_cast<float>(row) / albedo_rows), narrowest_alpha);
      const float cosine = cosine_at(static_cast<float>(column) / albedo_columns, alpha);
      const Vec3 view{std::sqrt(1 - square(cosine)), 0, cosine};
      const float share = 1 / static_cast<float>(samples);
      for (int i = 0; i < samples; ++i) {
        const Albedos value = integrand(view, alpha, (static_cast<float>(i) + 0.5F) * share,
                                        unit_float(reversed_bits(i)) + 0.5F * share);
        nodes[node] = {nodes[node].first + share * value.first, nodes[node].second + share * value.second};
      }
    }
  });
  AlbedoTable table(albedo_table_cells);
  for (int cell = 0; cell < albedo_table_cells; ++cell) {
    const int node = cell / albedo_columns * stride + cell % albedo_columns;
    table[cell] = {nodes[node], nodes[node + 1], nodes[node + stride], nodes[node + stride + 1]};
  }
  return table;
}

/// The share of light that leaves unmasked, on the side that `cosine` is measured from.
float escaping(float cosine, float alpha) {
  return cosine > 0 ? smith_g1(cosine, alpha) : 0;
}

}  // namespace

const AlbedoTable& ggx_albedos() {
  static const AlbedoTable table = tabulate(512, [](Vec3 view, float alpha, float u, float v) {
    const Vec3 facet = sample_visible_normal(view, alpha, u, v);
    const float leaves = escaping(reflect(view, facet).z, alpha);
    const float grazing = schlick_weight(dot(view, facet));
    return Albedos{leaves * (1 - grazing), leaves * grazing};
  });
  return table;
}

const AlbedoTable& sheen_albedos() {
  static const AlbedoTable table = tabulate(1024, [](Vec3 view, float alpha, float u, float v) {
    // The lobe lies near the horizon, so the samples crowd there.
    const Vec3 light = on_circle(std::sqrt(1 - square(square(u))), 0.5F * v, square(u));
    return Albedos{4 * u * light.z * sheen_factor(view, light, max(alpha, narrowest_sheen))};
  });
  return table;
}

const AlbedoTable& glass_albedos(float ior) {
  static std::mutex mutex;
  static std::map<float, AlbedoTable> tables;
  if (const std::lock_guard lock(mutex); tables.contains(ior)) {
    return tables.at(ior);
  }
  AlbedoTable table = tabulate(1024, [ior](Vec3 view, float alpha, float u, float v) {
    const Vec3 facet = sample_visible_normal(view, alpha, u, v);
    const float reflected = escaping(reflect(view, facet).z, alpha);
    const auto albedo = [&](float ratio) {
      const Refraction refraction = refract(view, facet, ratio);
      return refraction.reflectance * reflected +
             (1 - refraction.reflectance) * escaping(-refraction.direction.z, alpha);
    };
    return Albedos{albedo(1 / ior), albedo(ior)};
  });
  const std::lock_guard lock(mutex);
  return tables.try_emplace(ior, std::move(table)).first->second;
}

float tabulated_ior(float ior) {
  constexpr float steps = 128;  // in each doubling of the distance from 1
  const float above = max(ior, 1 / ior) - 1;
  const float step = std::exp2(std::floor(std::log2(max(above, 1e-3F)))) / steps;
  const float near = 1 + step * std::round(above / step);
  return ior < 1 ? 1 / near : near;
}

}  // namespace warpglass::raytracer
