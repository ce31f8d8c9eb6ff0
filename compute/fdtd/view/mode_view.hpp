#pragma once

#include "compute/fdtd/modes/port_modes.hpp"
#include "compute/fdtd/view/painters.hpp"

namespace warpglass::fdtd {

/// Pictures of the mode ports' transverse E at the middle of their bands, each scaled to its own peak.
class ModeView {
 public:
  ModeView(const FieldModel& model, const PortModes& modes, Queue& queue);

  bool empty() const { return pictures_.empty(); }
  /// The pictures in rows. The notes also place them in space.
  FrameLayout layout() const { return layout_; }
  FrameNotes draw(const PictureTarget& target, bool is_spatial);

 private:
  struct Picture {
    Buffer<SliceCell> cells;
    PlacedSlice placed;
  };

  void add_picture(const FieldModel& model, const Port& port, const PortMode& mode, double frequency);

  Queue& queue_;
  std::vector<Picture> pictures_;
  FrameLayout layout_;
  std::string caption_;
  Buffer<Rgba> colors_;
};

}  // namespace warpglass::fdtd
