#pragma once

#include "compute/fdtd/monitors/linear_prediction.hpp"
#include "compute/fdtd/monitors/recorder.hpp"
#include "compute/fdtd/sources/pass.hpp"

namespace warpglass::fdtd {

/// A recorder of running DFTs, whose convergence can be watched.
class SpectralRecorder : public Recorder {
 public:
  /// Begins a pass. Between Bloch walls it records the pass's frequency alone.
  virtual void start_pass(const Pass& pass) = 0;
  /// Whether it has any of the pass's frequencies.
  virtual bool is_recording() const { return true; }
  /// The sentinels' record, at the frequencies of this pass. All ranks must call it.
  virtual SentinelRecord sentinels() = 0;
  virtual void serialize_sentinels(StateArchive& /*archive*/) {}
};

}  // namespace warpglass::fdtd
