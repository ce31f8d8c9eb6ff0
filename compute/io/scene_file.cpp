#include "compute/io/scene_file.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>

#include "compute/core/text.hpp"
#include "compute/io/atomic_file.hpp"
#include "compute/io/png.hpp"
#include "compute/io/scene_text.hpp"

namespace warpglass {
namespace {

/// Stops soon after the limit, and at once for a PNG, whose pixels are not needed.
std::string read_bounded(const std::string& path) {
  errno = 0;
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  std::array<char, 65536> block{};
  while (file && bytes.size() <= largest_scene_bytes && !has_png_signature(bytes)) {
    file.read(block.data(), block.size());
    bytes.append(block.data(), file.gcount());
  }
  if (!file.is_open() || file.bad()) {
    throw InputError({path}, "", "could not be read: " + std::generic_category().message(errno));
  }
  if (bytes.size() > largest_scene_bytes) {
    throw InputError({path}, "", "a scene may have at most " + with_prefix(largest_scene_bytes, "B"));
  }
  return bytes;
}

/// Windows editors save "Unicode" as UTF-16 with a byte order mark.
std::string utf8_from_utf16(std::string bytes, const std::string& path) {
  std::string text(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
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

const std::vector<Example>& examples() {
  static const std::vector<Example> all{
#include "examples.inc"
  };
  return all;
}

Scene load_example(const std::string& name) {
  std::vector<std::string> known;
  for (const Example& example : examples()) {
    if (example.name == name) {
      return parse_scene(example.text, name);
    }
    known.push_back(example.name);
  }
  const bool looks_like_a_file = name.find_first_of("./") != std::string::npos;
  throw InputError(
      {name}, "", looks_like_a_file ? "no such file" : "no such file or example. " + suggestion(name, known));
}

Scene load_scene(const std::string& file_or_example) {
  const std::string& path = file_or_example;
  std::error_code error;
  const auto type = std::filesystem::status(path, error).type();
  const bool is_example = std::any_of(examples().begin(), examples().end(),
                                      [&](const Example& example) { return example.name == path; });
  if (type == std::filesystem::file_type::not_found ||
      (type == std::filesystem::file_type::directory && is_example)) {
    return load_example(path);
  }

  std::string text = read_bounded(path);
  if (has_png_signature(text)) {
    text = read_png_scene(path);
  } else if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    text = utf8_from_utf16(std::move(text), path);
  }
  return parse_scene(text, path);
}

void save_scene(const Scene& scene, const std::filesystem::path& path) {
  write_atomically(path, scene_to_toml(scene));
}

}  // namespace warpglass
