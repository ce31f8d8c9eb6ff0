// Highway compiles this file once for each instruction set.

#include "compute/raytracer/sdf/interpreter.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "compute/core/math/vec.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/raytracer/sdf/interpreter.cpp"
#ifndef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3_DL)
#endif
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace warpglass::raytracer::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr int group = FieldInterpreter::group;
constexpr int lanes = FieldInterpreter::lanes;
using Tag = hn::CappedTag<float, group>;
using Vector = hn::Vec<Tag>;
using LaneMask = std::uint64_t;

constexpr LaneMask first_group = (1U << group) - 1;
constexpr float infinity = std::numeric_limits<float>::infinity();

HWY_INLINE Vector all(float value) {
  return hn::Set(Tag{}, value);
}

/// Range reduction, since Highway's sine is accurate only within some thousands of turns.
HWY_INLINE Vector within_a_turn(Vector angle) {
  const Vector reduced = hn::NegMulAdd(hn::Round(angle * all(0.5F / pi_f)), all(2 * pi_f), angle);
  return hn::IfThenElse(hn::Abs(angle) < all(3e4F), angle, reduced);
}

/// The operations that the compiler would not vectorize from `computed`.
constexpr bool has_vector_form(Op op) {
  return (op >= Op::floor && op <= Op::log2) || op == Op::min || op == Op::max;
}

/// Highway's exponential and logarithm have limited domains, so what lies beyond them is selected apart.
template <Op op>
HWY_INLINE Vector result_of(Vector a, Vector b) {
  constexpr float ln_2 = std::numbers::ln2_v<float>;
  const Tag tag;
  if constexpr (op == Op::min || op == Op::max) {
    return hn::IfThenElse(hn::Or(op == Op::min ? b < a : b > a, hn::IsNaN(a)), b, a);
  } else if constexpr (op == Op::floor) {
    return hn::Floor(a);
  } else if constexpr (op == Op::round_even) {
    return hn::Round(a);
  } else if constexpr (op == Op::sqrt) {
    return hn::Sqrt(a);
  } else if constexpr (op == Op::inverse_sqrt) {
    return all(1) / hn::Sqrt(a);
  } else if constexpr (op == Op::sin) {
    return hn::Sin(tag, within_a_turn(a));
  } else if constexpr (op == Op::cos) {
    return hn::Cos(tag, within_a_turn(a));
  } else if constexpr (op == Op::atan) {
    return hn::Atan(tag, a);
  } else if constexpr (op == Op::exp2) {
    return hn::IfThenElse(hn::Abs(a) < all(126), hn::Exp(tag, hn::Clamp(a, all(-126), all(126)) * all(ln_2)),
                          hn::IfThenZeroElse(a < all(0), a * all(infinity)));
  } else {
    return hn::IfThenElse(hn::And(a > all(0), a < all(infinity)), hn::Log(tag, a) * all(1 / ln_2),
                          hn::IfThenElse(a == all(0), all(-infinity), hn::Sqrt(a)));
  }
}

/// A register. An invariant's one group serves for all.
struct Operand {
  const float* values;
  int lane_bits;

  const float* at(int lane) const { return values + (lane & lane_bits); }
};

template <Op op>
void across_lanes(Operand a, Operand b, Operand c, LaneMask active, float* __restrict to) {
  const Tag tag;
  for (int first = 0; first < lanes; first += group) {
    if ((active >> first & first_group) == 0) {
      continue;
    }
    if constexpr (has_vector_form(op)) {
      for (int i = 0; i < group; i += static_cast<int>(hn::Lanes(tag))) {
        hn::StoreU(result_of<op>(hn::LoadU(tag, a.at(first) + i), hn::LoadU(tag, b.at(first) + i)), tag,
                   to + first + i);
      }
    } else {
#pragma GCC unroll 1
      for (int i = 0; i < group; ++i) {
        to[first + i] = std::bit_cast<float>(computed(op, std::bit_cast<Word>(a.at(first)[i]),
                                                      std::bit_cast<Word>(b.at(first)[i]),
                                                      std::bit_cast<Word>(c.at(first)[i])));
      }
    }
  }
}

template <std::size_t... offsets>
constexpr auto operation_table(std::index_sequence<offsets...> /*unused*/) {
  return std::array{&across_lanes<static_cast<Op>(static_cast<std::size_t>(first_computed) + offsets)>...};
}

