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

#include "compute/core/limits.hpp"
#include "compute/core/run.hpp"

class QOffscreenSurface;
class QThread;

namespace warpglass {

class FrameExchange;

struct WorkerStatus {
  int revision = 0;  ///< Of the last request that has taken effect.
  bool running = false;
  bool busy = true;
  std::optional<std::int64_t> reviewed;  ///< The earlier step that is on show.
  Progress progress;
  std::optional<Backend> backend;
  double rate = 0;
  QString rateUnit;
  QString displayPath;
  bool interop = false;
  double busBytes = 0;  ///< In the last frame shown.
  QSize frameSize;
  QString error;
  QStringList warnings;
};

/// Long work on the worker's thread, such as an export. Its report throws Cancelled when the user asks.
using Job = std::function<void(Run&, const ProgressReport&)>;

/// The thread that owns the simulation. Its methods only leave requests, so they never wait, and a newer
/// request replaces an older one that has not been taken yet.
class Worker : public QObject {
  Q_OBJECT

 public:
  explicit Worker(FrameExchange& frames, QObject* parent = nullptr);
  ~Worker() override;

  /// Without `restart`, a scene that differs only in live parameters is applied to the current run.
  void load(const Scene& scene, std::optional<Backend> backend, bool restart);
  void setRunning(bool running);
  void step();
  void reset();
  void setRepeating(bool repeating);
  void allowInterop(bool allowed);
  void inspect(std::optional<PicturePoint> point);

  /// Asks for `picked`.
  void pick(PicturePoint point);
  void choosePlot(int index);

  /// Asks for `grabAnswered`. The other two do nothing unless the answer is yes.
  void grab(PicturePoint point);
  void dragTo(PicturePoint point);
  void letGo(bool wasClick);

  /// Pauses, and shows an earlier step.
  void review(std::int64_t step);

  /// While it is held it does no work, and it remembers whether it was running.
  void hold(bool held);

  /// Asks for `limitsKnown` now, and whenever the back end changes. The run waits while they are measured.
  void reportLimits();
  void startJob(Job job);
  bool hasJob() const { return hasJob_; }
  void cancelJob() { cancelled_ = true; }

  /// Of the last request made.
  int revision() const { return requests_.revision; }

 signals:
  void statusChanged(const warpglass::WorkerStatus& status);
  void runReplaced();
  void frameShown(const warpglass::FrameTiming& timing);
  void plotted(const QStringList& titles, int chosen, const warpglass::Plot& plot);
  void inspected(const QString& reading);

  /// About the point under the cursor. It is null if there is none.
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

  struct Handling {
    enum class Kind : std::uint8_t { grab, drag, release, click };

    Kind kind = Kind::grab;
    PicturePoint point;
  };

  struct Requests {
    int revision = 0;

    // Standing wishes.
    bool repeating = false;
    bool interop = true;
    bool held = false;
    bool wantsLimits = false;
    int plot = 0;
    std::optional<PicturePoint> cursor;
    std::optional<Backend> backend;

    /// What is done once.
    struct Orders {
      std::optional<Scene> scene;
      std::optional<bool> running;
      std::optional<PicturePoint> pick;
      std::vector<Handling> handlings;
      std::optional<std::int64_t> review;
      bool restart = false;
      bool reset = false;
      bool redraw = false;
      int steps = 0;
      Job job;
    } orders;
  };

  void request(const std::function<void(Requests&)>& change);

  /// Waits up to `seconds` for a request newer than `revision`.
  std::optional<Requests> takeRequests(int revision, double seconds);

  std::mutex mutex_;
  std::condition_variable wake_;
  Requests requests_;
  bool hasJob_ = false;  ///< Until `jobFinished` has reached the window.
  std::atomic<bool> cancelled_ = false;
  std::atomic<bool> quitting_ = false;
  std::unique_ptr<QOffscreenSurface> surface_;
  std::unique_ptr<QThread> thread_;
};

}  // namespace warpglass
