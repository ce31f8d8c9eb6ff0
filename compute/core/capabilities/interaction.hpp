#pragma once

// Optional interfaces of a Simulation, for mouse input. See `Run::capability`.

#include <string>

#include "compute/core/graphics/frame.hpp"
#include "compute/core/scene/scene.hpp"

namespace warpglass {

class Pickable {
 public:
  virtual ~Pickable() = default;

  /// The scene's item that is seen at a point, such as "object.2", or an empty string.
  virtual std::string pick(PicturePoint point) = 0;
};

class Previewable {
 public:
  virtual ~Previewable() = default;

  /// A small image about a point of the frame, to show beside the cursor. It may be empty.
  virtual Image preview(PicturePoint point) = 0;
};

class Draggable {
 public:
  virtual ~Draggable() = default;

  /// Starts dragging what is at a point. Returns false if nothing there can be moved.
  virtual bool grab(PicturePoint point) = 0;
  virtual void drag_to(PicturePoint point) = 0;

  /// Ends the drag. A click is a release without any movement.
  /// Returns the scene with the edit that this amounts to, if there is one. The run already follows it.
  virtual std::optional<Scene> release(bool is_click) = 0;
};

}  // namespace warpglass
