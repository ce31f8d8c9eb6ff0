#include "compute/raytracer/sdf/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compute/core/math/host_device.hpp"

namespace warpglass::raytracer {
namespace {

struct OpFacts {
  int operands;
  const char* cuda;
  float (*fold)(float, float);
};

/// In the order of Op.
const std::array<OpFacts, 20> op_facts{{
    {0, "{3:a}f", nullptr},
    {0, "p.x", nullptr},
    {0, "p.y", nullptr},
    {0, "p.z", nullptr},
    {2, "v{0} + v{1}", [](float a, float b) { return a + b; }},
    {2, "v{0} - v{1}", [](float a, float b) { return a - b; }},
    {2, "v{0} * v{1}", [](float a, float b) { return a * b; }},
    {2, "v{0} / v{1}", [](float a, float b) { return a / b; }},
    {2, "fminf(v{0}, v{1})", min<float>},
    {2, "fmaxf(v{0}, v{1})", max<float>},
    {1, "fabsf(v{0})", [](float a, float) { return std::abs(a); }},
    {1, "floorf(v{0})", [](float a, float) { return std::floor(a); }},
    {1, "sqrtf(fmaxf(v{0}, 0.0f))", [](float a, float) { return std::sqrt(max(a, 0.0F)); }},
    {1, "__sinf(v{0})", [](float a, float) { return std::sin(a); }},
    {1, "__cosf(v{0})", [](float a, float) { return std::cos(a); }},
    {1, "atanf(v{0})", [](float a, float) { return std::atan(a); }},
    {1, "__expf(fminf(v{0}, 87.0f))", [](float a, float) { return std::exp(min(a, 87.0F)); }},
    {1, "__logf(fmaxf(v{0}, 1e-37f))", [](float a, float) { return std::log(max(a, 1e-37F)); }},
    {2, "v{0} < v{1} ? 1.0f : 0.0f", [](float a, float b) { return a < b ? 1.0F : 0.0F; }},
    {3, "v{0} != 0.0f ? v{1} : v{2}", nullptr},
}};

const OpFacts& facts_of(Op op) {
  return op_facts.at(static_cast<std::size_t>(op));
}

}  // namespace

int operand_count(Op op) {
  return facts_of(op).operands;
}

int ProgramBuilder::add(const Instruction& instruction) {
  const auto [known, is_new] = known_.try_emplace(instruction, instructions_.size());
  if (is_new) {
    instructions_.push_back(instruction);
  }
  return known->second;
}

/// Adds a constant. It may be infinite or NaN, since a division by zero may lie in a branch that is not
/// selected.
int ProgramBuilder::constant(float value) {
  constexpr float largest = 3e38F;
  return add({.value = std::isnan(value) ? 0 : clamped(value, -largest, largest)});
}

int ProgramBuilder::apply(Op op, int a, int b, int c) {
  const int operands = operand_count(op);
  const auto is_constant = [&](int index) { return at(index).op == Op::constant; };
  const auto is = [&](int index, float value) { return is_constant(index) && at(index).value == value; };
  if (op == Op::select && is_constant(a)) {
    return is(a, 0) ? c : b;
  }
  if (operands > 0 && is_constant(a) && (operands == 1 || is_constant(b))) {
    return constant(facts_of(op).fold(at(a).value, at(b).value));
  }
  if (((op == Op::add || op == Op::subtract) && is(b, 0)) ||
      ((op == Op::multiply || op == Op::divide) && is(b, 1))) {
    return a;
  }
  if ((op == Op::add && is(a, 0)) || (op == Op::multiply && is(a, 1))) {
    return b;
  }
  return add({op, {a, b, c}});
}

FieldProgram ProgramBuilder::finish(int result) const {
  std::vector<bool> needed(result + 1);
  needed[result] = true;
  for (int i = result; i >= 0; --i) {
    for (int operand = 0; operand < operand_count(at(i).op) && needed[i]; ++operand) {
      needed[at(i).operands.at(operand)] = true;
    }
  }
  FieldProgram program;
  std::vector<int> numbers(needed.size());
  for (int i = 0; i <= result; ++i) {
    if (needed[i]) {
      numbers[i] = static_cast<int>(program.size());
      for (int& operand : program.emplace_back(at(i)).operands) {
        operand = numbers[operand];
      }
    }
  }
  return program;
}

std::string ExpressionError::explained(std::string_view text) const {
  constexpr std::size_t shown_each_side = 30;
  const std::string_view before = text.substr(0, offset_);
  const std::size_t start = before.rfind('\n') + 1;
  const auto letters = [](std::string_view part) {
    return std::count_if(part.begin(), part.end(), [](char byte) { return (byte & 0xc0) != 0x80; });
  };
  const auto whole_letter_from = [&](std::size_t at) {
    while (at < text.size() && (text[at] & 0xc0) == 0x80) {
      ++at;
    }
    return at;
  };
  const std::size_t from = std::min(
      before.size(), whole_letter_from(std::max(start + shown_each_side, offset_) - shown_each_side));
  const std::size_t to = std::min(text.find('\n', offset_), whole_letter_from(offset_ + shown_each_side));
  std::string excerpt(text.substr(from, to - from));
  std::replace_if(excerpt.begin(), excerpt.end(), [](unsigned char letter) { return letter < ' '; }, ' ');
  const bool has_lines = text.find('\n') != std::string_view::npos;
  return fmt::format(
      "{}column {}: {}\n  {}\n  {}^",
      has_lines ? fmt::format("line {}, ", 1 + std::count(before.begin(), before.end(), '\n')) : "",
      1 + letters(before.substr(start)), what(), excerpt, std::string(letters(before.substr(from)), ' '));
}

std::string cuda_statements(const FieldProgram& program) {
  std::string text;
  for (const Instruction& each : program) {
    text += fmt::format("const float v{} = {};\n", &each - program.data(),
                        fmt::format(fmt::runtime(facts_of(each.op).cuda), each.operands[0], each.operands[1],
                                    each.operands[2], each.value));
  }
  return text + fmt::format("return v{};\n", program.size() - 1);
}

}  // namespace warpglass::raytracer
