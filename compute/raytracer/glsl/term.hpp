#pragma once

#include "compute/raytracer/sdf/program_builder.hpp"

namespace warpglass::raytracer {

/// A handle to an instruction, whose operators emit more instructions. Its arithmetic is that of floats.
struct Term {
  ProgramBuilder* builder = nullptr;
  int index = ProgramBuilder::zero;

  Term with(Op op) const { return {builder, builder->apply(op, index)}; }
  Term with(Op op, Term other) const { return {builder, builder->apply(op, index, other.index)}; }
  Term number(float value) const { return {builder, builder->number(value)}; }
  Term word(Word value) const { return {builder, builder->constant(value)}; }

  Term select(Term if_so, Term if_not) const {
    return {builder, builder->apply(Op::select, index, if_so.index, if_not.index)};
  }

  Term operator-() const { return with(Op::negate); }
  Term operator!() const { return with(Op::bit_xor, word(1)); }
  Term operator+(Term other) const { return with(Op::add, other); }
  Term operator-(Term other) const { return with(Op::subtract, other); }
  Term operator*(Term other) const { return with(Op::multiply, other); }
  Term operator<(Term other) const { return with(Op::less, other); }
  Term operator+(float other) const { return *this + number(other); }
  Term operator-(float other) const { return *this - number(other); }
  Term operator*(float other) const { return *this * number(other); }
  Term operator<(float other) const { return *this < number(other); }

  /// As in a shader, dividing by a constant or a uniform multiplies by its reciprocal.
  Term operator/(Term other) const {
    return builder->is_invariant(other.index) && !builder->is_invariant(index)
               ? *this * number(1).with(Op::divide, other)
               : with(Op::divide, other);
  }
};

}  // namespace warpglass::raytracer
