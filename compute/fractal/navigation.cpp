#include "compute/fractal/navigation.hpp"

#include "compute/core/text.hpp"
#include "compute/fractal/decimal.hpp"
#include "compute/fractal/parameters.hpp"

namespace warpglass::fractal {
namespace {

/// By so many of `unit`, to the right and up.
void move_center(Scene& scene, PicturePoint by, Wide unit) {
  Subject subject = read_subject(scene);
  const Wide thousandth_of_a_pixel = subject.at_finest(subject.spacing() * 1e-3);
  subject.radius = unit;
  auto [re, im] = point_at(subject, by, thousandth_of_a_pixel);
  scene.set("view.center_re", std::move(re));
  scene.set("view.center_im", std::move(im));
}

/// Returns the radius as it was rounded.
Wide set_radius(Scene& scene, Wide radius) {
  const std::string text = decimal_text(radius, 5);
  scene.set("view.radius", text);
  return nearest_wide(text);
}

void zoom(Scene& scene, const Gesture& gesture) {
  const Wide radius = nearest_wide(scene.entry("view").text("radius"));
  const Wide widest = std::max(scaled(100.0), radius);
  const Wide zoomed =
      set_radius(scene, std::clamp(radius * (1 / gesture.amount), nearest_wide(deepest_radius), widest));
  move_center(scene, gesture.at, radius + zoomed * -1);

  // A limit that suited the whole set would soon leave the picture black.
  constexpr double past_usual_limits = 1e-5;
  if (zoomed < scaled(past_usual_limits) && !scene.entry("formula").given("auto_iterations")) {
    scene.set("formula.auto_iterations", true);
  }
}

/// Turns the picture anticlockwise. A stretch belongs to the plane, and so stays with it.
void turn(Scene& scene, double degrees) {
  const Entry view = scene.entry("view");
  const double change = view.flag("mirror") ? degrees : -degrees;
  const auto tidy = [](double angle) { return std::round(100 * std::remainder(angle, 360)) / 100 + 0.0; };
  const double before = view.number("rotation");
  const double after = tidy(before + change);
  const double stretch_angle = std::remainder(view.number("stretch_angle") + before - after, 360);
  if (view.number("stretch") != 1) {
    scene.set("view.stretch_angle", stretch_angle);
  }
  scene.set("view.rotation", after);
}

}  // namespace

std::pair<std::string, std::string> point_at(const Subject& subject, PicturePoint point, Wide resolution) {
  const Complex<double> offset = subject.axes * Complex<double>{point.x, point.y};
  return {shifted(subject.center_re, subject.radius * offset.re, resolution),
          shifted(subject.center_im, subject.radius * offset.im, resolution)};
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
                  nearest_wide(scene.entry("view").text("radius")));
      break;
  }
  return true;
}

void animate(Scene& scene, double phase) {
  const Wide radius = nearest_wide(scene.entry("view").text("radius"));
  const Wide widest = std::max(scaled(2.0), radius * 4);
  if (phase < 1) {
    set_radius(scene, wide_exp2(std::lerp(log2_of(widest), log2_of(radius), phase)));
  }
}

void switch_julia(Scene& scene, PicturePoint at, const ProgressReport& /*report*/) {
  const Subject subject = read_subject(scene);
  const Entry formula = scene.entry("formula");
  if (subject.rule.julia) {
    scene.edit("formula.kind", Value(formula.value("julia_of")));
    scene.set("view.center_re", exact_text(subject.rule.julia_c.re));
    scene.set("view.center_im", exact_text(subject.rule.julia_c.im));
    scene.set("view.radius", "0.1");
    return;
  }
  const auto [re, im] = point_at(subject, at, std::max(subject.spacing() * 0.1, scaled(1e-17)));
  const Complex<double> c{clamped(nearest_double(re), -2.0, 2.0), clamped(nearest_double(im), -2.0, 2.0)};
  const Value kind = formula.text("kind");
  scene.edit("formula.kind", "julia");
  scene.set("formula.julia_of", kind);
  scene.set("formula.julia_re", c.re);
  scene.set("formula.julia_im", c.im);
  if (dot(c, c) > square(subject.rule.escape_radius)) {
    scene.set("formula.escape_radius", 3.0);
  }
  scene.set("view.center_re", "0");
  scene.set("view.center_im", "0");
  scene.set("view.radius", "1.35");
  scene.set("view.stretch", 1.0);
}

}  // namespace warpglass::fractal
