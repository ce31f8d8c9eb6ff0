#pragma once

#include <QSize>
#include <QString>

#include "compute/core/run.hpp"

namespace warpglass {

struct ExportOptions {
  QString path;
  QSize size;
  bool annotate = true;  ///< Draw a field's colour bar and caption.
  int frames = 120;
  int framesPerSecond = 30;
  Ranks* ranks =
      &Ranks::alone();  ///< They divide a poster's bands, or the frames of a film about a still picture.
};

// These run on the worker's thread. Each writes all of its files or none.

/// The current frame. A picture whose pixels are the result is computed to its end at the new size.
void exportFrame(Run& run, const ExportOptions& options, const ProgressReport& report);
void exportLinearImage(Run& run, const ExportOptions& options, const ProgressReport& report);
void exportData(Run& run, const ExportOptions& options, const ProgressReport& report);

/// The frames that the run has kept, in the format that the path's extension names.
void exportAnimation(Run& run, const ExportOptions& options, const ProgressReport& report);

/// The run from its start or, for a still picture, its simulation's own film.
void exportSequence(Run& run, const ExportOptions& options, const ProgressReport& report);
void exportVideo(Run& run, const ExportOptions& options, const ProgressReport& report);

/// What the other ranks do while the first is in `exportFrame` or `exportVideo`.
void helpWithPoster(Run& run, const ExportOptions& options, const ProgressReport& report);
void helpWithVideo(Run& run, const ExportOptions& options, const ProgressReport& report);

/// An OBJ sequence has no file of the name that was asked for: "film.obj" gives "film-0000.obj". Any other
/// path stays.
QString firstFileOf(const QString& path);

/// "film.png" and 0 give "film-0001.png".
QString sequenceFileName(const QString& path, int index);

}  // namespace warpglass
