#include "compute/fdtd/fdtd.hpp"

#include <fmt/format.h>

#include "compute/core/capabilities/backend_hints.hpp"
#include "compute/core/capabilities/design.hpp"
#include "compute/core/capabilities/file_support.hpp"
#include "compute/core/capabilities/navigation.hpp"
#include "compute/core/capabilities/playback.hpp"
#include "compute/core/run/memory_check.hpp"
#include "compute/core/text.hpp"
#include "compute/core/timing/slice_sizer.hpp"
#include "compute/fdtd/gprmax/import.hpp"
#include "compute/fdtd/monitors/convergence.hpp"
#include "compute/fdtd/monitors/diffraction.hpp"
#include "compute/fdtd/monitors/far_field.hpp"
#include "compute/fdtd/monitors/fit_report.hpp"
#include "compute/fdtd/monitors/lent_fields.hpp"
#include "compute/fdtd/monitors/line_monitor.hpp"
#include "compute/fdtd/monitors/mode_report.hpp"
#include "compute/fdtd/monitors/network.hpp"
#include "compute/fdtd/monitors/probe.hpp"
#include "compute/fdtd/monitors/volumes.hpp"
#include "compute/fdtd/results/present.hpp"
#include "compute/fdtd/scene/checks.hpp"
#include "compute/fdtd/scene/design.hpp"
#include "compute/fdtd/scene/parameters.hpp"
#include "compute/fdtd/scene/stored_results.hpp"
#include "compute/fdtd/sources/connections.hpp"
#include "compute/fdtd/sources/sources.hpp"
#include "compute/fdtd/view/mode_view.hpp"
#include "compute/fdtd/view/view.hpp"

namespace warpglass::fdtd {
namespace {

FieldStorage::Options storage_options(const Scene& scene, const FieldModel& model, int ranks) {
  const Entry solver = scene.entry("solver");
  return {static_cast<std::size_t>(Sources::max_tagged_cells(model) + Traces::max_tagged_cells(model)),
          solver.text("method") == "auto" ? std::nullopt : std::optional(solver.choice<GpuMethod>("method")),
          share_of(footprint(scene), ranks).working_bytes};
}

std::vector<std::string> names_in(const Scene& scene, const char* list) {
  std::vector<std::string> names;
  for (const Entry& item : scene.entries(list)) {
    names.push_back(item.text("name"));
  }
  return names;
}

class Fdtd final : public Simulation, public Paced, public Spatial {
 public:
  Fdtd(const Scene& scene, Queue& queue)
      : queue_(queue),
        model_(read_model(scene)),
        storage_(model_, queue, storage_options(scene, model_, queue.ranks().count())),
        modes_(prepare_sheets(scene, model_, storage_)),
        sources_(model_, storage_, modes_, queue),
        passes_(plan_passes(with_ringing_time())),
        traces_(model_, queue),
        receivers_(model_, traces_),
        energy_(model_, queue),
        convergence_(model_, energy_),
        fits_(model_),
        mode_report_(model_, modes_),
        lent_(model_, queue),
        view_(scene, model_, receivers_, queue),
        mode_view_(model_, modes_, queue),
        wants_modes_(scene.entry("view").text("layout") == "modes"),
        sizer_(1, traces_.capacity() / 2),
        pace_(scene.entry("view").number("steps_per_second")),
        material_names_(names_in(scene, "material")) {
    // The window opens on the first plot, so frequency-domain results come first.
    for (const bool in_time : {false, true}) {
      for (const Monitor& monitor : model_.monitors) {
        if (monitor.is_spectral() != in_time && monitor.kind != Monitor::Kind::receiver) {
          recorders_.push_back(monitors_.emplace_back(&monitor, make_monitor(monitor)).second.get());
        }
      }
    }
    recorders_.insert(recorders_.end(), {&traces_, &receivers_, &mode_report_, &energy_, &fits_});
    add_setup_warnings(scene);
    start_pass(0);
  }

