#include <fmt/format.h>

#include <filesystem>

#include "app/cli/commands.hpp"
#include "app/cli/mpi_ranks.hpp"
#include "app/cli/terminal.hpp"
#include "compute/core/capabilities/backend_hints.hpp"
#include "compute/core/capabilities/still_image.hpp"
#include "compute/core/run/memory_check.hpp"
#include "compute/core/scene/validation.hpp"
#include "compute/core/text.hpp"
#include "compute/io/results/checkpoint.hpp"
#include "compute/io/results/run_files.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "compute/io/scene/scene_text.hpp"
#include "compute/lab/kernel/kernel_file.hpp"

namespace warpglass {
namespace {

std::vector<FrameTiming> runToEnd(Run& run, Checkpoints& checkpoints) {
  std::vector<FrameTiming> timings;
  ProgressLine progress;
  run.advance_to(all_steps, timings, [&](double fraction) {
    progress.show(fraction);
    if (checkpoints.worth_saving()) {
      deferInterrupts();
    }
    // An MPI launcher kills its ranks too soon after Ctrl-C for them to save.
    if (wasInterrupted() && checkpoints.worth_saving() && run.queue().ranks().count() == 1) {
      checkpoints.save();
      printNote(fmt::format("\nSaved {}. Add --resume to go on from there.", checkpoints.file().string()));
      throw Cancelled();
    }
    if (!run.progress().finished()) {
      throwIfInterrupted();
    }
    if (const auto failure = checkpoints.save_if_due()) {
      printWarning(*failure);
    }
  });
  return timings;
}

Results finalResults(const Run& run, std::vector<FrameTiming>& timings) {
  const auto progress = std::make_shared<ProgressLine>();
  run.queue().observe_progress([progress](const char* task, double fraction) {
    progress->show(fmt::format("{}: {:.0f}%", task, 100 * fraction));
  });
  Results results = run.results(timings);
  run.queue().observe_progress({});
  return results;
}

void printWarnings(const Run& run, std::size_t first) {
  const std::vector<std::string> warnings = run.warnings();
  for (std::size_t i = first; i < warnings.size(); ++i) {
    printWarning(warnings[i]);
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

void SceneOptions::noteMissingGpu() const {
  if (!gpu_info().usable && !backend) {
    printNote(fmt::format("Running on the CPU: {}.", gpu_info().why_not));
  } else if (const std::string note = jitNote(); !note.empty()) {
    printNote(note);
  }
}

std::string SceneOptions::jitNote() const {
  if (!gpu_info().needs_jit || backend == Backend::cpu) {
    return "";
  }
  return fmt::format(
      "This build has no machine code for the {}, so the driver compiles each kernel when it "
      "is first used. Build on this computer to avoid that.",
      gpu_info().name);
}

void runCommand(const RunOptions& options) {
  const int launched = launchedRanks().count();
  exitOnInterrupt();

  Scene scene = options.load();
  const bool sized = !options.frameSize.empty();
  if (sized && scene.type().still_image != nullptr) {
    scene.type().still_image->resize(scene, options.frameSize[0], options.frameSize[1]);
  }
  Ranks* ranks = ranksForJob(launched == 1 || launched <= backend_hints_of(scene.type()).max_ranks(scene));
  if (ranks == nullptr) {
    return;
  }
  Run run(scene, options.backend, *ranks);
  const FrameLayout layout = run.simulation().layout();
  const int width = sized ? options.frameSize[0] : layout.width;
  const int height = sized ? options.frameSize[1] : layout.height;
  run.require_snapshot_memory(width, height);

  const std::filesystem::path folder = options.folder.empty()
                                           ? std::filesystem::path(options.scene).stem().string() + "-results"
                                           : options.folder;
  std::optional<OutputSet> outputs;
  if (ranks->is_first()) {
    OutputPlan plan = plan_for_run(folder, run);
    plan.needs_same_source = options.folder.empty();
    outputs.emplace(std::move(plan));
  } else {
    prepare_folder(folder);
  }
  ranks->barrier();
  options.noteMissingGpu();
  const std::size_t earlyWarnings = run.warnings().size();
  printWarnings(run, 0);

  Checkpoints checkpoints(run, folder, options.checkpointSeconds);
  if (options.resume) {
    checkpoints.resume();
  } else {
    checkpoints.start_over(options.fresh);
  }

  std::vector<FrameTiming> timings = runToEnd(run, checkpoints);
  const Snapshot frame = run.snapshot(width, height, timings);

  deferInterrupts();
  const Results results = finalResults(run, timings);
  if (outputs) {
    const ProgressLine progress;
    progress.show("writing the results");
    outputs->write([&](FileBatch& files) { add_run_files(files, run, results, frame, timings); },
                   OutputSet::Rescue::rewrite);
  }
  ranks->barrier();  // or the others would remove their checkpoints before the results are safe
  checkpoints.remove();
  if (!ranks->is_first()) {
    return;
  }
  printWarnings(run, earlyWarnings);
  fmt::print("{}: {} {} in {} on {}, {}. The results are in {}\n", scene.type().name, run.progress().steps,
             run.progress().steps == 1 ? "step" : "steps", with_prefix(run.seconds(), "s"),
             device_name(run.queue().backend()) +
                 (ranks->count() > 1 ? fmt::format(" with {} ranks", launched) : ""),
             with_prefix(run.rate(), " " + scene.type().rate_unit), folder.string());
  throwIfInterrupted();
}

}  // namespace warpglass
