#include "compute/cloth/scene/material.hpp"

#include <fmt/format.h>

namespace warpglass::cloth {

Material read_material(const Entry& entry) {
  const bool is_woven = entry.text("kind") != "isotropic";
  const double poisson = entry.number("poisson_ratio");
  const double warp = entry.number("youngs_modulus");
  const double weft = is_woven ? entry.number("weft_modulus") : warp;
  const double shear = is_woven ? entry.number("shear_modulus") : warp / (2 * (1 + poisson));
  const double thickness = entry.number("thickness");
  const double coupling = 1 - square(poisson) * weft / warp;
  if (!(coupling > 0.01)) {
    entry.fail("poisson_ratio",
               fmt::format("with these moduli its size must be under {:.3g}, or the fabric would "
                           "give back more energy than it takes",
                           std::sqrt(0.99 * warp / weft)));
  }
  const Symmetric3 stretching{(thickness * Vec3d{warp / coupling, weft / coupling, shear}).as<float>(),
                              {0, 0, static_cast<float>(thickness * poisson * weft / coupling)}};

  // A measured bending rigidity scales the plate's along its own axis, and the twist by the mean of the two.
  const Matrix3 plate = static_cast<float>(square(thickness) / 12) * stretching.full();
  const Numbers& measured = entry.numbers("bending_rigidity");
  Vec3 scale{measured[0] > 0 ? static_cast<float>(std::sqrt(measured[0] / plate.x.x)) : 1,
             measured[1] > 0 ? static_cast<float>(std::sqrt(measured[1] / plate.y.y)) : 1, 0};
  scale.z = std::sqrt(scale.x * scale.y);
  return {.element_material = {.stretching = stretching,
                               .thickness = static_cast<float>(thickness),
                               .strain_limit = entry.real("strain_limit"),
                               .is_woven = is_woven,
                               .law = is_woven ? SolidLaw{} : entry.choice<SolidLaw>("solid_law"),
                               .mu = static_cast<float>(shear),
                               .lambda =
                                   static_cast<float>(2 * shear * poisson / std::max(1 - 2 * poisson, 1e-3))},
          .rigidity = {scale.x * (scale * plate.x), scale.y * (scale * plate.y), scale.z * (scale * plate.z)},
          .density = entry.number("density"),
          .thickness = thickness,
          .modulus = std::max(warp, weft),
          .damping = entry.number("damping"),
          .friction = entry.real("friction"),
          .color = entry.vector("color").as<float>(),
          .stripes = entry.number("stripes")};
}

}  // namespace warpglass::cloth
