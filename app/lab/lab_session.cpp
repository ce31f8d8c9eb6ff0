#include "app/lab/lab_session.hpp"

#include <QProcess>

#include "app/cli/own_program.hpp"
#include "compute/core/errors.hpp"
#include "compute/lab/report/json.hpp"

namespace warpglass {

void LabSession::measure(QStringList targets, QStringList options) {
  stop();
  waiting_ = std::move(targets);
  options_ = std::move(options);
  startNext();
}

void LabSession::startNext() {
  errors_.clear();
  process_ = new QProcess(this);
  process_->setReadChannel(QProcess::StandardError);
  connect(process_, &QProcess::readyRead, this, &LabSession::readProgress);
  connect(
      process_, &QProcess::stateChanged, this,
      [this, started = process_](QProcess::ProcessState state) {
        if (state == QProcess::NotRunning && process_ == started) {
          takeResult();
        }
      },
      Qt::QueuedConnection);
  startOwnProgram(*process_, QStringList{"bench", "--for-window", "--threads", QString::number(cpu_threads())}
                                 << options_ << "--" << waiting_.takeFirst());
}

void LabSession::stop() {
  if (QProcess* process = std::exchange(process_, nullptr)) {
    // A process on a GPU takes a moment to die, so nothing waits for it.
    process->disconnect(this);
    connect(process, &QProcess::finished, process, &QObject::deleteLater);
    process->kill();
  }
}

void LabSession::readProgress() {
  while (process_->canReadLine()) {
    const QString line = QString::fromUtf8(process_->readLine()).trimmed();
    if (line.startsWith("Measuring ")) {
      emit progressed(line);
    } else {
      errors_.append(line);
    }
  }
}

void LabSession::takeResult() {
  readProgress();
  QProcess* process = std::exchange(process_, nullptr);
  process->deleteLater();
  try {
    if (const QByteArray json = process->readAllStandardOutput(); !json.isEmpty()) {
      merge(lab::report_from_json(json.toStdString(), "the measurement"));
    }
  } catch (const InputError& error) {
    errors_.append(error.what());
  }
  if (process->error() == QProcess::FailedToStart || process->exitStatus() == QProcess::CrashExit) {
    errors_.append(tr("The measurement did not finish: %1.").arg(process->errorString()));
  } else if (process->exitCode() == 0) {
    // Drivers print warnings of their own.
    errors_.removeIf([](const QString& line) { return !line.startsWith("warning: "); });
  }

  const QString errors = errors_.join('\n');
  if (!waiting_.isEmpty() && errors.isEmpty()) {
    startNext();
  }
  emit finished(errors);
}

void LabSession::merge(lab::Report fresh) {
  lab::set_baseline(fresh, baseline_);
  // Keep earlier cases only if they were measured with the same options.
  std::vector<lab::Case> cases = fresh.cold == report_.cold && fresh.quick == report_.quick
                                     ? std::move(report_.cases)
                                     : std::vector<lab::Case>{};
  for (lab::Case& each : fresh.cases) {
    const auto old = std::find_if(cases.begin(), cases.end(),
                                  [&](const lab::Case& other) { return other.name == each.name; });
    (old != cases.end() ? *old : cases.emplace_back()) = std::move(each);
  }
  report_ = std::move(fresh);
  report_.cases = std::move(cases);
  emit changed();
}

const lab::Case* LabSession::find(const std::string& name) const {
  const auto found = std::find_if(report_.cases.begin(), report_.cases.end(),
                                  [&](const lab::Case& each) { return each.name == name; });
  return found == report_.cases.end() ? nullptr : &*found;
}

void LabSession::forget(const std::string& name) {
  std::erase_if(report_.cases, [&](const lab::Case& each) { return each.name == name; });
  emit changed();
}

void LabSession::pinBaseline() {
  baseline_ = report_;
  lab::set_baseline(report_, {});
  emit changed();
}

void LabSession::clearBaseline() {
  baseline_ = {};
  lab::set_baseline(report_, baseline_);
  emit changed();
}

void LabSession::loadBaseline(const QString& path) {
  baseline_ = lab::load_report(path.toStdString());
  lab::set_baseline(report_, baseline_);
  emit changed();
}

}  // namespace warpglass
