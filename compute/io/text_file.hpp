#pragma once

#include <string>

namespace warpglass {

/// A file's text in UTF-8, without a byte order mark. Of a PNG, only the start is read.
/// Throws InputError if it cannot be read or is too large; `what` is as in "a scene".
std::string read_text_file(const std::string& path, const char* what, std::size_t most_bytes);

/// The same for a format of lines, which an old Mac ends with carriage returns alone.
std::string read_text_lines(const std::string& path, const char* what, std::size_t most_bytes);

/// A file as it is, with the same refusals.
std::string read_bytes(const std::string& path, const char* what, std::size_t most_bytes);

}  // namespace warpglass
