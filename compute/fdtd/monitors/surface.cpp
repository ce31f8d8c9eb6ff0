#include "compute/fdtd/monitors/surface.hpp"

#include <fmt/format.h>

#include "compute/core/device/launch.hpp"
#include "compute/core/device/parallel.hpp"

namespace warpglass::fdtd {
namespace {

/// Adds the rows (0) or the columns (1) of a face's lattice. The rows also carry the face's own offset.
void add_samples(const FieldModel& model, const Box& box, const Lattice& lattice, int direction,
                 std::vector<PatchSample>& samples) {
  const Vec3d way = lattice.steps.at(1 + direction).as<double>();
  const Vec3d kept = direction == 1 ? way : Vec3d{1, 1, 1} - lattice.steps[2].as<double>();
  for (int i = 0; i < lattice.counts[1 + direction]; ++i) {
    const Vec3d place = lattice.origin.as<double>() + 1.0 * i * way;
    const Vec3d low = model.lines.to_metres(component_max(place - 0.5 * way, box.low.as<double>()));
    const Vec3d high = model.lines.to_metres(component_min(place + 0.5 * way, box.high.as<double>()));
    const Vec3d offset = kept * (model.lines.to_metres(place) - model.region().center());
    samples.push_back(
        {(offset / model.grid.cell).as<float>(), static_cast<float>(dot(high - low, way) / model.grid.cell)});
  }
}

}  // namespace

double SurfaceMonitor::points_on(const Box& box) {
  const Vec3d sides = box.size().as<double>() + Vec3d{1, 1, 1};
  return 8 * dot(sides, {sides.y, sides.z, sides.x});
}

SurfaceMonitor::Faces SurfaceMonitor::faces_of(const FieldModel& model, const Box& box) {
  const Grid& grid = model.grid;
  Faces faces;
  const Vec3i sides = box.size();
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    const bool high = face % 2 == 1;
    const std::array across{next_axis(axis), last_axis(axis)};
    // Opposite faces that meet across a periodic wall cancel.
    const bool cancels = grid.periodic[axis] && sides[axis] == grid.cells[axis];
    if (sides[across[0]] == 0 || sides[across[1]] == 0 || (sides[axis] == 0 && !high) || cancels) {
      continue;
    }
    for (int i = 0; i < 2; ++i) {
      Vec3 origin = box.low.as<float>() + stagger(across.at(i));
      origin[axis] = static_cast<float>(high ? box.high[axis] : box.low[axis]);
      Lattice lattice{across.at(i),
                      origin,
                      {1, sides[across[0]] + i, sides[across[1]] + 1 - i},
                      {Vec3{}, unit_vector<float>(across[0]), unit_vector<float>(across[1])}};
      SurfacePatch& patch =
          faces.sheets.emplace_back(SurfacePatch{(high ? 1.0F : -1.0F) * unit_vector<float>(axis)});
      for (const int direction : {0, 1}) {
        patch.first_sample.at(direction) = static_cast<int>(faces.samples.size());
        add_samples(model, box, lattice, direction, faces.samples);
      }
      faces.lattices.push_back(lattice);
      lattice.component = 3 + across.at(1 - i);
      faces.lattices.push_back(lattice);
    }
  }
  return faces;
}

SurfaceMonitor::SurfaceMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue, const Box& box,
                               bool total)
    : SurfaceMonitor(model, monitor, queue, faces_of(model, box), total) {}

SurfaceMonitor::SurfaceMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue, Faces faces,
                               bool total)
    : FrequencyMonitor(model, monitor, queue, std::move(faces.lattices), total),
      sheets_(std::move(faces.sheets)),
      samples_(std::move(faces.samples)),
      device_sheets_(queue, sheets_),
      device_samples_(queue, samples_) {}

double SurfaceMonitor::power(std::size_t frequency) const {
  const auto values = phasors(frequency);
  double sum = 0;
  for (std::size_t i = 0; i < sheets_.size(); ++i) {
    const Lattice& of_e = lattices_[2 * i];
    const Lattice& of_h = lattices_[2 * i + 1];
    const double sign = dot(cross(unit_vector<float>(of_e.component), unit_vector<float>(of_h.component - 3)),
                            sheets_[i].normal);
    for (int point = 0; point < static_cast<int>(of_e.points()); ++point) {
      const double area = 1.0 * samples_[sheets_[i].first_sample[0] + point / of_e.counts.z].width *
                          samples_[sheets_[i].first_sample[1] + point % of_e.counts.z].width;
      const Complex e = values[of_e.first_point + point];
      const Complex h = values[of_h.first_point + point];
      sum += sign * area * (e * std::conj(h)).real();
    }
  }
  return 0.5 * sum * square(model_.grid.cell) / vacuum_impedance;
}

