#pragma once

#include "compute/core/devices.hpp"
#include "compute/fractal/escape.hpp"
#include "compute/fractal/subject.hpp"

namespace warpglass::fractal {

struct Method {
  bool perturbs = false;
  bool in_double = false;

  bool operator==(const Method&) const = default;
};

/// The subject in doubles, for direct iteration.
Plane plane_of(const Subject& subject, bool in_double, Sampling sampling = {});

/// The fastest way that gives right counts, where a double's arithmetic takes `double_cost()` times a
/// float's. That is asked only if it matters.
Method choose_method(const Subject& subject, double (*double_cost)());
Method choose_method(const Subject& subject, Backend backend);

}  // namespace warpglass::fractal
