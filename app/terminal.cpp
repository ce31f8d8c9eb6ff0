#include "app/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <clocale>
#include <csignal>

#include "compute/core/errors.hpp"

namespace warpglass {
namespace {

std::atomic<bool> writingFiles = false;
std::atomic<bool> interruptedWhileWriting = false;
std::atomic<bool> silenced = false;

void onInterrupt(int /*signal*/) {
  if (writingFiles) {
    interruptedWhileWriting = true;
    return;
  }
  constexpr std::string_view message = "\nInterrupted; nothing was written.\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), silenced ? 0 : message.size());
  _exit(130);
}

}  // namespace

void exitOnInterrupt() {
  std::signal(SIGINT, onInterrupt);
  std::signal(SIGTERM, onInterrupt);
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit becomes an error that names the file
}

void deferInterrupts() {
  writingFiles = true;
}

bool wasInterrupted() {
  return interruptedWhileWriting;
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
