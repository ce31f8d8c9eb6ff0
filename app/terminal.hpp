#pragma once

// How the commands that take a while behave on a terminal.

#include <string_view>

#include "compute/core/stopwatch.hpp"

namespace warpglass {

/// From now on Ctrl-C ends the program at once, since there is nothing to tidy yet.
void exitOnInterrupt();

/// Files are about to be written, so from now on Ctrl-C waits for `throwIfInterrupted`.
void deferInterrupts();
void throwIfInterrupted();

/// One line on a terminal, erased at the end.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { show(""); }

  void show(double fraction);
  void show(std::string_view text) const;

 private:
  bool onTerminal_;
  Stopwatch elapsed_;
  Stopwatch sinceShown_;
};

}  // namespace warpglass
