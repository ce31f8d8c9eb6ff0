#include <fmt/format.h>

#include "compute/io/mesh/formats.hpp"
#include "compute/io/mesh/records.hpp"
#include "compute/io/text_file.hpp"

#include <filesystem>

namespace warpglass {
namespace {

/// The path of the .node or the .ele file, in whichever letter case it exists.
std::string tetgen_file(const std::string& path, const char* lower, const char* upper) {
  std::filesystem::path file(path);
  if (lower_case(file.extension().string()) == lower) {
    return path;
  }
  std::error_code error;
  return (std::filesystem::exists(file.replace_extension(upper), error) ? file
                                                                        : file.replace_extension(lower))
      .string();
}

void require_end(Records& records) {
  if (records.next()) {
    records.fail("it has more lines than its first one declares");
  }
}

/// Returns the first node's number, from which the rest count.
std::int64_t read_tetgen_nodes(const std::string& path, Mesh& mesh) {
  const std::string text = read_text_lines(path, "a mesh", max_mesh_file_bytes);
  Records records(path, text);
  records.require_next("the number of nodes");
  const int count = records.count("the number of nodes");
  if (records.has_word() && records.integer("the number of dimensions") != 3) {
    records.fail("a solid's nodes need 3 dimensions");
  }
  std::int64_t first = 0;
  for (int i = 0; i < count; ++i) {
    records.require_next("a node");
    const std::int64_t number = records.integer("a node's number");
    first = i == 0 && number == 1 ? 1 : first;
    if (number != first + i) {
      records.fail(fmt::format("expected node {}: nodes count up from 0 or 1", first + i));
    }
    mesh.vertices.push_back(records.point());
  }
  require_end(records);
  return first;
}

}  // namespace

Mesh read_tetgen(const std::string& path) {
  const std::string nodes = tetgen_file(path, ".node", ".NODE");
  Mesh mesh{.source = tetgen_file(path, ".ele", ".ELE")};
  const std::int64_t first = read_tetgen_nodes(nodes, mesh);

  const std::string text = read_text_lines(mesh.source, "a mesh", max_mesh_file_bytes);
  Records records(mesh.source, text);
  records.require_next("the number of tetrahedra");
  const int count = records.count("the number of tetrahedra");
  const std::int64_t corners = records.has_word() ? records.integer("the nodes in an element") : 4;
  if (corners != 4 && corners != 10) {
    records.fail(fmt::format("a tetrahedron has 4 or 10 nodes, and these have {}", corners));
  }
  if (corners == 10) {
    mesh.notes.emplace_back("its second-order tetrahedra are taken by their corners");
  }
  for (int i = 0; i < count; ++i) {
    records.require_next("a tetrahedron");
    mesh.labels.push_back({records.integer("a tetrahedron's number"), records.line()});
    for (int& corner : mesh.tetrahedra.emplace_back()) {
      const std::int64_t node = records.integer("a node's number");
      if (node < first || node - first >= std::ssize(mesh.vertices)) {
        records.fail(fmt::format("{} names node {}, which {} does not have", mesh.name_of(i), node, nodes));
      }
      corner = static_cast<int>(node - first);
    }
  }
  require_end(records);
  return mesh;
}

}  // namespace warpglass
