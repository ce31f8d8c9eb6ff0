#pragma once

#include "compute/core/simulation.hpp"

namespace warpglass {

/// A movement of the mouse or the keys in the viewport.
struct Gesture {
  enum class Kind : std::uint8_t { drag, secondary_drag, zoom, scroll };

  Kind kind = Kind::drag;
  PicturePoint at;
  PicturePoint moved;
  double amount = 0;  ///< A zoom's magnification, or a scroll's notches.
};

/// A Go menu command: a slow edit of the scene, at a point of the picture.
struct SceneCommand {
  std::string name;
  std::string label;  ///< The menu text, with an ampersand before its mnemonic.
  std::string shortcut;

  /// Throws RunError if there is nothing to do.
  void (*perform)(Scene&, PicturePoint, const ProgressReport&) = nullptr;
};

/// How the mouse, the keys and the Go menu move the view of a scene.
struct Navigation {
  /// Turns a gesture into edits. Returns false to leave it to the viewport, which then pans or zooms the
  /// image.
  bool (*navigate)(Scene&, const Gesture&) = [](Scene&, const Gesture&) { return false; };

  /// The scene's tables that define the view, for Back, Forward and bookmarks.
  std::vector<std::string> view_sections;

  std::vector<SceneCommand> commands;
  /// Moves the camera so that the whole scene is in view. May be null.
  void (*fit)(Scene&) = nullptr;
};

/// The type's navigation, or the defaults if it has none.
inline const Navigation& navigation_of(const SimulationType& type) {
  static const Navigation defaults;
  return type.navigation != nullptr ? *type.navigation : defaults;
}

}  // namespace warpglass
