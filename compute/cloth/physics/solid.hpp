#pragma once

// Hyperelasticity of a linear tetrahedron. Both energies are written in the principal stretches σ, from the
// rotation-variant SVD of the deformation gradient F. The smallest is negative for an inverted element
// (Irving and others, 2004), so both restore it.
//   corotational:       μ Σ (σ − 1)² + λ/2 (Σ σ − 3)²
//   stable Neo-Hookean: μ/2 (Σ σ² − 3) − μ (J − 1) + (λ + μ)/2 (J − 1)², J = σ₁σ₂σ₃ (Smith and others, 2018)

#include <array>

#include "compute/cloth/physics/element_material.hpp"
#include "compute/core/math/affine.hpp"

namespace warpglass::cloth {

struct alignas(16) Tetrahedron {
  std::array<int, 4> corners{};
  std::array<Vec3d, 3> gradients;  ///< The rest gradients of the last three corners' shape functions.
  float volume = 0;
  int element_material = 0;
};

/// The SVD F = Σ stretch · left rightᵀ, in which both frames are rotations.
struct PrincipalStretches {
  std::array<Vec3d, 3> left;  ///< The left singular vectors. They start as the columns of F.
  std::array<Vec3d, 3> right{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Vec3d stretch;

  /// Computes the SVD by Hestenes' one-sided Jacobi rotations.
  WG_HOST_DEVICE explicit PrincipalStretches(const std::array<Vec3d, 3>& columns) : left(columns) {
    constexpr int max_sweeps = 8;
    bool turned = true;
    for (int sweep = 0; turned && sweep < max_sweeps; ++sweep) {
      turned = orthogonalize(0, 1);
      turned = orthogonalize(0, 2) || turned;
      turned = orthogonalize(1, 2) || turned;
    }
    put_longer_first(0, 1);
    put_longer_first(1, 2);
    put_longer_first(0, 1);

    stretch = {length(left[0]), length(left[1]), 0};
    left[0] = stretch.x > 1e-12 ? left[0] / stretch.x : right[0];
    left[1] = stretch.y > 1e-12 ? left[1] / stretch.y : Tangents(left[0]).first;
    const Vec3d third = cross(left[0], left[1]);
    stretch.z = dot(third, left[2]);
    left[2] = third;
  }

 private:
  WG_HOST_DEVICE void turn(int a, int b, double cosine, double sine) {
    const Vec3d old_left = left[a];
    const Vec3d old_right = right[a];
    left[a] = cosine * old_left - sine * left[b];
    left[b] = sine * old_left + cosine * left[b];
    right[a] = cosine * old_right - sine * right[b];
    right[b] = sine * old_right + cosine * right[b];
  }

  WG_HOST_DEVICE bool orthogonalize(int a, int b) {
    const double shear = dot(left[a], left[b]);
    if (!(std::abs(shear) > 1e-13)) {
      return false;
    }
    const double half = 0.5 * (dot(left[b], left[b]) - dot(left[a], left[a]));
    const double tangent = shear / (half + std::copysign(std::sqrt(square(half) + square(shear)), half));
    const double cosine = 1 / std::sqrt(1 + square(tangent));
    turn(a, b, cosine, cosine * tangent);
    return true;
  }

  WG_HOST_DEVICE void put_longer_first(int a, int b) {
    if (dot(left[a], left[a]) < dot(left[b], left[b])) {
      turn(a, b, 0, 1);
    }
  }
};

class SolidElement {
 public:
  /// With `previous_strain`, the forces and the Hessian include damping.
  WG_HOST_DEVICE SolidElement(const Tetrahedron& rest, const ElementMaterial& element_material,
                              const Vec3d* places, const Symmetric3* previous_strain = nullptr)
      : volume_(rest.volume) {
    std::array<Vec3d, 3> columns{};
    WG_UNROLL
    for (int k = 0; k < 3; ++k) {
      const Vec3d edge = places[rest.corners[k + 1]] - places[rest.corners[0]];
      WG_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        columns[axis] += rest.gradients[k][axis] * edge;
      }
    }
    const PrincipalStretches frames(columns);
    axes_ = transposed({frames.left[0].as<float>(), frames.left[1].as<float>(), frames.left[2].as<float>()});
    WG_UNROLL
    for (int k = 0; k < 3; ++k) {
      const Vec3d g = rest.gradients[k];
      gradients_[k + 1] =
          Vec3d{dot(g, frames.right[0]), dot(g, frames.right[1]), dot(g, frames.right[2])}.as<float>();
      gradients_[0] -= gradients_[k + 1];
    }
    stretch_ = frames.stretch.as<float>();
    strain_ = (frames.stretch - Vec3d{1, 1, 1}).as<float>();
    element_material.law == SolidLaw::corotational ? corotational(element_material)
                                                   : neo_hookean(element_material, frames.stretch);
    rest_axes_ = {frames.right[0].as<float>(), frames.right[1].as<float>(), frames.right[2].as<float>()};
    if (previous_strain != nullptr) {
      add_damping(element_material, *previous_strain);
    }
  }

  /// The Biot strain, along the rest shape's x, y and z.
  WG_HOST_DEVICE Symmetric3 strain() const {
    return Symmetric3::along(rest_axes_.x, strain_.x) + Symmetric3::along(rest_axes_.y, strain_.y) +
           Symmetric3::along(rest_axes_.z, strain_.z);
  }

  WG_HOST_DEVICE float energy() const { return volume_ * density_; }
  WG_HOST_DEVICE Vec3 force(int corner) const {
    return -volume_ * (axes_ * (stress_ * gradients_[corner] + viscous_stress_ * gradients_[corner]));
  }

