#include "compute/fdtd/fdtd.hpp"

#include <fmt/format.h>

#include "compute/core/capabilities/backend_hints.hpp"
#include "compute/core/capabilities/design.hpp"
#include "compute/core/capabilities/file_support.hpp"
#include "compute/core/capabilities/navigation.hpp"
#include "compute/core/capabilities/playback.hpp"
#include "compute/core/run/memory_check.hpp"
#include "compute/core/run/run.hpp"
#include "compute/core/text.hpp"
#include "compute/fdtd/gprmax/import.hpp"
#include "compute/fdtd/monitors/fit_report.hpp"
#include "compute/fdtd/monitors/lent_fields.hpp"
#include "compute/fdtd/monitors/mode_report.hpp"
#include "compute/fdtd/passes/pass_pool.hpp"
#include "compute/fdtd/results/present.hpp"
#include "compute/fdtd/scene/checks.hpp"
#include "compute/fdtd/scene/design.hpp"
#include "compute/fdtd/scene/parameters.hpp"
#include "compute/fdtd/scene/stored_results.hpp"
#include "compute/fdtd/sources/connections.hpp"
#include "compute/fdtd/sources/wave_layout.hpp"
#include "compute/fdtd/view/mode_view.hpp"
#include "compute/fdtd/view/view.hpp"

namespace warpglass::fdtd {
namespace {

constexpr double max_numbers_written_twice = 1 << 24;

FieldStorage::Options storage_options(const Scene& scene, const FieldModel& model, int ranks) {
  const Entry solver = scene.entry("solver");
  return {static_cast<std::size_t>(Sources::max_tagged_cells(model) + Traces::max_tagged_cells(model)),
          solver.text("method") == "auto" ? std::nullopt : std::optional(solver.choice<GpuMethod>("method")),
          1024 * solver.integer("shared_memory"), share_of(footprint(scene), ranks).working_bytes};
}

std::vector<std::string> names_in(const Scene& scene, const char* list) {
  std::vector<std::string> names;
  for (const Entry& item : scene.entries(list)) {
    names.push_back(item.text("name"));
  }
  return names;
}

/// How many of a model's passes run at once. Those between Bloch walls add to the same monitors, so they
/// cannot.
int concurrent_passes(const Scene& scene, const FieldModel& model, Backend backend) {
  const auto passes = static_cast<int>(needs_bloch_walls(model) ? 1 : plan_passes(model).size());
  if (passes == 1) {
    return 1;
  }
  const int wanted = scene.entry("solver").integer("concurrent_passes");
  const double bytes = footprint(scene).working_bytes;
  const double spare_bytes = backend == Backend::cuda ? 0.5 * free_gpu_memory() : 1e9;
  const auto fitting = static_cast<int>(clamped(spare_bytes / bytes, 1.0, 1.0 * passes));
  return std::min(fitting,
                  wanted > 0 ? wanted : grids_to_fill(backend, model.grid.count() / model.folding.copies()));
}

int concurrent_runs(const Scene& scene) {
  const FieldModel model = read_model(scene);
  const int passes = concurrent_passes(scene, model, Backend::cuda);
  const double fitting = 0.25 * free_gpu_memory() / (passes * footprint(scene).working_bytes);
  const int wanted = grids_to_fill(Backend::cuda, model.grid.count() / model.folding.copies()) / passes;
  return static_cast<int>(clamped(fitting, 1.0, std::max(1.0, 1.0 * wanted)));
}

class Fdtd final : public Simulation, public Paced, public Spatial {
 public:
  Fdtd(const Scene& scene, Queue& queue)
      : queue_(queue),
        runner_(make_runners(scene)),
        model_(runner_->model()),
        storage_(runner_->storage()),
        fits_(model_),
        mode_report_(model_, modes_),
        recorders_(runner_->recorders()),
        lent_(model_, queue),
        view_(scene, model_, runner_->receivers(), queue),
        mode_view_(model_, modes_, queue),
        wants_modes_(scene.entry("view").text("layout") == "modes"),
        writes_all_volumes_(scene.entry("output").text("vtk") == "all"),
        pace_(scene.entry("view").number("steps_per_second")),
        material_names_(names_in(scene, "material")) {
    recorders_.insert(recorders_.end() - 1, &mode_report_);
    recorders_.push_back(&fits_);
    add_setup_warnings(scene);
  }

  /// Passes run together unless the caller counts the steps.
  void advance(std::int64_t max_steps) override {
    if (!pool_.empty() && max_steps > all_steps / 2) {
      pool_.advance(*runner_, queue_);
    } else {
      if (runner_->has_pass_ended()) {
        pool_.clear();
        runner_->start_next_pass();
      }
      runner_->advance(max_steps);
    }
    lent_.refresh(storage_.fields());
    if (progress().finished()) {
      for (Recorder* recorder : recorders_) {
        recorder->finish();
      }
    }
  }

