#include <algorithm>

#include "compute/raytracer/sdf/interpreter.hpp"

namespace warpglass::raytracer {
namespace {

/// The first and last instructions at which a value needs its register.
struct LiveRange {
  int first;
  int last;
};

std::vector<LiveRange> live_ranges(const FieldProgram& program) {
  const auto count = static_cast<int>(program.instructions.size());
  std::vector<LiveRange> ranges(count);
  for (int i = 0; i < count; ++i) {
    const Instruction& each = program.instructions[i];
    ranges[i] = {each.op == Op::variable ? count : i, i};
    for (int operand = 0; operand < operand_count(each.op); ++operand) {
      LiveRange& range = ranges[each.operands.at(operand)];
      range = {std::min(range.first, i), i};
    }
  }
  ranges[program.result].last = count;

  // A value that enters or leaves a loop lives through all of it. Inner loops end first.
  for (int end = 0; end < count; ++end) {
    const int start = program.instructions[end].target;
    for (int i = 0; i < end && program.instructions[end].op == Op::repeat; ++i) {
      LiveRange& range = ranges[i];
      if (range.first < end && range.last > start && (range.first < start || range.last > end)) {
        range = {std::min(range.first, start), std::max(range.last, end)};
      }
    }
  }
  return ranges;
}

}  // namespace

FieldInterpreter::Code allocate_registers(const BoundField& field) {
  const FieldProgram& program = field.program();
  const auto count = static_cast<int>(program.instructions.size());
  FieldInterpreter::Code code;
  std::vector<int> registers(count);
  const std::vector<Word> invariants = field.invariants();
  for (int i = 0; i < program.invariants; ++i) {
    registers[i] = ~i;
    code.invariants.insert(code.invariants.end(), FieldInterpreter::group,
                           std::bit_cast<float>(invariants[i]));
  }

  const std::vector<LiveRange> ranges = live_ranges(program);
  std::vector<std::vector<int>> starting(count + 1);
  std::vector<std::vector<int>> ending(count + 1);
  for (int i = program.invariants; i < count; ++i) {
    if (program.instructions[i].op <= last_computed) {
      starting[ranges[i].first].push_back(i);
      ending[ranges[i].last].push_back(i);
    }
  }
  std::vector<int> spare;
  for (int i = program.invariants; i < count; ++i) {
    for (const int value : starting[i]) {
      if (spare.empty()) {
        spare.push_back(code.registers++);
      }
      registers[value] = spare.back();
      spare.pop_back();
    }
    for (const int value : ending[i]) {
      spare.push_back(registers[value]);
    }
  }

  code.result = registers[program.result];
  code.steps.resize(count - program.invariants);
  auto next_label = static_cast<int>(code.steps.size());
  for (int step = next_label - 1; step >= 0; --step) {
    const auto& [op, operands, word, target] = program.instructions[program.invariants + step];
    std::array<int, 3> sources{};
    std::transform(operands.begin(), operands.begin() + operand_count(op), sources.begin(),
                   [&](int operand) { return registers[operand]; });
    code.steps[step] = {
        op, registers[program.invariants + step], sources, target - program.invariants, next_label, word};
    next_label = op == Op::label ? step : next_label;
  }
  return code;
}

}  // namespace warpglass::raytracer
