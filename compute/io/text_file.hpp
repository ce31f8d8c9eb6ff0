#pragma once

#include <string>

namespace warpglass {

/// A file's text in UTF-8, without a byte order mark. Of a PNG, only the start is read.
/// Throws InputError if it cannot be read or is too large; `what` is as in "a scene".
std::string read_text_file(const std::string& path, const char* what, std::size_t most_bytes);

}  // namespace warpglass
