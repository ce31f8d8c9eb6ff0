#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "compute/io/model/model.hpp"

struct aiMaterial;

namespace warpglass {

/// Assimp is given files in memory, which have been checked: it crashes on some faults and hides others.
struct AssimpInput {
  std::string path;       ///< For messages.
  std::string main_file;  ///< One of `files`.
  std::map<std::string, std::string_view, std::less<>> files;
  bool colors_are_srgb = true;
  std::function<ModelMaterial(const aiMaterial&)> read_material;
};

/// Fills in a model's meshes, parts and materials.
void import_with_assimp(const AssimpInput& input, Model& model);

}  // namespace warpglass
