#include "compute/fractal/explore/julia_preview.hpp"

#include "compute/fractal/render/renderer.hpp"

namespace warpglass::fractal {

Image julia_preview(const FractalSettings& settings, Complex<double> c) {
  const FractalSettings small{.coloring = {.interior = settings.coloring.interior},
                              .view = {.center_re = "0",
                                       .center_im = "0",
                                       .radius = scaled(1.35),
                                       .width = 240,
                                       .height = 180,
                                       .rule = {.law = settings.view.rule.law,
                                                .julia = true,
                                                .julia_c = c,
                                                .limit = 300,
                                                .escape_radius = std::max(2.0, std::sqrt(dot(c, c)))}},
                              .colors = settings.colors};
  const auto queue = Queue::create(Backend::cpu);
  Renderer renderer(*queue, small, small.view.height);
  renderer.begin(small.view);
  renderer.finish([](double /*fraction*/) {});

  Image image{small.view.width, small.view.height};
  image.pixels.resize(static_cast<std::size_t>(image.width) * image.height);
  renderer.draw({image.width, image.height, image.pixels.data()});
  return image;
}

}  // namespace warpglass::fractal
