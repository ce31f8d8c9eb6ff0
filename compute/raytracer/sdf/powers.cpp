#include "compute/raytracer/sdf/powers.hpp"

#include <cmath>
#include <optional>

namespace warpglass::raytracer {
namespace {

/// A handle to an instruction, whose operators emit more instructions.
struct Term {
  ProgramBuilder* builder;
  int index;

  Term with(Op op, Term other) const { return {builder, builder->apply(op, index, other.index)}; }
  Term with(Op op) const { return {builder, builder->apply(op, index)}; }
  Term number(float value) const { return {builder, builder->constant(value)}; }
  Term select(Term if_so, Term if_not) const {
    return {builder, builder->apply(Op::select, index, if_so.index, if_not.index)};
  }

  Term operator+(Term other) const { return with(Op::add, other); }
  Term operator-(Term other) const { return with(Op::subtract, other); }
  Term operator*(Term other) const { return with(Op::multiply, other); }
  Term operator/(Term other) const { return with(Op::divide, other); }
};

struct Complex {
  Term re;
  Term im;

  Complex operator*(Complex other) const {
    return {re * other.re - im * other.im, re * other.im + other.re * im};
  }
};

std::optional<int> whole_number(Term term) {
  constexpr float largest = 64;
  const Instruction& made = term.builder->at(term.index);
  const bool is_whole =
      made.op == Op::constant && made.value == std::floor(made.value) && std::abs(made.value) <= largest;
  return is_whole ? std::optional(static_cast<int>(made.value)) : std::nullopt;
}

template <class T>
T raised(T base, int exponent) {
  if (exponent == 1) {
    return base;
  }
  const T root = raised(base, exponent / 2);
  return exponent % 2 == 0 ? root * root : root * root * base;
}

Term power(Term base, Term exponent) {
  const auto whole = whole_number(exponent);
  if (!whole) {
    return (exponent * base.with(Op::log)).with(Op::exp);
  }
  if (*whole == 0) {
    return base.number(1);
  }
  return *whole > 0 ? raised(base, *whole) : base.number(1) / raised(base, -*whole);
}

/// Multiplies the angle of a point on the unit circle.
Complex turned(Complex point, Term factor) {
  if (const auto whole = whole_number(factor); whole > 0) {
    return raised(point, *whole);
  }
  const Term half_angle =
      (point.im / (point.re + factor.number(1)).with(Op::max, factor.number(1e-12F))).with(Op::atan);
  const Term angle = half_angle * (factor + factor);
  return {angle.with(Op::cos), angle.with(Op::sin)};
}

}  // namespace

int emit_power(ProgramBuilder& builder, int base, int exponent) {
  return power({&builder, base}, {&builder, exponent}).index;
}

int emit_mandelbulb(ProgramBuilder& builder, std::array<int, 3> point, int exponent, int iterations) {
  const Term n{&builder, exponent};
  const std::array c{Term{&builder, point[0]}, Term{&builder, point[1]}, Term{&builder, point[2]}};
  const Term tiny = n.number(1e-30F);
  const Term escape = n.number(2);
  auto [x, y, z] = c;
  const Term start = (x * x + z * z + tiny + y * y).with(Op::sqrt);
  Term radius = start;
  Term slope = n.number(1);
  for (int i = 0; i < iterations; ++i) {
    // An orbit that has escaped keeps its radius and derivative. Its other values no longer matter.
    const Term goes_on = radius.with(Op::less, escape);
    const Term from_axis = (x * x + z * z + tiny).with(Op::sqrt);
    const Complex polar = turned({y / radius, from_axis / radius}, n);
    const Complex around = turned({z / from_axis, x / from_axis}, n);
    const Term grown = power(radius, n - n.number(1));
    const Term size = grown * radius;
    x = size * polar.im * around.im + c[0];
    y = size * polar.re + c[1];
    z = size * polar.im * around.re + c[2];
    slope = goes_on.select(n * grown * slope + n.number(1), slope);
    radius = goes_on.select((x * x + z * z + tiny + y * y).with(Op::sqrt), radius);
  }
  // Far away the distance estimate is too large, but nothing lies beyond the escape radius.
  const Term estimate = n.number(0.5F) * radius.with(Op::log) * radius / slope;
  return estimate.with(Op::min, (start - escape).with(Op::max, n.number(0.25F))).index;
}

}  // namespace warpglass::raytracer
