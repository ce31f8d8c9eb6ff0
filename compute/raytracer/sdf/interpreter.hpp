#pragma once

#include "compute/raytracer/sdf/field.hpp"

namespace warpglass::raytracer {

/// A SIMD interpreter that runs a field's program for many points at once. Lanes that jump forward wait at
/// their label, while the others go on under a mask.
class FieldInterpreter {
 public:
  static constexpr int lanes = 64;

  /// Lanes are computed, or skipped, in groups of this many.
  static constexpr int group = 16;

  /// An instruction after register allocation. Register r ≥ 0 has all the lanes, and ~r is invariant r.
  struct Step {
    Op op;
    int result;
    std::array<int, 3> operands;
    int target;      ///< The index of a jump's label among the steps.
    int next_label;  ///< Where to go on if no lane is left.
    Word word;
  };

  struct Code {
    std::vector<Step> steps;
    std::vector<float> invariants;  ///< Each is repeated for one group.
    int registers = 0;
    int result = 0;
  };

  explicit FieldInterpreter(BoundField field);

  /// Takes arrays of `lanes` floats, of which the first `count` are used. Throws RunError in an endless loop.
  void evaluate(const float* x, const float* y, const float* z, int count, float* distances) const;

 private:
  BoundField field_;
  Code code_;
};

/// Assigns registers by linear scan.
FieldInterpreter::Code allocate_registers(const BoundField& field);

}  // namespace warpglass::raytracer
