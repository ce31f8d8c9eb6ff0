#pragma once

#include "compute/core/device/devices.hpp"
#include "compute/fractal/direct/escape.hpp"
#include "compute/fractal/scene/fractal_view.hpp"

namespace warpglass::fractal {

struct Method {
  bool perturbs = false;
  bool in_double = false;

  bool operator==(const Method&) const = default;
};

/// The view in doubles, for direct iteration.
Plane plane_of(const FractalView& view, bool in_double, Sampling sampling = {});

/// The fastest method that gives right counts. `double_cost()` is the ratio of FP32 to FP64 throughput, and
/// is called only if it matters.
Method choose_method(const FractalView& view, double (*double_cost)());
Method choose_method(const FractalView& view, Backend backend);

}  // namespace warpglass::fractal
