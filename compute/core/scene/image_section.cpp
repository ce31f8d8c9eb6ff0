#include "compute/core/scene/image_section.hpp"

#include <fmt/format.h>

namespace warpglass {
namespace {

Parameter side(const char* key, const char* label, double initial) {
  return {.key = key,
          .label = label,
          .type = Type::integer,
          .initial = initial,
          .unit = "px",
          .range = {1, largest_picture_side},
          .help = fmt::format("The picture's {}.", key)};
}

std::string size_that_fits(const Scene& scene, double share) {
  const Entry image = scene.entry("image");
  return fmt::format("About {:.0f}×{:.0f} fits.", std::floor(image.number("width") * std::sqrt(share)),
                     std::floor(image.number("height") * std::sqrt(share)));
}

}  // namespace

Section image_section() {
  return {.key = "image",
          .label = "Image",
          .parameters = {side("width", "Width", 1280), side("height", "Height", 720)}};
}

void resize_image(Scene& scene, int width, int height) {
  scene.set("image.width", static_cast<double>(width));
  scene.set("image.height", static_cast<double>(height));
}

Footprint image_footprint(const Scene& scene, double working_bytes, double result_bytes) {
  const Entry image = scene.entry("image");
  const int width = image.integer("width");
  const int height = image.integer("height");
  const double pixels = 1.0 * width * height;
  return {.working_bytes = pixels * (working_bytes + sizeof(Rgba)),
          .host_bytes = pixels * (result_bytes + sizeof(Rgba)),
          .blame = image.diagnostic(width >= height ? "width" : "height",
                                    fmt::format("an image of {}×{} pixels", width, height)),
          .advice = size_that_fits};
}

}  // namespace warpglass
