#pragma once

#include "compute/core/parameter.hpp"
#include "compute/fdtd/gprmax/commands.hpp"

namespace warpglass::fdtd::gprmax {

/// What `inf` stands for in a point's coordinates.
enum class PointRole : std::uint8_t {
  lower,           ///< The domain's low end.
  upper,           ///< Its high end.
  lower_in_plane,  ///< The same two, but the plane of the fields along the invariant axis.
  upper_in_plane,
  single,  ///< That plane too, and otherwise the end that its sign names.
};

/// A model's cells, and how gprMax puts points on their nodes. A two-dimensional model has one cell along its
/// invariant axis for TM. For TE it has two, and its fields lie on the plane between them.
class Domain {
 public:
  /// `mode` is null without a #domain_mode. Throws InputError.
  Domain(const Command& size, const Command& spacing, const Command* mode);

  Vec3d sides() const { return sides_; }
  Vec3i cells() const { return cells_; }

  /// -1 for a model in three dimensions.
  int invariant_axis() const { return invariant_axis_; }
  bool is_te() const { return is_te_; }

  /// A length in whole cells. Half a cell rounds towards zero, after the same division as gprMax's.
  Vec3i in_cells(Vec3d lengths) const;

  /// The nearest node to the three values from `first` on. These throw InputError.
  Vec3i node(const Command& command, std::size_t first, PointRole role) const;
  Vec3i node_inside(const Command& command, std::size_t first, PointRole role) const;

  /// In metres, without the rounding that arithmetic leaves, which a form would show.
  Numbers position(Vec3d place) const;
  Numbers position(Vec3i node) const { return position(node.as<double>()); }

 private:
  Vec3d sides_;
  Vec3i cells_;
  int invariant_axis_ = -1;
  bool is_te_ = false;
};

}  // namespace warpglass::fdtd::gprmax
