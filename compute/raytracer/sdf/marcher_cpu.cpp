#include <algorithm>

#include "compute/raytracer/sdf/marcher.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/raytracer/sdf/marcher_cpu.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace warpglass::raytracer::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<float>;
using Vector = hn::Vec<Tag>;

/// Range reduction, since Highway's sine is accurate only within some thousands of turns.
HWY_INLINE Vector within_a_turn(Vector angle) {
  const Vector turns = hn::Round(angle * hn::Set(Tag{}, 0.5F / pi_f));
  const Vector reduced = hn::NegMulAdd(turns, hn::Set(Tag{}, 2 * pi_f), angle);
  return hn::IfThenElse(hn::Abs(angle) < hn::Set(Tag{}, 3e4F), angle, reduced);
}

template <Op op>
HWY_INLINE Vector result_of(Vector a, Vector b, Vector c) {
  const Tag tag;
  switch (op) {
    case Op::add:
      return a + b;
    case Op::subtract:
      return a - b;
    case Op::multiply:
      return a * b;
    case Op::divide:
      return a / b;
    case Op::min:
      return hn::Min(a, b);
    case Op::max:
      return hn::Max(a, b);
    case Op::abs:
      return hn::Abs(a);
    case Op::floor:
      return hn::Floor(a);
    case Op::sqrt:
      return hn::Sqrt(hn::Max(a, hn::Zero(tag)));
    case Op::sin:
      return hn::CallSin(tag, within_a_turn(a));
    case Op::cos:
      return hn::CallCos(tag, within_a_turn(a));
    case Op::atan:
      return hn::CallAtan(tag, hn::Clamp(a, hn::Set(tag, -1e30F), hn::Set(tag, 1e30F)));
    case Op::exp:
      return hn::CallExp(tag, hn::Min(a, hn::Set(tag, 87.0F)));
    case Op::log:
      return hn::CallLog(tag, hn::Clamp(a, hn::Set(tag, 1e-37F), hn::Set(tag, 3e38F)));
    case Op::less:
      return hn::IfThenElseZero(a < b, hn::Set(tag, 1.0F));
    default:
      return hn::IfThenElse(a == hn::Zero(tag), c, b);
  }
}

template <Op op>
void across_lanes(const float* a, const float* b, const float* c, int count, float* to) {
  const Tag tag;
  for (int i = 0; i < count; i += static_cast<int>(hn::Lanes(tag))) {
    hn::StoreU(result_of<op>(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i), hn::LoadU(tag, c + i)), tag,
               to + i);
  }
}

template <std::size_t... offsets>
constexpr auto arithmetic_table(std::index_sequence<offsets...> /*unused*/) {
  return std::array{&across_lanes<static_cast<Op>(static_cast<std::size_t>(Op::add) + offsets)>...};
}

}  // namespace

void run_program(const FieldProgram& program, const int* targets, const float* const* point, int count,
                 float* registers) {
  constexpr auto first = static_cast<std::size_t>(Op::add);
  static constexpr auto table =
      arithmetic_table(std::make_index_sequence<static_cast<std::size_t>(Op::select) + 1 - first>{});
  const auto lanes_of = [registers](std::ptrdiff_t index) { return registers + index * CpuField::lanes; };
  for (const Instruction& each : program) {
    float* to = lanes_of(*targets++);
    if (each.op >= Op::add) {
      table[static_cast<std::size_t>(each.op) - first](lanes_of(each.operands[0]), lanes_of(each.operands[1]),
                                                       lanes_of(each.operands[2]), count, to);
    } else if (each.op == Op::constant) {
      std::fill_n(to, CpuField::lanes, each.value);
    } else {
      std::copy_n(point[static_cast<int>(each.op) - static_cast<int>(Op::x)], CpuField::lanes, to);
    }
  }
}

}  // namespace warpglass::raytracer::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpglass::raytracer {

HWY_EXPORT(run_program);

CpuField::CpuField(const FieldProgram& program) : program_(program) {
  std::vector<std::size_t> last_use(program.size(), program.size());
  for (std::size_t i = 0; i < program.size(); ++i) {
    for (int operand = 0; operand < operand_count(program[i].op); ++operand) {
      last_use[program[i].operands.at(operand)] = i;
    }
  }
  std::vector<int> spare;
  for (std::size_t i = 0; i < program.size(); ++i) {
    for (int operand = 0; operand < 3; ++operand) {
      const int source = program[i].operands.at(operand);
      const bool is_read = operand < operand_count(program[i].op);
      program_[i].operands.at(operand) = is_read ? targets_[source] : 0;
      if (is_read && last_use[source] == i) {
        last_use[source] = program.size();
        spare.push_back(targets_[source]);
      }
    }
    if (spare.empty()) {
      spare.push_back(registers_++);
    }
    targets_.push_back(spare.back());
    spare.pop_back();
  }
}

void CpuField::evaluate(const float* x, const float* y, const float* z, int count, float* distances) const {
  thread_local std::vector<float> registers;
  registers.resize(std::max(registers.size(), std::size_t{lanes} * registers_));
  const std::array point{x, y, z};
  HWY_DYNAMIC_DISPATCH(run_program)(program_, targets_.data(), point.data(), count, registers.data());
  std::copy_n(&registers[std::size_t{lanes} * targets_.back()], lanes, distances);
}

void CpuField::march(const MarchJob& job) const {
  std::array<March, lanes> marches;
  std::array<int, lanes> rays{};
  std::array<std::array<float, lanes>, 4> values{};
  auto& [x, y, z, distances] = values;
  for (int next = 0, busy = 0; busy > 0 || next < job.count;) {
    for (; busy < lanes && next < job.count; ++next) {
      rays[busy] = next;
      busy += job.begin(marches[busy], next) ? 1 : 0;
    }
    for (int lane = 0; lane < busy; ++lane) {
      const Vec3 point = marches[lane].point();
      x[lane] = point.x;
      y[lane] = point.y;
      z[lane] = point.z;
    }
    evaluate(x.data(), y.data(), z.data(), busy, distances.data());
    for (int lane = busy; lane-- > 0;) {
      if (!marches[lane].take(job.field, distances[lane])) {
        job.finish(marches[lane], rays[lane]);
        marches[lane] = marches[--busy];
        rays[lane] = rays[busy];
      }
    }
  }
}

}  // namespace warpglass::raytracer
#endif
