#pragma once

#include <string>
#include <string_view>

namespace warpglass {

/// A file's text in UTF-8, without a byte order mark. Of a PNG, only the start is read.
/// Throws InputError if it cannot be read or is too large; `what` is as in "a scene".
std::string read_text_file(const std::string& path, const char* what, std::size_t most_bytes);

/// The two halves of `read_text_file`.
std::string read_undecoded_text(const std::string& path, const char* what, std::size_t most_bytes);
std::string decode_text(std::string bytes, const std::string& path);

/// The text in the encoding of a file's original bytes, with their byte order mark.
std::string encode_text_like(std::string_view original, const std::string& text, const std::string& path);

/// As `read_text_file`, for a format of lines, which an old Mac ends with carriage returns alone.
std::string read_text_lines(const std::string& path, const char* what, std::size_t most_bytes);

/// A file as it is, with the same refusals.
std::string read_bytes(const std::string& path, const char* what, std::size_t most_bytes);

}  // namespace warpglass
