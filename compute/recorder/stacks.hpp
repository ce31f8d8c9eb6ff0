#pragma once

#include <array>
#include <cstdint>

#include "compute/recorder/records.hpp"

namespace warpglass::recorder {

/// A thread's return addresses, innermost first.
struct Backtrace {
  std::array<void*, 48> addresses;
  int depth = 0;

  /// Unwinds this thread. A signal handler may call it.
  void capture();
};

struct KnownStack {
  std::uint32_t number = 0;  ///< 0 once there are too many stacks.
  std::uint64_t visits = 0;
};

/// Numbers a stack, and sends it the first time.
KnownStack intern(const Backtrace& stack);

/// This thread's Python traceback, as text.
struct ScriptTraceback {
  std::array<char, 6000> text;
  std::size_t bytes = 0;

  /// It stays empty outside Python. `scratch` is a file of this thread's. A signal handler may call it.
  void capture(int scratch);

  /// The innermost line that is not in Python's library or an installed package. Its file is 0 if none is.
  ScriptLine user_line() const;
};

/// Whether the process is a Python interpreter.
bool runs_python();

}  // namespace warpglass::recorder
