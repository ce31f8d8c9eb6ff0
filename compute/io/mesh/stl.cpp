// STL, as text or binary. Facets' normals are ignored: they are often wrong, and at best repeat the winding.

#include <fmt/format.h>

#include <cstring>
#include <fstream>
#include <utility>

#include "compute/core/graphics/color.hpp"
#include "compute/io/file_cache.hpp"
#include "compute/io/mesh/formats.hpp"
#include "compute/io/text_file.hpp"
#include "compute/io/words.hpp"

namespace warpglass {
namespace {

constexpr std::size_t stl_header_bytes = 84;
constexpr std::size_t stl_facet_bytes = 50;

template <class T>
T stored_at(std::string_view bytes, std::size_t offset) {
  T value{};
  std::memcpy(&value, &bytes[offset], sizeof(T));
  return value;
}

/// Returns nothing for text. A binary STL may start with anything, even with "solid", so its length decides.
std::optional<std::size_t> binary_facet_count(const std::string& path) {
  const std::uintmax_t size = size_of_input(path);
  std::string header(stl_header_bytes, '\0');
  if (!std::ifstream(path, std::ios::binary).read(header.data(), stl_header_bytes)) {
    return std::nullopt;
  }
  const std::size_t facets = stored_at<std::uint32_t>(header, stl_header_bytes - 4);
  const std::size_t expected = stl_header_bytes + stl_facet_bytes * facets;
  const bool utf16 = header.starts_with("\xff\xfe") || header.starts_with("\xfe\xff");
  if (size != expected && (header.back() != '\0' || utf16)) {
    return std::nullopt;
  }
  if (size < expected) {
    throw InputError({path}, "",
                     fmt::format("it is cut short: its {} triangles need {} bytes, and it has {}", facets,
                                 expected, size));
  }
  return facets;
}

/// Makes a triangle of the last three vertices.
void add_facet(Mesh& mesh, int line) {
  const auto first = static_cast<int>(mesh.vertices.size()) - 3;
  mesh.triangles.push_back({first, first + 1, first + 2});
  mesh.labels.push_back({std::ssize(mesh.triangles), line});
}

/// A facet's last word holds five bits each of blue, green and red if its top bit is set. A header that has
/// "COLOR=" gives the other facets' colour, and puts red first.
void read_facet_colors(std::string_view bytes, Mesh& mesh) {
  const auto linear = [](Vec3i levels, float white) {
    const Vec3 color = levels.as<float>() / white;
    return Vec3{linear_from_srgb(color.x), linear_from_srgb(color.y), linear_from_srgb(color.z)};
  };
  const std::size_t key = bytes.substr(0, stl_header_bytes - 8).find("COLOR=");
  const bool has_key = key != std::string_view::npos;
  const Vec3 default_value = has_key ? linear(stored_at<Vector3<std::uint8_t>>(bytes, key + 6).as<int>(), 255)
                                     : linear({3, 3, 3}, 5);
  for (std::size_t facet = 0; facet < mesh.triangles.size(); ++facet) {
    const int word = stored_at<std::uint16_t>(bytes, stl_header_bytes + stl_facet_bytes * (facet + 1) - 2);
    if (word >> 15 != 0) {
      const Vec3i levels{word & 31, word >> 5 & 31, word >> 10 & 31};
      mesh.triangle_colors.resize(mesh.triangles.size(), default_value);
      mesh.triangle_colors[facet] = linear(has_key ? levels : Vec3i{levels.z, levels.y, levels.x}, 31);
    }
  }
}

void read_binary_stl(std::size_t facets, NonFinite non_finite, Mesh& mesh) {
  const std::string bytes = read_bytes(mesh.source, "a mesh", max_mesh_file_bytes);
  facets = std::min(facets, (std::max(bytes.size(), stl_header_bytes) - stl_header_bytes) / stl_facet_bytes);
  mesh.vertices.reserve(3 * facets);
  for (std::size_t facet = 0; facet < facets; ++facet) {
    const auto corners =
        stored_at<std::array<Vec3, 3>>(bytes, stl_header_bytes + stl_facet_bytes * facet + sizeof(Vec3));
    for (const Vec3 corner : corners) {
      if (non_finite == NonFinite::refuse && !(length(corner.as<double>()) < 1e30)) {
        throw InputError({mesh.source}, "", fmt::format("face {}: a coordinate must be finite", facet + 1));
      }
      mesh.vertices.push_back(corner.as<double>());
    }
    add_facet(mesh, 0);
  }
  read_facet_colors(bytes, mesh);
}

void read_text_stl(NonFinite non_finite, Mesh& mesh) {
  const std::string text = read_text_lines(mesh.source, "a mesh", max_mesh_file_bytes);
  std::size_t corners = 0;
  int line = 0;
  bool has_ended = false;
  const auto fail = [&](const char* cause) { throw InputError({mesh.source, line}, "", cause); };
  const auto coordinate = [&](std::string_view& words) {
    const auto number = number_in<double>(take_word(words));
    if (!number || (non_finite == NonFinite::refuse && !(std::abs(*number) < 1e30))) {
      fail(number ? "a coordinate must be finite" : "a vertex needs three numbers");
    }
    return *number;
  };

  // Some exporters put a whole facet on one line, so keywords are looked for in every word but a solid's
  // name.
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view words = take_line(rest);
    ++line;
    for (std::string_view word = take_word(words); !word.empty(); word = take_word(words)) {
      const std::string keyword = lower_case(word);
      if (keyword == "vertex") {
        mesh.vertices.push_back({coordinate(words), coordinate(words), coordinate(words)});
        has_ended = false;
        ++corners;
      } else if (keyword == "endfacet") {
        std::exchange(corners, 0) == 3 ? add_facet(mesh, line) : fail("a facet needs three vertices");
      } else if (keyword == "solid" || keyword.starts_with("endsolid") || keyword == "end") {
        has_ended = keyword != "solid";
        break;
      }
    }
  }
  if (!has_ended || corners > 0) {
    fail("it is cut short, or is not an STL file: endsolid is missing");
  }
}

}  // namespace

Mesh read_stl(const std::string& path, NonFinite non_finite) {
  Mesh mesh{.source = path};
  if (const auto facets = binary_facet_count(path)) {
    read_binary_stl(*facets, non_finite, mesh);
  } else {
    read_text_stl(non_finite, mesh);
  }
  return mesh;
}

}  // namespace warpglass
