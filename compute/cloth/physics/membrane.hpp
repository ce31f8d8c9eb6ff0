#pragma once

// The membrane energy of a shell's constant-strain triangle. Its strains are functions of the right
// Cauchy–Green tensor C = FᵀF, written (C₁₁, C₂₂, C₁₂) along the warp and the weft:
//   isotropic: the Biot strain √C − 1, so that tension follows Hooke's law at any stretch;
//   woven: each yarn's extension, and the tangent of the shear angle, so that trellis shear stretches no
//     yarn.

#include <array>

#include "compute/cloth/physics/contact_penalty.hpp"
#include "compute/cloth/physics/element_material.hpp"

namespace warpglass::cloth {

struct alignas(16) ShellTriangle {
  Vec3i corners;
  int element_material = 0;
  /// The weights of the edges to the second and third corners that sum to a unit warp vector.
  std::array<double, 2> warp{};
  std::array<double, 2> weft{};

  WG_HOST_DEVICE double area() const { return 0.5 / std::abs(warp[0] * weft[1] - warp[1] * weft[0]); }
};

/// A triangle's dual variables, kept between Newton iterations.
struct MembraneState {
  Vec3 stress;                   ///< ∂energy/∂C as the last linear solve predicted it.
  std::array<float, 2> limit{};  ///< The forces of the strain limit's penalty.
};

class MembraneElement {
 public:
  /// The strain limit's penalty acts over the last tenth of the allowed strain.
  static constexpr float limit_width = 0.1F;
  static constexpr float limit_stiffness = 10;

  /// With `previous_strain`, the forces and the Hessian include damping.
  WG_HOST_DEVICE MembraneElement(const ShellTriangle& rest, const ElementMaterial& element_material,
                                 const MembraneState& memory, Vec3d edge_b, Vec3d edge_c,
                                 const Vec3* previous_strain = nullptr)
      : rest_(rest), area_(static_cast<float>(rest.area())) {
    const Vec3d warp = rest.warp[0] * edge_b + rest.warp[1] * edge_c;
    const Vec3d weft = rest.weft[0] * edge_b + rest.weft[1] * edge_c;
    warp_ = warp.as<float>();
    weft_ = weft.as<float>();
    metric_ = {dot(warp, warp), dot(weft, weft), dot(warp, weft)};

    const Matrix3 slopes = measure_strain(element_material.is_woven);
    tension_ = element_material.stretching * strain_;
    const Matrix3 back = transposed(slopes);
    stress_ = back * tension_;
    tangent_ = {back * (element_material.stretching * back.x), back * (element_material.stretching * back.y),
                back * (element_material.stretching * back.z)};
    if (previous_strain != nullptr) {
      stress_ +=
          element_material.viscosity * (back * (element_material.stretching * (strain_ - *previous_strain)));
      tangent_ = (1 + element_material.viscosity) * tangent_;
    }
    if (element_material.strain_limit > 0) {
      add_limit(element_material, memory);
    }
  }

  /// The elastic energy, without the strain limit's penalty.
  WG_HOST_DEVICE float energy() const { return 0.5F * area_ * dot(strain_, tension_); }
  WG_HOST_DEVICE Vec3 strain() const { return strain_; }
  WG_HOST_DEVICE Vec3 stress() const { return stress_; }

  WG_HOST_DEVICE Vec3 force(int corner) const {
    return -area_ * (transposed(metric_slopes(corner)) * stress_);
  }

  /// A 3×3 block of the Hessian: the Gauss–Newton part, plus the geometric stiffness of `stress`. Compression
  /// counts by its absolute value (Chen and others, 2024), so a buckle at most doubles in one solve.
  WG_HOST_DEVICE Matrix3 stiffness(int row_corner, int column_corner, Vec3 stress) const {
    const Matrix3 a = metric_slopes(row_corner);
    const Matrix3 b = transposed(metric_slopes(column_corner));
    const Matrix3 material =
        outer(a.x, b * tangent_.x) + outer(a.y, b * tangent_.y) + outer(a.z, b * tangent_.z);

    const Vec3 s{2 * stress.x, 2 * stress.y, stress.z};
    const float determinant = std::abs(s.x * s.y - square(s.z));
    const Vec3 sized{square(s.x) + square(s.z) + determinant, square(s.y) + square(s.z) + determinant,
                     s.z * (s.x + s.y)};
    const Vec3 p = gradient(row_corner);
    const Vec3 q = gradient(column_corner);
    const float turning =
        dot(sized, {p.x * q.x, p.y * q.y, p.x * q.y + p.y * q.x}) / std::sqrt(max(sized.x + sized.y, 1e-30F));
    return area_ * (material + scaled_identity(turning));
  }

  /// The stress and the limit's forces to first order, after the edges change by a fraction of these vectors.
  WG_HOST_DEVICE MembraneState predict_state(const MembraneState& old, Vec3 change_b, Vec3 change_c,
                                             float share) const {
    const Vec3 change = metric_slopes(1) * change_b + metric_slopes(2) * change_c;
    MembraneState memory{mix(old.stress, stress_ + tangent_ * change, share)};
    WG_UNROLL
    for (int i = 0; i < 2; ++i) {
      const float load =
          clamped(limits_[i].force + dot(limits_[i].slopes, change), 0.0F, limits_[i].max_penalty_force);
      memory.limit[i] = load > 0 ? old.limit[i] + share * (load - old.limit[i]) : 0;
    }
    return memory;
  }

