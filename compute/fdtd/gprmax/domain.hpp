#pragma once

#include "compute/core/scene/parameter.hpp"
#include "compute/fdtd/gprmax/commands.hpp"

namespace warpglass::fdtd::gprmax {

/// What `inf` stands for in a point's coordinates.
enum class PointRole : std::uint8_t {
  lower,  ///< The domain's low end.
  upper,  ///< The domain's high end.
  /// The low or the high end, except that along the invariant axis it is the plane of the fields.
  lower_in_plane,
  upper_in_plane,
  /// The plane of the fields along the invariant axis, and otherwise the end that its sign names.
  single,
};

/// A gprMax domain, and how gprMax snaps points to its nodes. A 2-D model has one cell along its invariant
/// axis for TM. For TE it has two, and its fields lie on the plane between them.
class Domain {
 public:
  /// `mode` is null without a #domain_mode. Throws InputError.
  Domain(const Command& size, const Command& spacing, const Command* mode);

  Vec3d sides() const { return sides_; }
  Vec3i cells() const { return cells_; }

  /// The invariant axis of a 2-D model, or -1 in 3-D.
  int invariant_axis() const { return invariant_axis_; }
  bool is_te() const { return is_te_; }

  /// A length in whole cells. Half a cell rounds towards zero, after the same division as gprMax's.
  Vec3i in_cells(Vec3d lengths) const;

  /// The nearest node to the three values from `first` on. These throw InputError.
  Vec3i node(const Command& command, std::size_t first, PointRole role) const;
  Vec3i node_inside(const Command& command, std::size_t first, PointRole role) const;

  /// A position in metres, rounded to hide the floating-point noise that a form would show.
  Numbers position(Vec3d place) const;
  Numbers position(Vec3i node) const { return position(node.as<double>()); }

 private:
  Vec3d sides_;
  Vec3i cells_;
  int invariant_axis_ = -1;
  bool is_te_ = false;
};

}  // namespace warpglass::fdtd::gprmax
