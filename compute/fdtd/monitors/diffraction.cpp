#include "compute/fdtd/monitors/diffraction.hpp"

#include <algorithm>

namespace warpglass::fdtd {
namespace {

int open_axis(const FieldModel& model) {
  return !model.grid.periodic.z ? 2 : (!model.grid.periodic.y ? 1 : 0);
}

/// The axes along the cell's periods, in the order of their names.
std::array<int, 2> periodic_axes(int axis) {
  return {axis == 0 ? 1 : 0, axis == 2 ? 1 : 2};
}

double flux_along(int axis, const std::array<Vector3<std::complex<double>>, 2>& fields) {
  const auto& [e, h] = fields;
  return (e[next_axis(axis)] * std::conj(h[last_axis(axis)]) -
          e[last_axis(axis)] * std::conj(h[next_axis(axis)]))
      .real();
}

bool covers(const Object& object, int axis, int plane) {
  return object.bounds.low[axis] < plane + 0.499 && object.bounds.high[axis] > plane - 0.499;
}

/// The material that fills a plane across the cell.
const Material& material_in(const FieldModel& model, const Box& plane, int axis) {
  int material = model.background_material;
  for (const Object& object : model.objects) {
    material = covers(object, axis, plane.low[axis]) ? object.material : material;
  }
  return model.materials[material];
}

}  // namespace

std::optional<std::string> why_no_diffraction(const FieldModel& model) {
  const int axis = open_axis(model);
  const Source* wave = model.reference();
  if (std::ranges::count_if(model.sources, [](const Source& source) { return source.amplitude != 0; }) != 1 ||
      wave->kind != Source::Kind::plane_wave) {
    return "diffraction orders need one source, a plane wave with an amplitude";
  }
  if (dot(model.grid.periodic.as<int>(), Vec3i{1, 1, 1}) != 2 || wave->direction[axis] == 0 ||
      (wave->direction[axis] > 0 ? model.grid.layers : model.grid.high_layers())[axis] == 0) {
    return "diffraction orders need periodic walls across two axes, and an absorbing wall that the wave "
           "enters by";
  }
  for (const bool is_entry : {true, false}) {
    const Box plane = DiffractionMonitor::plane_of(model, is_entry);
    const bool is_before_wall =
        !is_entry && (wave->direction[axis] > 0 ? model.grid.high_layers() : model.grid.layers)[axis] == 0;
    for (const Object& object : model.objects) {
      const auto spans = [&](int across) {
        return object.bounds.low[across] < 1e-6 &&
               object.bounds.high[across] > model.grid.cells[across] - 1e-6;
      };
      if (!is_before_wall && covers(object, axis, plane.low[axis]) &&
          (is_entry || !object.has_flat_faces() || !std::ranges::all_of(periodic_axes(axis), spans))) {
        return "diffraction orders need two cells between the objects and the absorbing walls, but for a "
               "substrate on the far side";
      }
    }
  }
  return std::nullopt;
}

Box DiffractionMonitor::plane_of(const FieldModel& model, bool is_entry) {
  const int axis = open_axis(model);
  const bool is_upward = model.reference() == nullptr || model.reference()->direction[axis] > 0;
  Box plane = model.interior();
  plane.low[axis] = plane.high[axis] = is_upward == is_entry ? plane.low[axis] + 1 : plane.high[axis] - 1;
  return plane;
}

DiffractionMonitor::DiffractionMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue)
    : SurfaceMonitor(model, monitor, queue, plane_of(model, true), false),
      total_at_entry_(model, monitor, queue, plane_of(model, true), true),
      total_at_exit_(model, monitor, queue, plane_of(model, false), true) {
  parts_ = {&total_at_entry_, &total_at_exit_};
}