  /// A 3×3 block of the Hessian, with negative eigenvalues replaced by their absolute values.
  WG_HOST_DEVICE Matrix3 stiffness(int row_corner, int column_corner) const {
    const Vec3 a = gradients_[row_corner];
    const Vec3 b = gradients_[column_corner];
    const Vec3 same = 0.5F * (absolute(shearing_) + absolute(twisting_));
    const Vec3 crossed = 0.5F * (absolute(shearing_) - absolute(twisting_));
    const Matrix3 s = scaling_.full();
    const Vec3 ab = a * b;
    const Matrix3 block{
        {s.x.x * ab.x + same.z * ab.y + same.y * ab.z, s.x.y * a.x * b.y + crossed.z * a.y * b.x,
         s.x.z * a.x * b.z + crossed.y * a.z * b.x},
        {s.x.y * a.y * b.x + crossed.z * a.x * b.y, s.y.y * ab.y + same.z * ab.x + same.x * ab.z,
         s.y.z * a.y * b.z + crossed.x * a.z * b.y},
        {s.x.z * a.z * b.x + crossed.y * a.x * b.z, s.y.z * a.z * b.y + crossed.x * a.y * b.z,
         s.z.z * ab.z + same.y * ab.x + same.x * ab.y}};
    const Matrix3 half = transposed({axes_ * block.x, axes_ * block.y, axes_ * block.z});
    return volume_ * transposed({axes_ * half.x, axes_ * half.y, axes_ * half.z});
  }

  WG_HOST_DEVICE StrainAndStress intensity() const {
    const Vec3 cauchy = stress_ * stretch_ / max(std::abs(stretch_.x * stretch_.y * stretch_.z), 1e-3F);
    const Vec3 differences = cauchy - Vec3{cauchy.y, cauchy.z, cauchy.x};
    return {max_component(absolute(strain_)), std::sqrt(0.5F * dot(differences, differences))};
  }

 private:
  WG_HOST_DEVICE void add_damping(const ElementMaterial& element_material, const Symmetric3& previous) {
    const float shear = 2 * element_material.viscosity * element_material.mu;
    const float lambda = element_material.viscosity * element_material.lambda;
    const auto turned = [&](Vec3 axis) { return rest_axes_ * (previous * axis); };
    const Symmetric3 change =
        Symmetric3{strain_, {}} +
        -1.0F * Symmetric3::part_of({turned(rest_axes_.x), turned(rest_axes_.y), turned(rest_axes_.z)});
    viscous_stress_ = shear * change + Symmetric3::identity(lambda * change.trace());
    scaling_ = scaling_ + Symmetric3::identity(shear) + Symmetric3::along({1, 1, 1}, lambda);
    shearing_ += Vec3{shear, shear, shear};
  }

  WG_HOST_DEVICE void corotational(const ElementMaterial& element_material) {
    const float mu = element_material.mu;
    const float dilation = strain_.x + strain_.y + strain_.z;
    const Vec3 ones{1, 1, 1};
    stress_ = 2 * mu * strain_ + element_material.lambda * dilation * ones;
    density_ = 0.5F * dot(stress_, strain_);
    scaling_ = Symmetric3::identity(2 * mu) + Symmetric3::along(ones, element_material.lambda);
    shearing_ = 2 * mu * ones;
    const auto twist = [&](int a, int b) {
      return (stress_[a] + stress_[b]) / max(stretch_[a] + stretch_[b], 0.2F);
    };
    twisting_ = {twist(1, 2), twist(2, 0), twist(0, 1)};
  }

  WG_HOST_DEVICE void neo_hookean(const ElementMaterial& element_material, Vec3d s) {
    const double mu = element_material.mu;
    const double bulk = mu + element_material.lambda;
    const double swelling = s.x * s.y * s.z - 1;
    const double pressure = bulk * swelling - mu;
    const Vec3d faces{s.y * s.z, s.z * s.x, s.x * s.y};
    density_ = static_cast<float>(mu * (0.5 * (dot(s, s) - 3) - swelling) + 0.5 * bulk * square(swelling));
    stress_ = (mu * s + pressure * faces).as<float>();
    shearing_ = (Vec3d{mu, mu, mu} - pressure * s).as<float>();
    twisting_ = (Vec3d{mu, mu, mu} + pressure * s).as<float>();

    // The shift keeps the scaling modes positive definite, and is 0 near the rest shape.
    scaling_ = Symmetric3{Vec3d{mu, mu, mu}.as<float>(), (pressure * s).as<float>()} +
               Symmetric3::along(faces.as<float>(), static_cast<float>(bulk));
    const Vec3 spare = scaling_.diagonal;
    const Matrix3 m = (1 / scaling_.trace()) * scaling_.full();
    if (!(dot(m.x, cross(m.y, m.z)) > 0 && m.x.x * m.y.y > square(m.x.y))) {
      const Vec3 reach = absolute((pressure * s).as<float>());
      scaling_.diagonal = spare + Vec3{reach.y + reach.z, reach.z + reach.x, reach.x + reach.y};
    }
  }

  float volume_;
  Matrix3 axes_;
  Matrix3 rest_axes_;  ///< Its rows are the principal axes in the rest shape.
  Symmetric3 viscous_stress_;
  std::array<Vec3, 4> gradients_{};  ///< The shape functions' gradients in the principal frame.
  Vec3 stretch_;
  Vec3 strain_;
  Vec3 stress_;
  float density_ = 0;
  /// The Hessian's eigenmodes: the scaling block, and the twist and flip in the plane across each axis.
  Symmetric3 scaling_;
  Vec3 shearing_;
  Vec3 twisting_;
};

}  // namespace warpglass::cloth
