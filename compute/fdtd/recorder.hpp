#pragma once

#include <string>
#include <vector>

#include "compute/core/results.hpp"
#include "compute/fdtd/solver.hpp"

namespace warpglass::fdtd {

/// Something that watches the fields as they run, and turns them into plots and results.
class Recorder {
 public:
  virtual ~Recorder() = default;

  /// The fields are those after `steps` steps.
  virtual void record(const Fields& fields, std::int64_t steps) = 0;
  virtual void rewind() = 0;

  virtual std::vector<std::string> plot_titles() const = 0;
  virtual Plot plot(std::size_t index) = 0;
  virtual void add_results(Results& results) = 0;
};

}  // namespace warpglass::fdtd
