// PLY, as text or as binary in either byte order.

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <map>
#include <numeric>

#include "compute/core/graphics/color.hpp"
#include "compute/io/mesh/formats.hpp"
#include "compute/io/text_file.hpp"
#include "compute/io/words.hpp"

namespace warpglass {
namespace {

enum class PlyType : std::uint8_t { int8, uint8, int16, uint16, int32, uint32, float32, float64 };

/// What a vertex's property means.
enum class PlyRole : std::uint8_t { x, y, z, nx, ny, nz, u, v, red, green, blue, other };

struct PlyProperty {
  std::string name;
  PlyType type;
  std::optional<PlyType> count_type;  ///< For a list.
  PlyRole role = PlyRole::other;
};

struct PlyElement {
  std::string name;
  std::int64_t count;
  std::vector<PlyProperty> properties;

  bool has(PlyRole role) const {
    return std::any_of(properties.begin(), properties.end(),
                       [&](const PlyProperty& each) { return each.role == role; });
  }
};

PlyRole role_of(std::string_view name) {
  using enum PlyRole;
  static const std::map<std::string_view, PlyRole> roles{{"x", x},
                                                         {"y", y},
                                                         {"z", z},
                                                         {"nx", nx},
                                                         {"ny", ny},
                                                         {"nz", nz},
                                                         {"u", u},
                                                         {"v", v},
                                                         {"s", u},
                                                         {"t", v},
                                                         {"texture_u", u},
                                                         {"texture_v", v},
                                                         {"red", red},
                                                         {"green", green},
                                                         {"blue", blue},
                                                         {"r", red},
                                                         {"g", green},
                                                         {"b", blue},
                                                         {"diffuse_red", red},
                                                         {"diffuse_green", green},
                                                         {"diffuse_blue", blue}};
  const auto found = roles.find(name);
  return found == roles.end() ? other : found->second;
}

/// The numbers of one record, by their roles.
struct PlyValues {
  std::array<float, static_cast<int>(PlyRole::other) + 1> values{};

  float& operator[](PlyRole role) { return values.at(static_cast<int>(role)); }

  Vec3 color() {
    return {linear_from_srgb((*this)[PlyRole::red]), linear_from_srgb((*this)[PlyRole::green]),
            linear_from_srgb((*this)[PlyRole::blue])};
  }
};

class PlyReader {
 public:
  PlyReader(const std::string& path, NonFinite non_finite)
      : path_(path),
        non_finite_(non_finite),
        bytes_(read_bytes(path, "a mesh", max_mesh_file_bytes)),
        mesh_{.source = path} {
    if (!lower_case(bytes_.substr(0, 3)).starts_with("ply") || bytes_.find('\n') == std::string::npos) {
      bytes_ = read_text_lines(path, "a mesh", max_mesh_file_bytes);
    }
    rest_ = bytes_;
  }

  Mesh read() {
    read_header();
    for (const PlyElement& element : elements_) {
      read_element(element);
    }
    if (!is_text_ ? rest_.size() > 2 : !trimmed(rest_).empty()) {
      throw InputError({path_}, "", "it has more data than its header declares");
    }
    bytes_ = std::string();
    add_faces();
    return std::move(mesh_);
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    const std::string_view before =
        std::string_view(bytes_).substr(0, std::max<std::size_t>(bytes_.size() - rest_.size(), 1) - 1);
    const auto line = static_cast<int>(1 + std::count(before.begin(), before.end(), '\n'));
    throw InputError({path_, is_text_ || element_ == nullptr ? line : 0}, "",
                     element_ == nullptr ? cause
                                         : fmt::format("{} {} of {}: {}", element_->name, record_ + 1,
                                                       element_->count, cause));
  }

  PlyType type_named(std::string_view word) const {
    constexpr std::array names{"char", "uchar", "short", "ushort", "int",   "uint",   "float",   "double",
                               "int8", "uint8", "int16", "uint16", "int32", "uint32", "float32", "float64"};
    const auto* found = std::find(names.begin(), names.end(), word);
    if (found == names.end()) {
      fail(in_quotes(word) + " is not one of PLY's types");
    }
    return static_cast<PlyType>((found - names.begin()) % (names.size() / 2));
  }

  void read_header() {
    if (std::string_view first = take_line(rest_); lower_case(take_word(first)) != "ply") {
      fail("a PLY file starts with the word ply");
    }
    std::string format;
    for (std::string keyword; keyword != "end_header";) {
      if (rest_.empty()) {
        fail("it is cut short: end_header is missing");
      }
      std::string_view original = take_line(rest_);
      const std::string line = lower_case(original);
      std::string_view words = line;
      keyword = take_word(words);
      if (keyword == "format") {
        format = take_word(words);
      } else if (keyword == "element") {
        declare_element(words);
      } else if (keyword == "property") {
        declare_property(words);
      } else if (keyword == "comment" && take_word(words) == "texturefile") {
        mesh_.texture_file = trimmed(original.substr(original.size() - words.size()));
      }
    }
    is_text_ = format == "ascii";
    swaps_ = (format == "binary_big_endian") != (std::endian::native == std::endian::big);
    if (!is_text_ && format != "binary_big_endian" && format != "binary_little_endian") {
      fail("the format must be ascii, binary_little_endian or binary_big_endian");
    }
  }

