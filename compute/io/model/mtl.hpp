#pragma once

#include <map>
#include <string>
#include <vector>

#include "compute/io/model/side_files.hpp"

namespace warpglass {

/// The materials that an OBJ's MTL files define.
class MaterialLibrary {
 public:
  MaterialLibrary(const std::string& model_path, Model& model);

  /// Takes what follows `mtllib`.
  void read(std::string_view names);

  /// The default material, with a note, if no file defines the name.
  ModelMaterial material(const std::string& name);

 private:
  /// A material's statements: the text after each keyword, by the keyword in lower case.
  using Statements = std::map<std::string, std::string, std::less<>>;

  void read_file(const std::string& path);
  const Statements* definition_of(const std::string& name);
  std::optional<Vec3> color(std::string_view name, const Statements& statements, char kind, float limit);
  TextureUse texture(const Statements& statements, std::string_view keyword);
  TextureUse mask(const Statements& statements);

  std::string model_path_;
  Model& model_;
  SideFiles files_;
  std::map<std::string, Statements, std::less<>> definitions_;
  bool lacks_a_file_ = false;
};

}  // namespace warpglass
