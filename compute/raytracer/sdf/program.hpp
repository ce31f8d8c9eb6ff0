#pragma once

// A signed distance function as scalar code in SSA form, with every call inlined, which both back ends run.

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

namespace warpglass::raytracer {

/// Any value: the bits of a float or of an integer. A Boolean is the integer 0 or 1.
using Word = std::uint32_t;

enum class Op : std::uint8_t {
  constant,
  uniform,
  x,
  y,
  z,
  variable,  ///< A φ function. `assign` gives it a value before each jump to its label.

  negate,
  abs,
  floor,
  round_even,
  sqrt,
  inverse_sqrt,
  sin,
  cos,
  atan,  ///< Of a number within ±1.
  exp2,
  log2,
  from_int,
  from_uint,
  to_int,
  to_uint,
  copy,

  add,
  subtract,
  multiply,
  divide,
  min,
  max,
  less,
  less_equal,
  equal,
  int_add,
  int_subtract,
  int_multiply,
  int_divide,
  uint_divide,
  int_less,
  int_equal,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  uint_shift_right,

  select,

  assign,  ///< Sets the variable that is its first operand to its second.
  label,
  jump,
  jump_unless,
  repeat,  ///< The jump back to the start of a loop. All others go forward.
  nothing,
};

inline constexpr Op first_computed = Op::negate;
inline constexpr Op last_computed = Op::select;

constexpr bool is_computed(Op op) {
  return op >= first_computed && op <= last_computed;
}

constexpr bool is_jump(Op op) {
  return op >= Op::jump && op <= Op::repeat;
}

constexpr int operand_count(Op op) {
  if (is_computed(op)) {
    return op == Op::select ? 3 : (op >= Op::add ? 2 : 1);
  }
  return op == Op::assign ? 2 : static_cast<int>(op == Op::jump_unless);
}

struct Instruction {
  Op op = Op::constant;
  std::array<int, 3> operands{};  ///< Indices of instructions.
  Word word = 0;   ///< A constant's value, a uniform's index, or the offset of a loop in the source text.
  int target = 0;  ///< The index of a jump's label.

  auto operator<=>(const Instruction&) const = default;
};

struct FieldProgram {
  std::vector<Instruction> instructions;
  int invariants =
      0;  ///< The first so many depend on constants and uniforms alone, so the host runs them once.
  int result = 0;

  bool has_loops() const;

  /// The values of the invariant instructions.
  std::vector<Word> run_invariants(std::span<const Word> uniforms) const;

  auto operator<=>(const FieldProgram&) const = default;
};

inline constexpr int max_field_instructions = 100'000;

/// One evaluation is stopped once its loops have repeated this many instructions.
inline constexpr int max_loop_work = 10'000'000;

/// The result of a computed operation. What GLSL leaves undefined gives some value, and never a trap.
[[gnu::always_inline]] inline Word computed(Op op, Word a, Word b, Word c) {
  const auto x = std::bit_cast<float>(a);
  const auto y = std::bit_cast<float>(b);
  const auto i = static_cast<std::int32_t>(a);
  const auto j = static_cast<std::int32_t>(b);
  const auto word = [](float value) { return std::bit_cast<Word>(value); };
  switch (op) {
      // clang-format off: a table
    case Op::negate: return word(-x);
    case Op::abs: return word(std::abs(x));
    case Op::floor: return word(std::floor(x));
    case Op::round_even: return word(std::nearbyint(x));
    case Op::sqrt: return word(std::sqrt(x));
    case Op::inverse_sqrt: return word(1 / std::sqrt(x));
    case Op::sin: return word(std::sin(x));
    case Op::cos: return word(std::cos(x));
    case Op::atan: return word(std::atan(x));
    case Op::exp2: return word(std::exp2(x));
    case Op::log2: return word(std::log2(x));
    case Op::from_int: return word(static_cast<float>(i));
    case Op::from_uint: return word(static_cast<float>(a));
    case Op::to_int: return std::abs(x) < 0x1p31F ? static_cast<std::int32_t>(x) : 0;
    case Op::to_uint: return x > 0 && x < 0x1p32F ? static_cast<Word>(x) : 0;
    case Op::add: return word(x + y);
    case Op::subtract: return word(x - y);
    case Op::multiply: return word(x * y);
    case Op::divide: return word(x / y);
    case Op::min: return word(std::fmin(x, y));
    case Op::max: return word(std::fmax(x, y));
    case Op::less: return static_cast<Word>(x < y);
    case Op::less_equal: return static_cast<Word>(x <= y);
    case Op::equal: return static_cast<Word>(x == y);
    case Op::int_add: return a + b;
    case Op::int_subtract: return a - b;
    case Op::int_multiply: return a * b;
    case Op::int_divide: return j == 0 ? 0 : static_cast<Word>(std::int64_t{i} / j);
    case Op::uint_divide: return b == 0 ? 0 : a / b;
    case Op::int_less: return static_cast<Word>(i < j);
    case Op::int_equal: return static_cast<Word>(a == b);
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::shift_left: return a << b % 32;
    case Op::shift_right: return i >> b % 32;
    case Op::uint_shift_right: return a >> b % 32;
    case Op::select: return a != 0 ? b : c;
    default: return a;
      // clang-format on
  }
}

}  // namespace warpglass::raytracer
