#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace warpglass {

/// Where a value came from: a file and line, "--set", or nowhere for a default or a form's edit.
struct SourceLocation {
  std::string source;
  int line = 0;
};

struct Diagnostic {
  SourceLocation place;
  std::string key;
  std::string cause;

  /// "file:line: key: cause", less the parts that are unknown.
  std::string text() const;
};

/// An error that the user can fix by changing the input. Exit status 2.
class InputError : public std::runtime_error {
 public:
  explicit InputError(std::vector<Diagnostic> diagnostics);
  InputError(SourceLocation place, std::string key, std::string cause);

  const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }

 private:
  std::vector<Diagnostic> diagnostics_;
};

/// Valid input failed while it ran, or while its results were written. Exit status 1.
class RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A file could not be written.
class WriteError : public RunError {
 public:
  WriteError(const std::string& path, const std::string& cause)
      : RunError(path + ": could not be written: " + cause) {}
};

/// This computer lacks what the work needs.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The user asked for the work to stop. Exit status 130.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled") {}
};

}  // namespace warpglass
