#include "compute/raytracer/shading/bsdf.hpp"

namespace warpglass::raytracer {
namespace {

CoatAlbedo integrate_coat(float alpha, float cosine) {
  constexpr int samples = 512;
  const Vec3 view{std::sqrt(1 - square(cosine)), 0, cosine};
  CoatAlbedo sum{0, 0};
  for (int i = 0; i < samples; ++i) {
    // Hammersley's points.
    const Vec3 facet = sample_visible_normal(view, alpha, (static_cast<float>(i) + 0.5F) / samples,
                                             unit_float(reversed_bits(i)) + 0.5F / samples);
    if (const Vec3 light = reflect(view, facet); light.z > 0) {
      const float grazing = schlick_weight(dot(view, facet));
      sum.by_reflectance += smith_g1(light.z, alpha) * (1 - grazing) / samples;
      sum.by_grazing += smith_g1(light.z, alpha) * grazing / samples;
    }
  }
  return sum;
}

}  // namespace

const std::vector<CoatAlbedo>& coat_albedos() {
  static const std::vector<CoatAlbedo> table = [] {
    constexpr int side = CoatAlbedo::side;
    const auto squared_share = [](int index) { return square(static_cast<float>(index) / (side - 1)); };
    std::vector<CoatAlbedo> values(square(side));
    for (int i = 0; i < square(side); ++i) {
      values[i] =
          integrate_coat(max(squared_share(i / side), narrowest_alpha), max(squared_share(i % side), 1e-4F));
    }
    return values;
  }();
  return table;
}

}  // namespace warpglass::raytracer
