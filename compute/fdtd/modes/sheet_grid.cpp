#include "compute/fdtd/modes/sheet_grid.hpp"

namespace warpglass::fdtd {

SheetGrid::SheetGrid(const FieldModel& stepped, int source)
    : model(stepped),
      axis(stepped.sources[source].port.axis),
      sign(stepped.sources[source].port.sign),
      box{component_max(stepped.sources[source].port.nodes.low, stepped.folding.first()),
          component_min(stepped.sources[source].port.nodes.high, stepped.folding.last)} {
  for (const int direction : {0, 1}) {
    wraps.at(direction) =
        model.grid.periodic[across(direction)] && cells(direction) == model.grid.cells[across(direction)];
  }
}

Vec3i SheetGrid::stored_node(int index) const {
  const Vec3i own = node(index);
  return {own.x % model.grid.cells.x, own.y % model.grid.cells.y, own.z % model.grid.cells.z};
}

double SheetGrid::span(int node, int direction, bool of_cell) const {
  return model.lines.spacing().span(
      across(direction), 2 * (box.low[across(direction)] + offset(node, direction)) + (of_cell ? 1 : 0));
}

}  // namespace warpglass::fdtd
