#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "app/commands.hpp"
#include "app/terminal.hpp"
#include "compute/core/memory_check.hpp"
#include "compute/core/text.hpp"
#include "compute/core/validation.hpp"
#include "compute/io/atomic_file.hpp"
#include "compute/io/checkpoint.hpp"
#include "compute/io/run_files.hpp"
#include "compute/io/scene_file.hpp"
#include "compute/io/scene_text.hpp"
#include "compute/lab/user/kernel_file.hpp"

namespace warpglass {
namespace {

/// Saves a long run now and then, and once more on Ctrl-C.
class Checkpoints {
 public:
  Checkpoints(Run& run, std::filesystem::path file, double interval)
      : run_(run), file_(std::move(file)), interval_(run.simulation().has_checkpoints() ? interval : 0) {}

  void afterSlice() {
    // A run this short is quicker to repeat than to save.
    constexpr double worthSaving = 10;
    if (interval_ == 0 || run_.progress().finished() ||
        sinceStart_.seconds() < std::min(interval_, worthSaving)) {
      return;
    }
    if (!std::exchange(deferring_, true)) {
      deferInterrupts();
    }
    try {
      throwIfInterrupted();
    } catch (const Cancelled&) {
      save_checkpoint(run_, file_);
      fmt::print(stderr, "\nSaved {}. Add --resume to go on from there.\n", file_.string());
      throw;
    }
    if (sinceSaved_.seconds() >= interval_) {
      saveOrWarn();
      sinceSaved_.restart();
    }
  }

 private:
  /// The run itself may still find room for its results.
  void saveOrWarn() {
    try {
      save_checkpoint(run_, file_);
    } catch (const RunError& error) {
      fmt::print(stderr, "warning: no checkpoint was saved. {}\n", error.what());
    }
  }

  Run& run_;
  std::filesystem::path file_;
  double interval_;
  Stopwatch sinceStart_;
  Stopwatch sinceSaved_;
  bool deferring_ = false;
};

std::vector<FrameTiming> runToEnd(Run& run, Checkpoints checkpoints) {
  std::vector<FrameTiming> timings;
  ProgressLine progress;
  run.advance_to(all_steps, [&](double fraction) {
    for (FrameTiming& frame : run.queue().take_frames()) {
      timings.push_back(std::move(frame));
    }
    progress.show(fraction);
    checkpoints.afterSlice();
  });
  return timings;
}

/// The results include a scene.toml, which must not take the place of one that a person wrote.
void protectSource(const std::filesystem::path& source, const std::filesystem::path& folder) {
  std::error_code error;
  if (std::filesystem::equivalent(source, folder / "scene.toml", error) &&
      !std::filesystem::exists(folder / "summary.json", error)) {
    throw InputError({source.string()}, "--out",
                     "the results would replace this file; choose another folder");
  }
}

void printWarnings(const Run& run, std::size_t first) {
  const std::vector<std::string> warnings = run.warnings();
  for (std::size_t i = first; i < warnings.size(); ++i) {
    fmt::print(stderr, "warning: {}\n", warnings[i]);
  }
}

}  // namespace

Scene SceneOptions::load() const {
  if (lab::is_kernel_file(scene)) {
    throw InputError({scene}, "",
                     "this is a kernel's file, not a scene; `warpglass bench` measures and tunes it");
  }
  Scene loaded = load_scene(scene);
  for (const std::string& assignment : overrides) {
    apply_override(loaded, assignment);
  }
  validate(loaded);
  if (backend == Backend::cuda && !gpu_info().usable) {
    throw InputError({}, "--backend cuda", "there is no usable GPU: " + gpu_info().why_not);
  }
  return loaded;
}

void runCommand(const RunOptions& options) {
  exitOnInterrupt();

  Scene scene = options.load();
  const bool sized = !options.frameSize.empty();
  if (sized && scene.type().resize != nullptr) {
    scene.type().resize(scene, options.frameSize[0], options.frameSize[1]);
  }
  Run run(scene, options.backend);
  const FrameLayout layout = run.simulation().layout();
  const int width = sized ? options.frameSize[0] : layout.width;
  const int height = sized ? options.frameSize[1] : layout.height;
  run.require_snapshot_memory(width, height);

  const std::filesystem::path folder = options.folder.empty()
                                           ? std::filesystem::path(options.scene).stem().string() + "-results"
                                           : options.folder;
  protectSource(options.scene, folder);
  prepare_folder(folder);
  if (!options.backend && !gpu_info().usable) {
    fmt::print(stderr, "Running on the CPU: {}.\n", gpu_info().why_not);
  }
  const std::size_t earlyWarnings = run.warnings().size();
  printWarnings(run, 0);

  const std::filesystem::path checkpoint = folder / "checkpoint.bin";
  std::error_code error;
  if (options.resume) {
    load_checkpoint(run, checkpoint);
  } else if (std::filesystem::exists(checkpoint, error)) {
    fmt::print(stderr, "warning: starting again. --resume would go on from {}\n", checkpoint.string());
  }

  std::vector<FrameTiming> timings = runToEnd(run, {run, checkpoint, options.checkpointSeconds});
  const Snapshot frame = run.snapshot(width, height);
  run.queue().end_frame();
  timings.push_back(run.queue().take_frames().at(0));

  deferInterrupts();
  write_run_files(folder, run, frame, timings);
  if (run.simulation().has_checkpoints()) {
    std::filesystem::remove(checkpoint, error);
  }
  printWarnings(run, earlyWarnings);
  fmt::print("{}: {} {} in {} on {}, {}. The results are in {}\n", scene.type().name, run.progress().steps,
             run.progress().steps == 1 ? "step" : "steps", with_prefix(run.seconds(), "s"),
             device_name(run.queue().backend()), with_prefix(run.rate(), " " + scene.type().rate_unit),
             folder.string());
  throwIfInterrupted();
}

}  // namespace warpglass
