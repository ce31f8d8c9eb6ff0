#include "compute/fdtd/monitors/cubic_cells.hpp"

namespace warpglass::fdtd {

CubicCells::CubicCells(const FieldModel& model, const Box& box)
    : lines_(model.lines), box_(box), counts_(box.size()), side_(model.grid.cell) {
  if (lines_.is_cubic()) {
    return;
  }
  constexpr double most_for_each_cell = 8;
  const Vec3d size = lines_.to_metres(box.high.as<double>()) - lines_.to_metres(box.low.as<double>());
  const double finest = std::min({lines_[0].smallest(), lines_[1].smallest(), lines_[2].smallest()});
  side_ = max(finest, std::cbrt(size.x * size.y * size.z / (most_for_each_cell * box.volume())));
  for (int axis = 0; axis < 3; ++axis) {
    counts_[axis] = static_cast<int>(std::ceil(size[axis] / side_ - 1e-6));
  }
}

Vec3d CubicCells::center_of(Vec3i cube) const {
  const Vec3d middle = cube.as<double>() + Vec3d{0.5, 0.5, 0.5};
  return lines_.is_cubic() ? lines_.to_metres(box_.low.as<double>() + middle)
                           : lines_.to_metres(box_.low.as<double>()) + side_ * middle;
}

std::vector<float> CubicCells::resample(std::vector<float> amounts) const {
  Vec3i shape = box_.size();
  for (int axis = 0; axis < 3 && !lines_.is_cubic(); ++axis) {
    const std::size_t inner = axis == 2 ? 1 : static_cast<std::size_t>(shape.z) * (axis == 0 ? shape.y : 1);
    const std::size_t outer = amounts.size() / inner / shape[axis];
    std::vector<float> shared(outer * counts_[axis] * inner);
    const auto place = [&](int cell) {
      return (lines_[axis].position(box_.low[axis] + cell) - lines_[axis].position(box_.low[axis])) / side_;
    };
    for (int cell = 0; cell < shape[axis]; ++cell) {
      const double low = place(cell);
      const double high = place(cell + 1);
      for (auto cube = static_cast<int>(low + 1e-6); cube < high - 1e-6 && cube < counts_[axis]; ++cube) {
        const auto share = static_cast<float>((min(high, cube + 1.0) - max(low, 1.0 * cube)) / (high - low));
        for (std::size_t row = 0; row < outer; ++row) {
          for (std::size_t i = 0; i < inner; ++i) {
            shared[(row * counts_[axis] + cube) * inner + i] +=
                share * amounts[(row * shape[axis] + cell) * inner + i];
          }
        }
      }
    }
    amounts = std::move(shared);
    shape[axis] = counts_[axis];
  }
  return amounts;
}

}  // namespace warpglass::fdtd