  void declare_element(std::string_view words) {
    const std::string name(take_word(words));
    const auto count = number_in<int>(take_word(words));
    if (!count || count < 0) {
      fail("an element needs a name and a count");
    }
    elements_.push_back({name, *count});
  }

  void declare_property(std::string_view words) {
    if (elements_.empty()) {
      fail("a property must follow its element");
    }
    const std::string_view first = take_word(words);
    const auto count_type = first == "list" ? std::optional(type_named(take_word(words))) : std::nullopt;
    const PlyType type = type_named(count_type ? take_word(words) : first);
    const std::string_view name = take_word(words);
    elements_.back().properties.push_back(
        {std::string(name), type, count_type, count_type ? PlyRole::other : role_of(name)});
  }

  template <class T>
  double take_binary() {
    std::array<char, sizeof(T)> raw{};
    if (rest_.size() < sizeof(T)) {
      fail("the file is cut short");
    }
    std::copy_n(rest_.begin(), sizeof(T), raw.begin());
    rest_.remove_prefix(sizeof(T));
    if (swaps_) {
      std::reverse(raw.begin(), raw.end());
    }
    return std::bit_cast<T>(raw);
  }

  double take(PlyType type) {
    if (is_text_) {
      const std::string_view word = take_word(rest_);
      const auto number = number_in<double>(word);
      if (!number) {
        fail(word.empty() ? "the file is cut short" : in_quotes(word) + " is not a number");
      }
      return *number;
    }
    switch (type) {
      case PlyType::int8:
        return take_binary<std::int8_t>();
      case PlyType::uint8:
        return take_binary<std::uint8_t>();
      case PlyType::int16:
        return take_binary<std::int16_t>();
      case PlyType::uint16:
        return take_binary<std::uint16_t>();
      case PlyType::int32:
        return take_binary<std::int32_t>();
      case PlyType::uint32:
        return take_binary<std::uint32_t>();
      case PlyType::float32:
        return take_binary<float>();
      default:
        return take_binary<double>();
    }
  }

  /// What an element's records hold, looked up once for all of them.
  struct Attributes {
    bool is_vertex;
    bool has_normal;
    bool has_uv;
    bool has_color;
  };

  void read_element(const PlyElement& element) {
    // Check the count before allocating: each number takes at least a byte.
    if (element.count * std::ssize(element.properties) > std::ssize(rest_)) {
      throw InputError(
          {path_}, "",
          fmt::format("it is cut short: its header declares {} of the element {}, and {} bytes are left",
                      element.count, element.name, rest_.size()));
    }
    if (element.name == "vertex" &&
        !(element.has(PlyRole::x) && element.has(PlyRole::y) && element.has(PlyRole::z))) {
      throw InputError({path_}, "", "its vertices need the properties x, y and z");
    }
    if (element.count > 0 && element.name != "vertex" && element.name != "face" &&
        element.name != "tristrips") {
      mesh_.note("ignored the elements called " + in_quotes(element.name));
    }
    if (element.name == "vertex" && !mesh_.vertices.empty()) {
      throw InputError({path_}, "", "its header declares the element vertex twice");
    }
    element_ = &element;
    const Attributes attributes{element.name == "vertex", element.has(PlyRole::nx), element.has(PlyRole::u),
                                element.has(PlyRole::red)};
    for (record_ = 0; record_ < element.count && !element.properties.empty(); ++record_) {
      read_record(element, attributes);
    }
  }

  void read_record(const PlyElement& element, Attributes attributes) {
    using enum PlyRole;
    PlyValues values;
    Vec3d position;
    for (const PlyProperty& property : element.properties) {
      if (property.count_type) {
        read_list(property);
        continue;
      }
      double number = take(property.type);
      if (property.role <= z) {
        position[static_cast<int>(property.role)] = number;
      } else if (property.role >= red && property.type < PlyType::float32) {
        number /= property.type == PlyType::uint16 ? 65535 : 255;
      }
      values[property.role] = static_cast<float>(number);
    }
    if (attributes.has_color && (attributes.is_vertex || element.name == "face")) {
      (attributes.is_vertex ? mesh_.colors : face_colors_).push_back(values.color());
    }
    if (!attributes.is_vertex) {
      return;
    }
    if (non_finite_ == NonFinite::refuse && !(length(position) < 1e30)) {
      fail("its coordinates must be finite");
    }
    mesh_.vertices.push_back(position);
    if (attributes.has_normal) {
      mesh_.normals.push_back({values[nx], values[ny], values[nz]});
    }
    if (attributes.has_uv) {
      mesh_.uvs.push_back({values[u], values[v]});
    }
  }

