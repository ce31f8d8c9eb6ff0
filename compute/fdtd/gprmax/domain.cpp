#include "compute/fdtd/gprmax/domain.hpp"

#include <fmt/format.h>

#include <cmath>

#include "compute/core/text.hpp"

namespace warpglass::fdtd::gprmax {
namespace {

/// 1 for inf, -1 for -inf, and else 0.
int infinity_at(const Command& command, std::size_t index) {
  const double value = parse_number(command.words.at(index)).value_or(0);
  return std::isinf(value) ? static_cast<int>(std::copysign(1.0, value)) : 0;
}

int round_half_down(double value) {
  return static_cast<int>(std::copysign(std::ceil(min(std::abs(value), 1e6) - 0.5), value));
}

std::string mode_of(const Command* mode) {
  if (mode == nullptr) {
    return "";
  }
  const std::string name = lower_case(mode->text);
  if (name != "tm" && name != "te" && name != "3d") {
    mode->fail("expected TM, TE or 3D, not " + in_quotes(mode->text));
  }
  return name;
}

}  // namespace

Domain::Domain(const Command& size, const Command& spacing, const Command* mode) {
  spacing.expect({3}, "three sides");
  size.expect({3}, "three sides");
  sides_ = spacing.vector(0);
  if (!(max_component(-sides_) < 0)) {
    spacing.fail("each side must be above zero");
  }
  const std::string name = mode_of(mode);
  is_te_ = name == "te";

  int endless = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_endless = infinity_at(size, axis) > 0;
    endless += is_endless ? 1 : 0;
    cells_[axis] = is_endless ? (is_te_ ? 2 : 1) : round_half_down(size.number(axis) / sides_[axis]);
    invariant_axis_ = is_endless || (cells_[axis] == 1 && invariant_axis_ < 0) ? axis : invariant_axis_;
  }
  if (max_component(-cells_) >= 0) {
    size.fail("each side must be a cell or more");
  }
  if (endless > 1 || (!name.empty() && endless != (name == "3d" ? 0 : 1))) {
    size.fail("a model in two dimensions has inf along one axis, and one in three along none");
  }
}

Vec3i Domain::in_cells(Vec3d lengths) const {
  return {round_half_down(lengths.x / sides_.x), round_half_down(lengths.y / sides_.y),
          round_half_down(lengths.z / sides_.z)};
}

Vec3i Domain::node(const Command& command, std::size_t first, PointRole role) const {
  const bool is_in_plane = role != PointRole::lower && role != PointRole::upper;
  const bool is_upper = role == PointRole::upper || role == PointRole::upper_in_plane;
  Vec3i node;
  for (int axis = 0; axis < 3; ++axis) {
    const int infinity = infinity_at(command, first + axis);
    if (infinity == 0) {
      node[axis] = round_half_down(command.number(first + axis) / sides_[axis]);
    } else if (invariant_axis_ < 0) {
      command.fail("inf is a coordinate only in a model of two dimensions");
    } else if (is_in_plane && axis == invariant_axis_) {
      node[axis] = is_te_ ? 1 : 0;
    } else {
      node[axis] = is_upper || (role == PointRole::single && infinity > 0) ? cells_[axis] : 0;
    }
  }
  if (is_te_) {
    const int plane = is_in_plane ? 1 : (is_upper ? 2 : 0);
    if (node[invariant_axis_] != plane) {
      command.fail(fmt::format("nothing in a TE model may vary along {}; write inf for that coordinate",
                               "xyz"[invariant_axis_]));
    }
  }
  return node;
}

Vec3i Domain::node_inside(const Command& command, std::size_t first, PointRole role) const {
  const Vec3i found = node(command, first, role);
  if (max_component(-found) > 0 || max_component(found - cells_) > 0) {
    command.fail(fmt::format("the point from value {} on is outside the domain", first + 1));
  }
  return found;
}

Numbers Domain::position(Vec3d place) const {
  Numbers numbers(3);
  for (int axis = 0; axis < 3; ++axis) {
    const double exact = sides_[axis] * place[axis];
    numbers[axis] = parse_number(fmt::format("{:.14g}", exact)).value_or(exact);
  }
  return numbers;
}

}  // namespace warpglass::fdtd::gprmax
