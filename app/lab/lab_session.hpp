#pragma once

#include <QObject>
#include <QStringList>

#include "compute/lab/report/report.hpp"

class QProcess;

namespace warpglass {

/// The lab's results and baseline. It measures by running `warpglass bench`, so that nothing a measurement
/// does can stall or harm the window, and stopping is at once.
class LabSession : public QObject {
  Q_OBJECT

 public:
  using QObject::QObject;
  ~LabSession() override { stop(); }

  /// Starts a measurement, in place of any that is running. `options` and `targets` are as `bench` takes
  /// them.
  void measure(QStringList targets, QStringList options);
  void stop();
  bool isMeasuring() const { return process_ != nullptr; }

  /// The latest result of each case, with the baseline that there was when it was measured.
  const lab::Report& report() const { return report_; }
  const lab::Case* find(const std::string& name) const;
  void forget(const std::string& name);

  void pinBaseline();
  void clearBaseline();

  /// Loads a baseline, which unlike a pinned one applies to the results so far too. Throws InputError.
  void loadBaseline(const QString& path);
  bool hasBaseline() const { return !baseline_.cases.empty(); }

  /// Why the results do not compare fairly with the baseline, if they do not.
  std::string doubt() const {
    return hasBaseline() && !report_.cases.empty() ? lab::baseline_mismatch(baseline_, report_) : "";
  }

 signals:
  void progressed(const QString& doing);
  void changed();

  /// Emitted after each target. `errors` is empty if all went well.
  void finished(const QString& errors);

 private:
  void startNext();
  void readProgress();
  void takeResult();
  void merge(lab::Report fresh);

  QProcess* process_ = nullptr;
  QStringList waiting_;
  QStringList options_;
  QStringList errors_;
  lab::Report report_;
  lab::Report baseline_;
};

}  // namespace warpglass
