#include "compute/fdtd/sources/beam.hpp"

#include <Eigen/Core>

namespace warpglass::fdtd {
namespace {

/// The plane waves' wavenumbers along one direction of the sheet. They are so close that the sum repeats only
/// far outside it.
std::vector<double> wavenumbers_along(const SheetGrid& sheet, const Source& beam, int direction,
                                      double wavenumber) {
  const int axis = sheet.across(direction);
  if (sheet.model.grid.cells[axis] == 1) {
    return {0};
  }
  const double spread = min(7 / beam.waist, 2 * wavenumber);
  const double distance =
      std::abs((beam.port.drawn.low - beam.position)[sheet.axis] / beam.direction[sheet.axis]);
  const double farthest = max(std::abs(beam.port.drawn.low[axis] - beam.position[axis]),
                              std::abs(beam.port.drawn.high[axis] - beam.position[axis]));
  const double period =
      2 * (farthest + distance + 4 * beam.waist / std::abs(beam.direction[sheet.axis])) + 40 / wavenumber;
  const int each_way = static_cast<int>(std::ceil(spread * period / (2 * pi)));
  std::vector<double> all;
  for (int i = -each_way; i <= each_way; ++i) {
    all.push_back(wavenumber * beam.direction[axis] + spread * i / each_way);
  }
  return all;
}

/// The waves' phase factors at the sheet's nodes, or at the middles of the cells after them.
Eigen::MatrixXcd phases_along(const SheetGrid& sheet, const Source& beam, int direction, bool of_cells,
                              const std::vector<double>& wavenumbers) {
  const int axis = sheet.across(direction);
  return Eigen::MatrixXcd::NullaryExpr(
      sheet.nodes(direction), std::ssize(wavenumbers), [&](Eigen::Index node, Eigen::Index wave) {
        const double position = sheet.model.lines[axis].position(
            static_cast<double>(sheet.box.low[axis] + node) + (of_cells ? 0.5 : 0));
        return std::polar(1.0, -wavenumbers[wave] * (position - beam.position[axis]));
      });
}

}  // namespace

Phasors beam_profile(const SheetGrid& sheet, const Source& beam, double frequency) {
  const double wavenumber = beam.index * stepped_wavenumber(frequency, sheet.model.grid.time_step);
  const std::array lateral{wavenumbers_along(sheet, beam, 0, wavenumber),
                           wavenumbers_along(sheet, beam, 1, wavenumber)};
  const double from_focus =
      sheet.model.lines[sheet.axis].position(sheet.box.low[sheet.axis]) - beam.position[sheet.axis];
  const Vec3d forward = sheet.sign * unit_vector<double>(sheet.axis);
  std::array<Eigen::MatrixXcd, 4> amplitudes;
  amplitudes.fill(Eigen::MatrixXcd::Zero(std::ssize(lateral[0]), std::ssize(lateral[1])));
  double at_focus = 0;
  for (Eigen::Index i = 0; i < amplitudes[0].rows(); ++i) {
    for (Eigen::Index j = 0; j < amplitudes[0].cols(); ++j) {
      Vec3d way = (lateral[0][i] * unit_vector<double>(sheet.across(0)) +
                   lateral[1][j] * unit_vector<double>(sheet.across(1))) /
                  wavenumber;
      constexpr double grazing = 0.02;
      const double cosine = std::sqrt(max(0.0, 1 - dot(way, way)));
      way += cosine * forward;
      const double along = dot(way, beam.direction);
      if (cosine < grazing || along <= 0) {
        continue;
      }
      // The last factor turns a density in the beam's own transverse wavenumbers into one in the sheet's.
      const double size =
          std::exp(-0.25 * square(wavenumber * beam.waist) * (1 - square(along))) * along / cosine;
      const Vec3d e = size * (beam.polarization - dot(way, beam.polarization) * way);
      const Vec3d h = beam.index * cross(cross(way, e), forward);
      at_focus += dot(e, beam.polarization);
      const std::complex<double> phase = std::polar(1.0, -wavenumber * way[sheet.axis] * from_focus);
      for (const int direction : {0, 1}) {
        amplitudes.at(direction)(i, j) = phase * e[sheet.across(direction)];
        amplitudes.at(2 + direction)(i, j) =
            phase * lag_behind(sheet, wavenumber * cosine) * h[sheet.across(direction)];
      }
    }
  }
  Phasors profile;
  for (int part = 0; part < 4; ++part) {
    const Eigen::MatrixXcd rows =
        phases_along(sheet, beam, 0, part % 2 == 0, lateral[0]) * amplitudes.at(part);
    const Eigen::MatrixXcd field =
        rows * Eigen::MatrixXcd(phases_along(sheet, beam, 1, part % 2 == 1, lateral[1]).transpose());
    for (int node = 0; node < sheet.nodes(); ++node) {
      const bool is_stored = sheet.has_cell(node, part % 2) && sheet.node(node) == sheet.stored_node(node);
      profile.push_back(is_stored ? field(sheet.offset(node, 0), sheet.offset(node, 1)) / at_focus : 0);
    }
  }
  return profile;
}

}  // namespace warpglass::fdtd
