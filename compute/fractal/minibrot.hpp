#pragma once

#include "compute/core/simulation.hpp"
#include "compute/fractal/subject.hpp"

namespace warpglass::fractal {

struct Minibrot {
  std::string re;  ///< Of its nucleus, the point whose orbit returns to 0.
  std::string im;
  std::int64_t period = 0;
  Wide size;  ///< Against the whole set's.
};

/// The one of lowest period near a point of the picture, of those that are small in it. Throws RunError if
/// there is none.
Minibrot find_minibrot(const Subject& subject, PicturePoint at, const ProgressReport& report);

void zoom_to_minibrot(Scene& scene, PicturePoint at, const ProgressReport& report);

}  // namespace warpglass::fractal
