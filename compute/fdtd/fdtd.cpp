#include "compute/fdtd/fdtd.hpp"

#include <fmt/format.h>

#include "compute/core/capabilities/backend_hints.hpp"
#include "compute/core/capabilities/file_support.hpp"
#include "compute/core/capabilities/navigation.hpp"
#include "compute/core/capabilities/playback.hpp"
#include "compute/core/run/memory_check.hpp"
#include "compute/core/text.hpp"
#include "compute/core/timing/slice_sizer.hpp"
#include "compute/fdtd/gprmax/import.hpp"
#include "compute/fdtd/monitors/energy.hpp"
#include "compute/fdtd/monitors/far_field.hpp"
#include "compute/fdtd/monitors/fit_report.hpp"
#include "compute/fdtd/monitors/line_monitor.hpp"
#include "compute/fdtd/monitors/probe.hpp"
#include "compute/fdtd/monitors/volumes.hpp"
#include "compute/fdtd/scene/checks.hpp"
#include "compute/fdtd/scene/parameters.hpp"
#include "compute/fdtd/scene/stored_results.hpp"
#include "compute/fdtd/sources/sources.hpp"
#include "compute/fdtd/view/view.hpp"

namespace warpglass::fdtd {
namespace {

FieldStorage::Options storage_options(const Scene& scene, const FieldModel& model, int ranks) {
  const Entry solver = scene.entry("solver");
  return {static_cast<std::size_t>(Sources::max_tagged_cells(model) + Traces::max_tagged_cells(model)),
          solver.text("method") == "auto" ? std::nullopt : std::optional(solver.choice<GpuMethod>("method")),
          share_of(footprint(scene), ranks).working_bytes};
}

class Fdtd final : public Simulation, public Paced {
 public:
  Fdtd(const Scene& scene, Queue& queue)
      : queue_(queue),
        model_(read_model(scene)),
        storage_(model_, queue, storage_options(scene, model_, queue.ranks().count())),
        sources_(model_, queue, storage_.gradings()),
        traces_(model_, queue),
        receivers_(model_, traces_),
        energy_(model_, queue),
        fits_(model_),
        view_(scene, model_, receivers_, queue),
        sizer_(1, traces_.capacity() / 2),
        pace_(scene.entry("view").number("steps_per_second")) {
    // The window opens on the first plot, so frequency-domain results come first.
    for (const bool in_time : {false, true}) {
      for (const Monitor& monitor : model_.monitors) {
        if (monitor.frequencies.empty() == in_time && monitor.kind != Monitor::Kind::receiver) {
          recorders_.push_back(monitors_.emplace_back(make_monitor(monitor)).get());
        }
      }
    }
    recorders_.insert(recorders_.end(), {&traces_, &receivers_, &energy_, &fits_});
    start_trace(0);
  }

  void advance(std::int64_t max_steps) override {
    const Stopwatch clock;
    if (steps_ == model_.steps) {
      storage_.clear();
      energy_.rewind();
      start_trace(trace_ + 1);
    }
    // The sizer counts pairs of time steps, which is how the tiled kernel takes them.
    const std::int64_t pairs = queue_.ranks().all_gather(sizer_.size()).front();
    const std::int64_t first = steps_;
    const std::int64_t end = first + std::min({max_steps, 2 * pairs - first % 2, model_.steps - first});
    while (steps_ < end && !stopped_) {
      run_until(end);
    }
    traces_.flush();
    queue_.wait();
    sizer_.record((steps_ - first + 1) / 2, clock.seconds());
    if (progress().finished()) {
      for (Recorder* recorder : recorders_) {
        recorder->finish();
      }
    }
  }

  Progress progress() const override {
    const std::int64_t steps = trace_ * model_.steps + steps_;
    return {.steps = steps,
            .total_steps = stopped_ ? steps : model_.scan.traces * model_.steps,
            .work = static_cast<double>(steps) * model_.grid.count()};
  }

