#pragma once

#include "compute/fdtd/grid/cell_kind.hpp"
#include "compute/fdtd/grid/tracer.hpp"

namespace warpglass::fdtd {

/// What all rows of a staircase share.
class Palette {
 public:
  /// With `unmixed`, an edge in a surface takes one side's material.
  Palette(const Geometry& geometry, bool unmixed);

 private:
  friend class Staircase;

  /// A line along z on which a row is sampled: its place from the node in cells, and a nudge in metres.
  struct Offset {
    Vec3d place;
    Vec3d shift;
  };

  const Geometry& geometry_;
  std::vector<Offset> offsets_;  ///< Four for each edge, one for the cell's centre, and two for each face.

  struct WireEdge {
    int y;
    int object;
    int axis;
    int z;
  };
  std::vector<std::vector<WireEdge>>
      wire_edges_;  ///< For each x plane, in the order of y and then of objects.
};

/// Voxelizes one row at a time, at each component's own position. An edge that lies exactly in a surface gets
/// the mean of both sides. With gprMax's convention it samples cell centres, and an edge gets the mean of its
/// four cells.
class Staircase {
 public:
  /// It marks the objects that edges take in `used`.
  Staircase(const Palette& palette, std::vector<std::uint8_t>& used);

  /// `objects` are those that may cross the row, but for wires, which it finds itself.
  void paint_row(int x, int y, std::span<const int> objects);

  /// The rising z at which the row's kind may change, from 0 to its length.
  std::span<const int> breaks() const { return breaks_; }
  CellKind kind_at(int z) const;

  /// Whether an edge is a wall, a wire, or metal that is meant to be a staircase.
  bool is_fixed(int z, int axis) const;

 private:
  /// The material at a point, and the object that put it there, counted from 1.
  struct PointMaterial {
    std::uint16_t object;
    std::uint16_t material;
  };

  void paint(int line, int object);
  void paint_edges(int line, int object);
  void paint_wires(int line, int before_object, std::span<const Palette::WireEdge>& edges);
  void fill(int line, int first, int end, PointMaterial paint);
  bool is_flat_for_gprmax(const Object& object) const;
  bool is_rigid(PointMaterial paint) const;
  bool is_wall(int z, int axis) const;
  template <std::size_t count>
  std::array<std::uint16_t, count> materials_at(int first_line, int z) const;
  Mixture face_at(int z, int axis) const;

  const Palette& palette_;
  const FieldModel& model_;
  const Grid& grid_;
  std::vector<std::uint8_t>& used_;
  PointMaterial background_;
  Vec3i row_;
  std::vector<std::vector<PointMaterial>> lines_;
  std::vector<std::vector<PointMaterial>>
      last_rigid_;  ///< For gprMax: `lines_` without the averaged objects.
  bool painted_ = false;
  std::vector<Chord> chords_;
  std::vector<int> breaks_;
};

}  // namespace warpglass::fdtd
