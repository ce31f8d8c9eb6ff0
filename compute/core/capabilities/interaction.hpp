#pragma once

// Interfaces that a Simulation may also implement, to answer the mouse. See `Run::capability`.

#include <string>

#include "compute/core/frame.hpp"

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

  /// Takes hold of what is at a point. Returns false if nothing there can be moved.
  virtual bool grab(PicturePoint point) = 0;
  virtual void drag_to(PicturePoint point) = 0;

  /// A click is a release without a drag.
  virtual void release(bool is_click) = 0;
};

}  // namespace warpglass