  void rewind() override {
    stopped_ = false;
    storage_.clear();
    view_.rewind();
    for (Recorder* recorder : recorders_) {
      recorder->rewind();
    }
    start_trace(0);
  }

  bool has_checkpoints() const override { return true; }

  void transfer(StateArchive& archive) override {
    std::array<std::int64_t, 2> position{trace_, steps_};
    archive.value(position);
    if (archive.loading()) {
      start_trace(static_cast<int>(clamped<std::int64_t>(position[0], 0, model_.scan.traces - 1)));
      steps_ = clamped<std::int64_t>(position[1], 0, model_.steps);
      storage_.set_incident(sources_.incident_at(steps_));
    }
    storage_.serialize(archive);
    for (Recorder* recorder : recorders_) {
      recorder->serialize(archive);
    }
  }

  void apply(const Scene& scene) override {
    view_.apply(scene);
    pace_ = scene.entry("view").number("steps_per_second");
  }

  double pace() const override { return pace_; }
  FrameLayout layout() const override { return view_.layout(); }
  FrameNotes draw(const FrameTarget& target) override { return view_.draw(inputs(), target.picture); }
  std::string inspect(PicturePoint point) override { return view_.inspect(point); }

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
    view_.add_results(inputs(), results);
    return results;
  }

  /// The raw Yee arrays: the scattered field, staggered, with H in V/m and half a time step behind E.
  std::vector<ArrayView> arrays() override {
    constexpr std::array names{"ex", "ey", "ez", "hx", "hy", "hz"};
    const Fields& fields = storage_.fields();
    const Grid grid = fields.held.cut(model_.grid);
    const auto stride = [&](int axis) {
      return static_cast<std::int64_t>(grid.index(unit_vector<int>(axis)));
    };
    std::vector<ArrayView> views(field_components);
    for (int which = 0; which < field_components; ++which) {
      views[which] = {std::string("/fields/") + names.at(which),
                      fields.component(which),
                      {grid.cells.x, grid.cells.y, grid.cells.z},
                      {stride(0), stride(1), 1}};
    }
    return views;
  }

  std::vector<std::string> warnings() const override {
    std::vector<std::string> all;
    if (storage_.unmixed()) {
      all.emplace_back(
          "There are too many combinations of materials to average, so each edge takes that of its own "
          "cell.");
    }
    if (std::string doubt = doubt_at_end(); !doubt.empty()) {
      all.push_back(std::move(doubt));
    }
    return all;
  }

 private:
  double time() const { return static_cast<double>(steps_) * model_.grid.time_step; }

  View::ViewInputs inputs() {
    return {storage_.fields(), sar_ != nullptr && view_.shows_sar() ? sar_->overlay() : Overlay{}, time(),
            trace_};
  }

  std::unique_ptr<Recorder> make_monitor(const Monitor& monitor) {
    using Kind = Monitor::Kind;
    switch (monitor.kind) {
      case Kind::probe:
        return std::make_unique<Probe>(model_, monitor, traces_, storage_.fields(), queue_);
      case Kind::line:
        return std::make_unique<LineMonitor>(model_, monitor, queue_);
      case Kind::cross_section:
        return std::make_unique<CrossSection>(model_, monitor, queue_);
      case Kind::flux:
        return std::make_unique<FluxMonitor>(model_, monitor, queue_);
      case Kind::far_field:
        return std::make_unique<FarFieldMonitor>(model_, monitor, queue_);
      case Kind::port:
        return std::make_unique<PortMonitor>(model_, monitor, queue_);
      case Kind::snapshot:
        return std::make_unique<SnapshotMonitor>(model_, monitor, queue_);
      case Kind::materials:
        return std::make_unique<MaterialsMonitor>(model_, monitor, storage_);
      case Kind::sar: {
        auto made = std::make_unique<SarMonitor>(model_, monitor, storage_, queue_);
        sar_ = sar_ != nullptr ? sar_ : made.get();
        return made;
      }
      default:
        return std::make_unique<VolumeMonitor>(model_, monitor, queue_);
    }
  }

