// Wavefront OBJ. tinyobjloader reads a malformed number as 0 or as its prefix, so it is not used.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "compute/core/graphics/color.hpp"
#include "compute/io/mesh/formats.hpp"
#include "compute/io/mesh/records.hpp"
#include "compute/io/text_file.hpp"

namespace warpglass {
namespace {

class ObjReader {
 public:
  ObjReader(const std::string& path, NonFinite non_finite)
      : text_(read_text_lines(path, "a mesh", max_mesh_file_bytes)),
        records_(path, text_),
        non_finite_(non_finite),
        mesh_{.source = path} {}

  Mesh read() {
    while (records_.next()) {
      read_statement();
    }
    require_whole();
    add_faces();
    linearize_colors();
    return std::move(mesh_);
  }

 private:
  enum Attribute : std::uint8_t { position, uv, normal };
  static constexpr std::array attribute_names{"vertex", "texture coordinate", "normal"};

  /// A face may name vertices that come after it, so faces are checked and triangulated last.
  struct Face {
    int corners;
    int material;
    int line;
  };

  std::int64_t count_of(Attribute attribute) const {
    return std::array{std::ssize(mesh_.vertices), std::ssize(mesh_.uvs), std::ssize(mesh_.normals)}.at(
        attribute);
  }

  void read_statement() {
    const std::string keyword = lower_case(records_.word());
    if (keyword == "v") {
      read_vertex();
    } else if (keyword == "vt") {
      const double u = number("a texture coordinate");
      mesh_.uvs.push_back({u, records_.has_word() ? number("a texture coordinate") : 0});
    } else if (keyword == "vn") {
      read_normal();
    } else if (keyword == "f") {
      read_face();
    } else if (keyword == "usemtl") {
      const auto [known, is_new] = materials_.try_emplace(std::string(records_.name()), materials_.size());
      if (is_new) {
        mesh_.material_names.push_back(known->first);
      }
      material_ = known->second;
    } else if (keyword == "mtllib") {
      mesh_.material_files.emplace_back(records_.name());
    } else if (keyword == "l") {
      read_line();
    } else if (keyword == "stitch") {
      read_stitch();
    } else if (keyword == "p") {
      if (!std::exchange(has_points_, true)) {
        mesh_.note(fmt::format("ignored points, from line {}", records_.line()));
      }
    } else if (!keyword.empty() && keyword != "g" && keyword != "o" && keyword != "s" && keyword != "seam") {
      mesh_.note("ignored lines that start with " + in_quotes(keyword));
    }
  }

  double number(const char* what) {
    return non_finite_ == NonFinite::refuse ? records_.number(what) : records_.any_number(what);
  }

  /// Three coordinates, and then a weight, which is ignored, or a colour.
  void read_vertex() {
    std::array<double, 6> values{};
    std::size_t count = 0;
    for (; count < values.size() && records_.has_word(); ++count) {
      values.at(count) = count < 3 ? number("a coordinate") : records_.any_number("a weight or a colour");
    }
    if (count < 3) {
      records_.fail("a vertex needs three numbers");
    }
    if (count == values.size()) {
      mesh_.colors.resize(mesh_.vertices.size(), no_color);
      mesh_.colors.push_back(Vec3d{values[3], values[4], values[5]}.as<float>());
    }
    mesh_.vertices.push_back({values[0], values[1], values[2]});
  }

  /// Exporters write text such as -1.#IND for a degenerate face's normal. A zero normal stands for the face's
  /// own.
  void read_normal() {
    const std::array parts{number_in<double>(records_.word()), number_in<double>(records_.word()),
                           number_in<double>(records_.word())};
    const bool is_whole = parts[0] && parts[1] && parts[2];
    mesh_.normals.push_back(is_whole ? Vec3d{*parts[0], *parts[1], *parts[2]}.as<float>() : Vec3{});
    if (!is_whole) {
      mesh_.note("ignored normals that are not three numbers");
    }
  }

  /// Returns an index from 0, or -1 if it is left out. In the file, a negative one counts back from the last
  /// item.
  int read_index(Attribute attribute, std::string_view word) const {
    const auto given = number_in<int>(word);
    if (attribute != position &&
        (word.empty() || given == 0 || (given && given < 0 && count_of(attribute) == 0))) {
      return -1;
    }
    if (!given || given == 0 || *given < -count_of(attribute)) {
      records_.fail(fmt::format("{} does not name a {}", in_quotes(word), attribute_names.at(attribute)));
    }
    return *given > 0 ? *given - 1 : static_cast<int>(count_of(attribute) + *given);
  }

