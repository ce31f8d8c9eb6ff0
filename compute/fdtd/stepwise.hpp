#pragma once

// For programs that call `step_fields` themselves, and look at the fields after each step. A Simulation
// blocks its steps in time, and so cannot use these.

#include <list>

#include "compute/fdtd/monitors/probe.hpp"
#include "compute/fdtd/monitors/surface.hpp"
#include "compute/fdtd/view/view.hpp"

namespace warpglass::fdtd {

/// All of a model's probes.
class Probes final : public Recorder {
 public:
  Probes(const Model& model, Queue& queue);

  /// Each record waits for its samples, so a slice may be of any length, and leaves nothing to flush.
  std::int64_t capacity() const { return never; }
  void flush() {}

  void record(const Fields& fields, std::int64_t steps) override;
  void rewind() override;
  std::vector<std::string> plot_titles() const override;
  Plot plot(std::size_t index) override;
  void add_results(Results& results) override;

 private:
  struct Recorded final : ProbeResults {
    using ProbeResults::ProbeResults;
    std::vector<double> trace(int component) override { return traces.at(component); }

    std::array<std::vector<double>, field_components> traces;
  };

  Queue& queue_;
  Buffer<float> samples_;
  std::list<Recorded> probes_;
};

/// Fourier transforms of the fields at any places.
class Phasors {
 public:
  enum class Of : std::uint8_t { total_e, scattered_e_and_h };

  Phasors(const Model& model, Queue& queue, const std::vector<Vec3>& places,
          const std::vector<double>& frequencies, Of of);

  void record(const Fields& fields, std::int64_t steps) { transforms_.record(fields, steps); }
  void rewind() { transforms_.rewind(); }
  std::complex<double> scale(std::size_t frequency) const { return transforms_.scale(frequency); }
  const Phasor* sums() const { return transforms_.sums_.data(); }

  /// [point][component], scaled.
  std::vector<std::complex<double>> at(std::size_t frequency) const;

 private:
  struct Transforms final : FrequencyMonitor {
    using FrequencyMonitor::FrequencyMonitor;
    using FrequencyMonitor::phasors;
    using FrequencyMonitor::scale;
    using FrequencyMonitor::sums_;
    void add_results(Results& /*results*/) override {}
  };

  std::unique_ptr<Monitor> monitor_;
  Transforms transforms_;
};

/// A View of the fields alone.
class Slice {
 public:
  Slice(const Scene& scene, const Model& model, Queue& queue)
      : traces_(model, queue), receivers_(model, traces_), view_(scene, model, receivers_, queue) {}

  void apply(const Scene& scene) { view_.apply(scene); }
  void rewind() { view_.rewind(); }
  FrameLayout layout() const { return view_.layout(); }
  FrameNotes draw(const Fields& fields, double time, const PictureTarget& target) {
    return view_.draw({fields, {}, time, 0}, target);
  }
  std::string inspect(PicturePoint point) const { return view_.inspect(point); }
  void add_results(const Fields& fields, Results& results) { view_.add_results({fields, {}, 0, 0}, results); }

 private:
  Traces traces_;
  Receivers receivers_;
  View view_;
};

/// How many values a cross section of this model records.
inline double surface_points(const Model& model) {
  return SurfaceMonitor::points_on(enclosure(model));
}

}  // namespace warpglass::fdtd
