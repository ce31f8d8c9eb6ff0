#include <fmt/format.h>

#include <QCoreApplication>
#include <algorithm>
#include <map>

#include "app/cli/commands.hpp"
#include "app/cli/mpi_ranks.hpp"
#include "app/cli/terminal.hpp"
#include "app/export/export_jobs.hpp"
#include "compute/core/capabilities/file_support.hpp"
#include "compute/core/capabilities/navigation.hpp"
#include "compute/core/capabilities/still_image.hpp"
#include "compute/core/scene/validation.hpp"
#include "compute/core/text.hpp"
#include "compute/io/scene/scene_file.hpp"

namespace warpglass {
namespace {

using HelpJob = void (*)(Run&, const ExportOptions&, const ProgressReport&);

/// The export job for a file name, or null if it names a scene file of any format.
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
  for (const SceneCommand& command : navigation_of(scene.type()).commands) {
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

/// The other ranks' part of a job, or null if it cannot be distributed.
HelpJob helpWith(ExportJob job, const SimulationType& type) {
  if (job == exportFrame && renders_in_bands(type)) {
    return helpWithPoster;
  }
  return job == exportVideo && type.still_image != nullptr ? helpWithVideo : nullptr;
}

/// The size that was asked for, or `own` if none was. A width alone keeps the aspect ratio of `own`.
QSize sizeAskedFor(const std::vector<int>& sides, QSize own) {
  if (sides.size() != 1) {
    return sides.empty() ? own : QSize(sides[0], sides[1]);
  }
  return {sides[0],
          qRound(std::clamp(1.0 * sides[0] * own.height() / own.width(), 1.0, 1.0 * largest_picture_side))};
}

/// Only the first rank has `outputs`.
void runAndExport(Scene scene, ExportJob job, const ExportCommandOptions& options, Ranks& ranks,
                  std::optional<OutputSet>& outputs, const ProgressReport& report) {
  const SimulationType& type = scene.type();
  std::vector<int> size = options.frameSize;

  // These jobs render the picture themselves, so the run that they are given can be a single pixel.
  if ((job == exportFrame && renders_in_bands(type)) || (job == exportVideo && renders_own_video(type))) {
    size = {scene.entry("image").integer("width"), scene.entry("image").integer("height")};
    type.still_image->resize(scene, 1, 1);
  }
  Run run(scene, options.backend);
  if (job != exportVideo && type.still_image == nullptr) {
    run.advance_to(all_steps, [&](double fraction) {
      run.queue().take_frames();
      report(fraction);
    });
  }
  const FrameLayout layout = run.simulation().layout();
  const ExportOptions chosen{.path = options.file,
                             .size = sizeAskedFor(size, {layout.width, layout.height}),
                             .annotate = false,
                             .frames = options.frames,
                             .framesPerSecond = options.framesPerSecond,
                             .ranks = &ranks};
  if (!outputs) {
    helpWith(job, type)(run, chosen, report);
    return;
  }
  // A poster or a video is computed as it is written, so it cannot be rewritten to a rescue folder.
  const bool isStreamed = job == exportVideo || helpWith(job, type) != nullptr;
  outputs->write([&](FileBatch& files) { job(files, run, chosen, report); },
                 isStreamed ? OutputSet::Rescue::copy : OutputSet::Rescue::rewrite);
}

}  // namespace

void exportCommand(const ExportCommandOptions& options) {
  launchedRanks();
  const ExportJob job = jobFor(options.file);
  exitOnInterrupt();
  Scene scene = options.load();
  if (job == exportLinearImage && scene.type().still_image == nullptr) {
    throw InputError({options.file}, "--out", "this simulation makes no picture of light");
  }
  if (!options.frameSize.empty() && scene.type().still_image != nullptr) {
    const QSize size = sizeAskedFor(
        options.frameSize, {scene.entry("image").integer("width"), scene.entry("image").integer("height")});
    scene.type().still_image->resize(scene, size.width(), size.height());
  }
  Ranks* ranks = ranksForJob(helpWith(job, scene.type()) != nullptr);
  if (ranks == nullptr) {
    return;
  }

  std::optional<OutputSet> outputs;
  if (ranks->is_first()) {
    outputs.emplace(
        planExport(job == exportData ? ExportLayout::data : ExportLayout::file, options.file, scene));
  }
  {
    ProgressLine progress;
    const ProgressReport report = [&](double fraction) { progress.show(fraction); };
    for (const std::string& command : options.commands) {
      performCommand(scene, command, report);
    }
    for (const Diagnostic& warning : validate(scene)) {
      printWarning(warning.text());
    }
    if (job == nullptr) {
      outputs->write(scene_file_bytes(scene, options.file), OutputSet::Rescue::none);
    } else {
      int noArguments = 0;
      const QCoreApplication forFfmpeg(noArguments, nullptr);
      useDecimalPoint();
      runAndExport(scene, job, options, *ranks, outputs, report);
    }
  }
  if (ranks->is_first()) {
    fmt::print("Wrote {}\n", options.file);
  }
}

}  // namespace warpglass
