#include "app/profile/profile_session.hpp"

#include <QFileInfo>

#include "app/cli/own_program.hpp"
#include "compute/lab/profile/report/profile_folder.hpp"
#include "compute/lab/profile/report/profile_json.hpp"

namespace warpglass {
namespace {

constexpr int pollMilliseconds = 50;

/// Of a program that prints faster than the window can show, each poll keeps this many characters.
constexpr int maxPrinted = 20'000;

}  // namespace

ProfileSession::ProfileSession() {
  process_.setProcessChannelMode(QProcess::MergedChannels);
  process_.setStandardInputFile(QProcess::nullDevice());
  connect(&poll_, &QTimer::timeout, this, &ProfileSession::readFrames);
  connect(&poll_, &QTimer::timeout, this, &ProfileSession::readOutput);
  connect(
      &process_, &QProcess::stateChanged, this,
      [this](QProcess::ProcessState state) {
        if (state == QProcess::NotRunning) {
          takeResult();
        }
      },
      Qt::QueuedConnection);
}

ProfileSession::~ProfileSession() {
  constexpr int patienceMilliseconds = 500;
  process_.disconnect(this);
  process_.terminate();
  if (isRunning() && !process_.waitForFinished(patienceMilliseconds)) {
    process_.kill();
    process_.waitForFinished();
  }
}

void ProfileSession::start(const QString& program, const QStringList& arguments, const QStringList& options) {
  folder_ = std::make_unique<QTemporaryDir>();
  if (!folder_->isValid()) {
    emit failed(tr("No temporary folder could be made: %1").arg(folder_->errorString()));
    return;
  }
  bytesOfFrames_ = 0;
  lastOutput_.clear();
  const QFileInfo file(program);
  QStringList command{file.isFile() ? file.absoluteFilePath() : program};
  if (file.suffix() == "py") {
    command.prepend("python3");
  }
  process_.setWorkingDirectory(file.isFile() ? file.absolutePath() : QString());
  startOwnProgram(
      process_,
      QStringList{"profile", "--out", folder_->filePath("profile"), "--live", folder_->filePath("live")}
          << options << "--" << command << arguments);
  poll_.start(pollMilliseconds);
}

void ProfileSession::stop() {
  process_.terminate();
}

void ProfileSession::readFrames() {
  QFile file(folder_->filePath("live"));
  if (!file.open(QIODevice::ReadOnly) || !file.seek(bytesOfFrames_)) {
    return;
  }
  for (QByteArray line = file.readLine(); line.endsWith('\n'); line = file.readLine()) {
    bytesOfFrames_ += line.size();
    try {
      emit frameTimed(lab::profiler::frame_from_json(line.toStdString()));
    } catch (const InputError& error) {
      emit printed(error.what() + QString('\n'));
    }
  }
}

void ProfileSession::readOutput() {
  if (process_.bytesAvailable() > 0) {
    const QString text = QString(decoder_.decode(process_.readAll())).right(maxPrinted);
    lastOutput_ = (lastOutput_ + text).right(maxPrinted);
    emit printed(text);
  }
}

void ProfileSession::takeResult() {
  constexpr int linesOfAnError = 6;
  poll_.stop();
  readFrames();
  readOutput();
  const std::string saved = folder_->filePath("profile").toStdString();
  if (!lab::profiler::is_saved_profile(saved)) {
    const QStringList lines = lastOutput_.trimmed().split('\n');
    emit failed(lastOutput_.isEmpty() ? tr("No profile was made: %1.").arg(process_.errorString())
                                      : lines.mid(0, linesOfAnError).join('\n'));
    return;
  }
  try {
    emit profiled(lab::profiler::load_profile(saved, lab::profiler::WithTimeline::yes));
  } catch (const InputError& error) {
    emit failed(error.what());
  }
}

}  // namespace warpglass
