#include "compute/fdtd/grid/cell_kind.hpp"

#include <algorithm>
#include <string_view>

namespace warpglass::fdtd {

void Mixture::add(int material, double weight) {
  std::size_t slot = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] > 0 && materials[i] == material) {
      weights[i] += static_cast<float>(weight);
      return;
    }
    slot = weights[i] < weights[slot] ? i : slot;
  }
  materials[slot] = weight > weights[slot] ? static_cast<std::uint16_t>(material) : materials[slot];
  weights[slot] += static_cast<float>(weight);
}

void Mixture::sort() {
  const auto rank = [this](std::size_t i) { return weights[i] > 0 ? materials[i] : 1 << 16; };
  for (std::size_t i = 0; i < weights.size(); ++i) {
    for (std::size_t j = i; j > 0 && rank(j) < rank(j - 1); --j) {
      std::swap(materials[j], materials[j - 1]);
      std::swap(weights[j], weights[j - 1]);
    }
  }
  for (std::size_t i = 0; i < weights.size(); ++i) {
    materials[i] = weights[i] > 0 ? materials[i] : 0;
  }
  weights[0] = weights[1] > 0 ? weights[0] : 1;
}

Material mixed(const FieldModel& model, const Mixture& mixture, double scale) {
  if (is_metal(model, mixture)) {
    return {.conductor = true};
  }
  Material sum{.permittivity = {}};
  for (std::size_t i = 0; i < mixture.weights.size() && mixture.weights[i] > 0; ++i) {
    sum.add(model.materials[mixture.materials[i]], scale * mixture.weights[i]);
  }
  return sum;
}

Material edge_material(const FieldModel& model, const CellKind& kind, int axis) {
  Material material = mixed(model, kind.edges.at(axis), kind.scales.at(axis));
  if (const int element = kind.elements.at(axis); element > 0) {
    material.add(model.elements[element - 1].added, 1);
  }
  return material;
}

Material face_material(const FieldModel& model, const CellKind& kind, int axis) {
  const Mixture& mixture = kind.faces.at(axis);
  Material dual{.permittivity = {}};
  for (std::size_t i = 0; i < mixture.weights.size(); ++i) {
    const Material& part = model.materials[mixture.materials[i]];
    const double weight = 1.0 * kind.scales.at(3 + axis) * mixture.weights[i];
    dual.permittivity.diagonal += weight * part.permeability;
    dual.conductivity.diagonal += weight * part.magnetic_loss / square(vacuum_impedance) * Vec3d{1, 1, 1};
  }
  if (const double skin = kind.skins.at(axis); skin > 0) {
    dual.add(model.skin, skin);
    dual.permittivity.diagonal -= skin * Vec3d{1, 1, 1};
  }
  return dual;
}

float round_to_bits(double value, int bits) {
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  return static_cast<float>(std::ldexp(std::round(std::ldexp(fraction, bits + 1)), exponent - bits - 1));
}

std::size_t KindHash::operator()(const CellKind& kind) const {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(&kind), sizeof(kind)});
}

KindTable::KindTable(std::size_t maximum) : maximum_(maximum) {
  const Mixture wall = Mixture::of(wall_material);
  index_of({.edges = {wall, wall, wall}});
}

MaterialIndex KindTable::index_of(const CellKind& kind) {
  const std::lock_guard lock(mutex_);
  if (overflowed_) {
    return 0;
  }
  const auto [entry, is_new] = indices_.try_emplace(kind, static_cast<MaterialIndex>(kinds_.size()));
  if (is_new) {
    kinds_.push_back(kind);
    overflowed_ = kinds_.size() > maximum_;
  }
  return entry->second;
}

}  // namespace warpglass::fdtd
