#pragma once

#include <QProcess>
#include <QStringDecoder>
#include <QTemporaryDir>
#include <QTimer>
#include <memory>

#include "compute/lab/profile/profile.hpp"

namespace warpglass {

/// Profiles a program by running `warpglass profile`, so that nothing the program does can harm the window.
class ProfileSession : public QObject {
  Q_OBJECT

 public:
  ProfileSession();
  ~ProfileSession() override;

  /// Runs a program or a .cu file in its own folder, with no input. `options` are those of `profile`.
  void start(const QString& program, const QStringList& arguments, const QStringList& options);

  /// Asks the program to end. What it has done so far is still analysed.
  void stop();
  bool isRunning() const { return process_.state() != QProcess::NotRunning; }

 signals:
  void printed(const QString& text);
  void frameTimed(const warpglass::FrameTiming& frame);
  void profiled(const warpglass::lab::profiler::Profile& profile);
  void failed(const QString& message);

 private:
  void readFrames();
  void readOutput();
  void takeResult();

  QProcess process_;
  QTimer poll_;
  std::unique_ptr<QTemporaryDir> folder_;
  qint64 bytesOfFrames_ = 0;
  QStringDecoder decoder_{QStringDecoder::Utf8};
  QString lastOutput_;
};

}  // namespace warpglass
