#pragma once

#include "compute/fdtd/grid/subpixel.hpp"

namespace warpglass::fdtd {

/// Replaces the staircase's kinds at the nodes whose cells a surface cuts. It is for one thread.
class CutCellSampler {
 public:
  /// `resolved` says which objects' surfaces count. It marks the objects that edges take in `used`.
  CutCellSampler(const Geometry& geometry, const std::vector<bool>& resolved, const Precision& precision,
                 std::vector<std::uint8_t>& used);

  /// Refines the row that the staircase has just painted. Cut metal goes to `metal`.
  void refine_row(const Staircase& staircase, Vec3i first, std::span<const int> objects, KindCache& kinds,
                  MaterialIndex* row, MetalPlane& metal);

 private:
  /// What lies on a face's outline, in order around it.
  struct Arc {
    bool is_metal;
    double start;  ///< From 0 to 4, in edges.
    double end;
  };

  Bounds<double> support(Vec3i first, int count) const;
  Bounds<double> dual_cell(int component, Vec3i node) const;
  void find_cut_nodes(const Solid& solid, Vec3i first, int count);
  bool may_be_mixed(Vec3i node, const Bounds<double>& box) const;
  void refine(const Staircase& staircase, Vec3i node, CellKind& kind, MetalPlane& metal);
  double stretch_to_sheets(int axis, Vec3d point, Bounds<double>& box);
  double open_length(int axis, Vec3i node, CutNode& cut);
  void measure_face(int normal, Vec3i node, CutNode& cut, MetalPlane& metal);
  bool extend_outline(bool is_metal, double edges);
  std::optional<Vec3> trace_outline(int normal, const Bounds<double>& face, CutNode& cut);
  void seal_if_split(int normal, Vec3i node, const Bounds<double>& face, int material, MetalPlane& metal);

  const Geometry& geometry_;
  const FieldModel& model_;
  const std::vector<bool>& resolved_;
  std::vector<std::uint8_t>& used_;
  double nudge_;
  bool is_magnetic_;
  Tracer tracer_;
  Averager averager_;
  Quadrature quadrature_;
  std::vector<int> cut_nodes_;
  std::vector<Arc> arcs_;
};

/// Whether an object's surface is resolved within the cells. One that lies in a uniform grid's planes needs
/// no more than the staircase.
bool needs_resolving(const FieldModel& model, const Object& object);

}  // namespace warpglass::fdtd