std::vector<SurfaceMonitor::FarField> SurfaceMonitor::radiate(std::size_t frequency,
                                                              const std::vector<Vec3>& directions) const {
  const Grid& grid = model_.grid;
  const double wavenumber = 2 * pi * monitor_.frequencies[frequency] / model_.wave_speed();
  const Buffer<Vec3> ways(queue_, directions);
  const Buffer<FarPhasor> sums(queue_, directions.size());
  const auto points = static_cast<double>(points_);
  launch(queue_, {"far field", sizeof(Phasor) * points, 8 * points * ways.count()}, {ways.count(), 1, 16},
         RadiationIntegral{device_sheets_.data(), device_sheets_.count(), device_lattices_.data(),
                           sums_.data() + frequency * points_, device_samples_.data(),
                           static_cast<float>(wavenumber * grid.cell), static_cast<float>(model_.impedance()),
                           ways.data(), sums.data()});

  std::vector<FarField> fields;
  fields.reserve(directions.size());
  for (const FarPhasor& sum : sums.download()) {
    const Complex shift =
        std::polar(1.0, wavenumber * dot(directions[fields.size()].as<double>(), model_.region().center()));
    const Complex factor = Complex(0, -wavenumber / (4 * pi)) * square(grid.cell) * scale(frequency) * shift;
    fields.push_back(factor * (sum.re.as<Complex>() + Complex(0, 1) * sum.im.as<Complex>()));
  }
  return fields;
}

template <class Factor>
SurfaceMonitor::Complex SurfaceMonitor::integrate(const std::vector<std::complex<float>>& values,
                                                  std::size_t lattice, const Factor& factor) const {
  const Lattice& own = lattices_[lattice];
  const auto factor_at = [&](int direction, int index) {
    const PatchSample sample = samples_[sheets_[lattice / 2].first_sample.at(direction) + index];
    const Vec3d axes =
        direction == 1 ? own.steps[2].as<double>() : Vec3d{1, 1, 1} - own.steps[2].as<double>();
    return model_.grid.cell * sample.width *
           factor(model_.grid.cell * sample.offset.as<double>() + axes * model_.region().center(), axes);
  };
  std::vector<Complex> columns(own.counts.z);
  for (int column = 0; column < own.counts.z; ++column) {
    columns[column] = factor_at(1, column);
  }
  Complex sum;
  for (int row = 0; row < own.counts.y; ++row) {
    const std::complex<float>* first =
        &values[own.first_point + static_cast<std::size_t>(row) * own.counts.z];
    double real = 0;
    double imaginary = 0;
    for (int column = 0; column < own.counts.z; ++column) {
      real += columns[column].real() * first[column].real() - columns[column].imag() * first[column].imag();
      imaginary +=
          columns[column].real() * first[column].imag() + columns[column].imag() * first[column].real();
    }
    sum += factor_at(0, row) * Complex(real, imaginary);
  }
  return sum;
}

/// The far field along a polarization is −iωμ / 4π times ∮ (n × H) · E′ + (n × E) · H′, for the wave E′, H′
/// from there.
std::vector<SurfaceMonitor::FarField> SurfaceMonitor::radiate(std::size_t frequency,
                                                              const std::vector<Vec3>& directions,
                                                              const LayerStack& stack) const {
  const auto values = phasors(frequency);
  const double wavenumber = 2 * pi * monitor_.frequencies[frequency] / light_speed;
  const int axis = stack.axis();
  std::vector<FarField> fields(directions.size());
  parallel_for(std::ssize(fields), 1, [&](std::int64_t index, std::int64_t /*end*/) {
    const Vec3d way = normalized(directions[index].as<double>());
    const auto [refraction, permeability] = stack.medium_towards(way);
    const Vec3d lateral = refraction * wavenumber * (way - way[axis] * unit_vector<double>(axis));
    for (int kind = 0; kind < 2 && refraction > 0; ++kind) {
      const LayerStack::Wave wave = stack.wave_from(way, kind == 0);
      Complex sum;
      for (std::size_t i = 0; i < lattices_.size(); ++i) {
        const int component = lattices_[i].component;
        const Vector3<Complex> current =
            cross(sheets_[i / 2].normal, unit_vector<float>(component % 3)).as<Complex>();
        const bool is_level = sheets_[i / 2].normal[axis] != 0;
        const Complex on_level =
            is_level
                ? dot(current, wave.at(model_.lines[axis].position(lattices_[i].origin[axis]), component < 3))
                : 1;
        sum +=
            on_level * integrate(values, i, [&](Vec3d position, Vec3d axes) {
              return std::polar(1.0, dot(lateral, position)) *
                     (is_level || axes[axis] == 0 ? 1 : dot(current, wave.at(position[axis], component < 3)));
            });
      }
      fields[index] +=
          Complex(0, -wavenumber * permeability / (4 * pi)) * sum * wave.polarization.as<Complex>();
    }
  });
  return fields;
}

