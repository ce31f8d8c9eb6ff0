#include "compute/raytracer/sdf/program_builder.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace warpglass::raytracer {
namespace {

/// The instructions at `order`, renumbered.
FieldProgram reordered(const std::vector<Instruction>& instructions, const std::vector<int>& order,
                       int result) {
  std::vector<int> numbers(instructions.size());
  for (int place = 0; place < std::ssize(order); ++place) {
    numbers[order[place]] = place;
  }
  FieldProgram program{.result = numbers[result]};
  for (const int index : order) {
    Instruction& each = program.instructions.emplace_back(instructions[index]);
    for (int operand = 0; operand < operand_count(each.op); ++operand) {
      each.operands.at(operand) = numbers[each.operands.at(operand)];
    }
    each.target = is_jump(each.op) ? numbers[each.target] : 0;
  }
  return program;
}

/// A jump is live if it skips a live instruction. Every loop is, so that an endless one is always reported.
std::vector<bool> live_instructions(const FieldProgram& program) {
  const auto count = static_cast<int>(program.instructions.size());
  std::vector<bool> live(count);
  live[program.result] = true;
  for (bool grew = true; std::exchange(grew, false);) {
    const auto keep = [&](int index) {
      grew = grew || !live[index];
      live[index] = true;
    };
    int next_live = count;
    for (int i = count - 1; i >= 0; --i) {
      const Instruction& each = program.instructions[i];
      if (is_jump(each.op) && (each.op == Op::repeat || next_live < each.target)) {
        keep(i);
        keep(each.target);
      } else if (each.op == Op::assign && live[each.operands[0]]) {
        keep(i);
      }
      if (live[i] && each.op != Op::label) {
        next_live = i;
        std::for_each_n(each.operands.begin(), operand_count(each.op), keep);
      }
    }
  }
  return live;
}

}  // namespace

std::optional<Word> ProgramBuilder::constant_value(int index) const {
  return op_of(index) == Op::constant ? std::optional(entries_[index].instruction.word) : std::nullopt;
}

int ProgramBuilder::append(const Instruction& instruction) {
  const bool is_invariant =
      instruction.op <= Op::uniform ||
      (is_computed(instruction.op) && std::ranges::all_of(instruction.operands, [&](int operand) {
         return entries_[operand].is_invariant;
       }));
  entries_.push_back({instruction, is_invariant, work_});
  work_ += is_invariant ? 0 : 1;
  return size() - 1;
}

int ProgramBuilder::shared(const Instruction& instruction) {
  const auto [known, is_new] = known_.try_emplace(instruction, size());
  if (is_new && !is_invariant(append(instruction))) {
    varying_known_.push_back(known->second);
  }
  return known->second;
}

/// The identities that a shader compiler uses, which take no account of infinities or the sign of zero.
std::optional<int> ProgramBuilder::simplified(Op op, int a, int b, int c) const {
  const auto is = [&](int index, float value) {
    return op_of(index) == Op::constant && std::bit_cast<float>(entries_[index].instruction.word) == value;
  };
  if (op == Op::select && (op_of(a) == Op::constant || b == c)) {
    return a == zero ? c : b;
  }
  if (op == Op::multiply && (is(a, 0) || is(b, 0))) {
    return zero;
  }
  if (((op == Op::add || op == Op::subtract) && is(b, 0)) || (op == Op::multiply && is(b, 1))) {
    return a;
  }
  if ((op == Op::add && is(a, 0)) || (op == Op::multiply && is(a, 1))) {
    return b;
  }
  return std::nullopt;
}

int ProgramBuilder::apply(Op op, int a, int b, int c) {
  if (is_computed(op) && op_of(a) == Op::constant && op_of(b) == Op::constant && op_of(c) == Op::constant) {
    const auto word = [&](int index) { return entries_[index].instruction.word; };
    return constant(computed(op, word(a), word(b), word(c)));
  }
  if (op == Op::divide && constant_value(b) == std::bit_cast<Word>(1.0F)) {
    return a;
  }
  if (op == Op::subtract && a == zero) {
    return apply(Op::negate, b);
  }
  const std::optional<int> same = simplified(op, a, b, c);
  return same ? *same : shared({op, {a, b, c}});
}

void ProgramBuilder::assign_before(int jump, int variable, int value) {
  entries_[jump].assignments.push_back({Op::assign, {variable, value}});
}

void ProgramBuilder::forget_since(int start) {
  for (; !varying_known_.empty() && varying_known_.back() >= start; varying_known_.pop_back()) {
    known_.erase(entries_[varying_known_.back()].instruction);
  }
}

void ProgramBuilder::roll_back(int start) {
  forget_since(start);
  work_ -= work_since(start);
  for (; size() > start; entries_.pop_back()) {
    if (entries_.back().is_invariant) {
      known_.erase(entries_.back().instruction);
    }
  }
}

/// Puts the invariants and the variables first, and each jump's assignments before it.
FieldProgram ProgramBuilder::in_order(int result) const {
  std::vector<Instruction> all(entries_.size());
  std::ranges::transform(entries_, all.begin(), &Entry::instruction);
  std::vector<int> order(entries_.size());
  std::iota(order.begin(), order.end(), 0);
  const auto invariants =
      std::ranges::stable_partition(order, [&](int i) { return is_invariant(i); }).begin();
  const auto code =
      std::stable_partition(invariants, order.end(), [&](int i) { return op_of(i) <= Op::variable; });

  std::vector<int> flat(order.begin(), code);
  const auto emit = [&](const Instruction& instruction) {
    all.push_back(instruction);
    return flat.emplace_back(all.size() - 1);
  };
  for (const int index : std::span(code, order.end())) {
    std::vector<Instruction> assignments = entries_[index].assignments;
    for (Instruction& each : assignments) {
      // One of a loop's variables may take the old value of another.
      if (op_of(index) == Op::repeat && op_of(each.operands[1]) == Op::variable) {
        each.operands[1] = emit({Op::copy, {each.operands[1]}});
      }
    }
    std::ranges::for_each(assignments, emit);
    flat.push_back(index);
  }
  FieldProgram program = reordered(all, flat, result);
  program.invariants = static_cast<int>(invariants - order.begin());
  return program;
}

FieldProgram ProgramBuilder::finish(int result) const {
  const FieldProgram whole = in_order(result);
  const std::vector<bool> live = live_instructions(whole);
  std::vector<int> kept;
  for (int i = 0; i < std::ssize(live); ++i) {
    if (live[i]) {
      kept.push_back(i);
    }
  }
  FieldProgram program = reordered(whole.instructions, kept, whole.result);
  program.invariants = static_cast<int>(std::ranges::lower_bound(kept, whole.invariants) - kept.begin());
  return program;
}

}  // namespace warpglass::raytracer