  void start_trace(int trace) {
    trace_ = trace;
    steps_ = 0;
    TaggedCellList cells(model_.grid);
    sources_.place(trace, cells);
    traces_.place(trace, cells);
    storage_.set_tagged_cells(cells, traces_.capacity());
    sources_.connect(storage_, traces_.capacity());
    storage_.set_incident(sources_.incident_at(0));
  }

  /// Steps until `end`, or until a recorder must see the fields if that is sooner.
  void run_until(std::int64_t end) {
    end = std::min(end, sources_.next_change(steps_));
    for (const Recorder* recorder : recorders_) {
      end = std::min(end, recorder->next_stop(steps_));
    }
    const auto count = static_cast<int>(end - steps_);
    sources_.drive(storage_, steps_, count);
    storage_.set_incident(sources_.incident_at(steps_, count + 1));
    storage_.advance(count);
    traces_.gather(storage_, count);
    steps_ = end;
    for (Recorder* recorder : recorders_) {
      recorder->record(storage_.fields(), steps_);
    }
    stopped_ = energy_.has_decayed();
  }

  std::string doubt_at_end() const {
    // Cutting off a field at 1% of its peak changes its spectrum by about as much.
    constexpr double decayed_share = 1e-4;
    const auto has_frequencies = [](const Monitor& monitor) { return !monitor.frequencies.empty(); };
    if (!progress().finished() ||
        std::none_of(model_.monitors.begin(), model_.monitors.end(), has_frequencies)) {
      return "";
    }
    if (std::isinf(model_.quiet_time())) {
      return energy_.drift() > 0.02 ? fmt::format(
                                          "The field's energy was still changing by {} at the end, so the "
                                          "continuous wave had not reached its steady state. "
                                          "Lengthen time.duration.",
                                          percent_text(energy_.drift()))
                                    : "";
    }
    if (time() < model_.quiet_time()) {
      return fmt::format(
          "The run ended before the pulse did, at {}, so the results at each frequency are wrong. Lengthen "
          "time.duration.",
          with_prefix(model_.quiet_time(), "s"));
    }
    if (energy_.remaining_share() > decayed_share) {
      return fmt::format(
          "The field still held {:.2g}% of its peak energy at the end, so the results at each frequency have "
          "not converged. {}",
          100 * energy_.remaining_share(), stopped_ ? "Lower time.stop_below." : "Lengthen time.duration.");
    }
    return "";
  }

  Queue& queue_;
  FieldModel model_;
  FieldStorage storage_;
  Sources sources_;
  Traces traces_;
  Receivers receivers_;
  Energy energy_;
  FitReport fits_;
  std::vector<std::unique_ptr<Recorder>> monitors_;
  std::vector<Recorder*> recorders_;
  SarMonitor* sar_ = nullptr;  ///< The SAR monitor that the view shows.
  View view_;
  SliceSizer sizer_;
  double pace_;
  int trace_ = 0;
  std::int64_t steps_ = 0;  ///< The time steps of the current trace.
  bool stopped_ = false;
};

}  // namespace

const SimulationType& type() {
  static const Navigation navigation{navigate};
  static const BackendHints backend_hints{
      .max_ranks = [](const Scene& scene) { return Subdomain::max_ranks(read_grid(scene)); }};
  static const FileSupport file_support{{{"gprMax models", ".in", import_gprmax}}, result_files, corrections};
  static const SimulationType fdtd{
      .name = "fdtd",
      .label = "FDTD field",
      .rate_unit = "cell-steps/s",
      .sections = sections(),
      .check = check,
      .footprint = footprint,
      .create = create_simulation<Fdtd>,
      .navigation = &navigation,
      .backend_hints = &backend_hints,
      .file_support = &file_support,
  };
  return fdtd;
}

}  // namespace warpglass::fdtd
