#pragma once

#include "compute/core/design/shapes.hpp"
#include "compute/core/design/transform.hpp"
#include "compute/core/simulation.hpp"

namespace warpglass {

/// What the window needs to build a simulation's scenes in 3D.
struct Design {
  /// The scene's shapes. Unless `is_valid`, any of its values may be wrong. May be null.
  SceneGeometry (*geometry)(const Scene&, bool is_valid) = nullptr;
  SpatialKeys keys;

  /// Whether a run is over so soon that each edit may start one.
  bool (*is_quick)(const Scene&, bool on_gpu) = [](const Scene&, bool) { return true; };
  /// Whether the scene's picture is best seen in the geometry view.
  bool (*is_spatial)(const Scene&) = [](const Scene&) { return false; };
  /// Replaces the defaults that an item has just got for `keys` with values that fit the rest of the scene.
  /// Any of the scene's values may be wrong.
  void (*adapt_defaults)(Scene&, const Entry& item, const std::vector<std::string>& keys) =
      [](Scene&, const Entry&, const std::vector<std::string>&) {};
};

/// The type's design support, or the defaults if it has none.
inline const Design& design_of(const SimulationType& type) {
  static const Design defaults;
  return type.design != nullptr ? *type.design : defaults;
}

/// An interface for a Simulation whose picture can sit in the geometry view. See `Run::capability`.
class Spatial {
 public:
  virtual ~Spatial() = default;

  /// As `Simulation::layout` and `draw`, for a picture whose notes place its parts in space.
  virtual FrameLayout spatial_layout() const = 0;
  virtual FrameNotes draw_spatial(const FrameTarget& target) = 0;
};

}  // namespace warpglass
