#include "compute/fdtd/monitors/lent_fields.hpp"

#include "compute/core/device/launch.hpp"

namespace warpglass::fdtd {

std::vector<ArrayView> LentFields::lend(const Fields& fields) {
  if (copy_.size() == 0 && std::ranges::count(model_.sources, Source::Kind::plane_wave, &Source::kind) > 0) {
    copy_ = Buffer<float>(queue_, field_components * fields.component_stride);
    refresh(fields);
    queue_.wait();
  }
  constexpr std::array names{"ex", "ey", "ez", "hx", "hy", "hz"};
  const Grid grid = fields.held.cut(fields.grid);
  const auto stride = [&](int axis) { return static_cast<std::int64_t>(grid.index(unit_vector<int>(axis))); };
  const float* values = copy_.size() > 0 ? copy_.data() : fields.values;
  std::vector<ArrayView> views(field_components);
  for (int which = 0; which < field_components; ++which) {
    views[which] = {std::string("/fields/") + names.at(which),
                    values + (fields.component(which) - fields.values),
                    {grid.cells.x, grid.cells.y, grid.cells.z},
                    {stride(0), stride(1), 1}};
  }
  return views;
}

void LentFields::refresh(const Fields& fields) {
  if (copy_.size() > 0) {
    const Grid grid = fields.held.cut(fields.grid);
    launch(queue_, sampling("monitors", field_components * grid.count()),
           {grid.cells.z, grid.cells.x * grid.cells.y}, CopyScattered{fields, copy_.data()});
  }
}

}  // namespace warpglass::fdtd
