#include "compute/io/model/gltf_primitive.hpp"

#include <draco/compression/decode.h>
#include <fmt/format.h>

#include <numeric>

#include "compute/io/model/gltf_accessor.hpp"

namespace warpglass {
namespace {

class PrimitiveReader {
 public:
  using Json = nlohmann::json;

  PrimitiveReader(const GltfDocument& document, const Json& primitive, std::string name)
      : document_(document), primitive_(primitive), name_(std::move(name)) {}

  Mesh read() {
    decompress();
    Mesh mesh;
    mesh.vertices = vectors<double>(attribute("POSITION", {"VEC3"}));
    vertex_count_ = mesh.vertices.size();
    mesh.normals = vectors<float>(attribute("NORMAL", {"VEC3"}));
    mesh.colors = vectors<float>(attribute("COLOR_0", {"VEC3", "VEC4"}));
    const Values uvs = attribute("TEXCOORD_0", {"VEC2"});
    for (std::size_t i = 0; i < uvs.numbers.size(); i += 2) {
      mesh.uvs.push_back({uvs.numbers[i], 1 - uvs.numbers[i + 1]});
    }
    mesh.triangles = triangles();
    mesh.triangle_uvs = mesh.uvs.empty() ? std::vector<Vec3i>() : mesh.triangles;
    mesh.triangle_normals = mesh.normals.empty() ? std::vector<Vec3i>() : mesh.triangles;
    return mesh;
  }

  // Call these after `read`.

  std::vector<VertexExtras> read_extras() const {
    const Values tangents = attribute("TANGENT", {"VEC4", "VEC3"});
    const Values uvs = attribute("TEXCOORD_1", {"VEC2"});
    const Values colors = attribute("COLOR_0", {"VEC3", "VEC4"});
    // Tangents mean nothing without the normals that they were made for.
    const bool has_tangents = tangents.width == 4 && primitive_.at("attributes").contains("NORMAL");
    std::vector<VertexExtras> extras(
        has_tangents || uvs.width == 2 || colors.width == 4 ? vertex_count_.value_or(0) : 0);
    for (std::size_t i = 0; i < extras.size(); ++i) {
      const auto at = [&](const Values& values, std::size_t part) {
        const auto number = static_cast<float>(values.numbers[i * values.width + part]);
        return std::isfinite(number) ? number : 0;
      };
      if (has_tangents) {
        extras[i] = {{at(tangents, 0), at(tangents, 1), at(tangents, 2)}, at(tangents, 3) < 0 ? -1.0F : 1.0F};
      }
      if (uvs.width == 2) {
        extras[i].second_u = at(uvs, 0);
        extras[i].second_v = at(uvs, 1);
      }
      extras[i].alpha = colors.width == 4 ? clamped(at(colors, 3), 0.0F, 1.0F) : 1;
    }
    return extras;
  }

  std::vector<JointWeight> read_joint_weights() const {
    constexpr std::size_t joints_in_set = 4;
    std::vector<JointWeight> all;
    for (int set = 0; primitive_.at("attributes").contains(fmt::format("JOINTS_{}", set)); ++set) {
      const Values joints = attribute(fmt::format("JOINTS_{}", set), {"VEC4"});
      const Values weights = attribute(fmt::format("WEIGHTS_{}", set), {"VEC4"});
      for (std::size_t i = 0; i < weights.numbers.size(); ++i) {
        if (weights.numbers[i] > 0) {
          all.push_back({static_cast<int>(i / joints_in_set),
                         static_cast<int>(clamped(joints.numbers[i], 0.0, 1e9)), weights.numbers[i]});
        }
      }
    }
    return all;
  }

 private:
  static constexpr const char* draco_extension = "KHR_draco_mesh_compression";

  /// An accessor's items, each of `width` numbers.
  struct Values {
    std::size_t width = 1;
    std::vector<double> numbers;
  };

  template <class T>
  static std::vector<Vector3<T>> vectors(const Values& values) {
    std::vector<Vector3<T>> all(values.numbers.size() / values.width);
    for (std::size_t i = 0; i < all.size(); ++i) {
      const double* item = &values.numbers[i * values.width];
      all[i] = Vec3d{item[0], item[1], item[2]}.as<T>();
    }
    return all;
  }

  void decompress() {
    if (!GltfDocument::member(primitive_, "extensions").contains(draco_extension)) {
      return;
    }
    const std::string_view bytes =
        document_.buffer_view(primitive_.at("extensions").at(draco_extension).at("bufferView"));
    draco::DecoderBuffer buffer;
    buffer.Init(bytes.data(), bytes.size());
    auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!decoded.ok()) {
      document_.fail(
          fmt::format("{}: its Draco data cannot be decoded: {}", name_, decoded.status().error_msg()));
    }
    compressed_ = std::move(decoded).value();
  }