  void advance(std::int64_t max_steps) override {
    const Stopwatch clock;
    if (has_pass_ended()) {
      earlier_steps_ += steps_;
      storage_.clear();
      energy_.rewind();
      start_pass(pass_ + 1);
    }
    // The sizer counts pairs of time steps, which is how the tiled kernel takes them.
    const std::int64_t pairs = queue_.ranks().all_gather(sizer_.size()).front();
    const std::int64_t first = steps_;
    const std::int64_t end = first + std::min(max_steps, 2 * pairs - first % 2);
    while (steps_ < end && !has_pass_ended()) {
      run_until(end);
    }
    traces_.flush();
    lent_.refresh(storage_.fields());
    queue_.wait();
    sizer_.record((steps_ - first + 1) / 2, clock.seconds());
    if (has_pass_ended() && doubt_.empty()) {
      doubt_ = convergence_.doubt(steps_);
    }
    if (progress().finished()) {
      for (Recorder* recorder : recorders_) {
        recorder->finish();
      }
    }
  }

  /// The passes to come are taken to last as long as this one.
  Progress progress() const override {
    const std::int64_t length = has_pass_ended() ? steps_ : convergence_.expected_end(steps_);
    const std::int64_t steps = earlier_steps_ + steps_;
    return {.steps = steps,
            .total_steps = earlier_steps_ + (std::ssize(passes_) - pass_) * length,
            .work = static_cast<double>(steps) * storage_.stepped().grid.count()};
  }

  void rewind() override {
    earlier_steps_ = 0;
    doubt_.clear();
    storage_.clear();
    view_.rewind();
    for (Recorder* recorder : recorders_) {
      recorder->rewind();
    }
    start_pass(0);
    lent_.refresh(storage_.fields());
  }

  bool has_checkpoints() const override { return true; }

  void transfer(StateArchive& archive) override {
    // The first layout had the trace alone in its first number, and nothing after the recorders.
    constexpr std::int64_t second_layout = std::int64_t{1} << 32;
    std::array<std::int64_t, 2> position{second_layout + pass_, steps_};
    archive.value(position);
    if (archive.loading()) {
      start_pass(
          static_cast<int>(clamped<std::int64_t>(position[0] % second_layout, 0, std::ssize(passes_) - 1)));
      steps_ = clamped<std::int64_t>(position[1], 0, model_.steps);
      storage_.set_incident(sources_.incident_at(steps_));
    }
    storage_.serialize(archive);
    for (Recorder* recorder : recorders_) {
      recorder->serialize(archive);
    }
    if (position[0] >= second_layout) {
      archive.value(earlier_steps_);
      archive.list(doubt_);
      convergence_.serialize(archive);
    } else {
      earlier_steps_ = pass_ * model_.steps;
      traces_.drop_incident_channels();
      storage_.remove_stretch();
    }
    lent_.refresh(storage_.fields());
  }

  void apply(const Scene& scene) override {
    relabel(scene);
    view_.apply(scene);
    wants_modes_ = scene.entry("view").text("layout") == "modes";
    pace_ = scene.entry("view").number("steps_per_second");
  }

  double pace() const override { return pace_; }
  FrameLayout layout() const override { return shows_modes(false) ? mode_view_.layout() : view_.layout(); }
  FrameNotes draw(const FrameTarget& target) override {
    return shows_modes(false) ? mode_view_.draw(target.picture, false) : view_.draw(inputs(), target.picture);
  }
  FrameLayout spatial_layout() const override {
    return shows_modes(true) ? mode_view_.layout() : view_.spatial_layout();
  }
  FrameNotes draw_spatial(const FrameTarget& target) override {
    return shows_modes(true) ? mode_view_.draw(target.picture, true)
                             : view_.draw_spatial(inputs(), target.picture);
  }
  std::string inspect(PicturePoint point) override { return shows_modes(false) ? "" : view_.inspect(point); }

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
    add_grid(results);
    return results;
  }

