#include "compute/raytracer/sdf/program.hpp"

#include <algorithm>

namespace warpglass::raytracer {

bool FieldProgram::has_loops() const {
  return std::ranges::find(instructions, Op::repeat, &Instruction::op) != instructions.end();
}

std::vector<Word> FieldProgram::run_invariants(std::span<const Word> uniforms) const {
  std::vector<Word> values(invariants);
  for (int i = 0; i < invariants; ++i) {
    const auto& [op, operands, word, target] = instructions[i];
    if (is_computed(op)) {
      values[i] = computed(op, values[operands[0]], values[operands[1]], values[operands[2]]);
    } else {
      values[i] = op == Op::uniform ? uniforms[word] : word;
    }
  }
  return values;
}

}  // namespace warpglass::raytracer
