// Gmsh's formats 2 and 4.1, as text or binary.

#include <fmt/format.h>

#include <bit>
#include <unordered_map>

#include "compute/io/mesh/formats.hpp"
#include "compute/io/mesh/records.hpp"
#include "compute/io/text_file.hpp"

namespace warpglass {
namespace {

struct GmshKind {
  const char* name;
  int nodes;
  int dimension;
  int corners;  ///< 0 if it cannot be simulated.
};

/// Gmsh's element types, by their number from 1.
constexpr std::array<GmshKind, 19> gmsh_kinds{{
    {"line", 2, 1, 0},        {"triangle", 3, 2, 3},   {"quadrangle", 4, 2, 4},   {"tetrahedron", 4, 3, 4},
    {"hexahedron", 8, 3, 0},  {"prism", 6, 3, 0},      {"pyramid", 5, 3, 0},      {"line", 3, 1, 0},
    {"triangle", 6, 2, 3},    {"quadrangle", 9, 2, 4}, {"tetrahedron", 10, 3, 4}, {"hexahedron", 27, 3, 0},
    {"prism", 18, 3, 0},      {"pyramid", 14, 3, 0},   {"point", 1, 0, 0},        {"quadrangle", 8, 2, 4},
    {"hexahedron", 20, 3, 0}, {"prism", 15, 3, 0},     {"pyramid", 13, 3, 0},
}};

std::string gmsh_bytes(const std::string& path) {
  std::string bytes = read_bytes(path, "a mesh", max_mesh_file_bytes);
  std::string_view start = bytes;
  const bool is_binary =
      take_word(start) == "$MeshFormat" && !take_word(start).empty() && take_word(start) == "1";
  return is_binary ? bytes : read_text_lines(path, "a mesh", max_mesh_file_bytes);
}

class GmshReader {
 public:
  explicit GmshReader(const std::string& path)
      : bytes_(gmsh_bytes(path)), records_(path, bytes_), mesh_{.source = path} {}

  Mesh read() {
    while (records_.next()) {
      const std::string section = lower_case(records_.word());
      if (section == "$meshformat") {
        read_format();
      } else if (section == "$nodes" || section == "$elements") {
        read_section(section == "$nodes");
      }
    }
    if (version_ == 0) {
      records_.fail("it has no $MeshFormat, so it is not a Gmsh mesh of format 2 or 4.1");
    }
    if (has_second_order_) {
      mesh_.notes.emplace_back("its second-order elements are taken by their corners");
    }
    if (!mesh_.tetrahedra.empty()) {
      // The faces of a solid's file only mark its boundary.
      mesh_.triangles.clear();
      mesh_.labels = std::move(solid_labels_);
    }
    return std::move(mesh_);
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError({mesh_.source, line()}, "", cause);
  }
  int line() const { return is_binary_ ? 0 : records_.line(); }

  template <class T>
  T raw() {
    std::array<char, sizeof(T)> bytes{};
    if (records_.rest().size() < sizeof(T)) {
      fail("it is cut short");
    }
    records_.rest().copy(bytes.data(), sizeof(T));
    records_.rest().remove_prefix(sizeof(T));
    return std::bit_cast<T>(bytes);
  }

  void begin(const char* what) {
    if (!is_binary_) {
      records_.require_next(what);
    }
  }

  std::int64_t small(const char* what) { return is_binary_ ? raw<std::int32_t>() : records_.integer(what); }

  /// Reads a count or a tag, which are 64 bits in format 4.
  std::int64_t large(const char* what) {
    return is_binary_ && version_ == 4 ? raw<std::int64_t>() : small(what);
  }

  void read_format() {
    records_.require_next("the format's version");
    const double version = records_.number("the format's version");
    if (!(version >= 2 && version < 3) && version != 4.1) {
      fail(fmt::format("Gmsh's format {} is not read; save it as 4.1 or 2.2", version));
    }
    version_ = static_cast<int>(version);
    is_binary_ = records_.integer("the file's type") == 1;
    if (is_binary_ &&
        (records_.integer("the size of a number") != sizeof(double) || raw<std::int32_t>() != 1)) {
      fail("its numbers have another byte order or size; save it as text");
    }
  }

