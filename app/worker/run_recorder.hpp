#pragma once

#include "compute/io/results/run_archive.hpp"

namespace warpglass {

/// Decides when the worker's run is kept. A failure to keep it is a warning, and never stops the run.
class RunRecorder {
 public:
  /// Called with a run's folder whenever that has been written.
  using Notify = std::function<void(const std::filesystem::path&)>;

  explicit RunRecorder(Notify notify) : notify_(std::move(notify)) {}

  /// Until it has an archive, it keeps nothing.
  void setArchive(RunArchive archive, double checkpointSeconds);
  /// The next run is not compared with the last, which was of another scene.
  void forgetLastRun() { last_.clear(); }

  /// The run must live until `end`.
  void begin(Run& run);
  /// Throws InputError if the run cannot go on from that checkpoint.
  void resume(const KeptRun& unfinished) { keeper_->resume(unfinished); }
  /// Call after each slice. It keeps a run that has just finished, and saves a long one's checkpoints.
  void follow();
  /// Keeps the results as they are now, unless they are kept already.
  void keepNow();
  /// Call before the run is discarded or rewound, so that a long one is not lost.
  void end();
  /// Lets go of a run that has failed.
  void abandon() { keeper_.reset(); }

  /// Whether the run has been kept as finished.
  bool hasKeptFinished() const { return keeper_ && keptScene_ && run_->progress().finished(); }
  const std::string& warning() const { return warning_; }

 private:
  /// `keep` returns whether it wrote anything.
  void attempt(const std::function<bool()>& keep);

  Notify notify_;
  std::optional<RunArchive> archive_;
  double checkpointSeconds_ = RunKeeper::checkpoint_seconds;
  Run* run_ = nullptr;
  std::optional<RunKeeper> keeper_;
  std::filesystem::path last_;
  std::optional<Scene> keptScene_;
  double keptWork_ = -1;
  std::string warning_;
};

}  // namespace warpglass
