// With the tangential fields E and G = H × n, the Yee equations along the axis are a ladder network:
//   E[k + 1] = E[k] − Z[k] G[k],   G[k] = G[k − 1] − Y[k] E[k].
// Its impedances are carried from the far end to the entry, and the fields back again, which no loss can
// overflow.

#include "compute/fdtd/sources/layered_wave.hpp"

#include <Eigen/LU>

namespace warpglass::fdtd {
namespace {

/// One cell of the model's layers alone, between periodic walls.
FieldModel column_of(const FieldModel& model, int axis, const std::vector<int>& layers,
                     std::array<double, 2> sides) {
  FieldModel column = model;
  column.sources.clear();
  column.objects.clear();
  for (const int layer : layers) {
    column.objects.push_back(model.objects[layer]);
  }
  std::array<Axis, 3> axes{model.lines[0], model.lines[1], model.lines[2]};
  Grid& grid = column.grid;
  for (const int which : {0, 1}) {
    const int across = which == 0 ? next_axis(axis) : last_axis(axis);
    axes.at(across) = Axis(1, sides.at(which), model.region().center()[across], 0.5);
    grid.cells[across] = 1;
    grid.layers[across] = grid.extra_layers[across] = 0;
    grid.periodic[across] = true;
  }
  grid.periodic[axis] = false;
  grid.flat = false;
  grid.pitch = grid.cells.z;
  column.lines = GridLines(axes, grid.cell);
  return column;
}

/// The factor by which a wave in a uniform ladder changes over one cell, as it moves on or dies away.
std::complex<double> outgoing_ratio(const Eigen::Matrix2cd& series, const Eigen::Matrix2cd& shunt) {
  const std::complex<double> half = 0.25 * (series * shunt).trace();
  const std::complex<double> ratio = 1.0 + half - std::sqrt(half * (2.0 + half));
  const bool is_outgoing = std::abs(std::abs(ratio) - 1) < 1e-12 ? ratio.imag() < 0 : std::abs(ratio) < 1;
  return is_outgoing ? ratio : 1.0 / ratio;
}

}  // namespace

LayeredWave::LayeredWave(const FieldModel& model, const Source& wave, const WaveLayout& layout,
                         const std::vector<int>& layers, const PmlGrading* pml)
    : model_(model),
      wave_(wave),
      axis_(layout.axis),
      is_upward_(layout.is_upward),
      ends_in_wall_(pml != nullptr) {
  // Graded cells delay a wave as equal cells of this size do.
  for (const int which : {0, 1}) {
    const Axis& lines = model.lines[which == 0 ? next_axis(axis_) : last_axis(axis_)];
    double cubes = 0;
    for (int cell = 0; cell < lines.cells(); ++cell) {
      cubes += std::pow(lines.width(cell), 3);
    }
    cells_across_.at(which) = std::sqrt(cubes / (lines.position(lines.cells()) - lines.position(0)));
  }
  const FieldModel column = column_of(model, axis_, layers, cells_across_);
  const MaterialGrid sampled = sample_materials(column);
  indices_ = sampled.indices;
  for (const CellKind& kind : sampled.kinds) {
    auto& materials = materials_.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_wall = kind.edges.at(axis).materials[0] == wall_material;
      materials.at(axis) =
          mixed(model, is_wall ? Mixture::of(static_cast<int>(kind.cell_material)) : kind.edges.at(axis),
                kind.scales.at(axis));
      materials.at(3 + axis) = face_material(model, kind, axis);
    }
  }
  for (int cell = 0; cell < model.grid.cells[axis_]; ++cell) {
    widest_cell_ = max(widest_cell_, model.lines[axis_].width(cell));
  }
  if (pml != nullptr) {
    profiles_ = {pml_profile(model.grid, axis_, 0, *pml), pml_profile(model.grid, axis_, 0.5, *pml)};
  }
}

LayeredWave::Wavenumbers LayeredWave::wavenumbers(double frequency) const {
  const auto as_differenced = [](double wavenumber, double step) {
    return 2 / step * std::sin(0.5 * wavenumber * step);
  };
  const double wavenumber = 2 * pi * frequency / model_.wave_speed();
  Wavenumbers all{as_differenced(2 * pi * frequency, model_.grid.time_step) / light_speed,
                  {as_differenced(wavenumber * wave_.direction[next_axis(axis_)], cells_across_[0]),
                   as_differenced(wavenumber * wave_.direction[last_axis(axis_)], cells_across_[1])}};
  all.along_squared =
      square(all.in_time * light_speed / model_.wave_speed()) - square(all.across[0]) - square(all.across[1]);
  return all;
}

double LayeredWave::passband(double frequency) const {
  constexpr double whole = 0.7;
  constexpr double none = 0.95;
  const double along_squared = wavenumbers(frequency).along_squared;
  const double nearness =
      max(0.5 * widest_cell_ * std::sqrt(max(along_squared, 0.0)), pi * frequency * model_.grid.time_step);
  return along_squared <= 0 || nearness >= none
             ? 0
             : square(std::sin(0.5 * pi * min((none - nearness) / (none - whole), 1.0)));
}