  void read_face() {
    std::size_t corners = 0;
    for (; records_.has_word(); ++corners) {
      std::string_view word = records_.word();
      for (const Attribute attribute : {position, uv, normal}) {
        const std::string_view part = word.substr(0, word.find('/'));
        word.remove_prefix(std::min(word.size(), part.size() + 1));
        indices_.at(attribute).push_back(read_index(attribute, part));
      }
    }
    if (corners < 3 || corners > max_polygon_corners) {
      records_.fail(
          fmt::format("a face needs 3 to {} corners, and this one has {}", max_polygon_corners, corners));
    }
    faces_.push_back({static_cast<int>(corners), material_, records_.line()});
  }

  /// A polyline, each of whose segments is a stitch. An index that is missing or malformed becomes -1.
  void read_line() {
    const auto next = [&] {
      const std::string_view word = records_.word();
      const int given = number_in<int>(word.substr(0, word.find('/'))).value_or(0);
      return given < 0 ? static_cast<int>(count_of(position)) + given : given - 1;
    };
    int from = next();
    do {
      const int to = next();
      mesh_.stitches.push_back({std::exchange(from, to), to, to, 0, records_.line()});
    } while (records_.has_word());
  }

  /// C-IPC's record: a vertex and an edge's two ends, counted from 0, and a fraction along that edge. Its
  /// `seam` records only count these.
  void read_stitch() {
    const auto next = [&] { return number_in<int>(records_.word()).value_or(-1); };
    mesh_.stitches.push_back(
        {next(), next(), next(), number_in<double>(records_.word()).value_or(-1), records_.line()});
  }

  /// OBJ has no end marker, so a file that is cut short shows only in a last line that has no line feed.
  void require_whole() {
    if (faces_.empty()) {
      records_.fail("it has no faces: it is cut short, or holds only points and lines");
    }
    if (text_.ends_with('\n')) {
      return;
    }
    for (const Attribute attribute : {uv, normal}) {
      const auto last = std::span(indices_.at(attribute)).last(faces_.back().corners);
      if (faces_.back().line == records_.line() && count_of(attribute) > 0 && last.front() >= 0 &&
          last.back() < 0) {
        records_.fail("it is cut short, in the middle of a face");
      }
    }
    if (std::ranges::max(indices_[position]) + 1 < count_of(position)) {
      mesh_.note("it may be cut short: its last line has no end, and its last vertices are in no face");
    }
  }

  /// A face's indices of one attribute, or none unless each of its corners has one.
  std::span<const int> indices_of(Attribute attribute, const Face& face, std::size_t first_corner) {
    const auto indices = std::span(indices_.at(attribute)).subspan(first_corner, face.corners);
    const auto [lowest, highest] = std::ranges::minmax(indices);
    if (highest < count_of(attribute)) {
      return lowest >= 0 ? indices : std::span<int>();
    }
    if (attribute == position || (attribute == uv && count_of(uv) > 0)) {
      throw InputError({mesh_.source, face.line}, "",
                       fmt::format("a face names {} {}, and the file has {}", attribute_names.at(attribute),
                                   highest + 1, count_of(attribute)));
    }
    if (!std::exchange(lacks_.at(attribute), true)) {
      mesh_.note(fmt::format("a {} that the face on line {} names is missing", attribute_names.at(attribute),
                             face.line));
    }
    return {};
  }

  void add_faces() {
    std::size_t first = 0;
    std::int64_t number = 0;
    for (const Face& face : faces_) {
      mesh_.add_polygon(
          {indices_of(position, face, first), indices_of(uv, face, first), indices_of(normal, face, first)});
      mesh_.labels.resize(mesh_.triangles.size(), {++number, face.line});
      if (!materials_.empty()) {
        mesh_.triangle_materials.resize(mesh_.triangles.size(), face.material);
      }
      first += face.corners;
    }
  }

  /// Colours are sRGB, from 0 to 1 or to 255. A vertex without one is white.
  void linearize_colors() {
    if (mesh_.colors.empty()) {
      return;
    }
    mesh_.colors.resize(mesh_.vertices.size(), no_color);
    const float white =
        std::ranges::any_of(mesh_.colors, [](Vec3 color) { return max_component(color) > 2; }) ? 255 : 1;
    for (Vec3& color : mesh_.colors) {
      color = color == no_color ? Vec3{1, 1, 1}
                                : Vec3{linear_from_srgb(color.x / white), linear_from_srgb(color.y / white),
                                       linear_from_srgb(color.z / white)};
    }
  }

  static constexpr Vec3 no_color{-1, -1, -1};

  std::string text_;
  Records records_;
  NonFinite non_finite_;
  Mesh mesh_;
  std::vector<Face> faces_;
  std::array<std::vector<int>, 3> indices_;  ///< For each attribute, those of all faces' corners.
  std::array<bool, 3> lacks_{};
  std::map<std::string, int> materials_;
  int material_ = -1;
  bool has_points_ = false;
};

}  // namespace

Mesh read_obj(const std::string& path, NonFinite non_finite) {
  return ObjReader(path, non_finite).read();
}

}  // namespace warpglass