  std::vector<ArrayView> arrays() override { return lent_.lend(storage_.fields()); }

  std::vector<std::string> warnings() const override {
    std::vector<std::string> all = setup_warnings_;
    if (!doubt_.empty()) {
      all.push_back(doubt_);
    }
    return all;
  }

 private:
  double time() const { return static_cast<double>(steps_) * model_.grid.time_step; }
  /// Before the run, the geometry view has nothing else to show.
  bool shows_modes(bool is_spatial) const {
    return !mode_view_.empty() && (wants_modes_ || (is_spatial && earlier_steps_ + steps_ == 0));
  }
  bool has_pass_ended() const { return steps_ >= model_.steps || (steps_ > 0 && energy_.has_decayed()); }

  /// Tells the model how long its layers ring under the plane waves, which only their tables know.
  const FieldModel& with_ringing_time() {
    for (const TabulatedWave& wave : sources_.waves()) {
      model_.ringing_time = std::max(model_.ringing_time, wave.ringing_time());
    }
    if (model_.tolerance > 0) {
      plan_duration(model_);
    }
    return model_;
  }

  /// Takes the scene's title, and its names for the monitors and the materials.
  void relabel(const Scene& scene) {
    model_.title = scene.title;
    const std::vector<std::string> old_names = std::exchange(material_names_, names_in(scene, "material"));
    for (std::size_t i = metal_material + 1; i < model_.materials.size(); ++i) {
      std::string& name = model_.materials[i].name;
      const auto own = std::ranges::find(old_names, name);
      name = own == old_names.end() ? name : material_names_[own - old_names.begin()];
    }

    bool has_changed = old_names != material_names_;
    for (const Entry& entry : scene.entries("monitor")) {
      has_changed |=
          std::exchange(model_.monitors[entry.index()].name, entry.text("name")) != entry.text("name");
    }
    for (std::size_t i = 0; has_changed && i < recorders_.size(); ++i) {
      recorders_[i]->relabel();
    }
  }

  void add_setup_warnings(const Scene& scene) {
    for (const Diagnostic& warning : check_connections(scene, model_, storage_)) {
      setup_warnings_.push_back(warning.text());
    }
    for (const Diagnostic& warning : check_sheets(scene, model_, modes_)) {
      setup_warnings_.push_back(warning.text());
    }
    if (storage_.is_staircase()) {
      setup_warnings_.emplace_back(
          "There are too many combinations of materials to average, so the objects are a staircase.");
    }
    for (const TabulatedWave& wave : sources_.waves()) {
      if (wave.truncation() > 1e-3) {
        setup_warnings_.push_back(
            fmt::format("The flat layers ring for too long under a plane wave, whose table ends with {} of "
                        "its peak left. Results "
                        "near their resonances are wrong.",
                        percent_text(wave.truncation())));
      }
    }
  }

  void add_grid(Results& results) const {
    for (int axis = 0; axis < 3; ++axis) {
      std::vector<double> lines(model_.grid.cells[axis] + 1);
      for (std::size_t node = 0; node < lines.size(); ++node) {
        lines[node] = model_.lines[axis].position(static_cast<double>(node));
      }
      results.datasets.push_back({fmt::format("/_grid/{}_m", "xyz"[axis]), "m", {lines.size()}, lines});
    }
    results.attributes.push_back({"/_grid", "time_step_s", model_.grid.time_step});
  }

