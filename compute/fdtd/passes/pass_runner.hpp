#pragma once

#include "compute/core/timing/slice_sizer.hpp"
#include "compute/fdtd/monitors/convergence.hpp"
#include "compute/fdtd/monitors/receivers.hpp"
#include "compute/fdtd/monitors/sar.hpp"
#include "compute/fdtd/sources/sources.hpp"

namespace warpglass::fdtd {

/// A model's fields, sources and monitors, which it takes through the model's passes.
class PassRunner {
 public:
  /// Gives the ports' modes, which must outlive the runner, and fits the model's pulses to them.
  using PrepareSheets = std::function<const PortModes&(FieldModel&, const FieldStorage&)>;

  PassRunner(FieldModel model, Queue& queue, const StorageOptions& options, const PrepareSheets& prepare);

  FieldModel& model() { return model_; }
  const FieldModel& model() const { return model_; }
  const FieldStorage& storage() const { return storage_; }
  const Sources& sources() const { return sources_; }
  const Receivers& receivers() const { return receivers_; }
  SarMonitor* first_sar() const { return first_sar_; }

  /// The monitors, with those of frequencies first, and then the traces, the receivers and the energy.
  const std::vector<Recorder*>& recorders() const { return recorders_; }

  int passes() const { return static_cast<int>(passes_.size()); }
  int pass() const { return pass_; }
  int trace() const { return passes_[pass_].trace; }
  std::int64_t steps() const { return steps_; }  ///< Those of the current pass.
  std::int64_t all_steps() const { return earlier_steps_ + steps_; }
  bool has_pass_ended() const { return steps_ >= model_.steps || (steps_ > 0 && energy_.has_decayed()); }

  /// The likely steps of the whole run. The passes to come are taken to last as long as this one.
  std::int64_t total_steps() const;

  /// About the first pass whose results had not converged.
  const std::string& doubt() const { return doubt_; }

  /// Takes one slice of the current pass.
  void advance(std::int64_t max_steps);
  void start_next_pass();
  void rewind();
  void serialize(StateArchive& archive);

  // One runner may take a pass for another. It starts the pass apart, runs it, and saves it. The other loads
  // it in place of its next pass.
  void start_apart(int pass);
  void save_pass(StateArchive& archive) { serialize_pass(archive); }
  void load_next_pass(StateArchive& archive);

 private:
  const FieldModel& with_ringing_time();
  std::unique_ptr<Recorder> make_monitor(const Monitor& monitor);
  bool is_last(int pass) const { return pass + 1 == passes(); }
  void start_pass(int index, bool is_apart = false);
  void start_recording(int index, bool is_apart);
  void run_until(std::int64_t end);
  void serialize_pass(StateArchive& archive);

  Queue& queue_;
  FieldModel model_;
  FieldStorage storage_;
  const PortModes& modes_;
  Sources sources_;
  std::vector<Pass> passes_;
  Traces traces_;
  Receivers receivers_;
  Energy energy_;
  Convergence convergence_;
  std::vector<std::pair<const Monitor*, std::unique_ptr<Recorder>>> monitors_;
  std::vector<Recorder*> recorders_;
  std::vector<Recorder*> recording_;  ///< Those that observe the current pass.
  SarMonitor* first_sar_ = nullptr;
  int steps_in_sweep_;  ///< The unit of a slice, which is how the tiled kernel takes time steps.
  SliceSizer sizer_;
  std::string doubt_;
  int pass_ = 0;
  bool records_time_ = true;

  /// A scan keeps only the receivers of all but its last trace. One that nobody watches need not stop for
  /// anything else.
  bool is_unwatched_ = false;
  std::int64_t earlier_steps_ = 0;  ///< Those of the passes before.
  std::int64_t steps_ = 0;
};

}  // namespace warpglass::fdtd
