#pragma once

#include "compute/core/capabilities/navigation.hpp"
#include "compute/core/simulation.hpp"
#include "compute/fdtd/monitors/receivers.hpp"
#include "compute/fdtd/view/volume_painters.hpp"

namespace warpglass::fdtd {

/// A scroll moves the slice by a cell a notch, and a drag turns the volume. Other gestures are left to the
/// viewport.
bool navigate(Scene& scene, const Gesture& gesture);

/// The picture: a slice, a volume rendering, three slices beside one, or a slice beside a scan's traces.
class View {
 public:
  /// The data to draw.
  struct ViewInputs {
    const Fields& fields;
    Overlay sar;
    double time;
    int trace;
  };

  View(const Scene& scene, const FieldModel& model, const Receivers& receivers, Queue& queue);

  void apply(const Scene& scene);
  void rewind();
  bool shows_sar() const { return settings_.quantity == Quantity::sar; }

  FrameLayout layout() const;
  FrameNotes draw(const ViewInputs& inputs, const PictureTarget& target);

  /// The same for the geometry view: the slices side by side, or the volume's texels.
  FrameLayout spatial_layout() const;
  FrameNotes draw_spatial(const ViewInputs& inputs, const PictureTarget& target);

  /// The value at a point of the last picture drawn.
  std::string inspect(PicturePoint point) const;
  void add_results(const ViewInputs& inputs, Results& results);

 private:
  enum class Layout : std::uint8_t { slice, all, volume, scan };

  struct ViewSettings {
    Layout layout = Layout::slice;
    Quantity quantity = Quantity::e_abs;
    bool total = true;
    int normal = 0;
    Vec3d positions;
    bool decibels = false;
    double range = 0;
    double azimuth = 0;
    double elevation = 0;
  };

  int columns(int normal) const { return pixels_.raster().counts[next_axis(normal)]; }
  int rows(int normal) const { return pixels_.raster().counts[last_axis(normal)]; }
  double aspect(int normal) const {
    return pixels_.sides()[last_axis(normal)] / pixels_.sides()[next_axis(normal)];
  }
  double depth(int normal) const;
  bool has_slice(int normal) const;
  bool has_volume() const { return settings_.layout == Layout::all || settings_.layout == Layout::volume; }

  /// A panel's rectangle. The slices are 0 to 2, by their normals, and the volume or the B-scan is 3.
  PixelRect panel(int index, int width, int height) const;

  // These return the largest magnitude that they sampled.
  float sample_slice(const DisplayedField& shown, int normal);
  float sample_volume(const DisplayedField& shown, int trace);

  double top_of_scale(double peak, double time);
  Coloring coloring(double top, bool of_materials, ColorBar& bar) const;
  /// Samples the slices, and the volume if asked, and chooses their colours.
  Coloring sample(const ViewInputs& inputs, bool with_volume, FrameNotes& notes);
  bool is_blank(const ViewInputs& inputs) const;
  std::vector<std::pair<int, PlacedSlice>> placed_slices() const;
  PlacedVolume placed_volume() const;
  void paint(const ColorSlice& body);
  void draw_volume(const Coloring& coloring, const PictureTarget& target);
  void draw_scan(const ViewInputs& inputs, const PictureTarget& target);
  std::string caption(const ViewInputs& inputs) const;
  std::string orientation_text() const;

  const FieldModel& model_;
  const Receivers& receivers_;
  Queue& queue_;
  ViewSettings settings_;
  RasterStorage pixels_;
  RasterStorage texel_raster_;
  std::array<Buffer<SliceCell>, 3> slices_;
  Buffer<SliceCell> texels_;
  Texture texture_{};
  int trace_in_texture_ = -1;
  Buffer<Rgba> rendering_;
  Buffer<SliceCell> scan_;
  float scan_peak_ = 0;
  int trace_in_scan_ = -1;
  Buffer<Rgba> sequential_;
  Buffer<Rgba> diverging_;
  double held_peak_ = 0;
  double held_at_ = 0;
};

}  // namespace warpglass::fdtd