/// The CPML's 1 / s, in the layers that the wave leaves by.
LayeredWave::Complex LayeredWave::inverse_stretch(int node, bool of_h, double frequency) const {
  const Box interior = model_.interior();
  if (!ends_in_wall_ || node >= model_.grid.cells[axis_] ||
      (is_upward_ ? node < interior.high[axis_] : node >= interior.low[axis_])) {
    return 1;
  }
  const PmlProfile& profile = profiles_.at(of_h ? 1 : 0);
  const Complex delay = std::polar(1.0, -2 * pi * frequency * model_.grid.time_step);
  return 1.0 + 1.0 * profile.weight[node] * (1.0 + delay) / (1.0 - 1.0 * profile.decay[node] * delay);
}

/// Each kind's ε and μ, times ω / c. Metal has 0.
std::vector<std::array<LayeredWave::Complex, field_components>> LayeredWave::responses_at(
    double frequency, const Wavenumbers& k) const {
  // The trapezoidal rule gives each material its response at a slightly higher frequency.
  const double warped = std::tan(pi * frequency * model_.grid.time_step) / (pi * model_.grid.time_step);
  std::vector<std::array<Complex, field_components>> responses(materials_.size());
  for (std::size_t index = 0; index < materials_.size(); ++index) {
    for (int component = 0; component < field_components; ++component) {
      const Material& material = materials_[index].at(component);
      responses[index].at(component) =
          material.conductor ? 0 : k.in_time * material.permittivity_at(component % 3, warped);
    }
  }
  return responses;
}

LayeredWave::Column LayeredWave::solve(double frequency) const {
  using Matrix = Eigen::Matrix2cd;
  using Vector = Eigen::Vector2cd;
  if (passband(frequency) == 0) {
    return {};
  }
  const Wavenumbers k = wavenumbers(frequency);
  const Vector along_e(k.across[0], k.across[1]);
  const Vector along_h(-k.across[1], k.across[0]);
  const int u = next_axis(axis_);
  const int v = last_axis(axis_);
  const int cells = model_.grid.cells[axis_];
  const Axis& lines = model_.lines[axis_];

  const auto responses = responses_at(frequency, k);
  const auto response = [&](int node, int component) {
    return responses[indices_[min(node, cells - 1)]].at(component);
  };
  const auto inverse = [&](int node, int component) {
    return response(node, component) == 0.0 ? 0 : 1.0 / response(node, component);
  };

  // The ladder's steps count from the entry.
  const auto node_of = [&](int step) { return is_upward_ ? step : cells - step; };
  const auto cell_of = [&](int step) { return is_upward_ ? min(step, cells - 1) : max(cells - step - 1, 0); };
  const auto series = [&](int step) -> Matrix {
    const int cell = cell_of(step);
    const Matrix own = Vector(response(cell, 3 + v), response(cell, 3 + u)).asDiagonal();
    return Complex(0, lines.width(cell)) / inverse_stretch(cell, true, frequency) *
           (own - inverse(cell, axis_) * along_e * along_e.transpose());
  };
  const auto shunt = [&](int step) -> Matrix {
    const int node = node_of(step);
    const Matrix own = Vector(response(node, u), response(node, v)).asDiagonal();
    const double span = 0.5 * (lines.width(max(node - 1, 0)) + lines.width(min(node, cells - 1)));
    return Complex(0, span) / inverse_stretch(node, false, frequency) *
           (own - inverse(node, 3 + axis_) * along_h * along_h.transpose());
  };

  // E[k] = impedance · G[k − 1], and G[k] = admittances[k] · E[k].
  std::vector<Matrix> admittances(cells + 1, Matrix::Zero());
  Matrix impedance = Matrix::Zero();
  for (int step = cells; step >= 0; --step) {
    if (response(node_of(step), u) == 0.0 || (step == cells && ends_in_wall_)) {
      impedance.setZero();
      continue;
    }
    admittances[step] = step == cells
                            ? (1.0 - outgoing_ratio(series(step), shunt(step))) * series(step).inverse()
                            : Matrix((impedance + series(step)).inverse());
    impedance = (admittances[step] + shunt(step)).inverse();
  }

  const Complex ratio = outgoing_ratio(series(0), shunt(0));
  const Vector entering(wave_.polarization[u], wave_.polarization[v]);
  Vector e = impedance * (series(0) + (1.0 - ratio) * impedance).inverse() * (1.0 / ratio - ratio) * entering;
  Column column(cells + 1);
  for (int step = 0; step <= cells; ++step) {
    const int node = node_of(step);
    e = response(node, u) == 0.0 ? Vector::Zero() : e;
    column[node].at(u) = e[0];
    column[node].at(v) = e[1];
    column[node].at(3 + axis_) = inverse(node, 3 + axis_) * along_h.dot(e);
    if (step < cells) {
      const Vector forward = admittances[step] * e;
      const Vector g = is_upward_ ? forward : Vector(-forward);
      auto& own = column[cell_of(step)];
      own.at(3 + v) = g[0];
      own.at(3 + u) = -g[1];
      own.at(axis_) = -inverse(cell_of(step), axis_) * along_e.dot(g);
      e -= series(step) * forward;
    }
  }
  return column;
}

}  // namespace warpglass::fdtd
