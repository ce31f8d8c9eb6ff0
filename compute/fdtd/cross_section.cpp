#include "compute/fdtd/cross_section.hpp"

#include <fmt/format.h>

namespace warpglass::fdtd {
namespace {

using Complex = std::complex<double>;
using Field = Vector3<Complex>;

/// Between the objects and the box, and between the box and the layers, so that sampling reaches neither.
constexpr int clearance = 2;

struct Box {
  Vec3i low;
  Vec3i high;
};

Box box_around_objects(const Model& model) {
  Box box{model.grid.cells, {}};
  for (const Object& object : model.objects) {
    for (int axis = 0; axis < 3; ++axis) {
      const auto node = [&](double place) {
        return static_cast<int>(clamped(place, 0.0, 1.0 * model.grid.cells[axis]));
      };
      box.low[axis] = lesser(box.low[axis], node(std::floor(object.low[axis] + 1e-6)) - clearance);
      box.high[axis] = greater(box.high[axis], node(std::ceil(object.high[axis] - 1e-6)) + clearance);
    }
  }
  return box;
}

/// Twice the mean Poynting flux of E and the stored H, times the impedance of vacuum.
double flux(Field e, Field h, Vec3d normal) {
  return dot(cross(e, Field{std::conj(h.x), std::conj(h.y), std::conj(h.z)}), normal.as<Complex>()).real();
}

}  // namespace

std::optional<std::string> why_no_cross_section(const Model& model) {
  const Grid& grid = model.grid;
  if (model.sources.size() != 1 || model.sources[0].kind != Source::Kind::plane_wave ||
      model.sources[0].amplitude == 0) {
    return "a cross section needs one source, a plane wave with an amplitude";
  }
  if (model.objects.empty() || largest(-grid.layers) == 0) {
    return "a cross section needs an object, and absorbing walls all round";
  }
  const Box box = box_around_objects(model);
  if (largest(grid.layers - box.low) >= 0 || largest(box.high + grid.layers - grid.cells) >= 0) {
    return fmt::format("a cross section needs {} cells between the objects and the grid's edge",
                       clearance + 1);
  }
  return std::nullopt;
}

double surface_points(const Model& model) {
  const Box box = box_around_objects(model);
  const Vec3d sides = (box.high - box.low).as<double>();
  return 2 * dot(sides, {sides.y, sides.z, sides.x});
}

std::vector<CrossSection::Patch> CrossSection::surface(const Model& model) {
  const Box box = box_around_objects(model);
  std::vector<Patch> patches;
  for (int axis = 0; axis < 3; ++axis) {
    const int b = next_axis(axis);
    const int c = last_axis(axis);
    for (int i = box.low[b]; i < box.high[b]; ++i) {
      for (int j = box.low[c]; j < box.high[c]; ++j) {
        const Vec3d normal = unit_vector<double>(axis);
        const Vec3d across = (i + 0.5) * unit_vector<double>(b) + (j + 0.5) * unit_vector<double>(c);
        patches.push_back({across + box.low[axis] * normal, -normal});
        patches.push_back({across + box.high[axis] * normal, normal});
      }
    }
  }
  return patches;
}

std::vector<Vec3> CrossSection::places_of(const std::vector<Patch>& patches) {
  std::vector<Vec3> places;
  places.reserve(patches.size());
  for (const Patch& patch : patches) {
    places.push_back(patch.place.as<float>());
  }
  return places;
}

CrossSection::CrossSection(const Model& model, const Monitor& monitor, Queue& queue)
    : model_(model),
      monitor_(monitor),
      patches_(surface(model)),
      phasors_(model, queue, places_of(patches_), monitor.frequencies, Phasors::Of::scattered_e_and_h) {}

void CrossSection::record(const Fields& fields, std::int64_t steps) {
  phasors_.record(fields, steps);
  if (steps == model_.steps) {
    final_ = table();
  }
}

void CrossSection::rewind() {
  phasors_.rewind();
  final_.reset();
}

/// Scattering is the scattered field's outward flux, and absorption the total field's inward flux.
/// Backscatter is the far field of the surface's equivalent currents, n × H and −n × E.
Vec3d CrossSection::areas(std::size_t frequency) const {
  const Source& wave = model_.sources.front();
  const double index = std::sqrt(model_.background.permittivity);
  const double wavenumber = 2 * pi * monitor_.frequencies[frequency] / model_.wave_speed();
  const Field incident_e = wave.polarization.as<Complex>();
  const Field incident_h = cross(wave.direction, wave.polarization).as<Complex>();
  const Field backward = (-wave.direction).as<Complex>();

  const std::vector<Complex> phasors = phasors_.at(frequency);
  double scattering = 0;
  double extinction = 0;
  Field far;
  for (std::size_t i = 0; i < patches_.size(); ++i) {
    const Complex* sample = &phasors[field_components * i];
    const Field e = Complex(1 / wave.amplitude) * Field{sample[0], sample[1], sample[2]};
    const Field h = Complex(1 / (wave.amplitude * index)) * Field{sample[3], sample[4], sample[5]};
    const Vec3d normal = patches_[i].normal;
    const Complex phase =
        std::polar(1.0, -wavenumber * dot(wave.direction, model_.grid.to_metres(patches_[i].place)));

    scattering += flux(e, h, normal);
    extinction -= flux(phase * incident_e, h, normal) + flux(e, phase * incident_h, normal);
    const Field outward = normal.as<Complex>();
    far += phase * cross(backward, cross(outward, e) - cross(backward, cross(outward, h)));
  }

  const double area = square(model_.grid.cell);
  const double far_squared = square(area) * (std::norm(far.x) + std::norm(far.y) + std::norm(far.z));
  return {area * scattering, area * (extinction - scattering), square(wavenumber) * far_squared / (4 * pi)};
}

Table CrossSection::table() const {
  if (final_) {
    return *final_;
  }
  Table table{monitor_.name,
              {{"frequency_hz", "Hz", monitor_.frequencies},
               {"scattering_m2", "m^2"},
               {"absorption_m2", "m^2"},
               {"backscatter_m2", "m^2"}}};
  for (std::size_t frequency = 0; frequency < monitor_.frequencies.size(); ++frequency) {
    const Vec3d values = areas(frequency);
    for (int i = 0; i < 3; ++i) {
      table.columns[1 + i].values.push_back(values[i]);
    }
  }
  return table;
}

Plot CrossSection::plot(std::size_t /*index*/) {
  Plot plot{.x_label = "Frequency (GHz)", .y_label = "Cross section (m²)"};
  if (final_) {
    for (const double frequency : monitor_.frequencies) {
      plot.x.push_back(1e-9 * frequency);
    }
    const auto& columns = final_->columns;
    plot.series = {{"scattering", columns[1].values},
                   {"absorption", columns[2].values},
                   {"backscatter", columns[3].values}};
  }
  return plot;
}

}  // namespace warpglass::fdtd
