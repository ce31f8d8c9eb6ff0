#pragma once

// A signed distance function as straight-line scalar code in SSA form, which both back ends run.

#include <array>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace warpglass::raytracer {

/// The operations. A root or a logarithm clamps its argument, so that a stray NaN leaves no hole in the
/// surface.
enum class Op : std::uint8_t {
  constant,
  x,
  y,
  z,
  add,
  subtract,
  multiply,
  divide,
  min,
  max,
  abs,
  floor,
  sqrt,
  sin,
  cos,
  atan,
  exp,
  log,
  less,
  select
};

int operand_count(Op op);

struct Instruction {
  Op op = Op::constant;
  std::array<int, 3> operands{};  ///< Indices of earlier instructions.
  float value = 0;

  auto operator<=>(const Instruction&) const = default;
};

/// Its last instruction gives the distance.
using FieldProgram = std::vector<Instruction>;

inline constexpr std::size_t max_field_instructions = 8000;

/// Builds a program, with constant folding and common subexpression elimination.
class ProgramBuilder {
 public:
  int constant(float value);
  int apply(Op op, int a = 0, int b = 0, int c = 0);

  const Instruction& at(int index) const { return instructions_[index]; }
  std::size_t size() const { return instructions_.size(); }

  /// The program for `result`, without dead code.
  FieldProgram finish(int result) const;

 private:
  int add(const Instruction& instruction);

  FieldProgram instructions_;
  std::map<Instruction, int> known_;
};

/// An error in a distance function's text.
class ExpressionError : public std::runtime_error {
 public:
  ExpressionError(std::size_t offset, const std::string& cause)
      : std::runtime_error(cause), offset_(offset) {}

  /// "column 7: cause", with the line number if there are several, and then that line with a caret under the
  /// column.
  std::string explained(std::string_view text) const;

 private:
  std::size_t offset_;
};

/// Compiles the language of docs/using/distance-fields.md. Throws ExpressionError.
FieldProgram compile_field(std::string_view text);

/// The body of a CUDA function of `p`.
std::string cuda_statements(const FieldProgram& program);

}  // namespace warpglass::raytracer
