#pragma once

#include "app/worker/frame_publisher.hpp"
#include "app/worker/run_recorder.hpp"
#include "app/worker/worker.hpp"

namespace warpglass {

/// The worker thread's loop: take commands, advance a slice, and show a frame if one is due.
class Worker::Loop {
 public:
  Loop(Worker& worker, FrameExchange& frames, QSurface& surface);
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  ~Loop();

  void run();

 private:
  /// When a frame or a plot was last refreshed, and whether it is out of date.
  struct Refresh {
    Stopwatch since;
    bool stale = false;
  };

  void obey(const command::Load& order);
  void obey(const command::SetRunning& order);
  void obey(const command::Step& order);
  void obey(const command::Reset& order);
  void obey(const command::SetRepeating& order);
  void obey(const command::AllowInterop& order);
  void obey(const command::Inspect& order);
  void obey(const command::Pick& order);
  void obey(const command::ChoosePlot& order);
  void obey(const command::Grab& order);
  void obey(const command::DragTo& order);
  void obey(const command::Release& order);
  void obey(const command::Review& order);
  void obey(const command::Hold& order);
  void obey(const command::ReportLimits& order);
  void obey(const command::RunJob& order);
  void obey(const command::Resume& order);
  void obey(const command::SetArchive& order);
  void obey(const command::Keep& order);
  void obey(const command::ShowInSpace& order);

  /// Null if the run has failed, or lacks the interface.
  template <class Interface>
  Interface* capability() const {
    return run_ && status_.error.isEmpty() ? run_->capability<Interface>() : nullptr;
  }

  /// Applies a scene to the current run. Returns false if it needs a new one.
  bool applyLive(const Scene& scene);
  bool mayStart(const command::Load& order) const;
  void dropRun();
  void startRun(std::optional<Backend> backend);
  void enterEditing();
  void rewind();
  void rewindIfOver();

  bool hasWork() const;
  double secondsUntilDue() const;
  void advance();
  void present();
  void showFrame();
  void sendLimits();
  void sendPlot();
  void sendPreview();
  void sendStatus();

  /// Runs `action`, and turns what it throws into an error that stops the run.
  void guarded(const std::function<void()>& action);

  Worker& worker_;
  FramePublisher publisher_;
  std::unique_ptr<Run> run_;
  RunRecorder recorder_;
  bool hasMouseEdits_ = false;  ///< Whether the run differs from what its scene would give from the start.
  bool inSpace_ = false;
  std::optional<Scene> scene_;
  std::optional<Backend> backend_;
  std::optional<PicturePoint> cursor_;
  int chosenPlot_ = 0;
  bool repeating_ = false;
  bool held_ = false;
  bool wantsLimits_ = false;
  WorkerStatus status_{.running = true};

  std::int64_t targetStep_ = 0;  ///< A step that is reached even while paused.
  Stopwatch clock_;
  double nextStepDue_ = 0;
  Refresh frame_;
  Refresh plot_;
  Refresh reading_;
  double drawSeconds_ = 0;
  double plotSeconds_ = 0;
  int previewedRevision_ = 0;
  bool holds_ = false;
  bool statusStale_ = false;
  std::optional<Backend> limitsSent_;
};

}  // namespace warpglass
