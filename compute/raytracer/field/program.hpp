#pragma once

// A distance function as straight-line arithmetic on single floats, which both back ends run.

#include <array>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace warpglass::raytracer {

/// A root or logarithm of too small a number takes the least that it can, so that a stray NaN leaves no hole.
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
  std::array<int, 3> operands{};  ///< Earlier instructions.
  float value = 0;

  auto operator<=>(const Instruction&) const = default;
};

/// Its last instruction gives the distance.
using FieldProgram = std::vector<Instruction>;

inline constexpr std::size_t most_field_instructions = 8000;

/// Makes a program, working out what is constant and sharing what is repeated.
class ProgramBuilder {
 public:
  int constant(float value);
  int apply(Op op, int a = 0, int b = 0, int c = 0);

  const Instruction& at(int index) const { return instructions_[index]; }
  std::size_t size() const { return instructions_.size(); }

  /// Only what `result` needs.
  FieldProgram finish(int result) const;

 private:
  int add(const Instruction& instruction);

  FieldProgram instructions_;
  std::map<Instruction, int> known_;
};

/// A fault in a distance function's text.
class ExpressionError : public std::runtime_error {
 public:
  ExpressionError(std::size_t offset, const std::string& cause)
      : std::runtime_error(cause), offset_(offset) {}

  /// "column 7: cause", with the line if there are several, and then that line with a mark under the place.
  std::string explained(std::string_view text) const;

 private:
  std::size_t offset_;
};

/// From the language of docs/distance-fields.md. Throws ExpressionError.
FieldProgram compile_field(std::string_view text);

/// The body of a CUDA function of `p`.
std::string cuda_statements(const FieldProgram& program);

}  // namespace warpglass::raytracer
