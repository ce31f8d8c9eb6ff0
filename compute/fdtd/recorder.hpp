#pragma once

#include <limits>
#include <string>
#include <vector>

#include "compute/core/results.hpp"
#include "compute/core/state_archive.hpp"
#include "compute/fdtd/solver.hpp"

namespace warpglass::fdtd {

inline constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

inline std::int64_t next_multiple(std::int64_t after, std::int64_t interval) {
  return (after / interval + 1) * interval;
}

/// Something that watches the fields as they run, and turns them into plots and results.
class Recorder {
 public:
  virtual ~Recorder() = default;

  /// The next count of steps at which it must see the fields. The solver runs freely until then.
  virtual std::int64_t next_stop(std::int64_t /*steps*/) const { return never; }

  /// The fields are those after `steps` steps. It is called at other recorders' stops too.
  virtual void record(const Fields& /*fields*/, std::int64_t /*steps*/) {}

  /// The run has ended, so what is costly to work out need be worked out just once.
  virtual void finish() {}
  virtual void rewind() {}
  virtual void transfer(StateArchive& /*archive*/) {}

  virtual std::vector<std::string> plot_titles() const { return {}; }
  virtual Plot plot(std::size_t /*index*/) { return {}; }
  virtual void add_results(Results& results) = 0;
};

}  // namespace warpglass::fdtd
