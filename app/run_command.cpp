#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <filesystem>

#include "app/commands.hpp"
#include "compute/core/memory_check.hpp"
#include "compute/core/text.hpp"
#include "compute/core/validation.hpp"
#include "compute/io/atomic_file.hpp"
#include "compute/io/run_files.hpp"
#include "compute/io/scene_file.hpp"
#include "compute/io/scene_text.hpp"

namespace warpglass {
namespace {

std::atomic<bool> writingFiles = false;
std::atomic<bool> interruptedWhileWriting = false;

/// Until the files are being written there is nothing to tidy, so Ctrl-C need not wait for a slice to end.
void onInterrupt(int /*signal*/) {
  if (writingFiles) {
    interruptedWhileWriting = true;
    return;
  }
  constexpr std::string_view message = "\nInterrupted; nothing was written.\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
  _exit(130);
}

/// One line on a terminal, erased at the end.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  ~ProgressLine() {
    if (onTerminal_) {
      std::fputs("\r\033[K", stderr);
    }
  }

  void show(double fraction) {
    if (onTerminal_ && sinceShown_.seconds() > 0.2 && fraction > 0) {
      sinceShown_.restart();
      fmt::print(stderr, "\r{:5.1f}%, about {:.0f} s to go\033[K", 100 * fraction,
                 elapsed_.seconds() * (1 / fraction - 1));
    }
  }

 private:
  bool onTerminal_ = isatty(STDERR_FILENO) != 0;
  Stopwatch elapsed_;
  Stopwatch sinceShown_;
};

std::vector<FrameTiming> runToEnd(Run& run) {
  std::vector<FrameTiming> timings;
  ProgressLine progress;
  run.advance_to(all_steps, [&](double fraction) {
    for (FrameTiming& frame : run.queue().take_frames()) {
      timings.push_back(std::move(frame));
    }
    progress.show(fraction);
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
  std::signal(SIGINT, onInterrupt);
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit becomes an error that names the file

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

  std::vector<FrameTiming> timings = runToEnd(run);
  const Snapshot frame = run.snapshot(width, height);
  run.queue().end_frame();
  timings.push_back(run.queue().take_frames().at(0));

  writingFiles = true;
  write_run_files(folder, run, frame, timings);
  printWarnings(run, earlyWarnings);
  fmt::print("{}: {} {} in {} on {}, {}. The results are in {}\n", scene.type().name, run.progress().steps,
             run.progress().steps == 1 ? "step" : "steps", with_prefix(run.seconds(), "s"),
             device_name(run.queue().backend()), with_prefix(run.rate(), " " + scene.type().rate_unit),
             folder.string());
  if (interruptedWhileWriting) {
    throw Cancelled();
  }
}

}  // namespace warpglass
