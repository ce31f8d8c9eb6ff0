#pragma once

#include <QProcess>
#include <csignal>
#include <functional>
#include <nlohmann/json.hpp>

#include "tests/support/files.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {

using Json = nlohmann::json;

/// Runs the real program, with no display.
class Command : public ::testing::Test {
 protected:
  void start(const QString& executable, const QStringList& arguments) {
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}) {
      environment.remove(name);
    }
    environment.insert(extra_environment);
    process.setProcessEnvironment(environment);
    process.setWorkingDirectory(folder.path().c_str());
    process.start(executable, arguments);
  }

  /// The exit status, or -1 after a crash.
  int finish() {
    process.waitForFinished(-1);
    output = process.readAllStandardOutput().toStdString();
    errors = process.readAllStandardError().toStdString();
    return process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1;
  }

  int run(const QString& arguments) {
    start(program_under_test().c_str(), QProcess::splitCommand(arguments));
    return finish();
  }

  /// Signals the started program once `is_time` holds, and returns its exit status.
  int interrupt(const std::function<bool()>& is_time, int signal = SIGINT) {
    while (!is_time() && !process.waitForFinished(10)) {
    }
    if (process.processId() > 0) {
      kill(static_cast<pid_t>(process.processId()), signal);
    }
    return finish();
  }

  Json summary(const std::string& subfolder) const {
    return Json::parse(read_file(folder / (subfolder + "/summary.json")));
  }

  ScratchFolder folder;
  QProcess process;
  QProcessEnvironment extra_environment;
  std::string output;
  std::string errors;
};

}  // namespace warpglass::test
