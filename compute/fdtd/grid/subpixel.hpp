#pragma once

#include "compute/fdtd/grid/conformal.hpp"
#include "compute/fdtd/grid/staircase.hpp"

namespace warpglass::fdtd {

/// How finely the cut cells of a model are told apart.
struct Precision {
  int fractions;  ///< The steps in a curved surface's share of a cell.
  int normals;    ///< The steps in a squared component of its normal.
  int bits;       ///< The bits kept of the shares of flat layers and films.
  int metal_bits;
};

/// The axis along which a box reaches farthest through a surface. A tie goes to `axis`.
int most_crossed_axis(Vec3 normal, const Bounds<double>& box, int axis);

/// The lines across an interval at which it is integrated: split at the faces of boxes, and each piece into
/// equal parts.
class Quadrature {
 public:
  struct Point {
    double position;
    double weight;  ///< The weights add up to 1.
  };

  std::span<const Point> across(const Geometry& geometry, std::span<const int> objects, int axis, double low,
                                double high, int parts);

 private:
  std::vector<double> breaks_;
  std::vector<Point> points_;
};

/// Subpixel averaging: the effective material of a field component whose cell holds several. Materials are in
/// parallel along an interface and in series across it (Kottke, Farjadpour and Johnson, 2008), and a
/// component takes the diagonal of that tensor.
class Averager {
 public:
  Averager(const Geometry& geometry, Tracer& tracer, const Precision& precision,
           std::vector<std::uint8_t>& used);

  /// The mixture in the part of a box that is not metal, or nothing if all of it is.
  std::optional<Mixture> average(int component, const Bounds<double>& box, bool is_flat);

 private:
  std::complex<double> value_of(int component, int material) const;
  std::optional<Mixture> average_part(int component, const Bounds<double>& box, bool is_flat);
  std::optional<Vec3> nearest_normal(const Bounds<double>& box);
  double add_line(const Segment& segment, Mixture& fractions, bool& has_film);
  std::optional<Vec3d> plasmonic_side(Vec3i node);
  Mixture staircase_plasmonic(int axis, const Bounds<double>& box, const Mixture& fractions);
  double sharpness_of(int component, const Mixture& fractions, double normal_share) const;
  Mixture average_curved(int component, const Mixture& fractions, double normal_share, bool has_film) const;
  Mixture in_series(int component, const Mixture& fractions, double normal_share) const;

  const Geometry& geometry_;
  const FieldModel& model_;
  Tracer& tracer_;
  Precision precision_;
  std::vector<std::uint8_t>& used_;
  std::vector<std::array<std::complex<double>, field_components>>
      values_;  ///< ε and μ in the middle of the band.
  std::vector<bool> is_plasmonic_;
  std::array<Quadrature, 2> quadratures_;
};

}  // namespace warpglass::fdtd