void assign(Operand from, LaneMask active, float* to) {
  const Tag tag;
  for (int i = 0; i < lanes; i += static_cast<int>(hn::Lanes(tag))) {
    const auto bits = std::bit_cast<std::array<std::uint8_t, sizeof(LaneMask)>>(active >> i);
    const Vector value = hn::LoadU(tag, from.at(i - i % group) + i % group);
    hn::StoreU(hn::IfThenElse(hn::LoadMaskBits(tag, bits.data()), value, hn::LoadU(tag, to + i)), tag,
               to + i);
  }
}

LaneMask where_false(Operand condition) {
  const hn::RebindToSigned<Tag> tag;
  LaneMask mask = 0;
  for (int i = 0; i < lanes; i += static_cast<int>(hn::Lanes(tag))) {
    std::array<std::uint8_t, sizeof(LaneMask)> bits{};
    const auto words = hn::BitCast(tag, hn::LoadU(Tag{}, condition.at(i - i % group) + i % group));
    hn::StoreMaskBits(tag, words == hn::Zero(tag), bits.data());
    mask |= static_cast<LaneMask>(bits[0] | bits[1] << 8) << i;
  }
  return mask;
}

}  // namespace

/// Returns null, or the loop in which it was stopped. `waiting` has a zero mask for each step.
const FieldInterpreter::Step* run_steps(const FieldInterpreter::Code& code, const float* const* point,
                                        LaneMask active, float* registers, LaneMask* waiting) {
  constexpr auto first = static_cast<std::size_t>(first_computed);
  static constexpr auto table =
      operation_table(std::make_index_sequence<static_cast<std::size_t>(last_computed) + 1 - first>{});
  const auto source = [&](std::ptrdiff_t index) {
    return index < 0 ? Operand{&code.invariants[~index * group], 0} : Operand{registers + index * lanes, -1};
  };
  int work = 0;
  for (int at = 0; at < std::ssize(code.steps);) {
    const FieldInterpreter::Step& step = code.steps[at++];
    const auto [a, b, c] = step.operands;
    if (is_computed(step.op)) {
      table[static_cast<std::size_t>(step.op) - first](source(a), source(b), source(c), active,
                                                       registers + std::ptrdiff_t{step.result} * lanes);
      continue;
    }
    if (step.op <= Op::z) {
      std::copy_n(point[static_cast<int>(step.op) - static_cast<int>(Op::x)], lanes,
                  registers + std::ptrdiff_t{step.result} * lanes);
    } else if (step.op == Op::assign) {
      assign(source(b), active, registers + std::ptrdiff_t{a} * lanes);
    } else if (step.op == Op::label) {
      active |= std::exchange(waiting[at - 1], 0);
    } else if (step.op == Op::repeat) {
      work += at - step.target;
      if (work > max_loop_work) {
        return &step;
      }
      at = step.target;
    } else if (is_jump(step.op)) {
      const LaneMask leaving = step.op == Op::jump ? active : active & where_false(source(a));
      waiting[step.target] |= leaving;
      active &= ~leaving;
    }
    at = active == 0 ? step.next_label : at;
  }
  return nullptr;
}

}  // namespace warpglass::raytracer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpglass::raytracer {

HWY_EXPORT(run_steps);

FieldInterpreter::FieldInterpreter(BoundField field)
    : field_(std::move(field)), code_(allocate_registers(field_)) {}

void FieldInterpreter::evaluate(const float* x, const float* y, const float* z, int count,
                                float* distances) const {
  struct alignas(64) Register {
    std::array<float, lanes> values;
  };
  thread_local std::vector<Register> registers(1);
  thread_local std::vector<std::uint64_t> waiting;
  registers.resize(std::max<std::size_t>(registers.size(), code_.registers));
  waiting.resize(std::max(waiting.size(), code_.steps.size()));

  const std::array point{x, y, z};
  const std::uint64_t active = count < lanes ? (std::uint64_t{1} << count) - 1 : ~std::uint64_t{0};
  if (const Step* loop = HWY_DYNAMIC_DISPATCH(run_steps)(code_, point.data(), active,
                                                         registers[0].values.data(), waiting.data())) {
    waiting.clear();
    field_.fail_in_loop(loop->word);
  }
  if (code_.result < 0) {
    std::fill_n(distances, lanes, code_.invariants[static_cast<std::size_t>(~code_.result) * group]);
  } else {
    std::ranges::copy(registers[code_.result].values, distances);
  }
}

}  // namespace warpglass::raytracer
#endif
