#pragma once

#include <QImage>
#include <QObject>
#include <QSize>
#include <QStringList>
#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "app/worker/worker_commands.hpp"
#include "compute/core/timing/limits.hpp"

class QOffscreenSurface;
class QThread;

namespace warpglass {

class FrameExchange;

struct WorkerStatus {
  int revision = 0;  ///< Counts the commands that have taken effect.
  bool running = false;
  bool busy = true;
  bool editing = false;                  ///< Whether the scene waits for the user to run it.
  bool spatial = false;                  ///< Whether the run can be seen in the geometry view.
  std::optional<std::int64_t> reviewed;  ///< The earlier time step that is being replayed.
  bool draggable = false;
  bool replayable = false;
  Progress progress;
  std::optional<Backend> backend;
  double rate = 0;
  QString rateUnit;
  QString displayPath;
  bool interop = false;
  double busBytes = 0;  ///< The bytes that crossed PCIe in the last frame shown.
  QSize frameSize;
  QString error;
  std::vector<Vec3d> errorPoints;  ///< Where in the scene the error is, if it has a place.
  QStringList warnings;
};

/// The thread that owns the simulation. It takes commands between slices of work, so the window never waits.
class Worker : public QObject {
  Q_OBJECT

 public:
  explicit Worker(FrameExchange& frames, QObject* parent = nullptr);
  ~Worker() override;

  /// Commands take effect in order, except that a Load replaces one that is still waiting.
  void send(WorkerCommand command);

  /// Sends a command made of a signal's argument whenever that signal is emitted.
  template <class Command, class Sender, class Owner, class Argument>
  void sendOn(const Sender* sender, void (Owner::*signal)(Argument)) {
    connect(sender, signal, this, [this](Argument argument) { send(Command{argument}); });
  }

  bool hasJob() const { return hasJob_; }
  void cancelJob() { cancelled_ = true; }

  /// Counts the commands sent.
  int revision() const { return pending_.revision; }

 signals:
  void statusChanged(const warpglass::WorkerStatus& status);
  /// The last run has been discarded.
  void runReplaced();
  /// A run is at its start, whether it is new or has been rewound.
  void runStarted();
  /// A kept run's folder has been written. `source` is that of its scene.
  void runKept(const QString& folder, const QString& source);
  void keepAnswered();
  /// The mouse has edited the scene, and the run already follows.
  void sceneEdited(std::shared_ptr<const warpglass::Scene> before,
                   std::shared_ptr<const warpglass::Scene> after);
  void frameShown(const warpglass::FrameTiming& timing);
  void plotted(const QStringList& titles, int chosen, const warpglass::Plot& plot);
  void inspected(const QString& reading);

  /// A preview for the point under the cursor. It is null if there is none.
  void previewed(const QImage& picture);

  /// The path of the item that was clicked, such as "object.2".
  void picked(const QString& item);
  void grabAnswered(bool holds);
  void limitsKnown(const warpglass::Limits& limits);
  void jobProgressed(double fraction);

  /// `error` is empty after success or cancellation.
  void jobFinished(bool completed, const QString& error);

 private:
  class Loop;

  struct Batch {
    int revision = 0;
    std::vector<WorkerCommand> commands;
  };

  /// Waits up to `seconds` for a command.
  Batch takeCommands(double seconds);

  std::mutex mutex_;
  std::condition_variable wake_;
  Batch pending_;
  bool hasJob_ = false;  ///< True until `jobFinished` has reached the window.
  std::atomic<bool> cancelled_ = false;
  std::atomic<bool> quitting_ = false;
  std::unique_ptr<QOffscreenSurface> surface_;
  std::unique_ptr<QThread> thread_;
};

}  // namespace warpglass