  View::ViewInputs inputs() {
    return {storage_.fields(), sar_ != nullptr && view_.shows_sar() ? sar_->overlay() : Overlay{}, time(),
            passes_[pass_].trace};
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
      case Kind::network:
        return std::make_unique<NetworkMonitor>(model_, monitor, storage_.stepped(), modes_, queue_);
      case Kind::resonance:
        return std::make_unique<ResonanceMonitor>(model_, monitor, queue_);
      case Kind::diffraction:
        return std::make_unique<DiffractionMonitor>(model_, monitor, queue_);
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

  void start_pass(int index) {
    const Pass& pass = passes_[index];
    pass_ = index;
    steps_ = 0;
    TaggedCellList cells(storage_.stepped().grid);
    sources_.place(pass, cells);
    traces_.place(pass.trace, storage_.stepped(), cells);
    storage_.set_tagged_cells(cells, traces_.capacity());
    sources_.connect(storage_, traces_.capacity());
    storage_.set_bloch_phase(pass.frequency > 0 ? bloch_phase(model_, pass.frequency) : Vec3d{});
    storage_.set_incident(sources_.incident_at(0));

    // Monitors in time record the last pass, or every trace of a scan.
    records_time_ = pass.has_all_sources && (pass.frequency == 0 || index + 1 == std::ssize(passes_));
    recording_ = {&energy_};
    std::vector<SpectralRecorder*> watched;
    std::vector<ResonanceMonitor*> resonances;
    for (const auto& [monitor, recorder] : monitors_) {
      auto* spectral = dynamic_cast<SpectralRecorder*>(recorder.get());
      if (spectral != nullptr) {
        spectral->start_pass(pass);
      }
      if (spectral == nullptr ? records_time_ : pass.feeds(*monitor) && spectral->is_recording()) {
        recording_.push_back(recorder.get());
        if (spectral != nullptr) {
          watched.push_back(spectral);
        } else if (auto* resonance = dynamic_cast<ResonanceMonitor*>(recorder.get())) {
          resonances.push_back(resonance);
        }
      }
    }
    convergence_.start(std::move(watched), std::move(resonances));
  }

  /// Steps until `end`, or until a recorder must see the fields if that is sooner.
  void run_until(std::int64_t end) {
    end = std::min({end, sources_.next_change(steps_), convergence_.next_stop(steps_)});
    for (const Recorder* recorder : recording_) {
      end = std::min(end, recorder->next_stop(steps_));
    }
    const auto count = static_cast<int>(end - steps_);
    sources_.drive(storage_, steps_, count);
    storage_.set_incident(sources_.incident_at(steps_));
    storage_.advance(count, sources_.inject(steps_, count));
    if (records_time_) {
      traces_.gather(storage_, count);
    }
    steps_ = end;
    for (Recorder* recorder : recording_) {
      recorder->record(storage_.fields(), steps_);
    }
    convergence_.check(steps_);
  }

  Queue& queue_;
  FieldModel model_;
  FieldStorage storage_;
  PortModes modes_;
  Sources sources_;
  std::vector<Pass> passes_;
  Traces traces_;
  Receivers receivers_;
  Energy energy_;
  Convergence convergence_;
  FitReport fits_;
  ModeReport mode_report_;
  LentFields lent_;
  std::vector<std::pair<const Monitor*, std::unique_ptr<Recorder>>> monitors_;
  std::vector<Recorder*> recorders_;
  std::vector<Recorder*> recording_;  ///< Those that observe the current pass.
  SarMonitor* sar_ = nullptr;         ///< The SAR monitor that the view shows.
  View view_;
  ModeView mode_view_;
  bool wants_modes_;
  SliceSizer sizer_;
  double pace_;
  std::vector<std::string> material_names_;  ///< Those of the scene's own materials.
  std::vector<std::string> setup_warnings_;
  std::string doubt_;  ///< About the first pass whose results had not converged.
  int pass_ = 0;
  bool records_time_ = true;
  std::int64_t earlier_steps_ = 0;  ///< Those of the passes before.
  std::int64_t steps_ = 0;          ///< The time steps of the current pass.
};

}  // namespace

const SimulationType& type() {
  static const Navigation navigation{navigate};
  static const BackendHints backend_hints{
      .max_ranks = [](const Scene& scene) { return Subdomain::max_ranks(read_grid(scene)); }};
  static const FileSupport file_support{
      {{"gprMax models", ".in", import_gprmax}}, result_files, corrections, present};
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
      .design = &design(),
  };
  return fdtd;
}

}  // namespace warpglass::fdtd
