#pragma once

#include <span>

#include "compute/fdtd/mesher/grading.hpp"
#include "compute/fdtd/mesher/interfaces.hpp"

namespace warpglass::fdtd {

inline constexpr int max_cells_along_axis = 40'000;

/// Each object is probed against its neighbours, so the time grows with the square of their number.
inline constexpr std::size_t max_meshed_objects = 5000;

/// The bounding box of the objects and of the sources that have a place.
Bounds<double> extent_of_model(const FieldModel& model);

/// Makes a graded grid for a model as it is drawn. Every size is inversely proportional to `resolution`, so
/// that raising it refines the whole grid alike.
class Mesher {
 public:
  /// It needs the model's walls, materials, objects, sources and band.
  Mesher(const FieldModel& model, const Bounds<double>& region, double resolution,
         const std::vector<Refinement>& refinements);

  double count_cells(int axis) const { return axes_[axis].count_cells(); }
  std::vector<double> lines(int axis) const { return axes_[axis].lines(model_.grid.periodic[axis]); }

 private:
  /// The sizes are those for the usual resolution.
  double cell_in(int material) const;
  double cell_in(const Object& object) const;
  void limit(int axis, double low, double high, double cell);
  void limit(const Bounds<double>& box, double cell);

  void add_object(const Object& object);
  void add_wire(const Object& wire);
  void add_interfaces(std::span<const Interface> of_object);
  void add_metal_face(const Object& object, const Interface& face);
  void add_gap(const Port& gap);
  void add_slab(const Object& slab, int axis);
  void add_sheet(const Source& sheet);
  void add_source(const Source& source);

  const FieldModel& model_;
  Bounds<double> region_;
  double scale_;
  double plain_cell_;  ///< The background's.
  double detail_ = 0;  ///< The size below which a feature is small: that, or a tenth of a small model.
  std::vector<Grading> axes_;
};

}  // namespace warpglass::fdtd
