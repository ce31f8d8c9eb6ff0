#pragma once

// The corotational triangle: linear plane-stress elasticity in a frame that turns with the element.
// With principal stretches σ, its energy density is μ Σ (σᵢ − 1)² + λ/2 (σ₁ + σ₂ − 2)².

#include "compute/cloth/matrix3.hpp"

namespace warpglass::cloth {

struct Planar {
  float u = 0;
  float v = 0;
};

struct RestTriangle {
  Vec3i corners;
  Planar gradient_b;  ///< Of the second corner's shape function, in the rest plane.
  Planar gradient_c;
  float mu = 0;  ///< Lamé's constants, times the rest volume.
  float lambda = 0;
};

class Membrane {
 public:
  /// The edges run from the first corner to the second and third.
  WG_HOST_DEVICE Membrane(const RestTriangle& rest, Vec3 edge_b, Vec3 edge_c) : rest_(rest) {
    const Vec3 along_u = rest.gradient_b.u * edge_b + rest.gradient_c.u * edge_c;
    const Vec3 along_v = rest.gradient_b.v * edge_b + rest.gradient_c.v * edge_c;

    // The eigenvector of FᵀF with the larger stretch.
    const float half = 0.5F * (dot(along_u, along_u) - dot(along_v, along_v));
    const float shear = dot(along_u, along_v);
    const float root = std::sqrt(square(half) + square(shear));
    const Vec3 axis = root < 1e-12F
                          ? Vec3{1, 0, 0}
                          : normalized(half >= 0 ? Vec3{half + root, shear, 0} : Vec3{shear, root - half, 0});
    axis_ = {axis.x, axis.y};

    const Vec3 first = axis_.u * along_u + axis_.v * along_v;
    const Vec3 second = axis_.u * along_v - axis_.v * along_u;
    first_ = normalized(first);
    second_ = normalized(second - dot(second, first_) * first_);
    stretch_ = {length(first), length(second)};

    const float dilation = (stretch_.u - 1) + (stretch_.v - 1);
    stress_ = {2 * rest.mu * (stretch_.u - 1) + rest.lambda * dilation,
               2 * rest.mu * (stretch_.v - 1) + rest.lambda * dilation};
  }

  WG_HOST_DEVICE float energy() const {
    return 0.5F * (stress_.u * (stretch_.u - 1) + stress_.v * (stretch_.v - 1));
  }

  WG_HOST_DEVICE Vec3 force(int corner) const {
    const Planar a = gradient(corner);
    return -(stress_.u * a.u * first_ + stress_.v * a.v * second_);
  }

  /// A block of the energy's Hessian. Under compression its twisting and buckling modes have negative
  /// eigenvalues. They are taken by their size (Chen and others, 2024): the matrix stays positive, and a
  /// buckle can at most double in a step.
  WG_HOST_DEVICE Matrix3 stiffness(int row_corner, int column_corner) const {
    constexpr float least_stretch = 0.05F;
    const Planar a = gradient(row_corner);
    const Planar b = gradient(column_corner);
    const Planar stretch{greater(stretch_.u, least_stretch), greater(stretch_.v, least_stretch)};
    const float axial = 2 * rest_.mu + rest_.lambda;
    const float half_twist = 0.5F * std::abs(stress_.u + stress_.v) / (stretch.u + stretch.v);
    const float same = rest_.mu + half_twist;
    const float crossed = rest_.mu - half_twist;
    const float buckling =
        std::abs(stress_.u) / stretch.u * a.u * b.u + std::abs(stress_.v) / stretch.v * a.v * b.v;

    const Vec3 normal = cross(first_, second_);
    const Vec3 first_row = (axial * a.u * b.u + same * a.v * b.v) * first_ +
                           (rest_.lambda * a.u * b.v + crossed * a.v * b.u) * second_;
    const Vec3 second_row = (rest_.lambda * a.v * b.u + crossed * a.u * b.v) * first_ +
                            (axial * a.v * b.v + same * a.u * b.u) * second_;
    return outer(first_, first_row) + outer(second_, second_row) + outer(normal, buckling * normal);
  }

 private:
  /// Along the principal axes.
  WG_HOST_DEVICE Planar gradient(int corner) const {
    const Planar b = rest_.gradient_b;
    const Planar c = rest_.gradient_c;
    const Planar own = corner == 0 ? Planar{-b.u - c.u, -b.v - c.v} : (corner == 1 ? b : c);
    return {axis_.u * own.u + axis_.v * own.v, axis_.u * own.v - axis_.v * own.u};
  }

  RestTriangle rest_;
  Planar axis_;
  Vec3 first_;  ///< The principal axes as they now lie.
  Vec3 second_;
  Planar stretch_;
  Planar stress_;
};

}  // namespace warpglass::cloth
