#pragma once

#include <string>
#include <vector>

#include "compute/cloth/solver/dynamics.hpp"

namespace warpglass::cloth {

/// Turns the solver's statistics into warnings and errors.
class Diagnostics {
 public:
  explicit Diagnostics(const MeshLayout& layout);

  void note(const Counts& counts, double time);
  void clear();
  std::vector<std::string> warnings() const;

 private:
  struct Record {
    std::int64_t count = 0;
    double first_time = 0;
  };

  std::vector<std::string> from_the_start_;
  Record unconverged_;
  Record truncated_substeps_;
  Record capped_solves_;
  float worst_residual_ratio_ = 0;
};

/// Throws RunError if the run has diverged, or contact has jammed it.
void throw_if_failed(const ClothSpec& spec, const SolverState& state, double time);

}  // namespace warpglass::cloth
