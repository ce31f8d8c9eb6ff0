#include <fmt/format.h>

#include "compute/fractal/decimal.hpp"
#include "compute/fractal/palettes.hpp"
#include "compute/fractal/parameters.hpp"

namespace warpglass::fractal {
namespace {

/// Exact at right angles, so that a row on the real axis stays on it.
Complex<double> direction_at(double degrees) {
  const double quarters = std::round(degrees / 90);
  const double rest = (degrees - 90 * quarters) * pi / 180;
  const int turns = (static_cast<int>(quarters) % 4 + 4) % 4;
  return Complex<double>{std::cos(rest), std::sin(rest)} * raised(Complex<double>{0, 1}, 4 + turns);
}

Matrix<double> read_axes(const Entry& view) {
  const auto rotation = [](double degrees) { return Matrix<double>::multiplying_by(direction_at(degrees)); };
  Matrix<double> axes{1, 0, 0, view.flag("mirror") ? -1.0 : 1.0};
  if (const double stretch = view.number("stretch"); stretch != 1) {
    const double angle = view.number("stretch_angle");
    axes = rotation(angle) * Matrix<double>{stretch, 0, 0, 1 / stretch} * rotation(-angle) * axes;
  }
  return rotation(view.number("rotation")) * axes;
}

Rule read_rule(const Entry& formula) {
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

Subject read_subject(const Scene& scene) {
  const Entry view = scene.entry("view");
  return {.center_re = view.text("center_re"),
          .center_im = view.text("center_im"),
          .radius = nearest_wide(view.text("radius")),
          .axes = read_axes(view),
          .width = scene.entry("image").integer("width"),
          .height = scene.entry("image").integer("height"),
          .rule = read_rule(scene.entry("formula"))};
}

Settings read_settings(const Scene& scene) {
  const Entry color = scene.entry("color");
  const Subject subject = read_subject(scene);
  const std::string& palette = color.text("palette");
  return {.plane = plane_of(subject, choose_method(subject, Backend::cpu).in_double),
          .coloring = {.smooth = color.flag("smooth"),
                       .density = color.real("density"),
                       .offset = color.real("offset"),
                       .interior = encode_srgb(color.vector("interior").as<float>()),
                       .scale = color.choice<ColorScale>("scale"),
                       .outline = color.real("outline"),
                       .relief = color.real("relief"),
                       .light = direction_at(color.number("light_angle")).as<float>(),
                       .log_power = std::log(static_cast<float>(subject.rule.law.power))},
          .palette = palette,
          .subject = subject,
          .colors = palette == "custom" ? cyclic_gradient(color.numbers("stops"), palette_size)
                                        : palette_colors(palette),
          .samples = scene.entry("image").integer("samples"),
          .previews_julia = !subject.rule.julia && scene.entry("formula").flag("julia_preview")};
}

std::vector<Problem> check(const Scene& scene) {
  const Entry view = scene.entry("view");
  for (const char* key : {"center_re", "center_im", "radius"}) {
    if (std::abs(nearest_double(view.text(key))) > largest_coordinate) {
      view.fail(key, fmt::format("expected a size of at most {}", largest_coordinate));
    }
  }

  const std::string& radius = view.text("radius");
  if (radius.starts_with('-') || radius.find_first_of("123456789") >= radius.find_first_of("eE")) {
    view.fail("radius", "expected a number above 0");
  }
  if (nearest_wide(radius) < nearest_wide(deepest_radius)) {
    view.fail("radius", fmt::format("expected {} or more", deepest_radius));
  }
  const Entry formula = scene.entry("formula");
  const Rule rule = read_rule(formula);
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