  void read_section(bool of_nodes) {
    if (version_ == 0) {
      fail("$MeshFormat must come first");
    }
    if (version_ == 4) {
      begin("the number of blocks");
      const std::int64_t blocks = large("the number of blocks");
      for (int i = 0; i < 3; ++i) {
        large("a count");
      }
      for (std::int64_t block = 0; block < blocks; ++block) {
        of_nodes ? read_node_block() : read_element_block();
      }
    } else {
      records_.require_next("a count");
      const int count = records_.count("the count");
      of_nodes ? read_old_nodes(count) : read_old_elements(count);
    }
    records_.require_next(of_nodes ? "$EndNodes" : "$EndElements");
    if (!lower_case(records_.word()).starts_with("$end")) {
      fail("the section holds more than it declares");
    }
  }

  void read_place() {
    const Vec3d place = is_binary_ ? raw<Vec3d>() : records_.point();
    if (!(length(place) < 1e30)) {
      fail(fmt::format("the coordinates of its node {} must be finite", mesh_.vertices.size() + 1));
    }
    mesh_.vertices.push_back(place);
  }

  void read_tag() {
    begin("a node");
    const std::int64_t tag = large("a node's number");
    if (!index_of_.emplace(tag, static_cast<int>(index_of_.size())).second) {
      fail(fmt::format("node {} is given twice", tag));
    }
  }

  void read_old_nodes(int count) {
    for (int i = 0; i < count; ++i) {
      read_tag();
      read_place();
    }
  }

  void read_node_block() {
    begin("a block of nodes");
    const std::int64_t dimension = small("a dimension");
    small("an entity's number");
    const std::int64_t parameters = small("whether it is parametric") != 0 && is_binary_ ? dimension : 0;
    const std::int64_t count = large("the number of nodes");
    for (std::int64_t i = 0; i < count; ++i) {
      read_tag();
    }
    for (std::int64_t i = 0; i < count; ++i) {
      begin("a node's coordinates");
      read_place();
      for (std::int64_t k = 0; k < parameters; ++k) {
        raw<double>();
      }
    }
  }

  void read_old_elements(int count) {
    std::int64_t type = 0;
    std::int64_t tags = 0;
    std::int64_t left_in_run = 0;
    for (int i = 0; i < count; ++i, --left_in_run) {
      begin("an element");
      if (is_binary_ && left_in_run <= 0) {
        type = small("a type");
        left_in_run = small("a count");
        tags = small("a count");
      }
      const std::int64_t number = small("an element's number");
      if (!is_binary_) {
        type = small("an element's type");
        tags = small("the number of tags");
      }
      for (std::int64_t k = 0; k < tags; ++k) {
        small("a tag");
      }
      read_element(number, type);
    }
  }

  void read_element_block() {
    begin("a block of elements");
    small("a dimension");
    small("an entity's number");
    const std::int64_t type = small("an element's type");
    for (std::int64_t left = large("the number of elements"); left > 0; --left) {
      begin("an element");
      read_element(large("an element's number"), type);
    }
  }

  void read_element(std::int64_t number, std::int64_t type) {
    if (type < 1 || type > std::ssize(gmsh_kinds)) {
      fail(fmt::format("element {} has type {}; only the first and second orders are read", number, type));
    }
    const GmshKind& kind = gmsh_kinds.at(type - 1);
    if (kind.dimension == 3 && kind.corners == 0) {
      fail(fmt::format("element {} is a {}; mesh the solid with tetrahedra", number, kind.name));
    }
    corners_.clear();
    for (int k = 0; k < kind.nodes; ++k) {
      const std::int64_t tag = large("a node's number");
      const auto found = index_of_.find(tag);
      if (found == index_of_.end()) {
        fail(fmt::format("element {} names node {}, which the file does not have", number, tag));
      }
      corners_.push_back(found->second);
    }
    corners_.resize(kind.corners);
    has_second_order_ = has_second_order_ || (kind.dimension > 1 && kind.nodes > kind.corners);
    if (kind.dimension == 2) {
      mesh_.add_polygon({.vertices = corners_});
      mesh_.labels.resize(mesh_.triangles.size(), {number, line()});
    } else if (kind.dimension == 3) {
      mesh_.tetrahedra.push_back({corners_[0], corners_[1], corners_[2], corners_[3]});
      solid_labels_.push_back({number, line()});
    }
  }

  std::string bytes_;
  Records records_;
  Mesh mesh_;
  int version_ = 0;
  bool is_binary_ = false;
  bool has_second_order_ = false;
  std::unordered_map<std::int64_t, int> index_of_;
  std::vector<int> corners_;
  std::vector<ElementLabel> solid_labels_;
};

}  // namespace

Mesh read_gmsh(const std::string& path) {
  return GmshReader(path).read();
}

}  // namespace warpglass
