#include "compute/fdtd/fdtd.hpp"

#include <fmt/format.h>

#include "compute/core/slice_sizer.hpp"
#include "compute/core/text.hpp"
#include "compute/fdtd/checks.hpp"
#include "compute/fdtd/cross_section.hpp"
#include "compute/fdtd/energy.hpp"
#include "compute/fdtd/field_storage.hpp"
#include "compute/fdtd/line_monitor.hpp"
#include "compute/fdtd/parameters.hpp"
#include "compute/fdtd/probes.hpp"
#include "compute/fdtd/slice.hpp"
#include "compute/fdtd/sources.hpp"

namespace warpglass::fdtd {
namespace {

class Fdtd final : public Simulation {
 public:
  Fdtd(const Scene& scene, Queue& queue)
      : queue_(queue),
        model_(read_model(scene)),
        storage_(model_, queue),
        solver_(storage_.solver()),
        sources_(model_, queue),
        probes_(model_, queue),
        energy_(model_, queue),
        slice_(scene, model_, queue),
        sizer_(1, probes_.capacity()),
        pace_(scene.entry("view").number("steps_per_second")) {
    for (const Monitor& monitor : model_.monitors) {
      if (monitor.kind == Monitor::Kind::line) {
        frequency_monitors_.push_back(std::make_unique<LineMonitor>(model_, monitor, queue));
      } else if (monitor.kind == Monitor::Kind::cross_section) {
        frequency_monitors_.push_back(std::make_unique<CrossSection>(model_, monitor, queue));
      }
    }
    for (const auto& monitor : frequency_monitors_) {
      recorders_.push_back(monitor.get());
    }
    recorders_.insert(recorders_.end(), {&probes_, &energy_});
    solver_.fields.incident = sources_.incident_at(0);
  }

  void advance(std::int64_t most_steps) override {
    const Stopwatch clock;
    const std::int64_t count = std::min({most_steps, sizer_.size(), model_.steps - steps_});
    for (std::int64_t i = 0; i < count; ++i) {
      step();
    }
    probes_.flush();
    queue_.wait();
    sizer_.record(count, clock.seconds());
  }

  Progress progress() const override {
    return {.steps = steps_,
            .total_steps = model_.steps,
            .work = static_cast<double>(steps_) * model_.grid.count()};
  }

  void rewind() override {
    steps_ = 0;
    storage_.clear();
    slice_.rewind();
    solver_.fields.incident = sources_.incident_at(0);
    for (Recorder* recorder : recorders_) {
      recorder->rewind();
    }
  }

  void apply(const Scene& scene) override {
    slice_.apply(scene);
    pace_ = scene.entry("view").number("steps_per_second");
  }

  double pace() const override { return pace_; }
  FrameLayout layout() const override { return slice_.layout(); }
  FrameNotes draw(const FrameTarget& target) override {
    return slice_.draw(solver_.fields, time(), target.picture);
  }
  std::string inspect(PicturePoint point) override { return slice_.inspect(point); }

  std::vector<std::string> plot_titles() const override {
    std::vector<std::string> titles;
    for (const Recorder* recorder : recorders_) {
      for (std::string& title : recorder->plot_titles()) {
        titles.push_back(std::move(title));
      }
    }
    return titles;
  }

  Plot plot(std::size_t index) override {
    for (Recorder* recorder : recorders_) {
      const std::size_t count = recorder->plot_titles().size();
      if (index < count) {
        return recorder->plot(index);
      }
      index -= count;
    }
    return {};
  }

  Results results() override {
    Results results;
    for (Recorder* recorder : recorders_) {
      recorder->add_results(results);
    }
    slice_.add_results(solver_.fields, results);
    return results;
  }

  std::vector<std::string> warnings() const override {
    // Cutting off a field at 1% of its peak changes its spectrum by about as much.
    constexpr double decayed_share = 1e-4;
    if (frequency_monitors_.empty() || steps_ < model_.steps) {
      return {};
    }
    if (time() < model_.quiet_time()) {
      return {
          fmt::format("The run ended before the pulse did, at {}, so the results at each frequency are "
                      "wrong. Lengthen time.duration.",
                      with_prefix(model_.quiet_time(), "s"))};
    }
    if (energy_.remaining_share() > decayed_share) {
      return {
          fmt::format("The field still held {:.2g}% of its peak energy at the end, so the results at each "
                      "frequency have not converged. Lengthen time.duration.",
                      100 * energy_.remaining_share())};
    }
    return {};
  }

 private:
  double time() const { return static_cast<double>(steps_) * model_.grid.time_step; }

  void step() {
    step_fields(queue_, solver_);
    sources_.inject(solver_.fields, steps_);
    solver_.fields.incident = sources_.incident_at(++steps_);
    for (Recorder* recorder : recorders_) {
      recorder->record(solver_.fields, steps_);
    }
  }

  Queue& queue_;
  Model model_;
  FieldStorage storage_;
  Solver& solver_;
  Sources sources_;
  Probes probes_;
  Energy energy_;
  std::vector<std::unique_ptr<Recorder>> frequency_monitors_;
  std::vector<Recorder*> recorders_;
  Slice slice_;
  SliceSizer sizer_;
  double pace_;
  std::int64_t steps_ = 0;
};

}  // namespace

const SimulationType& type() {
  static const SimulationType fdtd{
      .name = "fdtd",
      .label = "FDTD field",
      .rate_unit = "cell-steps/s",
      .sections = sections(),
      .check = check,
      .footprint = footprint,
      .create = create_simulation<Fdtd>,
      .navigate = navigate,
  };
  return fdtd;
}

}  // namespace warpglass::fdtd
