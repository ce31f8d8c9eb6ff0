#pragma once

#include "compute/fdtd/monitors/harmonic_inversion.hpp"
#include "compute/fdtd/monitors/recorder.hpp"
#include "compute/fdtd/monitors/sentinels.hpp"
#include "compute/fdtd/scene/model.hpp"

namespace warpglass::fdtd {

/// Finds the frequencies and Q of the modes that ring at a point after the sources have ended.
class ResonanceMonitor final : public Recorder {
 public:
  ResonanceMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue);

  std::int64_t next_stop(std::int64_t steps) const override { return next_multiple(steps, interval_); }
  void record(const Fields& fields, std::int64_t steps) override;
  void finish() override { modes_ = find_modes(); }
  void rewind() override;
  void serialize(StateArchive& archive) override;
  std::vector<std::string> plot_titles() const override;
  Plot plot(std::size_t index) override;
  void add_results(Results& results) override { results.tables.push_back(table_of(find_modes())); }

  /// Looks again, and says whether the stronger modes have stayed within a share of their widths twice
  /// running.
  bool has_settled(double tolerance);

 private:
  std::vector<ResonantMode> find_modes();
  Table table_of(const std::vector<ResonantMode>& modes) const;

  const FieldModel& model_;
  const Monitor& monitor_;
  int interval_;
  double quiet_time_;
  Sentinels samples_;
  std::vector<ResonantMode> modes_;
  int agreements_ = 0;
};

}  // namespace warpglass::fdtd
