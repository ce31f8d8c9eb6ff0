#pragma once

#include <map>
#include <optional>

#include "compute/raytracer/sdf/program.hpp"

namespace warpglass::raytracer {

/// Builds a program, with constant folding and common subexpression elimination. A value is the index of its
/// instruction.
class ProgramBuilder {
 public:
  /// The constant whose bits are all 0, which is zero or false in every type.
  static constexpr int zero = 0;

  ProgramBuilder() { constant(0); }

  int constant(Word word) { return shared({.word = word}); }
  int number(float value) { return constant(std::bit_cast<Word>(value)); }
  int uniform(int index) { return shared({.op = Op::uniform, .word = static_cast<Word>(index)}); }
  int apply(Op op, int a = 0, int b = 0, int c = 0);

  /// Appends a variable, a label or a jump.
  int append(const Instruction& instruction);
  void set_target(int jump, int label) { entries_[jump].instruction.target = label; }
  void assign_before(int jump, int variable, int value);
  void erase(int index) { entries_[index].instruction = {Op::nothing}; }

  int size() const { return static_cast<int>(entries_.size()); }
  Op op_of(int index) const { return entries_[index].instruction.op; }
  std::optional<Word> constant_value(int index) const;
  bool is_invariant(int index) const { return entries_[index].is_invariant; }

  /// The number of instructions from `start` on that run for each point.
  int work_since(int start) const { return work_ - (start < size() ? entries_[start].work_before : work_); }

  /// Stops sharing the instructions from `start` on, because the code that follows may be reached without
  /// them.
  void forget_since(int start);

  /// Removes the instructions from `start` on.
  void roll_back(int start);

  /// The program for `result`, with its invariants first and without dead code.
  FieldProgram finish(int result) const;

 private:
  struct Entry {
    Instruction instruction;
    bool is_invariant = false;
    int work_before = 0;
    std::vector<Instruction> assignments;  ///< Those that come just before a jump. They act as if at once.
  };

  std::optional<int> simplified(Op op, int a, int b, int c) const;
  int shared(const Instruction& instruction);
  FieldProgram in_order(int result) const;

  std::vector<Entry> entries_;
  std::map<Instruction, int> known_;
  std::vector<int> varying_known_;  ///< The values in `known_` that are not invariant, in order.
  int work_ = 0;
};

}  // namespace warpglass::raytracer
