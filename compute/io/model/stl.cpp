#include <utility>

#include "compute/core/errors.hpp"
#include "compute/io/mesh_bytes.hpp"
#include "compute/io/model/assimp_import.hpp"
#include "compute/io/model/readers.hpp"
#include "compute/io/model/words.hpp"

namespace warpglass {
namespace {

/// Assimp drops a facet that is short of vertices, and takes a file that stops anywhere.
std::string checked_stl_text(const std::string& path) {
  const std::string text = lower_case_mesh_text(path, largest_model_bytes);
  std::string clean = "solid model\n";
  int corners = 0;
  int number = 0;
  bool ended = false;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = take_line(rest);
    std::string_view words = line;
    const std::string_view keyword = take_word(words);
    ++number;
    if (keyword == "vertex") {
      if (!number_in<double>(take_word(words)) || !number_in<double>(take_word(words)) ||
          !number_in<double>(take_word(words))) {
        throw InputError({path, number}, "", "a vertex needs three numbers");
      }
      clean.append(corners++ == 0 ? "facet normal 0 0 0\n" : "").append(line) += '\n';
    } else if (keyword == "endfacet" && std::exchange(corners, 0) != 3) {
      throw InputError({path, number}, "", "a facet needs three vertices");
    }
    ended = keyword.starts_with("endsolid") || keyword == "end" ||
            (ended && keyword != "vertex" && keyword != "solid");
  }
  if (!ended || corners > 0) {
    throw InputError({path, number}, "", "it is cut short, or is not an STL file: endsolid is missing");
  }
  return clean + "endsolid model\n";
}

}  // namespace

Model read_stl(const std::string& path) {
  std::optional<std::string> bytes = binary_stl_bytes(path);
  if (!bytes) {
    bytes = checked_stl_text(path);
  }
  Model model;
  import_with_assimp({.path = path,
                      .main_file = "model.stl",
                      .files = {{"model.stl", *bytes}},
                      .read_material = [](const aiMaterial&) { return ModelMaterial{}; }},
                     model);
  // A facet's normal is often wrong, and at best repeats what its vertices say.
  for (ModelMesh& mesh : model.meshes) {
    for (ModelVertex& vertex : mesh.vertices) {
      vertex.normal = {};
    }
  }
  return model;
}

}  // namespace warpglass
