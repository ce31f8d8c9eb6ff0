#pragma once

#include <QSize>

#include "compute/core/run/run.hpp"
#include "compute/io/results/output_set.hpp"

namespace warpglass {

/// Which files an export makes of its path.
enum class ExportLayout : std::uint8_t {
  file,
  sequence,   ///< "film.png" gives "film-0001.png" and so on.
  data,       ///< The file, and the scene's companion files beside it.
  animation,  ///< The files that the extension's mesh animation format needs.
};

/// A path's extension, in lower case and without the dot.
std::string formatOf(const std::filesystem::path& path);

/// Plans an export's files. It validates the scene, to learn what it reads.
OutputPlan planExport(ExportLayout layout, const std::filesystem::path& path, const Scene& scene);

struct ExportOptions {
  std::filesystem::path path;
  OutputPlan plan;
  QSize size;
  bool annotate = true;  ///< Draw a field's colour bar and caption.
  int frames = 120;
  int framesPerSecond = 30;
  /// The ranks that divide a poster's bands, or the frames of a still image's video.
  Ranks* ranks = &Ranks::alone();
};

/// Adds an export's files to a batch. In the window, it runs on the worker's thread.
using ExportJob = void (*)(FileBatch&, Run&, const ExportOptions&, const ProgressReport&);

/// Exports the current frame. A still image is first rendered to completion at the new size.
void exportFrame(FileBatch& files, Run& run, const ExportOptions& options, const ProgressReport& report);
void exportLinearImage(FileBatch& files, Run& run, const ExportOptions& options,
                       const ProgressReport& report);
void exportData(FileBatch& files, Run& run, const ExportOptions& options, const ProgressReport& report);

/// Exports the run's kept frames, in the mesh format that the path's extension names.
void exportAnimation(FileBatch& files, Run& run, const ExportOptions& options, const ProgressReport& report);

/// Exports the run from its start or, for a still image, its simulation's zoom or turntable.
void exportSequence(FileBatch& files, Run& run, const ExportOptions& options, const ProgressReport& report);
void exportVideo(FileBatch& files, Run& run, const ExportOptions& options, const ProgressReport& report);

/// What the other ranks do while the first is in `exportFrame` or `exportVideo`.
void helpWithPoster(Run& run, const ExportOptions& options, const ProgressReport& report);
void helpWithVideo(Run& run, const ExportOptions& options, const ProgressReport& report);

}  // namespace warpglass
