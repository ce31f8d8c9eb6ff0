#pragma once

#include <string>
#include <string_view>

namespace warpglass {

/// A file's text in UTF-8, without a byte order mark. Of a PNG, only the start is read.
/// Throws InputError if it cannot be read or is too large; `what` is as in "a scene".
std::string read_text_file(const std::string& path, const char* what, std::size_t max_bytes);

/// `read_text_file` in two steps: reading, and decoding.
std::string read_undecoded_text(const std::string& path, const char* what, std::size_t max_bytes);
std::string decode_text(std::string bytes, const std::string& path);

/// The text in the encoding of a file's original bytes, with their byte order mark.
std::string encode_text_like(std::string_view original, const std::string& text, const std::string& path);

/// As `read_text_file`, but it also turns lone carriage returns into line feeds.
std::string read_text_lines(const std::string& path, const char* what, std::size_t max_bytes);

/// A file's raw bytes, with the same errors as `read_text_file`.
std::string read_bytes(const std::string& path, const char* what, std::size_t max_bytes);

}  // namespace warpglass