  void read_list(const PlyProperty& property) {
    const double length = take(*property.count_type);
    const bool is_strip = element_->name == "tristrips";
    const bool is_face = element_->name == "face" && property.name.starts_with("vertex_ind");
    if (!(length >= 0 && length <= static_cast<double>(is_face ? max_polygon_corners : rest_.size()))) {
      fail(fmt::format("a list cannot have {} items", length));
    }
    const std::size_t start = corners_.size();
    for (auto left = static_cast<std::int64_t>(length); left > 0; --left) {
      const double number = take(property.type);
      if (is_face || is_strip) {
        corners_.push_back(is_strip && number == -1 ? -1 : vertex_named(number));
      } else if (property.name == "texcoord") {
        corner_uvs_.push_back(static_cast<float>(number));
      }
    }
    if (is_strip) {
      unroll_strip(start);
    } else if (is_face) {
      face_sizes_.push_back(static_cast<int>(length));
    }
  }

  int vertex_named(double number) {
    if (!vertices_declared_) {
      const auto found = std::find_if(elements_.begin(), elements_.end(),
                                      [](const PlyElement& each) { return each.name == "vertex"; });
      vertices_declared_ = found == elements_.end() ? 0 : found->count;
    }
    if (!(number >= 0 && number < static_cast<double>(*vertices_declared_)) || number != std::floor(number)) {
      fail(fmt::format("it names vertex {}, and the file has {}", number, *vertices_declared_));
    }
    return static_cast<int>(number);
  }

  /// In a strip, every other triangle runs backwards, and -1 starts afresh.
  void unroll_strip(std::size_t start) {
    const std::vector<int> strip(corners_.begin() + static_cast<std::ptrdiff_t>(start), corners_.end());
    corners_.resize(start);
    for (std::size_t i = 0, run = 0; i < strip.size(); ++i) {
      run = strip[i] < 0 ? 0 : run + 1;
      if (run >= 3) {
        corners_.insert(corners_.end(), {strip[i - 1 - run % 2], strip[i - 2 + run % 2], strip[i]});
        face_sizes_.push_back(3);
      }
    }
  }

  /// Texture coordinates may be given for each vertex or for each corner of a face.
  void add_faces() {
    const bool by_corner = !corners_.empty() && corner_uvs_.size() == 2 * corners_.size();
    std::vector<int> corner_numbers(by_corner ? corners_.size() : 0);
    std::iota(corner_numbers.begin(), corner_numbers.end(), 0);
    if (by_corner) {
      mesh_.uvs.clear();
      for (std::size_t i = 0; i < corners_.size(); ++i) {
        mesh_.uvs.push_back({corner_uvs_[2 * i], corner_uvs_[2 * i + 1]});
      }
    }
    const auto by_vertex = [&](const auto& list) { return list.size() == mesh_.vertices.size(); };
    mesh_.colors.resize(by_vertex(mesh_.colors) ? mesh_.colors.size() : 0);
    const bool has_face_colors = mesh_.colors.empty() && face_colors_.size() == face_sizes_.size();

    std::size_t first = 0;
    for (std::size_t face = 0; face < face_sizes_.size(); first += face_sizes_[face++]) {
      const auto corners_in = [&](const std::vector<int>& all) {
        return std::span(all).subspan(first, face_sizes_[face]);
      };
      const std::span<const int> corners = corners_in(corners_);
      if (corners.size() < 3) {
        mesh_.note("ignored lines and points");
        continue;
      }
      const std::span<const int> uvs = by_vertex(mesh_.uvs) ? corners : corners.first(0);
      mesh_.add_polygon({corners, by_corner ? corners_in(corner_numbers) : uvs,
                         by_vertex(mesh_.normals) ? corners : corners.first(0)});
      if (has_face_colors) {
        mesh_.triangle_colors.resize(mesh_.triangles.size(), face_colors_[face]);
      }
      // Only a simulation names faces in its messages, and a scan's labels would be as large as its
      // triangles.
      if (non_finite_ == NonFinite::refuse) {
        mesh_.labels.resize(mesh_.triangles.size(), {static_cast<std::int64_t>(face) + 1});
      }
    }
  }

  const std::string& path_;
  NonFinite non_finite_;
  std::string bytes_;
  std::string_view rest_;
  bool is_text_ = false;
  bool swaps_ = false;
  std::vector<PlyElement> elements_;
  std::optional<std::int64_t> vertices_declared_;
  const PlyElement* element_ = nullptr;
  std::int64_t record_ = 0;

  Mesh mesh_;
  std::vector<int> corners_;
  std::vector<int> face_sizes_;
  std::vector<float> corner_uvs_;
  std::vector<Vec3> face_colors_;
};

}  // namespace

Mesh read_ply(const std::string& path, NonFinite non_finite) {
  return PlyReader(path, non_finite).read();
}

}  // namespace warpglass
