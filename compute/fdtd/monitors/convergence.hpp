#pragma once

#include "compute/fdtd/monitors/energy.hpp"
#include "compute/fdtd/monitors/phasors.hpp"
#include "compute/fdtd/monitors/resonance.hpp"

namespace warpglass::fdtd {

/// For a scene with no duration: sets the most time steps that a pass may take, and a first guess. Where no
/// result can be watched, as in a scan, it fixes the duration and sets the tolerance to 0.
void plan_duration(FieldModel& model);

/// Ends a pass when its results have stopped changing, and says when they had not.
///
/// At growing intervals it extrapolates a few points of each frequency monitor to infinite time. When several
/// such estimates agree, it has the monitors add their own tails in the same way, through the model's
/// TailFilter.
class Convergence {
 public:
  /// It sets the model's `steps` and `tail`.
  Convergence(FieldModel& model, const Energy& energy)
      : model_(model), energy_(energy), max_steps_(model.steps) {}

  void start(std::vector<SpectralRecorder*> monitors, std::vector<ResonanceMonitor*> resonances);
  std::int64_t next_stop(std::int64_t steps) const {
    return state_.next_check > steps ? state_.next_check : never;
  }

  /// Call it after the recorders.
  void check(std::int64_t steps);

  /// The likely end of the pass, which is after `steps` until it has come.
  std::int64_t expected_end(std::int64_t steps) const;

  /// Why the results of a pass that has ended after `steps` are in doubt, or nothing.
  std::string doubt(std::int64_t steps);
  void serialize(StateArchive& archive);

 private:
  using Estimates =
      std::vector<std::vector<std::complex<double>>>;  ///< The sentinels' phasors, for each monitor.

  struct State {
    std::int64_t next_check = 0;
    std::int64_t expected_end = 0;
    double change = 0;  ///< Between the last two estimates.
    std::int32_t agreements = 0;
    std::int32_t gave_up = 0;
  };

  std::int64_t quiet_step() const;
  std::vector<SentinelRecord> records();
  Estimates estimate(std::span<const SentinelRecord> records, const TailFilter& tail,
                     std::int64_t steps) const;
  Estimates steady_phasors(std::span<const SentinelRecord> records, std::int64_t steps) const;
  TailFilter fit(std::span<const SentinelRecord> records, std::int64_t steps) const;
  bool check_monitors(std::int64_t steps);
  bool have_resonances_settled(std::int64_t steps);
  std::string doubt_of_given_duration(std::int64_t steps);

  FieldModel& model_;
  const Energy& energy_;
  std::int64_t max_steps_;
  std::vector<SpectralRecorder*> monitors_;
  std::vector<ResonanceMonitor*> resonances_;
  State state_;
  Estimates last_;
};

}  // namespace warpglass::fdtd