  Progress progress() const override {
    const std::int64_t steps = runner_->all_steps();
    const std::int64_t total = runner_->total_steps();
    const std::int64_t ahead = pool_.steps_ahead();
    return {.steps = steps,
            .total_steps = total,
            .part_of_step = static_cast<double>(
                clamped<std::int64_t>(ahead, 0, std::max<std::int64_t>(0, total - steps - 1))),
            .work = static_cast<double>(steps + ahead) * storage_.stepped().grid.count()};
  }

  void rewind() override {
    pool_.clear();
    view_.rewind();
    runner_->rewind();
    lent_.refresh(storage_.fields());
  }

  bool has_checkpoints() const override { return true; }

  void transfer(StateArchive& archive) override {
    if (archive.loading()) {
      pool_.clear();
    }
    runner_->serialize(archive);
    lent_.refresh(storage_.fields());
  }

  void apply(const Scene& scene) override {
    relabel(scene);
    view_.apply(scene);
    wants_modes_ = scene.entry("view").text("layout") == "modes";
    writes_all_volumes_ = scene.entry("output").text("vtk") == "all";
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
    for (Volume& volume : results.volumes) {
      volume.on_request = !writes_all_volumes_ && volume.numbers() > max_numbers_written_twice;
    }
    return results;
  }

  std::vector<ArrayView> arrays() override { return lent_.lend(storage_.fields()); }

  std::vector<std::string> warnings() const override {
    std::vector<std::string> all = setup_warnings_;
    if (!runner_->doubt().empty()) {
      all.push_back(runner_->doubt());
    }
    return all;
  }

 private:
  /// Returns the main runner, and gives the pool the others. They share the voxelization and the modes.
  std::unique_ptr<PassRunner> make_runners(const Scene& scene) {
    const FieldModel model = read_model(scene);
    const int ranks = queue_.ranks().count();
    const int count = ranks == 1 ? concurrent_passes(scene, model, queue_.backend()) : 1;
    std::optional<MaterialGrid> grid;
    StorageOptions options = storage_options(scene, model, ranks);
    options.shared_grid = count > 1 ? &grid : nullptr;

    std::optional<FieldModel> prepared;
    const auto prepare = [&](FieldModel& own, const FieldStorage& storage) -> const PortModes& {
      if (prepared) {
        own = *prepared;
      } else {
        modes_ = prepare_sheets(scene, own, storage);
        prepared = count > 1 ? std::optional(own) : std::nullopt;
      }
      return modes_;
    };
    const auto make = [&](Queue& queue) {
      return std::make_unique<PassRunner>(model, queue, options, prepare);
    };
    std::unique_ptr<PassRunner> main = make(queue_);
    for (int i = 1; i < count; ++i) {
      pool_.add(queue_.backend(), make);
    }
    return main;
  }

  double time() const { return static_cast<double>(runner_->steps()) * model_.grid.time_step; }
  /// Before the run, the geometry view has nothing else to show.
  bool shows_modes(bool is_spatial) const {
    return !mode_view_.empty() && (wants_modes_ || (is_spatial && runner_->all_steps() == 0));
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

    for (const Entry& entry : scene.entries("monitor")) {
      model_.monitors[entry.index()].name = entry.text("name");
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
    for (const TabulatedWave& wave : runner_->sources().waves()) {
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
    SarMonitor* const sar = runner_->first_sar();
    return {storage_.fields(), sar != nullptr && view_.shows_sar() ? sar->overlay() : Overlay{}, time(),
            runner_->trace()};
  }

  Queue& queue_;
  PortModes modes_;
  PassPool pool_;
  std::unique_ptr<PassRunner> runner_;
  FieldModel& model_;
  const FieldStorage& storage_;
  FitReport fits_;
  ModeReport mode_report_;
  std::vector<Recorder*> recorders_;
  LentFields lent_;
  View view_;
  ModeView mode_view_;
  bool wants_modes_;
  bool writes_all_volumes_;
  double pace_;
  std::vector<std::string> material_names_;  ///< Those of the scene's own materials.
  std::vector<std::string> setup_warnings_;
};

}  // namespace

const SimulationType& type() {
  static const Navigation navigation{navigate};
  static const BackendHints backend_hints{
      .max_ranks = [](const Scene& scene) { return Subdomain::max_ranks(read_grid(scene)); },
      .concurrent_runs = concurrent_runs};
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
