#include <fmt/format.h>

#include "compute/fractal/color/palettes.hpp"
#include "compute/fractal/math/decimal.hpp"
#include "compute/fractal/scene/parameters.hpp"

namespace warpglass::fractal {
namespace {

/// The unit vector at an angle. It is exact at right angles, so that a row on the real axis stays on it.
Complex<double> direction_at(double degrees) {
  const double quarters = std::round(degrees / 90);
  const double rest = (degrees - 90 * quarters) * pi / 180;
  const int turns = (static_cast<int>(quarters) % 4 + 4) % 4;
  return Complex<double>{std::cos(rest), std::sin(rest)} * raised(Complex<double>{0, 1}, 4 + turns);
}

Matrix<double> read_axes(const Entry& view_entry) {
  const auto rotation = [](double degrees) { return Matrix<double>::multiplying_by(direction_at(degrees)); };
  Matrix<double> axes{1, 0, 0, view_entry.flag("mirror") ? -1.0 : 1.0};
  if (const double stretch = view_entry.number("stretch"); stretch != 1) {
    const double angle = view_entry.number("stretch_angle");
    axes = rotation(angle) * Matrix<double>{stretch, 0, 0, 1 / stretch} * rotation(-angle) * axes;
  }
  return rotation(view_entry.number("rotation")) * axes;
}

IterationRule read_rule(const Entry& formula) {
  const bool julia = formula.text("kind") == "julia";
  const std::string& family = formula.text(julia ? "julia_of" : "kind");
  const Fold other = family == "tricorn" ? Fold::tricorn : Fold::burning_ship;
  return {.law = {family == "mandelbrot" ? Fold::none : other, formula.integer("power")},
          .julia = julia,
          .julia_c = {formula.number("julia_re"), formula.number("julia_im")},
          .limit = static_cast<std::int64_t>(formula.number("max_iterations")),
          .raises_limit = formula.flag("auto_iterations"),
          .escape_radius = formula.number("escape_radius"),
          .precision = formula.choice<Precision>("precision"),
          .shortcuts = formula.flag("shortcuts"),
          .approximation = formula.flag("approximation")};
}

}  // namespace

FractalView read_view(const Scene& scene) {
  const Entry view_entry = scene.entry("view");
  return {.center_re = view_entry.text("center_re"),
          .center_im = view_entry.text("center_im"),
          .radius = nearest_floatexp(view_entry.text("radius")),
          .axes = read_axes(view_entry),
          .width = scene.entry("image").integer("width"),
          .height = scene.entry("image").integer("height"),
          .rule = read_rule(scene.entry("formula"))};
}

FractalSettings read_settings(const Scene& scene) {
  const Entry color = scene.entry("color");
  const FractalView view = read_view(scene);
  const std::string& palette = color.text("palette");
  return {.plane = plane_of(view, choose_method(view, Backend::cpu).in_double),
          .coloring = {.smooth = color.flag("smooth"),
                       .density = color.real("density"),
                       .offset = color.real("offset"),
                       .interior = encode_srgb(color.vector("interior").as<float>()),
                       .scale = color.choice<ColorScale>("scale"),
                       .outline = color.real("outline"),
                       .relief = color.real("relief"),
                       .light = direction_at(color.number("light_angle")).as<float>(),
                       .log_power = std::log(static_cast<float>(view.rule.law.power))},
          .palette = palette,
          .view = view,
          .colors = palette == "custom" ? cyclic_gradient(color.numbers("stops"), palette_size)
                                        : palette_colors(palette),
          .samples = scene.entry("image").integer("samples"),
          .previews_julia = !view.rule.julia && scene.entry("formula").flag("julia_preview")};
}

std::vector<Diagnostic> check(const Scene& scene) {
  const Entry view_entry = scene.entry("view");
  for (const char* key : {"center_re", "center_im", "radius"}) {
    if (std::abs(nearest_double(view_entry.text(key))) > largest_coordinate) {
      view_entry.fail(key, fmt::format("expected a size of at most {}", largest_coordinate));
    }
  }

  const std::string& radius = view_entry.text("radius");
  if (radius.starts_with('-') || radius.find_first_of("123456789") >= radius.find_first_of("eE")) {
    view_entry.fail("radius", "expected a number above 0");
  }
  if (nearest_floatexp(radius) < nearest_floatexp(deepest_radius)) {
    view_entry.fail("radius", fmt::format("expected {} or more", deepest_radius));
  }
  const Entry formula = scene.entry("formula");
  const IterationRule rule = read_rule(formula);
  if (rule.julia && norm(rule.julia_c) > square(rule.escape_radius)) {
    formula.fail("escape_radius",
                 fmt::format("expected at least the size of c, {:.4f}, or escaped orbits could return",
                             std::sqrt(norm(rule.julia_c)) + 5e-5));
  }
  const Entry color = scene.entry("color");
  if (color.text("palette") == "custom" && color.numbers("stops").empty()) {
    color.fail("stops", "expected at least one row");
  }
  return {};
}

}  // namespace warpglass::fractal
