#include "compute/fractal/parameters.hpp"

#include <fmt/format.h>

#include <limits>

#include "compute/core/image_section.hpp"
#include "compute/fractal/decimal.hpp"
#include "compute/fractal/palettes.hpp"

namespace warpglass::fractal {
namespace {

enum class Precision : std::uint8_t { automatic, single, twice };

/// Rounding along an orbit acts like moving its sample by a few units in the last place. With this many
/// units to a pixel, the counts are those of a sample within about a thousandth of a pixel.
constexpr double units_for_right_counts = 2048;
constexpr double units_for_distinct_pixels = 2;

template <class T>
double units_in_a_pixel(const Plane& plane) {
  const double size = std::max({1.0, std::abs(plane.center.re), std::abs(plane.center.im)});
  return plane.spacing / (size * std::numeric_limits<T>::epsilon());
}

Section view_section() {
  return {.key = "view",
          .label = "View",
          .live = true,
          .parameters = {
              {.key = "center_re",
               .label = "Centre, real",
               .type = Type::decimal,
               .initial = "-0.5",
               .help = "The real part at the middle of the picture. Every digit is kept."},
              {.key = "center_im",
               .label = "Centre, imaginary",
               .type = Type::decimal,
               .initial = "0",
               .help = "The imaginary part at the middle of the picture. The axis points up."},
              {.key = "radius",
               .label = "Radius",
               .type = Type::decimal,
               .initial = "1.5",
               .help = "Half the picture's height, in the complex plane."},
          }};
}

Section formula_section() {
  const Condition for_julia{"kind", {"julia"}};
  return {
      .key = "formula",
      .label = "Formula",
      .live = true,
      .parameters = {
          {.key = "kind",
           .label = "Kind",
           .type = Type::choice,
           .initial = "mandelbrot",
           .choices = {"mandelbrot", "julia"},
           .help = "Mandelbrot starts z at 0 and takes c from the pixel; Julia starts z at the pixel."},
          {.key = "julia_re",
           .label = "c, real",
           .initial = -0.8,
           .range = {-2, 2},
           .when = for_julia,
           .slider = Slider::linear,
           .help = "The real part of the Julia set's constant."},
          {.key = "julia_im",
           .label = "c, imaginary",
           .initial = 0.156,
           .range = {-2, 2},
           .when = for_julia,
           .slider = Slider::linear,
           .help = "The imaginary part of the Julia set's constant."},
          {.key = "max_iterations",
           .label = "Iteration limit",
           .type = Type::integer,
           .initial = 1000.0,
           .range = {1, 1e9},
           .help = "A point that has not escaped by then counts as inside the set."},
          {.key = "escape_radius",
           .label = "Escape radius",
           .initial = 2.0,
           .range = {2, 1e9},
           .help = "A point escapes when the size of z passes this."},
          {.key = "precision",
           .label = "Precision",
           .type = Type::choice,
           .initial = "auto",
           .choices = {"auto", "float", "double"},
           .help = "Auto uses float while it resolves a thousandth of a pixel, and double beyond."},
          {.key = "shortcuts",
           .label = "Shortcuts",
           .type = Type::flag,
           .initial = true,
           .help = "Skip the two largest bulbs, and orbits that repeat exactly. The counts stay the same."},
      }};
}

Section color_section() {
  return {.key = "color",
          .label = "Colour",
          .live = true,
          .parameters = {
              {.key = "palette",
               .label = "Palette",
               .type = Type::choice,
               .initial = "harbor",
               .choices = palette_names(),
               .help = "The colours that escape times cycle through."},
              {.key = "smooth",
               .label = "Smooth",
               .type = Type::flag,
               .initial = true,
               .help = "Colour by the continuous escape time, without bands."},
              {.key = "density",
               .label = "Density",
               .initial = 1.0,
               .range = {0.01, 100},
               .slider = Slider::logarithmic,
               .help = "How fast the palette cycles. At 1, the first cycle takes 100 iterations."},
              {.key = "offset",
               .label = "Offset",
               .initial = 0.0,
               .range = {0, 1},
               .slider = Slider::linear,
               .help = "Turns the palette by a share of its cycle."},
              {.key = "interior",
               .label = "Interior",
               .type = Type::color,
               .initial = Numbers{0, 0, 0},
               .range = {0, 1},
               .help = "The colour of points that do not escape."},
          }};
}

}  // namespace

std::vector<Section> sections() {
  return {view_section(), formula_section(), color_section(), image_section()};
}

Settings read_settings(const Scene& scene) {
  const Entry view = scene.entry("view");
  const Entry formula = scene.entry("formula");
  const Entry color = scene.entry("color");
  const Entry image = scene.entry("image");

  Plane plane{.width = image.integer("width"),
              .height = image.integer("height"),
              .center = {nearest_double(view.text("center_re")), nearest_double(view.text("center_im"))},
              .spacing = 2 * nearest_double(view.text("radius")) / image.number("height"),
              .formula = formula.choice<Formula>("kind"),
              .julia_c = {formula.number("julia_re"), formula.number("julia_im")},
              .max_iterations = formula.integer("max_iterations"),
              .escape_radius = formula.number("escape_radius"),
              .shortcuts = formula.flag("shortcuts")};
  const auto precision = formula.choice<Precision>("precision");
  plane.needs_double = precision == Precision::automatic
                           ? units_in_a_pixel<float>(plane) < units_for_right_counts
                           : precision == Precision::twice;

  return {.plane = plane,
          .coloring = {color.flag("smooth"), color.real("density"), color.real("offset"),
                       encode_srgb(color.vector("interior").as<float>())},
          .palette = color.text("palette")};
}

double smallest_radius(const Plane& plane) {
  Plane unit = plane;
  unit.spacing = 1;
  return 0.5 * plane.height * units_for_distinct_pixels / units_in_a_pixel<double>(unit);
}

std::vector<Problem> check(const Scene& scene) {
  const Entry view = scene.entry("view");
  const Entry formula = scene.entry("formula");
  for (const char* key : {"center_re", "center_im", "radius"}) {
    if (std::abs(nearest_double(view.text(key))) > largest_coordinate) {
      view.fail(key, fmt::format("expected a size of at most {}", largest_coordinate));
    }
  }

  const std::string& radius = view.text("radius");
  if (radius.starts_with('-') || radius.find_first_of("123456789") >= radius.find_first_of("eE")) {
    view.fail("radius", "expected a number above 0");
  }
  const Plane plane = read_settings(scene).plane;
  if (nearest_double(view.text("radius")) < smallest_radius(plane)) {
    view.fail("radius",
              fmt::format("expected {:.1e} or more: below that, doubles cannot tell the pixels apart",
                          1.05 * smallest_radius(plane)));
  }
  if (plane.formula == Formula::julia && norm(plane.julia_c) > square(plane.escape_radius)) {
    formula.fail("escape_radius",
                 fmt::format("expected at least the size of c, {:.4f}, or escaped orbits could return",
                             std::sqrt(norm(plane.julia_c)) + 5e-5));
  }

  if (!plane.needs_double && units_in_a_pixel<float>(plane) < units_for_right_counts) {
    return {formula.problem("precision", "float is too coarse at this zoom, so some counts will be wrong")};
  }
  if (units_in_a_pixel<double>(plane) < units_for_right_counts) {
    return {view.problem("radius", "this zoom is near the limit of doubles, so some counts will be wrong")};
  }
  return {};
}

}  // namespace warpglass::fractal
