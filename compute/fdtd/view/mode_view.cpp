#include "compute/fdtd/view/mode_view.hpp"

#include <fmt/format.h>

#include "compute/core/device/launch.hpp"
#include "compute/core/text.hpp"

namespace warpglass::fdtd {
namespace {

constexpr int mode_tile_side = 512;

/// |E| at the middle of each cell, over the largest.
std::vector<float> magnitudes_of(const PortMode& mode, double frequency) {
  const SheetGrid& sheet = mode.section().sheet();
  const Phasors e = mode.on_sheet(mode.e_basis().expand(mode.at(frequency).e));
  std::vector<float> sizes(sheet.nodes());
  for (int node = 0; node < sheet.nodes(); ++node) {
    if (sheet.has_cell(node, 0) && sheet.has_cell(node, 1)) {
      sizes[node] = static_cast<float>(
          std::sqrt(std::norm(e[node] + e[sheet.next(node, 1)]) +
                    std::norm(e[sheet.nodes() + node] + e[sheet.nodes() + sheet.next(node, 0)])));
    }
  }
  std::ranges::transform(sizes, sizes.begin(),
                         [peak = std::ranges::max(sizes)](float size) { return size / peak; });
  return sizes;
}

}  // namespace

ModeView::ModeView(const FieldModel& model, const PortModes& modes, Queue& queue) : queue_(queue) {
  constexpr int max_captions = 4;
  const auto in_row = static_cast<int>(std::ceil(std::sqrt(modes.size())));
  for (const auto& [source, mode] : modes) {
    const double frequency = 0.5 * (mode.band()[0] + mode.band()[1]);
    const auto tile = static_cast<int>(pictures_.size());
    add_picture(model, model.sources[source].port, mode, frequency);
    pictures_.back().placed.pixels.left = tile % in_row * mode_tile_side;
    pictures_.back().placed.pixels.top = tile / in_row * mode_tile_side;
    layout_ = {in_row * mode_tile_side, (tile / in_row + 1) * mode_tile_side};
    const PortMode::Solution own = mode.at(frequency);
    caption_ += tile == 0 ? "Modes at " + with_prefix(frequency, "Hz") : "";
    caption_ += tile < max_captions
                    ? fmt::format("; port {}: index {:.4f}, {:.1f} Ω", model.port_number(source),
                                  own.index.real(), own.impedance.real())
                    : "";
  }
  if (!empty()) {
    colors_ = Buffer<Rgba>(queue, sequential_color_map());
  }
}

void ModeView::add_picture(const FieldModel& model, const Port& port, const PortMode& mode,
                           double frequency) {
  const SheetGrid& sheet = mode.section().sheet();
  const Bounds<double> box = model.lines.to_metres(port.nodes.as<double>());
  // The later axis is up, so that a board's ground is at the bottom.
  const auto [right, up] = std::minmax({sheet.across(0), sheet.across(1)});
  PlacedSlice placed{
      {}, box.low, box.size() * unit_vector<double>(right), box.size() * unit_vector<double>(up)};
  const auto pixels_along = [&](Vec3d side) {
    return max(16, static_cast<int>(mode_tile_side * length(side) / max_component(box.size())));
  };
  const int columns = placed.pixels.width = pixels_along(placed.right);
  const int rows = placed.pixels.height = pixels_along(placed.up);
  const std::vector<float> sizes = magnitudes_of(mode, frequency);
  std::vector<SliceCell> cells;
  for (int pixel = 0; pixel < columns * rows; ++pixel) {
    const int row = pixel / columns;
    const Vec3d position =
        box.low + (pixel % columns + 0.5) / columns * placed.right + (1 - (row + 0.5) / rows) * placed.up;
    const Vec3 place =
        model.folding.stepped(model.lines.to_cells(position).as<float>()) - sheet.box.low.as<float>();
    const auto cell_at = [&](float first, float second) {
      return clamped(static_cast<int>(first), 0, sheet.cells(0) - 1) * sheet.nodes(1) +
             clamped(static_cast<int>(second), 0, sheet.cells(1) - 1);
    };
    const float u = max(place[sheet.across(0)] - 0.5F, 0.0F);
    const float v = max(place[sheet.across(1)] - 0.5F, 0.0F);
    const auto along_row = [&](float second) {
      return std::lerp(sizes[cell_at(u, second)], sizes[cell_at(u + 1, second)], u - std::floor(u));
    };
    cells.push_back({std::lerp(along_row(v), along_row(v + 1), v - std::floor(v)),
                     mode.section().cell_material(cell_at(u + 0.5F, v + 0.5F))});
  }
  pictures_.push_back({Buffer<SliceCell>(queue_, cells), placed});
}

FrameNotes ModeView::draw(const PictureTarget& target, bool is_spatial) {
  FrameNotes notes{caption_, ColorBar{"Transverse |E|, over its peak", 0, 1, sequential_color_map()}};
  const auto stage = [](const PixelRect& panel) {
    return Stage{"draw", 1.0 * sizeof(Rgba) * panel.width * panel.height, 25.0 * panel.width * panel.height};
  };
  launch(queue_, stage({0, 0, target.width, target.height}), {target.width, target.height, 16384},
         ClearPicture{target});
  for (const Picture& picture : pictures_) {
    const PixelRect own = picture.placed.pixels;
    const int margin = target.width / 100;
    const PixelRect tile{own.left * target.width / layout_.width + margin,
                         own.top * target.height / layout_.height,
                         mode_tile_side * target.width / layout_.width - 2 * margin,
                         mode_tile_side * target.height / layout_.height};
    const PixelRect panel = is_spatial ? own : tile;
    launch(queue_, stage(panel), {panel.width, panel.height, 16384},
           ColorSlice{picture.cells.data(),
                      own.width,
                      own.height,
                      1,
                      {false, false, 0, 0, 1, colors_.data()},
                      panel,
                      target});
    if (is_spatial) {
      notes.slices.push_back(picture.placed);
    }
  }
  return notes;
}

}  // namespace warpglass::fdtd
