#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compute/lab/kernel/kernel_file.hpp"

namespace warpglass::lab {

/// Splits the list that `text` starts inside at its top-level commas. It ends at `;` or an unmatched bracket.
std::vector<std::string> split_list(std::string_view text);

/// Evaluates the simple arithmetic that sizes a launch, from the definitions in a source's text. A name takes
/// its nearest definition before the place of use: a macro, an assignment or a dim3.
class SourceConstants {
 public:
  /// `code` has no comments, and must outlive this.
  SourceConstants(std::string_view code, std::size_t place) : code_(code), place_(place) {}

  /// Gives a name, such as "width" or "size.x", a value whatever the source says.
  void define(const std::string& name, double value) { defined_[name] = value; }

  std::optional<double> number(std::string_view expression) const;

  /// A dim3, or a number as its x. Nothing unless each side is 1 or more.
  std::optional<Sides> sides(std::string_view expression) const;

 private:
  class Parser;

  std::vector<std::string> definition_of(const std::string& name) const;

  std::string_view code_;
  std::size_t place_;
  std::map<std::string, double> defined_;
  mutable int steps_ = 0;  ///< Bounds the work on definitions that refer to each other.
};

}  // namespace warpglass::lab
