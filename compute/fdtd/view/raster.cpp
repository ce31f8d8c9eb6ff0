#include "compute/fdtd/view/raster.hpp"

namespace warpglass::fdtd {

RasterStorage::RasterStorage(const FieldModel& model, int max_count, Queue& queue) {
  const Bounds<double> region = model.region();
  const int stride = divide_rounding_up(max_component(model.grid.interior()), max_count);
  for (int axis = 0; axis < 3; ++axis) {
    const Axis& lines = model.lines[axis];
    const double size = region.size()[axis];
    int& count = raster_.counts[axis];
    count = model.lines.is_uniform()
                ? divide_rounding_up(model.grid.interior()[axis], stride)
                : static_cast<int>(std::ceil(
                      size / max(0.5 * model.grid.cell, max_component(region.size()) / max_count) - 1e-6));
    sides_[axis] = model.lines.is_uniform() ? stride * lines.width(0) : size / count;
    std::vector<float> places;
    for (int half = 0; half <= 2 * count; ++half) {
      const double place = model.lines.is_uniform()
                               ? model.grid.layers[axis] + 0.5 * half * stride
                               : lines.place(region.low[axis] + 0.5 * half * sides_[axis]);
      places.push_back(static_cast<float>(place));
    }
    places_.at(axis) = Buffer<float>(queue, places);
    raster_.places.at(axis) = places_.at(axis).data();
  }
}

int max_slice_pixels(const FieldModel& model) {
  constexpr int on_graded_grid = 512;
  const int cells = max_component(model.grid.interior());
  return model.lines.is_uniform() ? cells : max(on_graded_grid, min(cells, 4 * on_graded_grid));
}

}  // namespace warpglass::fdtd
