#pragma once

#include <optional>
#include "compute/fdtd/grid/cell_kind.hpp"
#include "compute/fdtd/modes/mode_solver.hpp"
#include "compute/fdtd/modes/open_rim.hpp"
#include "compute/fdtd/modes/sheet_grid.hpp"

namespace warpglass::fdtd {

/// A mode port's cross-section as the solver steps it, with cut cells and surface impedances. The port's rim
/// is PEC, but where it lies in a magnetic wall.
class GuideSection {
 public:
  /// The nodes whose kinds it needs.
  static Box cover(const SheetGrid& sheet);

  GuideSection(const SheetGrid& sheet, KindBox kinds);

  const SheetGrid& sheet() const { return sheet_; }
  const ModeStencil& stencil() const { return stencil_; }
  /// The sheet's sample for each of the stencil's edges.
  const std::vector<int>& samples() const { return edges_; }
  ModeMedia media_at(double frequency) const;
  int cell_material(int node) const { return kinds_.at(sheet_.node(node) + sheet_.to_front()).cell_material; }

  /// Whether the cells before and behind the port are of the same materials.
  bool is_uniform() const;
  /// The share of a mode's power that is in the outer tenth of the port, on the sides where the rim is not
  /// really there.
  double share_at_rim(const Eigenmode& mode) const;
  /// The weights that turn H × the axis on the edges into the current in a line's signal conductors. They are
  /// zeros
  /// for a guide with one conductor or none.
  std::vector<double> current_weights(const Eigenmode& mode) const;
  /// Nothing if the whole rim is real, or if the line has no other ground.
  std::optional<OpenRim> open_rim(const Eigenmode& mode) const;

 private:
  int first_of(int sample) const { return sample % sheet_.nodes(); }
  int last_of(int sample) const { return sheet_.next(first_of(sample), sample / sheet_.nodes()); }
  bool is_on_side(int node, int direction, bool high) const;
  bool is_on_rim(int node) const;
  bool is_rim(int sample) const;
  bool is_drawn_metal(int sample) const;
  std::array<int, 4> edges_around(int face) const;
  bool is_face(int node) const { return sheet_.has_cell(node, 0) && sheet_.has_cell(node, 1); }
  void close_outside_of_shield();
  void make_stencil();
  std::vector<int> number_conductors() const;
  /// For each node: 1 on a conductor whose current has the sign of the largest, -1 on any other but the
  /// ground, and else 0.
  std::vector<int> senses_of_currents(const Eigenmode& mode) const;
  double width_of(std::size_t edge) const {
    return stencil_.edge_areas[edge] / sheet_.span(edges_[edge], edges_[edge] / sheet_.nodes(), true);
  }
  bool is_imagined(int node) const {
    return is_on_rim(node) &&
           !is_metal(sheet_.model, kinds_.at(sheet_.node(node) + sheet_.to_front()).edges.at(sheet_.axis));
  }

  SheetGrid sheet_;
  KindBox kinds_;
  std::vector<bool> is_closed_;  ///< For each sample: whether it is metal, or does not exist.
  std::vector<bool> is_metal_node_;
  std::vector<int> edges_;
  std::vector<int> faces_;
  std::vector<int> nodes_;
  ModeStencil stencil_;
};

}  // namespace warpglass::fdtd
