#pragma once

#include <limits>
#include <string>
#include <vector>

#include "compute/core/run/results.hpp"
#include "compute/core/state_archive.hpp"
#include "compute/fdtd/solver/solver.hpp"

namespace warpglass::fdtd {

inline constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

inline std::int64_t next_multiple(std::int64_t after, std::int64_t interval) {
  return (after / interval + 1) * interval;
}

/// An observer of the fields, which turns them into plots and results.
class Recorder {
 public:
  virtual ~Recorder() = default;

  /// The next time step at which it must see the fields. The solver runs freely until then.
  virtual std::int64_t next_stop(std::int64_t /*steps*/) const { return never; }

  /// Observes the fields after `steps` time steps. It is called at other recorders' stops too.
  virtual void record(const Fields& /*fields*/, std::int64_t /*steps*/) {}

  /// Called when the run ends, so that costly analysis is done once.
  virtual void finish() {}
  virtual void rewind() {}
  virtual void serialize(StateArchive& /*archive*/) {}

  /// Hands what it has recorded in a finished pass to its twin in another solver, which is at that pass's
  /// start.
  virtual void serialize_pass(StateArchive& archive) { serialize(archive); }

  virtual std::vector<std::string> plot_titles() const { return {}; }
  virtual Plot plot(std::size_t /*index*/) { return {}; }
  virtual void add_results(Results& results) = 0;
};

}  // namespace warpglass::fdtd