  std::vector<double> read_compressed(const Json& id, std::size_t width) const {
    const int slot = compressed_->GetAttributeIdByUniqueId(id.get<std::uint32_t>());
    if (slot < 0) {
      document_.fail(fmt::format("{}: its Draco data has no attribute {}", name_, id.dump()));
    }
    draco::PointAttribute& attribute = *compressed_->attribute(slot);
    attribute.set_normalized(false);  // the accessor decides
    std::vector<double> numbers(width * compressed_->num_points());
    for (draco::PointIndex point(0); point < compressed_->num_points(); ++point) {
      attribute.ConvertValue(attribute.mapped_index(point), static_cast<std::int8_t>(width),
                             &numbers[width * point.value()]);
    }
    return numbers;
  }

  /// Reads a vertex attribute, or nothing if the primitive lacks it. `types` are those that its accessor may
  /// have.
  Values attribute(const std::string& name, std::initializer_list<std::string_view> types) const {
    if (!primitive_.at("attributes").contains(name)) {
      return {};
    }
    const Json& index = primitive_.at("attributes").at(name);
    const Json& accessor = document_.item("accessors", index);
    const std::string type = accessor.at("type");
    const std::string mismatch = fmt::format("{}: its {} has the wrong type or count", name_, name);
    if (std::find(types.begin(), types.end(), type) == types.end()) {
      document_.fail(mismatch);
    }
    Values values{static_cast<std::size_t>(type.back() - '0')};
    const Json& packed = GltfDocument::member(
        GltfDocument::member(GltfDocument::member(primitive_, "extensions"), draco_extension), "attributes");
    values.numbers = packed.contains(name) ? read_compressed(packed.at(name), values.width)
                                           : read_accessor(document_, index, values.width);
    if (vertex_count_ && values.numbers.size() != *vertex_count_ * values.width) {
      document_.fail(mismatch);
    }
    if (name == "COLOR_0" || name.starts_with("WEIGHTS_") || accessor.value("normalized", false)) {
      normalize_components(document_, accessor, values.numbers);
    }
    return values;
  }

  std::vector<double> indices() const {
    std::vector<double> all;
    if (compressed_) {
      for (draco::FaceIndex face(0); face < compressed_->num_faces(); ++face) {
        for (const draco::PointIndex& corner : compressed_->face(face)) {
          all.push_back(corner.value());
        }
      }
    } else if (primitive_.contains("indices")) {
      if (document_.item("accessors", primitive_.at("indices")).at("type") != "SCALAR") {
        document_.fail(fmt::format("{}: its indices are not of the type SCALAR", name_));
      }
      all = read_accessor(document_, primitive_.at("indices"), 1);
    } else {
      all.resize(*vertex_count_);
      std::iota(all.begin(), all.end(), 0.0);
    }
    return all;
  }

  std::vector<Vec3i> triangles() const {
    enum Mode : std::uint8_t { list = 4, strip, fan };
    const int mode = compressed_ ? int{list} : primitive_.value("mode", int{list});
    const std::vector<double> corners = indices();
    if (corners.size() < 3 || mode > fan || (mode == list && corners.size() % 3 != 0)) {
      document_.fail(
          fmt::format("{}: {} corners do not make triangles in mode {}", name_, corners.size(), mode));
    }
    const auto at = [&](std::size_t corner) {
      if (!(corners[corner] >= 0 && corners[corner] < static_cast<double>(*vertex_count_))) {
        document_.fail(fmt::format("{}: a triangle names vertex {}, and there are {}", name_, corners[corner],
                                   *vertex_count_));
      }
      return static_cast<int>(corners[corner]);
    };
    std::vector<Vec3i> all;
    for (std::size_t i = 0; i + 2 < corners.size(); i += mode == list ? 3 : 1) {
      const std::size_t swap = mode == strip ? i % 2 : 0;  // every other triangle of a strip runs backwards
      all.push_back({at(mode == fan ? 0 : i + swap), at(i + 1 - swap), at(i + 2)});
    }
    return all;
  }

  const GltfDocument& document_;
  const Json& primitive_;
  std::string name_;
  std::unique_ptr<draco::Mesh> compressed_;
  std::optional<std::size_t> vertex_count_;
};

}  // namespace

GltfPrimitive read_gltf_primitive(const GltfDocument& document, const nlohmann::json& primitive,
                                  const std::string& name, bool is_skinned) {
  PrimitiveReader reader(document, primitive, name);
  return {reader.read(), reader.read_extras(),
          is_skinned ? reader.read_joint_weights() : std::vector<JointWeight>()};
}

}  // namespace warpglass
