#include "compute/io/mesh_bytes.hpp"

#include <fmt/format.h>

#include <cstring>
#include <fstream>

#include "compute/core/text.hpp"
#include "compute/io/file_cache.hpp"
#include "compute/io/text_file.hpp"

namespace warpglass {

/// A binary STL may start with anything, even with "solid" or a byte order mark, so its length tells.
std::optional<std::string> binary_stl_bytes(const std::string& path) {
  constexpr std::size_t header = 84;
  constexpr std::size_t facet = 50;
  const std::uintmax_t size = size_of_input(path);
  std::ifstream file(path, std::ios::binary);
  std::string bytes(header, '\0');
  if (!file.read(bytes.data(), header)) {
    return std::nullopt;
  }
  std::uint32_t facets = 0;
  std::memcpy(&facets, &bytes[header - sizeof(facets)], sizeof(facets));
  const std::size_t expected = header + facet * facets;
  const bool utf16 = bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
  if (size != expected && (bytes.back() != '\0' || utf16)) {
    return std::nullopt;
  }
  if (size < expected) {
    throw InputError({path}, "",
                     fmt::format("it is cut short: its {} triangles need {} bytes, and it has {}", facets,
                                 expected, size));
  }
  bytes.resize(expected);
  file.read(&bytes[header], static_cast<std::streamsize>(expected - header));
  return bytes;
}

std::string lower_case_mesh_text(const std::string& path, std::size_t most_bytes) {
  return lower_case(read_text_lines(path, "a mesh", most_bytes)) + "\n";
}

}  // namespace warpglass
