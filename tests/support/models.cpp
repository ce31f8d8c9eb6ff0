#include "tests/support/models.hpp"

#include <fmt/format.h>
#include <png.h>

#include <algorithm>

#include "compute/io/model/vertices.hpp"

namespace warpglass::test {
namespace {

template <class T>
void append(std::string& bytes, std::initializer_list<T> values, std::endian order = std::endian::little) {
  for (const T value : values) {
    auto raw = std::bit_cast<std::array<char, sizeof(T)>>(value);
    if (order != std::endian::native) {
      std::reverse(raw.begin(), raw.end());
    }
    bytes.append(raw.begin(), raw.end());
  }
}

}  // namespace

ModelMesh ball_mesh(int cuts) {
  ModelMesh mesh;
  for (int face = 0; face < 8; ++face) {
    const Vec3i signs{face & 1 ? -1 : 1, face & 2 ? -1 : 1, face & 4 ? -1 : 1};
    const auto vertex = [&](int i, int j) {
      mesh.vertices.push_back({normalized((signs * Vec3i{i, j, cuts - i - j}).as<float>())});
      return static_cast<int>(mesh.vertices.size()) - 1;
    };
    const auto add = [&](Vec3i corners) {
      mesh.triangles.push_back(signs.x * signs.y * signs.z > 0 ? corners
                                                               : Vec3i{corners.x, corners.z, corners.y});
    };
    for (int i = 0; i < cuts; ++i) {
      for (int j = 0; i + j < cuts; ++j) {
        add({vertex(i, j), vertex(i + 1, j), vertex(i, j + 1)});
        if (i + j + 1 < cuts) {
          add({vertex(i + 1, j), vertex(i + 1, j + 1), vertex(i, j + 1)});
        }
      }
    }
  }
  merge_equal_vertices(mesh);
  return mesh;
}

std::string binary_ply(const ModelMesh& mesh, std::endian order) {
  std::string bytes = fmt::format(
      "ply\nformat binary_{}_endian 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty "
      "float z\n"
      "element face {}\nproperty list uchar int vertex_indices\nend_header\n",
      order == std::endian::big ? "big" : "little", mesh.vertices.size(), mesh.triangles.size());
  for (const ModelVertex& vertex : mesh.vertices) {
    append(bytes, {vertex.position.x, vertex.position.y, vertex.position.z}, order);
  }
  for (const Vec3i corners : mesh.triangles) {
    append(bytes += '\3', {corners.x, corners.y, corners.z}, order);
  }
  return bytes;
}

std::string binary_stl(const ModelMesh& mesh) {
  std::string bytes = fmt::format("{:80}", "solid, though it is binary");
  append(bytes, {static_cast<int>(mesh.triangles.size())});
  for (const Vec3i corners : mesh.triangles) {
    bytes.append(sizeof(Vec3), '\0');
    for (int corner = 0; corner < 3; ++corner) {
      const Vec3 position = mesh.vertices[corners[corner]].position;
      append(bytes, {position.x, position.y, position.z});
    }
    bytes.append(2, '\0');
  }
  return bytes;
}

std::string square_glb(const std::string& members) {
  std::string data;
  append<float>(data, {-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0, 0, 1, 1, 1, 1, 0, 0, 0});
  append<std::uint16_t>(data, {0, 1, 2, 0, 2, 3});
  std::string json = R"({"asset": {"version": "2.0"}, "buffers": [{"byteLength": 92}],
"bufferViews": [{"buffer": 0, "byteLength": 80}, {"buffer": 0, "byteOffset": 80, "byteLength": 12}],
"accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
  {"bufferView": 0, "byteOffset": 48, "componentType": 5126, "count": 4, "type": "VEC2"},
  {"bufferView": 1, "componentType": 5123, "count": 6, "type": "SCALAR"}],
"meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "material": 0}]}],)" +
                     members + "}";
  json.append(3 - (json.size() + 3) % 4, ' ');
  std::string bytes = "glTF";
  append(bytes, {2, static_cast<int>(28 + json.size() + data.size()), static_cast<int>(json.size())});
  append(bytes += "JSON" + json, {static_cast<int>(data.size())});
  return bytes.append("BIN", 4) + data;
}

std::string write_quarters_png(const ScratchFolder& folder, const std::string& name) {
  std::filesystem::create_directories(std::filesystem::path(folder / name).parent_path());
  const std::array<Rgba, 4> pixels{{{255, 0, 0}, {0, 255, 0}, {0, 0, 255}, {255, 255, 255, 0}}};
  png_image image{.version = PNG_IMAGE_VERSION, .width = 2, .height = 2, .format = PNG_FORMAT_RGBA};
  png_image_write_to_file(&image, (folder / name).c_str(), 0, pixels.data(), 0, nullptr);
  return folder / name;
}

}  // namespace warpglass::test
