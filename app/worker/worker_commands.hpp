#pragma once

// What the window can ask of the worker's thread.

#include <functional>
#include <optional>
#include <variant>

#include "app/document/start.hpp"
#include "compute/core/run/run.hpp"
#include "compute/io/results/run_archive.hpp"

namespace warpglass {

/// Long work on the worker's thread, such as an export. Its report throws Cancelled when the user asks.
using Job = std::function<void(Run&, const ProgressReport&)>;

namespace command {

/// Without `restart`, a scene that differs only in live parameters is applied to the current run.
struct Load {
  Scene scene;
  std::optional<Backend> backend;
  bool restart;
  Start start = Start::now;
};

/// Runs the loaded scene on from a kept run's checkpoint.
struct Resume {
  KeptRun run;
};

/// Sets where runs are kept.
struct SetArchive {
  RunArchive archive;
  double checkpointSeconds = RunKeeper::checkpoint_seconds;
};

/// Keeps the run as it is now. Answered by `keepAnswered`.
struct Keep {};

/// Whether frames are for the geometry view, where the simulation can draw such.
struct ShowInSpace {
  bool inSpace;
};

struct SetRunning {
  bool running;
};

struct Step {};
struct Reset {};

struct SetRepeating {
  bool repeating;
};

struct AllowInterop {
  bool allowed;
};

/// Sets the point that `inspected` and `previewed` report on.
struct Inspect {
  std::optional<PicturePoint> point;
};

/// Answered by `picked`.
struct Pick {
  PicturePoint point;
};

struct ChoosePlot {
  int index;
};

/// Answered by `grabAnswered`. DragTo and Release do nothing unless the answer is yes.
struct Grab {
  PicturePoint point;
};

struct DragTo {
  PicturePoint point;
};

struct Release {
  bool wasClick;
};

/// Pauses, and shows an earlier step.
struct Review {
  std::int64_t step;
};

/// While the worker is held it does no work, but remembers whether it was running.
struct Hold {
  bool held;
};

/// Answered by `limitsKnown`, now and whenever the back end changes. The run waits while they are measured.
struct ReportLimits {};

/// Answered by `jobFinished`.
struct RunJob {
  Job job;
};

}  // namespace command

using WorkerCommand =
    std::variant<command::Load, command::SetRunning, command::Step, command::Reset, command::SetRepeating,
                 command::AllowInterop, command::Inspect, command::Pick, command::ChoosePlot, command::Grab,
                 command::DragTo, command::Release, command::Review, command::Hold, command::ReportLimits,
                 command::RunJob, command::Resume, command::SetArchive, command::Keep, command::ShowInSpace>;

}  // namespace warpglass