std::vector<std::array<Vector3<SurfaceMonitor::Complex>, 2>> SurfaceMonitor::fourier_components(
    std::size_t frequency, const std::vector<Vec3d>& wave_vectors) const {
  const auto values = phasors(frequency);
  const Vec3d sides = model_.region().size();
  const double area = sides.x * sides.y * sides.z / dot(sides, sheets_.front().normal.as<double>());
  std::vector<std::array<Vector3<Complex>, 2>> all(wave_vectors.size());
  for (std::size_t wave = 0; wave < all.size(); ++wave) {
    for (std::size_t i = 0; i < lattices_.size(); ++i) {
      const int component = lattices_[i].component;
      all[wave].at(component / 3)[component % 3] =
          integrate(values, i,
                    [&](Vec3d position, Vec3d /*axes*/) {
                      return std::polar(1.0, dot(wave_vectors[wave], position));
                    }) /
          area;
    }
  }
  return all;
}

void SurfaceMonitor::leave_out(const std::function<bool(Vec3)>& is_left_out) {
  std::vector<Phasor> sums = sums_.download();
  for (const Lattice& lattice : lattices_) {
    for (int point = 0; point < static_cast<int>(lattice.points()); ++point) {
      if (is_left_out(lattice.place(point / lattice.counts.z, point % lattice.counts.z))) {
        for (std::size_t i = lattice.first_point + point; i < sums.size(); i += points_) {
          sums[i] = {};
        }
      }
    }
  }
  sums_.upload(sums);
}

std::vector<double> FluxMonitor::powers() const {
  std::vector<double> all(monitor_.frequencies.size());
  for (std::size_t frequency = 0; frequency < all.size(); ++frequency) {
    all[frequency] = power(frequency);
  }
  return all;
}

Plot FluxMonitor::plot(std::size_t /*index*/) {
  return flux_spectrum().plot(
      monitor_.frequencies, finished_ ? Columns([this](const std::string&) { return powers(); }) : Columns());
}

void FluxMonitor::add_results(Results& results) {
  results.tables.push_back({monitor_.name, {frequency_column(), {"power_w", "W", powers()}}});
}

/// Scattering is the scattered field's outward flux, and absorption the total field's inward flux.
Table CrossSection::table() const {
  const Source& wave = *model_.reference();
  const double intensity = 0.5 * square(wave.amplitude) / (vacuum_impedance * model_.impedance());
  Table table{
      monitor_.name,
      {frequency_column(), {"scattering_m2", "m^2"}, {"absorption_m2", "m^2"}, {"backscatter_m2", "m^2"}}};
  for (std::size_t frequency = 0; frequency < monitor_.frequencies.size(); ++frequency) {
    const double scattered = power(frequency);
    const FarField back = radiate(frequency, {(-wave.direction).as<float>()}).front();
    table.columns[1].values.push_back(scattered / intensity);
    table.columns[2].values.push_back(-of_total_.power(frequency) / intensity);
    table.columns[3].values.push_back(4 * pi * (std::norm(back.x) + std::norm(back.y) + std::norm(back.z)) /
                                      square(wave.amplitude));
  }
  return table;
}

Plot CrossSection::plot(std::size_t /*index*/) {
  return cross_section_spectrum().plot(monitor_.frequencies, finished_ ? columns_of(table()) : Columns());
}

}  // namespace warpglass::fdtd