  WG_HOST_DEVICE StrainAndStress intensity(float thickness) const {
    const double mean = 0.5 * (metric_.x + metric_.y);
    const double spread = std::sqrt(square(0.5 * (metric_.x - metric_.y)) + square(metric_.z));
    const double strain = max(std::sqrt(mean + spread) - 1, 1 - std::sqrt(max(mean - spread, 0.0)));

    // The invariants of the Cauchy stress, from those of the second Piola-Kirchhoff stress times C.
    const Vec3 c = metric_.as<float>();
    const float trace = 2 * dot(stress_, c) / static_cast<float>(area_ratio());
    const float determinant = 4 * stress_.x * stress_.y - square(stress_.z);
    return {static_cast<float>(strain), std::sqrt(max(square(trace) - 3 * determinant, 0.0F)) / thickness};
  }

 private:
  struct Limit {
    float force = 0;
    Vec3 slopes;  ///< The derivatives with respect to C.
    float max_penalty_force = 0;
  };

  WG_HOST_DEVICE double area_ratio() const {
    return std::sqrt(max(metric_.x * metric_.y - square(metric_.z), 1e-8));
  }

  /// Computes the strains, and returns their derivatives with respect to C.
  WG_HOST_DEVICE Matrix3 measure_strain(bool is_woven) {
    const double ratio = area_ratio();
    const Vec3 c = metric_.as<float>();
    const Vec3 ratio_slopes = Vec3{c.y, c.x, -2 * c.z} / static_cast<float>(2 * ratio);
    if (is_woven) {
      const Vec3d stretch{std::sqrt(max(metric_.x, 1e-8)), std::sqrt(max(metric_.y, 1e-8)), 1};
      strain_ = Vec3d{stretch.x - 1, stretch.y - 1, metric_.z / ratio}.as<float>();
      return {{0.5F / static_cast<float>(stretch.x), 0, 0},
              {0, 0.5F / static_cast<float>(stretch.y), 0},
              (Vec3{0, 0, 1} - strain_.z * ratio_slopes) / static_cast<float>(ratio)};
    }
    const double trace = std::sqrt(metric_.x + metric_.y + 2 * ratio);
    strain_ =
        (Vec3d{metric_.x + ratio - trace, metric_.y + ratio - trace, 2 * metric_.z} / trace).as<float>();
    const float scale = 1 / static_cast<float>(trace);
    const Vec3 trace_slopes = scale * (Vec3{0.5F, 0.5F, 0} + ratio_slopes);
    return scale * Matrix3{Vec3{1, 0, 0} + ratio_slopes - (1 + strain_.x) * trace_slopes,
                           Vec3{0, 1, 0} + ratio_slopes - (1 + strain_.y) * trace_slopes,
                           Vec3{0, 0, 2} - strain_.z * trace_slopes};
  }

  /// Adds strain limiting: along the yarns of a woven shell, and along the principal axes of any other.
  WG_HOST_DEVICE void add_limit(const ElementMaterial& element_material, const MembraneState& memory) {
    const Vec3d deviator{0.5 * (metric_.x - metric_.y), metric_.z, 0};
    const Vec3d turn =
        element_material.is_woven || length(deviator) < 1e-12 ? Vec3d{1, 0, 0} : normalized(deviator);
    const ContactPenalty penalty{limit_width * element_material.strain_limit,
                                 limit_stiffness * max_component(element_material.stretching.diagonal)};
    float steepest = 0;
    float difference = 0;
    WG_UNROLL
    for (int i = 0; i < 2; ++i) {
      const double sign = 1 - 2 * i;
      const Vec3d axis{0.5 + 0.5 * sign * turn.x, 0.5 - 0.5 * sign * turn.x, sign * turn.y};
      const double stretch = std::sqrt(max(dot(axis, metric_), 1e-8));
      const auto depth = static_cast<float>(stretch - 1 - element_material.strain_limit + penalty.width);
      if (depth > 0) {
        const ContactPenalty::Tangent push = penalty.at(memory.limit[i], depth);
        const Vec3 slopes = (axis / (2 * stretch)).as<float>();
        // Cap the growth, or an unconverged solve would multiply this triangle's force many times over.
        limits_[i] = {push.force, push.slope * slopes,
                      4 * memory.limit[i] + penalty.stiffness * penalty.width};
        stress_ += push.force * slopes;
        tangent_ = tangent_ + outer(slopes, push.slope * slopes);
        steepest = max(steepest, push.slope);
        difference += static_cast<float>(sign / stretch) * memory.limit[i];
      }
    }
    if (!element_material.is_woven) {
      // The principal axes rotate under shear.
      const Vec3 shear = Vec3d{-0.5 * turn.y, 0.5 * turn.y, turn.x}.as<float>();
      const float stiffness = 0.5F * difference / static_cast<float>(length(deviator) + 1e-12);
      tangent_ = tangent_ + outer(shear, clamped(stiffness, 0.0F, steepest) * shear);
    }
  }

  /// The gradient of a corner's shape function, along the warp and the weft.
  WG_HOST_DEVICE Vec3 gradient(int corner) const {
    const Vec3 b = Vec3d{rest_.warp[0], rest_.weft[0], 0}.as<float>();
    const Vec3 c = Vec3d{rest_.warp[1], rest_.weft[1], 0}.as<float>();
    return corner == 0 ? -b - c : (corner == 1 ? b : c);
  }

  /// Each row is the gradient of one component of C with respect to a corner's position.
  WG_HOST_DEVICE Matrix3 metric_slopes(int corner) const {
    const Vec3 g = gradient(corner);
    return {2 * g.x * warp_, 2 * g.y * weft_, g.x * weft_ + g.y * warp_};
  }

  ShellTriangle rest_;
  float area_;
  Vec3 warp_;
  Vec3 weft_;
  Vec3d metric_;
  Vec3 strain_;
  Vec3 tension_;
  Vec3 stress_;
  Matrix3 tangent_;
  std::array<Limit, 2> limits_{};
};

}  // namespace warpglass::cloth
