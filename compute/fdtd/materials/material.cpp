#include "compute/fdtd/materials/material.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

namespace warpglass::fdtd {

bool has_eigenvalues_from(const Symmetric3d& tensor, double bound) {
  // The Cholesky factorization exists only for a positive definite matrix.
  const double slack = 1e-4 * max_component(tensor.diagonal) + 1e-30;
  const Eigen::Matrix3d shifted = Eigen::Matrix3d::NullaryExpr([&](Eigen::Index row, Eigen::Index column) {
    return tensor.at(static_cast<int>(row), static_cast<int>(column)) - (row == column ? bound - slack : 0);
  });
  return shifted.llt().info() == Eigen::Success;
}

std::complex<double> Material::permittivity_at(int axis, double frequency) const {
  using Complex = std::complex<double>;
  const double omega = 2 * pi * frequency;
  Complex sum(permittivity.diagonal[axis], -conductivity.diagonal[axis] / (omega * vacuum_permittivity));
  for (const DebyePole& pole : debye) {
    sum += pole.strength / Complex(1, omega * pole.time);
  }
  for (const LorentzPole& pole : lorentz) {
    // A lossless pole is infinite at its own frequency.
    sum += pole.drive / Complex(pole.stiffness - square(omega), omega * std::max(pole.damping, 1e-9 * omega));
  }
  return sum;
}

double Material::conductivity_at(int axis, double frequency) const {
  return conductor ? 0 : -2 * pi * frequency * vacuum_permittivity * permittivity_at(axis, frequency).imag();
}

double Material::index_at(double frequency) const {
  double index = 0;
  for (int axis = 0; axis < 3; ++axis) {
    index = std::max(index, std::sqrt(permittivity_at(axis, frequency) * max_component(permeability)).real());
  }
  return index;
}

void Material::add(const Material& other, double share) {
  permittivity = permittivity + share * other.permittivity;
  conductivity = conductivity + share * other.conductivity;
  for (const DebyePole& pole : other.debye) {
    const auto same =
        std::find_if(debye.begin(), debye.end(), [&](const DebyePole& own) { return own.time == pole.time; });
    (same != debye.end() ? *same : debye.emplace_back(DebyePole{0, pole.time})).strength +=
        share * pole.strength;
  }
  for (const LorentzPole& pole : other.lorentz) {
    const auto same = std::find_if(lorentz.begin(), lorentz.end(), [&](const LorentzPole& own) {
      return own.stiffness == pole.stiffness && own.damping == pole.damping;
    });
    (same != lorentz.end() ? *same : lorentz.emplace_back(LorentzPole{0, pole.stiffness, pole.damping}))
        .drive += share * pole.drive;
  }
}

}  // namespace warpglass::fdtd
