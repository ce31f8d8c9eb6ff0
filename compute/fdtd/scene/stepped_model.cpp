#include "compute/fdtd/scene/model.hpp"

namespace warpglass::fdtd {

Grid stepped_grid(Grid whole, const Folding& folding) {
  Grid grid = whole;
  const Vec3i high_layers = whole.high_layers() + folding.magnetic_high.as<int>();
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_halved = folding.parity[axis] != 0;
    // A ghost cell counts as a layer, so that it lies outside the interior.
    grid.layers[axis] = (is_halved ? 0 : whole.layers[axis]) + folding.first()[axis];
    grid.periodic[axis] = whole.periodic[axis] && !is_halved;
  }
  grid.extra_layers = high_layers - grid.layers;
  grid.set_cells(folding.last + folding.magnetic_high.as<int>());
  return grid;
}

FieldModel stepped_model(const FieldModel& whole) {
  const Folding& folding = whole.folding;
  FieldModel model = whole;
  model.monitors.clear();
  model.grid = stepped_grid(whole.grid, folding);

  std::array<Axis, 3> axes;
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_same = model.grid.cells[axis] == whole.grid.cells[axis] && folding.shift[axis] == 0;
    axes.at(axis) =
        is_same ? whole.lines[axis] : whole.lines[axis].part(folding.shift[axis], model.grid.cells[axis]);
  }
  model.lines = GridLines(std::move(axes), model.grid.cell);
  for (int axis = 0; axis < 3; ++axis) {
    if (folding.magnetic_low[axis]) {
      model.lines.halve_span(axis, 1);
    }
    if (folding.magnetic_high[axis]) {
      model.lines.halve_span(axis, folding.last[axis]);
    }
  }

  const auto move = [&]<class T>(Bounds<T>& box) {
    box = {box.low - folding.shift.as<T>(), box.high - folding.shift.as<T>()};
  };
  for (Object& object : model.objects) {
    move(object.bounds);
  }
  for (Source& source : model.sources) {
    move(source.port.nodes);
  }
  for (LumpedElement& element : model.elements) {
    move(element.gap.nodes);
  }
  return model;
}

}  // namespace warpglass::fdtd
