#include "compute/fdtd/monitors/layer_stack.hpp"

#include <algorithm>

#include "compute/fdtd/grid/tracer.hpp"
#include "compute/fdtd/monitors/enclosure.hpp"

namespace warpglass::fdtd {

LayerStack::LayerStack(const FieldModel& model, int axis, double frequency)
    : axis_(axis), wavenumber_(2 * pi * frequency / light_speed) {
  const Bounds<double> region = model.region();
  // Just beyond the region, an object that ends at its edge has ended, and a wall has begun.
  const double beyond = 1e-3 * model.grid.cell;
  FieldModel flat{.materials = model.materials, .background_material = model.background_material};
  for (const Object& object : model.objects) {
    if (is_endless_layer(model, object, axis)) {
      flat.objects.push_back({.material = object.material, .extent = object.extent});
    }
  }
  for (const bool high : {false, true}) {
    if ((high ? model.grid.high_layers() : model.grid.layers)[axis] == 0) {
      Bounds<double> wall = region.grown(model.grid.cell);
      (high ? wall.low : wall.high)[axis] = (high ? region.high : region.low)[axis];
      flat.objects.push_back({.material = metal_material, .extent = wall});
    }
  }
  const Geometry geometry(flat, 0.01 * beyond, 0);
  Tracer tracer(geometry);
  for (int index = 0; index < std::ssize(flat.objects); ++index) {
    tracer.objects.push_back(index);
  }
  for (const Interval& part :
       tracer.trace({axis, region.center(), region.low[axis] - beyond, region.high[axis] + beyond})) {
    const Material& material = model.materials[part.material];
    layers_.push_back({part.start,
                       part.end,
                       material.permittivity_at(0, frequency),
                       {material.permeability.x, -material.magnetic_loss / (wavenumber_ * vacuum_impedance)},
                       material.conductor});
  }
}

std::array<double, 2> LayerStack::medium_towards(Vec3d way) const {
  const bool is_level = std::abs(way[axis_]) < 1e-6;
  const Layer& end =
      (is_level ? !layers_.back().is_metal : way[axis_] > 0) ? layers_.back() : layers_.front();
  const Complex index = std::sqrt(end.permittivity * end.permeability);
  return {end.is_metal || std::abs(index.imag()) > 1e-6 ? 0 : index.real(), end.permeability.real()};
}

std::array<LayerStack::Complex, 2> LayerStack::Wave::state_in(const Slab& slab, double height) const {
  const Complex weight = is_te_ ? slab.permeability : slab.permittivity;
  const Complex angle = slab.wavenumber * (height - slab.low);
  const Complex cosine = std::cos(angle);
  const Complex sine = std::sin(angle);
  return {slab.value * cosine + slab.slope * weight * sine / slab.wavenumber,
          slab.slope * cosine - slab.value * slab.wavenumber * sine / weight};
}

/// The transfer-matrix method, from the far side or the nearest metal up to the side that the wave comes
/// from.
LayerStack::Wave LayerStack::wave_from(Vec3d way, bool is_te) const {
  constexpr Complex i(0, 1);
  const auto [index, permeability] = medium_towards(way);
  Wave wave;
  wave.is_te_ = is_te;
  wave.wavenumber_ = wavenumber_;
  wave.sense_ = (std::abs(way[axis_]) < 1e-6 ? !layers_.back().is_metal : way[axis_] > 0) ? 1 : -1;
  wave.up_ = wave.sense_ * unit_vector<double>(axis_);
  const Vec3d level = way - way[axis_] * unit_vector<double>(axis_);
  const Vec3d outward = length(level) > 1e-9 ? normalized(level) : unit_vector<double>(next_axis(axis_));
  const double cosine = max(std::abs(way[axis_]), 1e-5);
  wave.lateral_ = index * wavenumber_ * std::sqrt(max(0.0, 1 - square(cosine))) * outward;
  wave.normal_ = cross(wave.up_, outward);
  wave.polarization = is_te ? wave.normal_ : cross(way, wave.normal_);

  std::vector<Layer> rising = layers_;
  if (wave.sense_ < 0) {
    std::ranges::reverse(rising);
  }
  const auto first =
      std::find_if(rising.rbegin(), rising.rend(), [](const Layer& layer) { return layer.is_metal; }).base();
  std::array<Complex, 2> state{is_te ? 0 : 1, is_te ? 1 : 0};
  for (auto layer = first; layer != rising.end(); ++layer) {
    Complex across = std::sqrt(square(wavenumber_) * layer->permittivity * layer->permeability -
                               dot(wave.lateral_, wave.lateral_));
    across = across.imag() > 0 ? -across : across + 1e-12 * wavenumber_;
    if (layer == rising.begin()) {
      state = {1, i * across / (is_te ? layer->permeability : layer->permittivity)};
    }
    const auto [low, high] = std::minmax({wave.sense_ * layer->low, wave.sense_ * layer->high});
    state =
        wave.state_in(wave.slabs_.emplace_back(Wave::Slab{low, high, layer->permittivity, layer->permeability,
                                                          across, state[0], state[1]}),
                      high);
  }
  const Wave::Slab& top = wave.slabs_.back();
  const Complex incoming =
      0.5 * (state[0] + state[1] * (is_te ? top.permeability : top.permittivity) / (i * top.wavenumber)) *
      std::exp(-i * top.wavenumber * top.high);
  wave.scale_ = (is_te ? 1 : index / permeability) / incoming;
  return wave;
}

LayerStack::Field LayerStack::Wave::at(double position, bool of_h) const {
  // A sample on the metal's face is just outside it.
  const double height = sense_ * position;
  const double rounding = 1e-4 * (slabs_.front().high - slabs_.front().low);
  if (height < slabs_.front().low - rounding) {
    return {};
  }
  const auto slab =
      std::find_if(slabs_.begin(), slabs_.end() - 1, [&](const Slab& each) { return height < each.high; });
  const auto [value, slope] = state_in(*slab, height);
  if (of_h != is_te_) {
    return scale_ * value * normal_.as<Complex>();
  }
  const Field curl = Complex(0, 1) * value / (is_te_ ? slab->permeability : slab->permittivity) *
                         cross(lateral_, normal_).as<Complex>() +
                     slope * cross(up_, normal_).as<Complex>();
  return Complex(0, is_te_ ? 1 : -1) / wavenumber_ * scale_ * curl;
}

}  // namespace warpglass::fdtd
