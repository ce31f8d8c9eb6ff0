#pragma once

#include <csignal>
#include <optional>
#include <string>
#include <vector>

namespace warpglass::lab::profiler {

/// A program that runs with this process's input and output, and dies with this thread.
class ChildProcess {
 public:
  /// `settings` are NAME=VALUE, beyond this process's environment. Throws InputError if it cannot start.
  ChildProcess(const std::vector<std::string>& command, std::vector<std::string> settings);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  int id() const { return id_; }

  /// The status as waitpid gives it, once the program has ended. It never waits.
  std::optional<int> status();

 private:
  int id_ = 0;
  std::optional<int> status_;
};

/// Catches SIGINT, SIGTERM and SIGHUP while it lives, unless they are ignored.
class SignalCatcher {
 public:
  struct Caught {
    int signal = 0;
    bool is_from_terminal = false;  ///< If so, the child got it too.
  };

  SignalCatcher();
  SignalCatcher(const SignalCatcher&) = delete;
  SignalCatcher& operator=(const SignalCatcher&) = delete;
  ~SignalCatcher();

  /// The last signal since the previous call.
  static std::optional<Caught> take();

 private:
  std::vector<std::pair<int, struct sigaction>> before_;
};

}  // namespace warpglass::lab::profiler
