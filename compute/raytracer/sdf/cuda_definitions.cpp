// Writes a field's program as CUDA. Every value is an int, which `f` and `w` reinterpret at no cost.

#include <fmt/format.h>

#include <algorithm>

#include "compute/raytracer/sdf/field_kernel.hpp"

namespace warpglass::raytracer {
namespace {

/// In the order of Op, from `first_computed`.
constexpr std::array expressions{
    "w(-f({0}))",
    "w(fabsf(f({0})))",
    "w(floorf(f({0})))",
    "w(rintf(f({0})))",
    "w(sqrtf(f({0})))",
    "w(rsqrtf(f({0})))",
    "w(__sinf(f({0})))",
    "w(__cosf(f({0})))",
    "w(small_atan(f({0})))",
    "w(exp2f(f({0})))",
    "w(__log2f(f({0})))",
    "w(__int2float_rn({0}))",
    "w(__uint2float_rn({0}))",
    "__float2int_rz(f({0}))",
    "__float2uint_rz(f({0}))",
    "{0}",
    "w(f({0}) + f({1}))",
    "w(f({0}) - f({1}))",
    "w(f({0}) * f({1}))",
    "w(__fdividef(f({0}), f({1})))",
    "w(fminf(f({0}), f({1})))",
    "w(fmaxf(f({0}), f({1})))",
    "f({0}) < f({1})",
    "f({0}) <= f({1})",
    "f({0}) == f({1})",
    "u({0}) + u({1})",
    "u({0}) - u({1})",
    "u({0}) * u({1})",
    "quotient({0}, {1})",
    "quotient(u({0}), u({1}))",
    "{0} < {1}",
    "{0} == {1}",
    "{0} & {1}",
    "{0} | {1}",
    "{0} ^ {1}",
    "u({0}) << ({1} & 31)",
    "{0} >> ({1} & 31)",
    "u({0}) >> ({1} & 31)",
    "{0} ? {1} : {2}",
};
static_assert(expressions.size() == static_cast<int>(last_computed) - static_cast<int>(first_computed) + 1);

constexpr std::string_view frame = R"(#include "compute/core/math/vec.hpp"
namespace warpglass::raytracer {{
struct FieldArguments {{
  int* stopped;
  int values[{} + 1];
}};
namespace field_code {{
__device__ inline float f(int word) {{ return __int_as_float(word); }}
__device__ inline int w(float value) {{ return __float_as_int(value); }}
__device__ inline unsigned u(int word) {{ return word; }}
template <class T> __device__ T quotient(T a, T b) {{ return b == 0 ? 0 : a / b; }}
// Hastings' polynomial, which is accurate to 2e-8.
__device__ inline float small_atan(float x) {{
  const float s = x * x;
  const float high = 0.1065626393F + s * (-0.0752896400F + s * (0.0429096138F + s * (-0.0161657367F + s * 0.0028662257F)));
  return x * (1 + s * (-0.3333314528F + s * (0.1999355085F + s * (-0.1420889944F + s * high))));
}}
__device__ __forceinline__ float distance_at(Vec3 p, const FieldArguments& arguments, bool& is_stopped) {{
[[maybe_unused]] int work = 0;
{}{}return f({});
}}
}}
using field_code::distance_at;
}}
)";

}  // namespace

std::vector<int> argument_instructions(const FieldProgram& program) {
  std::vector<int> used{program.result};
  for (const Instruction& each : std::span(program.instructions).subspan(program.invariants)) {
    used.insert(used.end(), each.operands.begin(), each.operands.begin() + operand_count(each.op));
  }
  std::erase_if(used, [&](int index) {
    return index >= program.invariants || program.instructions[index].op == Op::constant;
  });
  std::ranges::sort(used);
  used.erase(std::unique(used.begin(), used.end()), used.end());
  return used;
}

std::string cuda_definitions(const FieldProgram& program) {
  const std::vector<int> arguments = argument_instructions(program);
  const auto name = [&](int index) {
    if (program.instructions[index].op == Op::constant) {
      return fmt::format("int({:#x}U)", program.instructions[index].word);
    }
    return index < program.invariants
               ? fmt::format("arguments.values[{}]",
                             std::ranges::lower_bound(arguments, index) - arguments.begin())
               : fmt::format("v{}", index);
  };

  std::string declarations;
  std::string code;
  for (int i = program.invariants; i < std::ssize(program.instructions); ++i) {
    const auto& [op, operands, word, target] = program.instructions[i];
    const auto [a, b, c] = operands;
    if (op <= last_computed) {
      declarations += fmt::format("int v{};\n", i);
    }
    if (is_computed(op)) {
      const char* expression = expressions.at(static_cast<int>(op) - static_cast<int>(first_computed));
      code += fmt::format("v{} = {};\n", i, fmt::format(fmt::runtime(expression), name(a), name(b), name(c)));
    } else if (op <= Op::z) {
      code += fmt::format("v{} = w(p[{}]);\n", i, static_cast<int>(op) - static_cast<int>(Op::x));
    } else if (op == Op::assign) {
      code += fmt::format("v{} = {};\n", a, name(b));
    } else if (op == Op::label) {
      code += fmt::format("l{}:\n", i);
    } else if (op == Op::repeat) {
      code += fmt::format(
          "if ((work += {}) <= {}) goto l{};\n*arguments.stopped = {};\nis_stopped = true;\nreturn 0;\n",
          i + 1 - target, max_loop_work, target, word + 1);
    } else if (is_jump(op)) {
      code += fmt::format("if (!{}) goto l{};\n", op == Op::jump ? "false" : name(a), target);
    }
  }
  return fmt::format(frame, arguments.size(), declarations, code, name(program.result));
}

}  // namespace warpglass::raytracer
