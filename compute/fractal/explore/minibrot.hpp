#pragma once

#include "compute/core/simulation.hpp"
#include "compute/fractal/scene/fractal_view.hpp"

namespace warpglass::fractal {

struct Minibrot {
  std::string re;  ///< The coordinates of its nucleus, the point whose orbit returns to 0.
  std::string im;
  std::int64_t period = 0;
  FloatExp size;  ///< Its size relative to the whole set.
};

/// Finds the minibrot of lowest period near a point of the picture, among those that are small in it. Throws
/// RunError if there is none.
Minibrot find_minibrot(const FractalView& view, PicturePoint at, const ProgressReport& report);

void zoom_to_minibrot(Scene& scene, PicturePoint at, const ProgressReport& report);

}  // namespace warpglass::fractal
