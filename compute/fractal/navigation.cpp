#include "compute/fractal/navigation.hpp"

#include <fmt/format.h>

#include "compute/fractal/decimal.hpp"
#include "compute/fractal/parameters.hpp"

namespace warpglass::fractal {
namespace {

void move_center(Scene& scene, Complex<double> shift, double radius) {
  const Entry view = scene.entry("view");
  const double thousandth_of_a_pixel = 2e-3 * radius / scene.entry("image").number("height");
  scene.set("view.center_re", shifted(view.text("center_re"), shift.re, thousandth_of_a_pixel));
  scene.set("view.center_im", shifted(view.text("center_im"), shift.im, thousandth_of_a_pixel));
}

/// Returns the radius as it was rounded.
double set_radius(Scene& scene, double radius) {
  const std::string text = fmt::format("{:.5g}", radius);
  scene.set("view.radius", text);
  return nearest_double(text);
}

}  // namespace

bool navigate(Scene& scene, const Gesture& gesture) {
  const double radius = nearest_double(scene.entry("view").text("radius"));
  if (gesture.kind == Gesture::Kind::zoom) {
    constexpr double widest = 100;
    const double narrowest = 1.1 * smallest_radius(read_settings(scene).plane);
    const double zoomed =
        set_radius(scene, clamped(radius / gesture.amount, narrowest, std::max(widest, radius)));
    move_center(scene, {gesture.at.x * (radius - zoomed), gesture.at.y * (radius - zoomed)}, zoomed);
  } else {
    move_center(scene, {-gesture.moved.x * radius, -gesture.moved.y * radius}, radius);
  }
  return true;
}

void animate(Scene& scene, double phase) {
  const double radius = nearest_double(scene.entry("view").text("radius"));
  const double widest = std::max(2.0, 4 * radius);
  if (phase < 1) {
    set_radius(scene, widest * std::pow(radius / widest, phase));
  }
}

}  // namespace warpglass::fractal
