#include "app/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "compute/core/errors.hpp"

namespace warpglass {
namespace {

std::atomic<bool> writingFiles = false;
std::atomic<bool> interruptedWhileWriting = false;

void onInterrupt(int /*signal*/) {
  if (writingFiles) {
    interruptedWhileWriting = true;
    return;
  }
  constexpr std::string_view message = "\nInterrupted; nothing was written.\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
  _exit(130);
}

}  // namespace

void exitOnInterrupt() {
  std::signal(SIGINT, onInterrupt);
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit becomes an error that names the file
}

void deferInterrupts() {
  writingFiles = true;
}

void throwIfInterrupted() {
  if (interruptedWhileWriting) {
    throw Cancelled();
  }
}

ProgressLine::ProgressLine() : onTerminal_(isatty(STDERR_FILENO) != 0) {}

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
