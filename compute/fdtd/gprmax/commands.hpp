#pragma once

#include <string>
#include <vector>

#include "compute/core/errors.hpp"
#include "compute/core/math/vec.hpp"

namespace warpglass::fdtd::gprmax {

/// One line of a gprMax input file, such as "#box: 0 0 0 1 1 1 sand". Its readers throw InputError.
struct Command {
  std::string name;  ///< The name in lower case, without its # and its colon.
  std::string text;
  std::vector<std::string> words;
  SourceLocation place;

  Diagnostic diagnostic(std::string cause) const { return {place, "#" + name, std::move(cause)}; }
  [[noreturn]] void fail(std::string cause) const { throw InputError({diagnostic(std::move(cause))}); }

  /// Requires one of these numbers of words. `usage` says what they are.
  void expect(std::initializer_list<std::size_t> counts, const char* usage) const;
  double number(std::size_t index) const;
  int whole_number(std::size_t index, int minimum, int maximum) const;
  Vec3d vector(std::size_t first) const { return {number(first), number(first + 1), number(first + 2)}; }
  int axis(std::size_t index) const;
};

/// The commands of a file and of those that it includes, in order. A block of Python is one command, with no
/// words.
std::vector<Command> read_commands(const std::string& path);

}  // namespace warpglass::fdtd::gprmax
