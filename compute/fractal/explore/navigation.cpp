#include "compute/fractal/explore/navigation.hpp"

#include "compute/core/text.hpp"
#include "compute/fractal/math/decimal.hpp"
#include "compute/fractal/scene/parameters.hpp"

namespace warpglass::fractal {
namespace {

/// Moves the centre by a multiple of `unit`, to the right and up.
void move_center(Scene& scene, PicturePoint by, FloatExp unit) {
  FractalView view = read_view(scene);
  const FloatExp thousandth_of_a_pixel = view.at_finest(view.spacing() * 1e-3);
  view.radius = unit;
  auto [re, im] = point_at(view, by, thousandth_of_a_pixel);
  scene.set("view.center_re", std::move(re));
  scene.set("view.center_im", std::move(im));
}

/// Returns the radius as it was rounded.
FloatExp set_radius(Scene& scene, FloatExp radius) {
  const std::string text = decimal_text(radius, 5);
  scene.set("view.radius", text);
  return nearest_floatexp(text);
}

void zoom(Scene& scene, const Gesture& gesture) {
  const FloatExp radius = nearest_floatexp(scene.entry("view").text("radius"));
  const FloatExp widest = std::max(scaled(100.0), radius);
  const FloatExp zoomed =
      set_radius(scene, std::clamp(radius * (1 / gesture.amount), nearest_floatexp(deepest_radius), widest));
  move_center(scene, gesture.at, radius + zoomed * -1);

  // Past this radius the iteration limit becomes automatic, since the default would leave the picture black.
  constexpr double automatic_limit_radius = 1e-5;
  if (zoomed < scaled(automatic_limit_radius) && !scene.entry("formula").given("auto_iterations")) {
    scene.set("formula.auto_iterations", true);
  }
}

/// Rotates the picture anticlockwise. A stretch belongs to the plane, and so rotates with it.
void turn(Scene& scene, double degrees) {
  const Entry view_entry = scene.entry("view");
  const double change = view_entry.flag("mirror") ? degrees : -degrees;
  const auto tidy = [](double angle) { return std::round(100 * std::remainder(angle, 360)) / 100 + 0.0; };
  const double before = view_entry.number("rotation");
  const double after = tidy(before + change);
  const double stretch_angle = std::remainder(view_entry.number("stretch_angle") + before - after, 360);
  if (view_entry.number("stretch") != 1) {
    scene.set("view.stretch_angle", stretch_angle);
  }
  scene.set("view.rotation", after);
}

}  // namespace

std::pair<std::string, std::string> point_at(const FractalView& view, PicturePoint point,
                                             FloatExp resolution) {
  const Complex<double> offset = view.axes * Complex<double>{point.x, point.y};
  return {shifted(view.center_re, view.radius * offset.re, resolution),
          shifted(view.center_im, view.radius * offset.im, resolution)};
}

bool navigate(Scene& scene, const Gesture& gesture) {
  constexpr double degrees_a_notch = 5;
  switch (gesture.kind) {
    case Gesture::Kind::zoom:
      zoom(scene, gesture);
      break;
    case Gesture::Kind::scroll:
      turn(scene, degrees_a_notch * gesture.amount);
      break;
    case Gesture::Kind::drag:
    case Gesture::Kind::secondary_drag:
      move_center(scene, {-gesture.moved.x, -gesture.moved.y},
                  nearest_floatexp(scene.entry("view").text("radius")));
      break;
  }
  return true;
}

void animate(Scene& scene, double phase) {
  const FloatExp radius = nearest_floatexp(scene.entry("view").text("radius"));
  const FloatExp widest = std::max(scaled(2.0), radius * 4);
  if (phase < 1) {
    set_radius(scene, wide_exp2(std::lerp(log2_of(widest), log2_of(radius), phase)));
  }
}

void switch_julia(Scene& scene, PicturePoint at, const ProgressReport& /*report*/) {
  const FractalView view = read_view(scene);
  const Entry formula = scene.entry("formula");
  if (view.rule.julia) {
    scene.edit("formula.kind", Value(formula.value("julia_of")));
    scene.set("view.center_re", exact_text(view.rule.julia_c.re));
    scene.set("view.center_im", exact_text(view.rule.julia_c.im));
    scene.set("view.radius", "0.1");
    return;
  }
  const auto [re, im] = point_at(view, at, std::max(view.spacing() * 0.1, scaled(1e-17)));
  const Complex<double> c{clamped(nearest_double(re), -2.0, 2.0), clamped(nearest_double(im), -2.0, 2.0)};
  const Value kind = formula.text("kind");
  scene.edit("formula.kind", "julia");
  scene.set("formula.julia_of", kind);
  scene.set("formula.julia_re", c.re);
  scene.set("formula.julia_im", c.im);
  if (dot(c, c) > square(view.rule.escape_radius)) {
    scene.set("formula.escape_radius", 3.0);
  }
  scene.set("view.center_re", "0");
  scene.set("view.center_im", "0");
  scene.set("view.radius", "1.35");
  scene.set("view.stretch", 1.0);
}

}  // namespace warpglass::fractal
