#pragma once

// Moving, turning and sizing a scene's item, by editing its keys.

#include <string>
#include <vector>

#include "compute/core/math/affine.hpp"
#include "compute/core/scene/scene.hpp"

namespace warpglass {

/// What a simulation's keys mean in space, in whichever item they apply.
struct SpatialKeys {
  std::vector<std::string> points;
  std::vector<std::string> directions;
  /// The low and high corners of a box along the axes, which turns only by right angles.
  std::pair<std::string, std::string> corners;
  /// The ends of a rod. They are among the points, and its radius is across them.
  std::pair<std::string, std::string> ends;
  std::string rotation;  ///< Euler angles in degrees.
  /// Lengths along the item's own axes: three are along x, y and z, two along x and z, and one along all.
  std::vector<std::string> sizes;
  std::string radius;
  std::string height;  ///< A length along the item's own y. The radius is then across that.
  /// A position along the axis that a choice of x, y or z names.
  std::pair<std::string, std::string> offset_and_axis;
};

struct ItemTransform {
  enum class Kind : std::uint8_t { move, turn, size };

  Kind kind = Kind::move;
  int axis = 0;
  double amount = 0;  ///< Metres, degrees or a factor.
  Vec3d pivot;

  Affine<double> map() const;
};

/// The transforms that change an item.
struct Freedom {
  bool moves = false;
  bool turns = false;
  bool sizes = false;
  bool turns_by_right_angles = false;
};

/// The entry at a path such as "object.2" or "camera", if there is one.
std::optional<Entry> item_at(const Scene& scene, std::string_view item);

Freedom freedom_of(const Entry& item, const SpatialKeys& keys);

/// A number that uses variables keeps them, and gains an offset.
void transform_item(Scene& scene, const std::string& item, const SpatialKeys& keys,
                    const ItemTransform& transform);

}  // namespace warpglass
