#pragma once

// The source of the lab's variants is built into the program, so what is shown is what runs.

#include <string>
#include <string_view>
#include <vector>

namespace warpglass::lab {

struct EmbeddedFile {
  std::string_view path;  ///< The path from the project's root.
  std::string_view text;
};

const std::vector<EmbeddedFile>& embedded_files();

/// "FILE" for a whole file, or "FILE:NAME" for one function or class in it, with its comment. FILE is the end
/// of a path. Throws std::logic_error if there is no such thing.
std::string excerpt(std::string_view source);

}  // namespace warpglass::lab
