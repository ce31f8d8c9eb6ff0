#pragma once

#include "compute/fdtd/monitors/recorder.hpp"
#include "compute/fdtd/scene/model.hpp"

namespace warpglass::fdtd {

/// Copies the held planes of the stored fields, without the plane waves.
struct CopyScattered {
  Fields fields;
  float* copy;

  WG_HOST_DEVICE void operator()(int z, int row) const {
    const Vec3i node{fields.held.global(row / fields.grid.cells.y), row % fields.grid.cells.y, z};
    for (int which = 0; which < field_components; ++which) {
      copy[fields.component(which) - fields.values + fields.index(node)] =
          fields.stored(which, node) + fields.incident.added(which, node, {}, which < 3 ? 0 : -1, false);
    }
  }
};

/// The Yee arrays that a program may read: the scattered field, staggered, with H in V/m and half a time step
/// behind E. The grid holds the total field, so under plane waves they are a copy, made from the first time
/// that they are lent.
class LentFields {
 public:
  LentFields(const FieldModel& model, Queue& queue) : model_(model), queue_(queue) {}

  std::vector<ArrayView> lend(const Fields& fields);

  /// Brings the copy up to date, if there is one.
  void refresh(const Fields& fields);

 private:
  const FieldModel& model_;
  Queue& queue_;
  Buffer<float> copy_;
};

}  // namespace warpglass::fdtd
