#pragma once

#include <map>
#include <string>
#include <vector>

#include "compute/io/model/side_files.hpp"

struct aiMaterial;

namespace warpglass {

/// The materials of an OBJ. Assimp knows them by their numbers, since it stumbles over some names.
class MaterialLibrary {
 public:
  static constexpr int unnamed = 0;

  MaterialLibrary(const std::string& model_path, Model& model);

  /// Takes what follows `mtllib`.
  void read(std::string_view names);

  /// The number for a name, which may not have been defined yet.
  int use(std::string_view name);

  /// One MTL file of those that are used.
  std::string text();

  ModelMaterial convert(const aiMaterial& from);

 private:
  /// What follows each keyword, which is in lower case.
  using Statements = std::map<std::string, std::string, std::less<>>;

  void read_file(const std::string& path);
  std::string color_lines(std::string_view name, const Statements& statements);
  TextureUse texture(const Statements& statements, std::string_view keyword);
  TextureUse mask(const Statements& statements);

  std::string model_path_;
  Model& model_;
  SideFiles files_;
  std::map<std::string, Statements, std::less<>> definitions_;
  std::map<std::string, int, std::less<>> numbers_;
  std::vector<const Statements*> used_;  ///< By number. Null where there is no definition.
  bool lacks_a_file_ = false;
};

}  // namespace warpglass
