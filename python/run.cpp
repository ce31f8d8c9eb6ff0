#include <mutex>

#include "bindings.hpp"
#include "compute/core/text.hpp"

namespace warpglass::python {
namespace {

std::optional<Backend> backend_named(const std::string& name) {
  if (name == "cuda" && !gpu_info().usable) {
    throw InputError({}, "backend", "there is no usable GPU: " + gpu_info().why_not);
  }
  if (name == "cpu" || name == "cuda") {
    return name == "cpu" ? Backend::cpu : Backend::cuda;
  }
  if (name != "auto") {
    throw InputError({}, "backend",
                     in_quotes(name) + " is unknown. " + suggestion(name, {"auto", "cpu", "cuda"}));
  }
  return std::nullopt;
}

std::vector<Dataset> all_datasets(Results results) {
  for (Table& table : results.tables) {
    for (Column& column : table.columns) {
      results.datasets.push_back({"/" + table.name + "/" + column.name,
                                  column.units,
                                  {column.values.size()},
                                  std::move(column.values)});
    }
  }
  return std::move(results.datasets);
}

/// Makes our GPU current. The caller may have chosen another since, and each Python thread has its own
/// current device.
std::optional<GpuScope> scope_for(std::optional<Backend> backend) {
  return backend == Backend::cpu ? std::nullopt : std::optional<GpuScope>(std::in_place);
}

/// A run that any of Python's threads may use, one at a time.
class SharedRun : public std::enable_shared_from_this<SharedRun> {
 public:
  SharedRun(const Scene& scene, std::optional<Backend> backend) {
    const auto scope = scope_for(backend);
    run_.emplace(scene, backend);
  }
  SharedRun(const SharedRun&) = delete;
  SharedRun& operator=(const SharedRun&) = delete;

  ~SharedRun() {
    const auto scope = scope_for(run_->queue().backend());
    run_.reset();
  }

  /// Runs `work` under the run's lock. The GIL is released first, so that a waiting thread does not block the
  /// rest.
  template <class Work>
  auto with(const Work& work) {
    const py::gil_scoped_release released;
    std::unique_lock next_in_line(turnstile_);
    const std::lock_guard lock(mutex_);
    next_in_line.unlock();
    const auto scope = scope_for(run_->queue().backend());
    return work(*run_);
  }

  void step(std::int64_t count) {
    if (count < 0) {
      throw InputError({}, "count", "a run cannot step backwards");
    }
    const std::int64_t now = with([](Run& run) { return run.progress().steps; });
    const std::int64_t target = now + std::min(count, all_steps - now);
    while (!with([&](Run& run) { return advance_a_while(run, target); })) {
      if (PyErr_CheckSignals() != 0) {
        throw py::error_already_set();
      }
    }
  }

  void reset() {
    with([this](Run& run) {
      run.rewind();
      timings_.clear();
    });
  }

  py::dict results() {
    py::dict arrays;
    for (Dataset& dataset : with([](Run& run) { return all_datasets(run.simulation().results()); })) {
      const py::str path(dataset.path);
      arrays[path] = to_numpy(std::move(dataset));
    }
    return arrays;
  }

  std::map<std::string, LiveArray> arrays() {
    return with([this](Run& run) {
      std::map<std::string, LiveArray> all;
      for (const ArrayView& view : run.simulation().arrays()) {
        all[view.path] = {view, run.queue().backend(), shared_from_this()};
      }
      run.queue().wait();
      return all;
    });
  }

  std::map<std::string, double> stage_seconds() {
    return with([this](Run& /*run*/) {
      std::map<std::string, double> seconds;
      for (const StageSummary& stage : summarize(timings_)) {
        seconds[stage.total.name] = stage.total.milliseconds / 1e3;
      }
      return seconds;
    });
  }

  void save(const std::filesystem::path& folder) {
    with([&](Run& run) {
      const FrameLayout layout = run.simulation().layout();
      const Snapshot frame = run.snapshot(layout.width, layout.height, timings_);
      write_run_files(folder, run, frame, timings_);
    });
  }

 private:
  /// Advances for a short time. Returns whether it reached the target.
  bool advance_a_while(Run& run, std::int64_t target) {
    constexpr double seconds_between_signals = 0.05;
    const Stopwatch clock;
    try {
      run.advance_to(target, timings_, [&](double /*fraction*/) {
        if (clock.seconds() > seconds_between_signals) {
          throw Cancelled();
        }
      });
      return true;
    } catch (const Cancelled&) {
      return false;
    }
  }

  std::mutex turnstile_;  ///< Keeps a thread that steps in a loop from starving one that waits.
  std::mutex mutex_;
  std::optional<Run> run_;
  std::vector<FrameTiming> timings_;
};

template <class Read>
auto reader(Read read) {
  return [read](SharedRun& shared) { return shared.with(read); };
}

}  // namespace

void bind_run(py::module_& module) {
  py::class_<SharedRun, std::shared_ptr<SharedRun>>(module, "Run", "A scene, running on the CPU or the GPU.")
      .def(py::init([](Scene scene, const std::string& backend) {
             const Scene own = std::move(scene);  // a copy, since another thread may edit the original
             const py::gil_scoped_release released;
             return std::make_shared<SharedRun>(own, backend_named(backend));
           }),
           py::arg("scene"), py::arg("backend") = "auto")
      .def("step", &SharedRun::step, py::arg("count") = 1, "Does so many steps, or as many as are left.")
      .def(
          "finish", [](SharedRun& run) { run.step(all_steps); },
          "Runs to the end. After Ctrl-C it can go on.")
      .def("reset", &SharedRun::reset)
      .def("results", &SharedRun::results, "Copies of the results so far, by their paths in data.h5.")
      .def("arrays", &SharedRun::arrays, "The simulation's own arrays, for DLPack.")
      .def(
          "frame",
          [](SharedRun& shared) {
            return to_numpy(shared.with([](Run& run) { return run.snapshot().image; }));
          },
          "The picture, as sRGB bytes indexed [row, column, channel].")
      .def("save", &SharedRun::save, py::arg("folder"), "Writes the files that `warpglass run` does.")
      .def_property_readonly("scene", reader([](Run& run) { return run.scene(); }))
      .def_property_readonly("backend", reader([](Run& run) { return backend_name(run.queue().backend()); }))
      .def_property_readonly("steps", reader([](Run& run) { return run.progress().steps; }))
      .def_property_readonly("total_steps", reader([](Run& run) { return run.progress().total_steps; }))
      .def_property_readonly("finished", reader([](Run& run) { return run.progress().finished(); }))
      .def_property_readonly("seconds", reader([](Run& run) { return run.seconds(); }))
      .def_property_readonly("rate", reader([](Run& run) { return run.rate(); }))
      .def_property_readonly("warnings", reader([](Run& run) { return run.warnings(); }))
      .def_property_readonly("stage_seconds", &SharedRun::stage_seconds);
}

}  // namespace warpglass::python
