#include "compute/fractal/scene/parameters.hpp"

#include "compute/core/scene/image_section.hpp"
#include "compute/fractal/color/palettes.hpp"

namespace warpglass::fractal {
namespace {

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
               .help = "Half the picture's height, in the complex plane. It may be as small as 1e-99000."},
              {.key = "rotation",
               .label = "Rotation",
               .initial = 0.0,
               .unit = "°",
               .range = {-180, 180},
               .slider = Slider::linear,
               .help = "The angle from the real axis to the picture's right, anticlockwise. Shift and the "
                       "wheel turn it."},
              {.key = "mirror",
               .label = "Mirror",
               .type = Type::flag,
               .initial = false,
               .help = "Swaps the picture's top and bottom."},
              {.key = "stretch",
               .label = "Stretch",
               .initial = 1.0,
               .range = {1e-9, 1e9},
               .help = "Shows so many times more of the plane along one direction, and less across it. It "
                       "undoes the skew of a deep Burning Ship."},
              {.key = "stretch_angle",
               .label = "Stretch angle",
               .initial = 0.0,
               .unit = "°",
               .range = {-180, 180},
               .help = "That direction, from the picture's right towards the imaginary axis."},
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
           .choices = {"mandelbrot", "julia", "burning_ship", "tricorn"},
           .help =
               "Julia starts z at the pixel. The others start z at 0 and take c from the pixel. Before each "
               "iteration the Burning Ship makes both parts of z positive, and the Tricorn conjugates it."},
          {.key = "power",
           .label = "Power",
           .type = Type::integer,
           .initial = 2.0,
           .range = {2, highest_power},
           .help = "Each iteration raises z to this power, and adds c."},
          {.key = "julia_of",
           .label = "Julia set of",
           .type = Type::choice,
           .initial = "mandelbrot",
           .choices = {"mandelbrot", "burning_ship", "tricorn"},
           .when = for_julia,
           .help = "The formula that the Julia set iterates."},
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
          {.key = "julia_preview",
           .label = "Julia preview",
           .type = Type::flag,
           .initial = false,
           .when = {"kind", {"mandelbrot", "burning_ship", "tricorn"}},
           .help = "In the window, shows the Julia set of the point under the cursor."},
          {.key = "max_iterations",
           .label = "Iteration limit",
           .type = Type::integer,
           .initial = 1000.0,
           .range = {1, highest_limit},
           .help = "A point that has not escaped by then counts as inside the set."},
          {.key = "auto_iterations",
           .label = "Raise the limit",
           .type = Type::flag,
           .initial = false,
           .help = "Raises the limit for as long as that changes the picture. If it is left out, zooming "
                   "deep turns it on."},
          {.key = "escape_radius",
           .label = "Escape radius",
           .initial = 2.0,
           .range = {2, largest_escape_radius},
           .help = "A point escapes when the size of z passes this."},
          {.key = "precision",
           .label = "Precision",
           .type = Type::choice,
           .initial = "auto",
           .choices = {"auto", "float", "double"},
           .help = "The arithmetic of each pixel. Either reaches any depth; auto takes the faster on this "
                   "device."},
          {.key = "shortcuts",
           .label = "Shortcuts",
           .type = Type::flag,
           .initial = true,
           .help =
               "Skip the main cardioid, the period-2 bulb, and periodic orbits. The counts stay the same."},
          {.key = "approximation",
           .label = "Approximation",
           .type = Type::flag,
           .initial = true,
           .help = "Bilinear approximation (BLA): in a deep view, skip the iterations in which a pixel's "
                   "perturbation is linear."},
      }};
}

Section color_section() {
  std::vector<std::string> palettes = palette_names();
  palettes.emplace_back("custom");
  return {
      .key = "color",
      .label = "Colour",
      .live = true,
      .parameters = {
          {.key = "palette",
           .label = "Palette",
           .type = Type::choice,
           .initial = "harbor",
           .choices = palettes,
           .help = "The colours that escape times cycle through."},
          {.key = "stops",
           .label = "Gradient",
           .type = Type::rows,
           .initial = Numbers{0, 0.002, 0.005, 0.05, 0.3, 0.02, 0.25, 0.6, 0.55, 0.95, 0.95, 0.9, 0.8, 0.9,
                              0.3, 0.01},
           .range = {0, 1},
           .length = 4,
           .when = {"palette", {"custom"}},
           .help = "Rows of a position in the cycle, and a linear red, green and blue.",
           .is_gradient = true},
          {.key = "scale",
           .label = "Cycle by",
           .type = Type::choice,
           .initial = "root",
           .choices = {"root", "linear", "logarithm", "distance"},
           .help =
               "The palette follows this function of the escape time, or the estimated distance to the set."},
          {.key = "smooth",
           .label = "Smooth",
           .type = Type::flag,
           .initial = true,
           .help = "Colour by the continuous escape time, without bands."},
          {.key = "density",
           .label = "Density",
           .initial = 1.0,
           .range = color_densities,
           .slider = Slider::logarithmic,
           .help = "How fast the palette cycles. At 1, the first cycle takes about 100 iterations, or 255 "
                   "pixels of distance."},
          {.key = "offset",
           .label = "Offset",
           .initial = 0.0,
           .range = {0, 1},
           .slider = Slider::linear,
           .help = "Turns the palette by a fraction of its cycle."},
          {.key = "outline",
           .label = "Outline",
           .initial = 0.0,
           .unit = "px",
           .range = {0, 8},
           .slider = Slider::linear,
           .help =
               "Darkens what is within this estimated distance of the set, which draws its finest threads."},
          {.key = "relief",
           .label = "Relief",
           .initial = 0.0,
           .range = {0, 1},
           .slider = Slider::linear,
           .help = "Lights the escape time as a slope."},
          {.key = "light_angle",
           .label = "Light from",
           .initial = 135.0,
           .unit = "°",
           .range = {0, 360},
           .slider = Slider::linear,
           .help = "Anticlockwise from the picture's right."},
          {.key = "interior",
           .label = "Interior",
           .type = Type::color,
           .initial = Numbers{0, 0, 0},
           .range = {0, 1},
           .help = "The colour of points that do not escape."},
      }};
}

Section sampled_image_section() {
  Section image = image_section();
  image.parameters.push_back(
      {.key = "samples",
       .label = "Samples",
       .type = Type::integer,
       .initial = 1.0,
       .range = {1, max_samples},
       .help =
           "For each pixel. The first is at its centre, and gives /iterations; the others are jittered."});
  return image;
}

}  // namespace

std::vector<Section> sections() {
  return {view_section(), formula_section(), color_section(), sampled_image_section()};
}

}  // namespace warpglass::fractal
