#pragma once

// How the commands that take a while behave on a terminal.

#include <string_view>

#include "compute/core/timing/stopwatch.hpp"

namespace warpglass {

/// From now on Ctrl-C, SIGTERM or SIGHUP removes any half-written files, and ends the program at once.
void exitOnInterrupt();

/// From now on those signals wait for `throwIfInterrupted`, because there is work to save.
void deferInterrupts();
bool wasInterrupted();
void throwIfInterrupted();

/// Drops the progress and the notes from now on, because another process gives the same ones.
void silenceTerminal();

/// Qt sets the C library's locale, after which other libraries might read and write a decimal comma.
void useDecimalPoint();

/// Prints a line on stderr.
void printNote(std::string_view text);
void printWarning(std::string_view text);

/// A progress line on a terminal, which is erased at the end.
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
