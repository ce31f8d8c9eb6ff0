#include "app/cli/terminal.hpp"

#include <fmt/format.h>
#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <clocale>
#include <csignal>
#include <mutex>
#include <thread>

#include "compute/core/errors.hpp"
#include "compute/core/files/staging.hpp"

namespace warpglass {
namespace {

std::atomic<bool> deferring = false;
std::atomic<bool> interruptArrived = false;
std::atomic<bool> silenced = false;
sem_t exitRequest;

void onInterrupt(int signal) {
  if (signal == SIGHUP) {
    std::signal(SIGPIPE, SIG_IGN);  // whatever reads the output has probably gone too
  }
  interruptArrived = true;
  if (!deferring) {
    sem_post(&exitRequest);
  }
}

/// Runs on a thread of its own, because removing a folder is not async-signal-safe.
void exitWhenRequested() {
  while (sem_wait(&exitRequest) != 0) {
  }
  StagingArea::abandon_all();
  constexpr std::string_view message = "\nInterrupted.\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), silenced ? 0 : message.size());
  _exit(130);
}

}  // namespace

void exitOnInterrupt() {
  static std::once_flag started;
  std::call_once(started, [] {
    sem_init(&exitRequest, 0, 0);
    std::thread(exitWhenRequested).detach();
    std::signal(SIGINT, onInterrupt);
    std::signal(SIGTERM, onInterrupt);
    if (std::signal(SIGHUP, onInterrupt) == SIG_IGN) {
      std::signal(SIGHUP, SIG_IGN);  // under nohup
    }
    std::signal(SIGXFSZ, SIG_IGN);  // a file size limit becomes an error that names the file
  });
  if (deferring.exchange(false) && interruptArrived) {
    sem_post(&exitRequest);
  }
}

void deferInterrupts() {
  deferring = true;
}

bool wasInterrupted() {
  return interruptArrived;
}

void throwIfInterrupted() {
  if (wasInterrupted()) {
    throw Cancelled();
  }
}

void silenceTerminal() {
  silenced = true;
}

void useDecimalPoint() {
  std::setlocale(LC_NUMERIC, "C");  // NOLINT(concurrency-mt-unsafe): no thread formats a number yet
}

void printNote(std::string_view text) {
  if (!silenced) {
    std::fprintf(stderr, "%.*s\n", static_cast<int>(text.size()), text.data());
  }
}

void printWarning(std::string_view text) {
  printNote(fmt::format("warning: {}", text));
}

ProgressLine::ProgressLine() : onTerminal_(!silenced && isatty(STDERR_FILENO) != 0) {}

void ProgressLine::show(double fraction) {
  if (sinceShown_.seconds() > 0.2 && fraction > 0) {
    sinceShown_.restart();
    show(fmt::format("{:5.1f}%, about {:.0f} s to go", 100 * fraction,
                     elapsed_.seconds() * (1 / fraction - 1)));
  }
}

void ProgressLine::show(std::string_view text) const {
  if (onTerminal_) {
    std::fprintf(stderr, "\r%.*s\033[K", static_cast<int>(text.size()), text.data());
  }
}

}  // namespace warpglass
