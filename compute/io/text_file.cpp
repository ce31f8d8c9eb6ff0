#include "compute/io/text_file.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>

#include "compute/core/errors.hpp"
#include "compute/core/text.hpp"
#include "compute/io/file_cache.hpp"
#include "compute/io/image/png.hpp"

namespace warpglass {
namespace {

[[noreturn]] void refuse_as_unreadable(const std::string& path) {
  throw InputError({path}, "", "could not be read: " + std::generic_category().message(errno));
}

void require_size(const std::string& path, const char* what, std::size_t bytes, std::size_t max_bytes) {
  if (bytes > max_bytes) {
    throw InputError({path}, "",
                     what + (" may have at most " + with_prefix(static_cast<double>(max_bytes), "B")));
  }
}

constexpr std::string_view utf8_mark = "\xef\xbb\xbf";

/// The UTF-16 encoding that a byte order mark names, or null. Windows editors call it "Unicode".
const char* utf16_encoding_of(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") ? "UTF-16LE" : (bytes.starts_with("\xfe\xff") ? "UTF-16BE" : nullptr);
}

std::string converted(std::string bytes, const char* from_encoding, const char* to_encoding,
                      const std::string& path) {
  std::string text(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv_t converter = iconv_open(to_encoding, from_encoding);
  if (reinterpret_cast<std::intptr_t>(converter) != -1) {
    iconv(converter, &from, &unread, &to, &room);
    iconv_close(converter);
  }
  if (unread != 0) {
    throw InputError({path}, "", "this UTF-16 text could not be decoded; save it as UTF-8");
  }
  text.resize(text.size() - room);
  return text;
}

}  // namespace

std::string read_undecoded_text(const std::string& path, const char* what, std::size_t max_bytes) {
  InputLog::note(path);
  errno = 0;
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  std::array<char, 65536> block{};
  while (file && bytes.size() <= max_bytes && !has_png_signature(bytes)) {
    file.read(block.data(), block.size());
    bytes.append(block.data(), file.gcount());
  }
  if (!file.is_open() || file.bad()) {
    refuse_as_unreadable(path);
  }
  require_size(path, what, bytes.size(), max_bytes);
  return bytes;
}

std::string decode_text(std::string bytes, const std::string& path) {
  if (const char* encoding = utf16_encoding_of(bytes)) {
    bytes = converted(std::move(bytes), encoding, "UTF-8", path);
  }
  bytes.erase(0, bytes.starts_with(utf8_mark) ? utf8_mark.size() : 0);
  return bytes;
}

std::string encode_text_like(std::string_view original, const std::string& text, const std::string& path) {
  if (const char* encoding = utf16_encoding_of(original)) {
    return converted(std::string(utf8_mark) + text, "UTF-8", encoding, path);
  }
  return original.starts_with(utf8_mark) ? std::string(utf8_mark) + text : text;
}

std::string read_text_file(const std::string& path, const char* what, std::size_t max_bytes) {
  return decode_text(read_undecoded_text(path, what, max_bytes), path);
}

std::string read_text_lines(const std::string& path, const char* what, std::size_t max_bytes) {
  std::string text = read_text_file(path, what, max_bytes);
  if (text.find('\n') == std::string::npos) {
    std::replace(text.begin(), text.end(), '\r', '\n');
  }
  return text;
}

std::string read_bytes(const std::string& path, const char* what, std::size_t max_bytes) {
  const std::uintmax_t size = size_of_input(path);
  require_size(path, what, size, max_bytes);
  std::string bytes(size, '\0');
  errno = 0;
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    refuse_as_unreadable(path);
  }
  return bytes;
}

}  // namespace warpglass
