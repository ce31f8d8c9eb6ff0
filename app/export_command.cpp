#include <fmt/format.h>

#include <QCoreApplication>
#include <algorithm>
#include <map>

#include "app/commands.hpp"
#include "app/export_jobs.hpp"
#include "app/mpi_ranks.hpp"
#include "app/terminal.hpp"
#include "compute/core/text.hpp"
#include "compute/core/validation.hpp"
#include "compute/io/atomic_file.hpp"
#include "compute/io/scene_file.hpp"

namespace warpglass {
namespace {

using ExportJob = void (*)(Run&, const ExportOptions&, const ProgressReport&);

/// Null for a scene, in our format or another program's.
ExportJob jobFor(const std::string& file) {
  static const std::map<std::string, ExportJob> jobs{
      {".png", exportFrame}, {".exr", exportLinearImage}, {".h5", exportData},    {".hdf5", exportData},
      {".mp4", exportVideo}, {".mkv", exportVideo},       {".webm", exportVideo}, {".toml", nullptr}};
  const auto found = jobs.find(lower_case(std::filesystem::path(file).extension().string()));
  if (found != jobs.end()) {
    return found->second;
  }
  if (const Importer* format = importer_for(file); format == nullptr || format->write == nullptr) {
    throw InputError({file}, "--out",
                     "the name's ending is of no format that can be written; see export --help");
  }
  return nullptr;
}

void performCommand(Scene& scene, const std::string& name, const ProgressReport& report) {
  std::vector<std::string> known;
  for (const SceneCommand& command : scene.type().commands) {
    if (command.name == name) {
      command.perform(scene, {}, report);
      return;
    }
    known.push_back(command.name);
  }
  throw InputError(
      {}, "--go",
      known.empty() ? "this simulation has no commands" : "no such command. " + suggestion(name, known));
}

/// The other ranks' part of a job, or null if it does not divide.
ExportJob helpWith(ExportJob job, const SimulationType& type) {
  if (job == exportFrame && type.render_in_bands != nullptr) {
    return helpWithPoster;
  }
  return job == exportVideo && (type.film != nullptr || type.animate != nullptr) ? helpWithVideo : nullptr;
}

void runAndExport(Scene scene, ExportJob job, const ExportCommandOptions& options, Ranks& ranks,
                  const ProgressReport& report) {
  const SimulationType& type = scene.type();
  std::vector<int> size = options.frameSize;

  // These compute the picture by themselves, so the run that they are given can be a single pixel.
  if ((job == exportFrame && type.render_in_bands != nullptr) ||
      (job == exportVideo && type.film != nullptr)) {
    size = {scene.entry("image").integer("width"), scene.entry("image").integer("height")};
    type.resize(scene, 1, 1);
  }
  Run run(scene, options.backend);
  if (job != exportVideo && type.resize == nullptr) {
    run.advance_to(all_steps, [&](double fraction) {
      run.queue().take_frames();
      report(fraction);
    });
  }
  const FrameLayout layout = run.simulation().layout();
  (ranks.is_first() ? job : helpWith(job, type))(
      run,
      {.path = QString::fromStdString(options.file),
       .size = size.empty() ? QSize(layout.width, layout.height) : QSize(size[0], size[1]),
       .annotate = false,
       .frames = options.frames,
       .framesPerSecond = options.framesPerSecond,
       .ranks = &ranks},
      report);
}

}  // namespace

void exportCommand(const ExportCommandOptions& options) {
  launchedRanks();
  const ExportJob job = jobFor(options.file);
  if (std::error_code error; std::filesystem::equivalent(options.scene, options.file, error)) {
    throw InputError({options.file}, "--out", "this would replace the scene's own file; choose another name");
  }
  Scene scene = options.load();
  if (!options.frameSize.empty() && scene.type().resize != nullptr) {
    scene.type().resize(scene, options.frameSize[0], options.frameSize[1]);
  }
  Ranks* ranks = ranksForJob(helpWith(job, scene.type()) != nullptr);
  if (ranks == nullptr) {
    return;
  }

  if (ranks->is_first()) {
    const AtomicFile failsBeforeTheWork(options.file);
  }

  exitOnInterrupt();
  deferInterrupts();
  {
    ProgressLine progress;
    const ProgressReport report = [&](double fraction) {
      throwIfInterrupted();
      progress.show(fraction);
    };
    for (const std::string& command : options.commands) {
      performCommand(scene, command, report);
    }
    for (const Problem& warning : validate(scene)) {
      printWarning(warning.text());
    }
    if (job == nullptr) {
      save_scene(scene, options.file);
    } else {
      int noArguments = 0;
      const QCoreApplication forFfmpeg(noArguments, nullptr);
      useDecimalPoint();
      runAndExport(scene, job, options, *ranks, report);
    }
  }
  if (ranks->is_first()) {
    fmt::print("Wrote {}\n", options.file);
  }
}

}  // namespace warpglass
