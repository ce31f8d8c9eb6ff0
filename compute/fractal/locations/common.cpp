#include "compute/fractal/locations/common.hpp"

#include <fmt/format.h>

#include "compute/core/text.hpp"
#include "compute/fractal/fractal.hpp"
#include "compute/fractal/math/big_float.hpp"
#include "compute/fractal/math/decimal.hpp"
#include "compute/fractal/scene/parameters.hpp"

namespace warpglass::fractal {
namespace {

/// Converts between a zoom and a radius. Fifteen digits make the round trip exact for a short decimal.
std::string two_over(const std::string& decimal) {
  return decimal_text(scaled(2.0) / nearest_floatexp(decimal), 15);
}

}  // namespace

Scene scene_from(const std::string& path) {
  Scene scene(type());
  scene.source = path;
  scene.set("view.center_re", "0");
  scene.set("view.radius", "2");
  return scene;
}

void set_zoom(Scene& scene, const std::string& zoom, const SourceLocation& place, const std::string& key) {
  constexpr long bits = 64;
  const bool is_number = zoom.size() <= longest_decimal && is_decimal(zoom);
  const BigFloat value(is_number ? zoom : "0", bits);
  if (mpfr_cmp_d(value, 2 / largest_coordinate) < 0 ||
      mpfr_greater_p(value, BigFloat(scaled(2.0), bits) / BigFloat(deepest_radius, bits)) != 0) {
    throw InputError(place, key,
                     fmt::format("expected a number from {} to {}, not {}", 2 / largest_coordinate,
                                 two_over(deepest_radius), in_quotes(zoom)));
  }
  scene.set("view.radius", two_over(zoom), place);
}

std::string zoom_of(const Scene& scene) {
  return two_over(scene.entry("view").text("radius"));
}

void set_orientation(Scene& scene, double rotation, bool mirror, double stretch, double stretch_angle,
                     const SourceLocation& place) {
  scene.set("view.rotation", std::remainder(rotation, 360) + 0.0, place);
  scene.set("view.mirror", mirror, place);
  scene.set("view.stretch", stretch, place);
  scene.set("view.stretch_angle", stretch == 1 ? 0 : std::remainder(stretch_angle, 360) + 0.0, place);
}

void set_law(Scene& scene, FormulaSpec law, const SourceLocation& place) {
  constexpr std::array kinds{"mandelbrot", "burning_ship", "tricorn"};
  scene.set("formula.kind", kinds.at(static_cast<std::size_t>(law.fold)), place);
  scene.set("formula.power", static_cast<double>(law.power), place);
}

FormulaSpec law_to_save(const Scene& scene, const char* program) {
  const IterationRule rule = read_view(scene).rule;
  if (rule.julia) {
    scene.entry("formula").fail("kind",
                                fmt::format("{} has no Julia sets; save this one as a scene", program));
  }
  return rule.law;
}

void note_unsupported(Scene& scene, const std::vector<std::string>& settings) {
  if (!settings.empty()) {
    scene.notes.push_back(
        {{scene.source},
         "",
         fmt::format("these settings are not supported, and were left out: {}", fmt::join(settings, ", "))});
  }
}

}  // namespace warpglass::fractal