std::array<double, 2> DiffractionMonitor::add_orders(std::size_t frequency, bool is_entry,
                                                     Table& table) const {
  const Source& wave = *model_.reference();
  const int axis = open_axis(model_);
  const Vec3d up = unit_vector<double>(axis);
  const Box plane = plane_of(model_, is_entry);
  const double hertz = monitor_.frequencies[frequency];
  const double sense = (wave.direction[axis] > 0) == is_entry ? -1 : 1;
  const Material& material = material_in(model_, plane, axis);
  if (material.conductor || (sense > 0 ? model_.grid.high_layers() : model_.grid.layers)[axis] == 0) {
    return {};
  }

  // The incident wave is the total field less the scattered one, with the grid's own errors.
  const Vec3d incoming = 2 * pi * hertz / model_.wave_speed() * (wave.direction - wave.direction[axis] * up);
  const auto total = total_at_entry_.fourier_components(frequency, {incoming}).front();
  const auto scattered = fourier_components(frequency, {incoming}).front();
  const double incident = std::abs(flux_along(axis, {total[0] - scattered[0], total[1] - scattered[1]}));

  const double wavenumber = 2 * pi * hertz / light_speed * material.index_at(hertz);
  const auto [u, v] = periodic_axes(axis);
  const Vec3d periods = model_.region().size();
  const auto highest = [&](int along) {
    return min(static_cast<int>((wavenumber + std::abs(incoming[along])) * periods[along] / (2 * pi)),
               (model_.grid.cells[along] - 1) / 2);
  };
  std::vector<std::array<int, 2>> orders;
  std::vector<Vec3d> lateral;
  for (int m = -highest(u); m <= highest(u); ++m) {
    for (int n = -highest(v); n <= highest(v); ++n) {
      const Vec3d own =
          incoming +
          2 * pi * (m / periods[u] * unit_vector<double>(u) + n / periods[v] * unit_vector<double>(v));
      if (length(own) < wavenumber) {
        orders.push_back({m, n});
        lateral.push_back(own);
      }
    }
  }
  const auto fields = is_entry ? fourier_components(frequency, lateral)
                               : total_at_exit_.fourier_components(frequency, lateral);
  std::array<double, 2> sums{};
  for (std::size_t i = 0; i < orders.size(); ++i) {
    const double sine = length(lateral[i]) / wavenumber;
    const double cosine = std::sqrt(1 - square(sine));
    const Vec3d outward = sine > 1e-9 ? normalized(lateral[i]) : unit_vector<double>(u);
    const double efficiency = sense * flux_along(axis, fields[i]) / incident;
    const Complex to_origin =
        std::polar(1.0, sense * wavenumber * cosine * model_.lines[axis].position(plane.low[axis])) /
        wave.amplitude;
    const Complex s = to_origin * dot(fields[i][0], cross(up, outward).as<Complex>());
    const Complex p = to_origin * dot(fields[i][0], outward.as<Complex>()) / cosine;
    const std::array row{hertz,
                         is_entry ? 0.0 : 1.0,
                         1.0 * orders[i][0],
                         1.0 * orders[i][1],
                         180 / pi * std::asin(sine),
                         180 / pi * std::atan2(outward[v], outward[u]),
                         efficiency,
                         s.real(),
                         s.imag(),
                         p.real(),
                         p.imag()};
    for (std::size_t column = 0; column < row.size(); ++column) {
      table.columns[column].values.push_back(row.at(column));
    }
    sums = {sums[0] + efficiency, orders[i] == std::array{0, 0} ? efficiency : sums[1]};
  }
  return sums;
}

std::array<Table, 2> DiffractionMonitor::tables() const {
  const auto [u, v] = periodic_axes(open_axis(model_));
  Table orders{monitor_.name,
               {{"frequency_hz", "Hz"},
                {"transmitted", "1"},
                {std::string("order_") + "xyz"[u], "1"},
                {std::string("order_") + "xyz"[v], "1"},
                {"theta_deg", "degree"},
                {"phi_deg", "degree"},
                {"efficiency", "1"},
                {"s_real", "1"},
                {"s_imag", "1"},
                {"p_real", "1"},
                {"p_imag", "1"}}};
  Table summary{monitor_.name + ".summary",
                {frequency_column(),
                 {"reflectance", "1"},
                 {"transmittance", "1"},
                 {"reflectance_0", "1"},
                 {"transmittance_0", "1"}}};
  for (std::size_t frequency = 0; frequency < monitor_.frequencies.size(); ++frequency) {
    for (const int side : {0, 1}) {
      const auto [all, straight] = add_orders(frequency, side == 0, orders);
      summary.columns[1 + side].values.push_back(all);
      summary.columns[3 + side].values.push_back(straight);
    }
  }
  return {std::move(orders), std::move(summary)};
}

Plot DiffractionMonitor::plot(std::size_t /*index*/) {
  return diffraction_spectrum().plot(monitor_.frequencies, finished_ ? columns_of(tables()[1]) : Columns());
}

void DiffractionMonitor::add_results(Results& results) {
  std::ranges::move(tables(), std::back_inserter(results.tables));
}

}  // namespace warpglass::fdtd
