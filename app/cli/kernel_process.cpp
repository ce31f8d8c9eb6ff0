// The child writes lines of three kinds: "expect LAUNCH SECONDS DOING", "uncounted REASON", and a report in
// JSON.

#include "app/cli/kernel_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <QDeadlineTimer>
#include <QProcess>
#include <filesystem>

#include "app/cli/own_program.hpp"
#include "compute/lab/kernel/kernel_bench.hpp"
#include "compute/lab/report/json.hpp"

namespace warpglass {
namespace {

constexpr int badInputStatus = 2;
constexpr const char* noCountersWord = "uncounted ";

/// Each failure costs a new process, and a hang costs the time limit too.
constexpr int maxFailures = 3;

/// One child process, from its start to its end.
class Child {
 public:
  Child(const lab::KernelFile& file, const BenchCommandOptions& options, lab::Workbench& bench,
        lab::Case& into)
      : file_(file), bench_(bench), into_(into) {
    QStringList arguments{"bench", "--first-launch", QString::number(into.variants.size())};
    for (const std::string& assignment : options.overrides) {
      arguments << "--set" << QString::fromStdString(assignment);
    }
    arguments << benchFlags(options.cold, options.quick)
              << (options.counters ? QStringList{} : QStringList{"--no-counters"});
    startOwnProgram(process_, arguments << "--" << QString::fromStdString(file.path));
  }

  /// Reads the child's output until it ends. Returns why it did not finish, or nothing if it did.
  std::optional<std::string> follow() {
    while (process_.state() != QProcess::NotRunning || process_.canReadLine()) {
      if (process_.canReadLine()) {
        take(process_.readLine());
      } else if (deadline_.hasExpired()) {
        process_.kill();
        process_.waitForFinished();
        return doing_ == "running"
                   ? fmt::format("it was stopped after {} s, which is kernel.time_limit", file_.time_limit)
                   : fmt::format("it was stopped, because {} did not end", doing_);
      } else if (!process_.waitForReadyRead(static_cast<int>(deadline_.remainingTime()))) {
        process_.waitForFinished(static_cast<int>(deadline_.remainingTime()));
      }
    }
    return outcome();
  }

  std::size_t launchAtHand() const { return launch_; }

 private:
  void take(const QByteArray& line) {
    if (line.startsWith("expect ")) {
      const QString words = QString::fromUtf8(line).trimmed();
      launch_ = std::min<std::size_t>(words.section(' ', 1, 1).toULong(), file_.launches.size() - 1);
      deadline_.setRemainingTime(qRound64(1e3 * words.section(' ', 2, 2).toDouble()));
      doing_ = words.section(' ', 3).toStdString();
      bench_.options().announce(
          fmt::format("{}, launch {} of {}", into_.name, launch_ + 1, file_.launches.size()));
      return;
    }
    if (line.startsWith(noCountersWord)) {
      bench_.why_no_counters = line.mid(qstrlen(noCountersWord)).trimmed().toStdString();
      return;
    }
    const lab::Case part = lab::report_from_json(line.toStdString(), "the kernel's process").cases.at(0);
    into_.variants.insert(into_.variants.end(), part.variants.begin(), part.variants.end());
    into_.pictures.insert(into_.pictures.end(), part.pictures.begin(), part.pictures.end());
  }

  std::optional<std::string> outcome() {
    const std::string message = process_.readAllStandardError().trimmed().toStdString();
    if (process_.error() == QProcess::FailedToStart) {
      throw RunError("no process could be started for the kernel: " + process_.errorString().toStdString());
    }
    if (process_.exitStatus() == QProcess::CrashExit) {
      return "its process crashed while " + doing_;
    }
    if (process_.exitCode() == badInputStatus) {
      throw InputError({}, "", message);
    }
    // A failed assertion prints a line for each thread before the program's own.
    return process_.exitCode() == 0 ? std::nullopt : std::optional(message.substr(message.rfind('\n') + 1));
  }

  const lab::KernelFile& file_;
  lab::Workbench& bench_;
  lab::Case& into_;
  QProcess process_;
  QDeadlineTimer deadline_{std::chrono::minutes(1)};
  std::size_t launch_ = 0;
  std::string doing_ = "starting";
};

void skipUpTo(std::size_t end, const lab::KernelFile& file, const std::string& reason, lab::Case& into) {
  while (into.variants.size() < end) {
    into.variants.push_back(lab::describe_launch(file, into.variants.size()));
    into.variants.back().skipped = reason;
  }
}

}  // namespace

lab::Case benchInChildProcess(const lab::KernelFile& file, const BenchCommandOptions& options,
                              lab::Workbench& bench) {
  lab::Case result{.name = std::filesystem::path(file.path).filename().string()};
  const std::size_t essential = file.written_index() + 1;
  for (int failures = 1; result.variants.size() < file.launches.size(); ++failures) {
    Child child(file, options, bench, result);
    const std::optional<std::string> failure = child.follow();
    if (!failure || result.variants.size() == file.launches.size()) {
      break;
    }
    const std::size_t guilty = std::max(child.launchAtHand(), result.variants.size());
    skipUpTo(guilty, file, "a later launch failed before this one was run", result);
    skipUpTo(guilty + 1, file, *failure, result);
    if (guilty < essential) {
      result.variants.back().failed = true;
      skipUpTo(essential, file, "the reference failed", result);
      break;
    }
    if (failures == maxFailures) {
      skipUpTo(file.launches.size(), file,
               fmt::format("not tried, after {} other launches failed", maxFailures), result);
    }
  }
  lab::conclude_kernel_case(file, result);
  return result;
}

void benchAsChildProcess(const BenchCommandOptions& options) {
  // Keep a private copy of stdout, so that a kernel's printf cannot be mistaken for the protocol's lines.
  std::FILE* const parent = fdopen(dup(STDOUT_FILENO), "w");
  if (parent == nullptr || dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO) < 0) {
    throw RunError("the kernel's process could not set up its output");
  }
  const auto send = [parent](const std::string& line) {
    std::fputs(line.c_str(), parent);
    std::fflush(parent);
  };
  lab::Workbench bench(
      {.cold = options.cold, .quick = options.quick, .reads_counters = options.counters && !options.quick});
  lab::bench_kernel(
      lab::load_kernel_file(options.cases.at(0), options.overrides), *options.firstLaunch, bench,
      {.expect = [&](std::size_t launch, const std::string& doing,
                     double seconds) { send(fmt::format("expect {} {} {}\n", launch, seconds, doing)); },
       .deliver =
           [&](const lab::Case& part) {
             send(lab::report_to_json({.cases = {part}}, lab::Detail::everything));
           }});
  send(noCountersWord + bench.why_no_counters + "\n");
}

}  // namespace warpglass
