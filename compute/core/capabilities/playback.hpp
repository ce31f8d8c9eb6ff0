#pragma once

// Optional interfaces of a Simulation, for the playback of its steps. See `Run::capability`.

#include "compute/core/run/results.hpp"

namespace warpglass {

class Paced {
 public:
  virtual ~Paced() = default;

  /// The most steps a second that the window should show, or 0 for full speed.
  virtual double pace() const = 0;
};

/// A simulation that keeps its earlier frames.
class Replayable {
 public:
  virtual ~Replayable() = default;

  /// Makes `draw` and `inspect` show the kept frame nearest to an earlier step, until the run goes on.
  virtual void review(std::int64_t step) = 0;

  /// The run so far, as "obj", "pc2" or "pvd". The files' names start with `stem`.
  virtual std::vector<StreamedResult> animation(const std::string& format, const std::string& stem) = 0;
};

}  // namespace warpglass
