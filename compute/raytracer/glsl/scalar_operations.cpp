#include "compute/raytracer/glsl/scalar_operations.hpp"

#include <limits>
#include <numbers>

namespace warpglass::raytracer {
namespace {

using enum glslang::TOperator;

constexpr float half_turn = std::numbers::pi_v<float>;

Term exponential(Term a) {
  return (a * std::numbers::log2e_v<float>).with(Op::exp2);
}

Term logarithm(Term a) {
  return a.with(Op::log2) * std::numbers::ln2_v<float>;
}

Term whole_power(Term base, int exponent) {
  if (exponent <= 1) {
    return exponent == 1 ? base : base.number(1);
  }
  const Term root = whole_power(base, exponent / 2);
  return exponent % 2 == 0 ? root * root : root * root * base;
}

/// A constant whole exponent becomes multiplications, which are quicker and allow a negative base.
Term power(Term base, Term exponent) {
  constexpr float largest = 64;
  const auto value =
      std::bit_cast<float>(exponent.builder->constant_value(exponent.index).value_or(~Word{0}));
  if (value == std::floor(value) && std::abs(value) <= largest) {
    const Term raised = whole_power(base, static_cast<int>(std::abs(value)));
    return value < 0 ? base.number(1) / raised : raised;
  }
  return (exponent * base.with(Op::log2)).with(Op::exp2);
}

Term angle_of(Term y, Term x) {
  const Term across = x.with(Op::abs);
  const Term up = y.with(Op::abs);
  Term angle =
      (across.with(Op::min, up) / across.with(Op::max, up).with(Op::max, x.number(1e-37F))).with(Op::atan);
  angle = (across < up).select(-angle + half_turn / 2, angle);
  angle = (x < 0).select(-angle + half_turn, angle);
  return (y < 0).select(-angle, angle);
}

/// By the half-angle formula, which has no pole at ±1.
Term arc_sine(Term a) {
  const Term cosine = ((-a + 1) * (a + 1)).with(Op::sqrt);
  return (a / (cosine + 1)).with(Op::atan) * 2;
}

std::optional<Term> transcendental(glslang::TOperator op, Term a, Term b) {
  switch (op) {
      // clang-format off: a table
    case EOpRadians: return a * (half_turn / 180);
    case EOpDegrees: return a * (180 / half_turn);
    case EOpSin: return a.with(Op::sin);
    case EOpCos: return a.with(Op::cos);
    case EOpTan: return a.with(Op::sin) / a.with(Op::cos);
    case EOpAsin: return arc_sine(a);
    case EOpAcos: return -arc_sine(a) + half_turn / 2;
    case EOpAtan: return angle_of(a, b.builder != nullptr ? b : a.number(1));
    case EOpSinh: return (exponential(a) - exponential(-a)) * 0.5F;
    case EOpCosh: return (exponential(a) + exponential(-a)) * 0.5F;
    case EOpTanh: return a.number(-2) / (exponential(a.with(Op::min, a.number(20)) * 2) + 1) + 1;
    case EOpAsinh: return (a < 0).select(a.number(-1), a.number(1)) * logarithm(a.with(Op::abs) + (a * a + 1).with(Op::sqrt));
    case EOpAcosh: return logarithm(a + (a * a - 1).with(Op::sqrt));
    case EOpAtanh: return logarithm((a + 1) / (-a + 1)) * 0.5F;
    case EOpPow: return power(a, b);
    case EOpExp: return exponential(a);
    case EOpLog: return logarithm(a);
    case EOpExp2: return a.with(Op::exp2);
    case EOpLog2: return a.with(Op::log2);
    case EOpSqrt: return a.with(Op::sqrt);
    case EOpInverseSqrt: return a.with(Op::inverse_sqrt);
    case EOpLdexp: return a * b.with(Op::from_int).with(Op::exp2);
    default: return std::nullopt;
      // clang-format on
  }
}

Term smooth_step(Term low, Term high, Term value) {
  const Term t = ((value - low) / (high - low)).with(Op::max, low.number(0)).with(Op::min, low.number(1));
  return t * t * (t * -2 + 3);
}

std::optional<Term> of_floats(glslang::TOperator op, Term a, Term b, Term c) {
  const Term zero = a.number(0);
  switch (op) {
      // clang-format off: a table
    case EOpNegative: return -a;
    case EOpAdd: return a + b;
    case EOpSub: return a - b;
    case EOpMul: return a * b;
    case EOpDiv: return a / b;
    case EOpMod: return a - b * (a / b).with(Op::floor);
    case EOpLessThan: return a < b;
    case EOpLessThanEqual: return a.with(Op::less_equal, b);
    case EOpVectorEqual: return a.with(Op::equal, b);
    case EOpAbs: return a.with(Op::abs);
    case EOpSign: return (zero < a).select(a.number(1), (a < zero).select(a.number(-1), zero));
    case EOpFloor: return a.with(Op::floor);
    case EOpCeil: return -(-a).with(Op::floor);
    case EOpTrunc: return (a < zero).select(-(-a).with(Op::floor), a.with(Op::floor));
    case EOpRound: case EOpRoundEven: return a.with(Op::round_even);
    case EOpFract: return a - a.with(Op::floor);
    case EOpMin: return a.with(Op::min, b);
    case EOpMax: return a.with(Op::max, b);
    case EOpClamp: return a.with(Op::max, b).with(Op::min, c);
    case EOpMix: return a * (-c + 1) + b * c;
    case EOpStep: return (b < a).select(zero, a.number(1));
    case EOpSmoothStep: return smooth_step(a, b, c);
    case EOpFma: return a * b + c;
    case EOpIsNan: return !a.with(Op::equal, a);
    case EOpIsInf: return a.with(Op::abs).with(Op::equal, a.number(std::numeric_limits<float>::infinity()));
    case EOpFloatBitsToInt: case EOpFloatBitsToUint: return a;
    default: return transcendental(op, a, b);
      // clang-format on
  }
}

std::optional<Term> of_integers(glslang::TOperator op, bool is_signed, Term a, Term b, Term c) {
  const Term zero = a.word(0);
  const auto less = [&](Term x, Term y) {
    const Term sign = a.word(1U << 31);
    return is_signed ? x.with(Op::int_less, y)
                     : x.with(Op::bit_xor, sign).with(Op::int_less, y.with(Op::bit_xor, sign));
  };
  const auto smaller = [&](Term x, Term y) { return less(y, x).select(y, x); };
  const auto larger = [&](Term x, Term y) { return less(x, y).select(y, x); };
  const Op divide = is_signed ? Op::int_divide : Op::uint_divide;
  switch (op) {
      // clang-format off: a table
    case EOpNegative: return zero.with(Op::int_subtract, a);
    case EOpAdd: return a.with(Op::int_add, b);
    case EOpSub: return a.with(Op::int_subtract, b);
    case EOpMul: return a.with(Op::int_multiply, b);
    case EOpDiv: return a.with(divide, b);
    case EOpMod: return a.with(Op::int_subtract, b.with(Op::int_multiply, a.with(divide, b)));
    case EOpLessThan: return less(a, b);
    case EOpLessThanEqual: return !less(b, a);
    case EOpVectorEqual: return a.with(Op::int_equal, b);
    case EOpAbs: return larger(a, zero.with(Op::int_subtract, a));
    case EOpSign: return less(zero, a).with(Op::int_subtract, less(a, zero));
    case EOpMin: return smaller(a, b);
    case EOpMax: return larger(a, b);
    case EOpClamp: return smaller(larger(a, b), c);
    case EOpAnd: case EOpLogicalAnd: return a.with(Op::bit_and, b);
    case EOpInclusiveOr: case EOpLogicalOr: return a.with(Op::bit_or, b);
    case EOpExclusiveOr: case EOpLogicalXor: return a.with(Op::bit_xor, b);
    case EOpBitwiseNot: return a.with(Op::bit_xor, a.word(~Word{0}));
    case EOpLogicalNot: case EOpVectorLogicalNot: return !a;
    case EOpLeftShift: return a.with(Op::shift_left, b);
    case EOpRightShift: return a.with(is_signed ? Op::shift_right : Op::uint_shift_right, b);
    case EOpIntBitsToFloat: case EOpUintBitsToFloat: return a;
    default: return std::nullopt;
      // clang-format on
  }
}

}  // namespace

Term converted(Term value, Scalar from, Scalar to) {
  if (from == to) {
    return value;
  }
  if (to == Scalar::boolean) {
    return !value.with(from == Scalar::real ? Op::equal : Op::int_equal, value.word(0));
  }
  if (from == Scalar::real) {
    return value.with(to == Scalar::integer ? Op::to_int : Op::to_uint);
  }
  if (to == Scalar::real && from == Scalar::boolean) {
    return value.select(value.number(1), value.number(0));
  }
  return to == Scalar::real ? value.with(from == Scalar::integer ? Op::from_int : Op::from_uint) : value;
}

std::optional<Term> emit_scalar_operation(glslang::TOperator op, Scalar type, Term a, Term b, Term c) {
  if (op == EOpGreaterThan || op == EOpGreaterThanEqual) {
    return emit_scalar_operation(op == EOpGreaterThan ? EOpLessThan : EOpLessThanEqual, type, b, a, c);
  }
  if (op == EOpVectorNotEqual) {
    return !a.with(type == Scalar::real ? Op::equal : Op::int_equal, b);
  }
  return type == Scalar::real ? of_floats(op, a, b, c) : of_integers(op, type == Scalar::integer, a, b, c);
}

}  // namespace warpglass::raytracer
