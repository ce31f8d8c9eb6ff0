#pragma once

#include <optional>
#include <string>

#include "compute/fdtd/scene/model.hpp"

namespace warpglass::fdtd {

/// Whether an object is a flat layer that runs out through all four walls beside an axis.
bool is_endless_layer(const FieldModel& model, const Object& object, int axis);

/// The axis across the model's endless layers or its ground wall, or -1 if it is in free space.
int ground_axis(const FieldModel& model);

/// A box around the sources, and the objects other than endless layers. It may stand on a ground.
Box enclosure(const FieldModel& model);

// Why the box cannot give these results, or nothing if it can.
std::optional<std::string> why_no_far_field(const FieldModel& model);
std::optional<std::string> why_no_cross_section(const FieldModel& model);

}  // namespace warpglass::fdtd
