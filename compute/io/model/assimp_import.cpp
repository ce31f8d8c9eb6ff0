#include "compute/io/model/assimp_import.hpp"

#include <assimp/MemoryIOWrapper.h>
#include <assimp/scene.h>

#include <algorithm>
#include <assimp/IOSystem.hpp>
#include <assimp/Importer.hpp>

#include "compute/core/errors.hpp"
#include "compute/io/model/vertices.hpp"

namespace warpglass {
namespace {

class FilesInMemory final : public Assimp::IOSystem {
 public:
  explicit FilesInMemory(const AssimpInput& input) : input_(input) {}

  bool Exists(const char* name) const override { return input_.files.contains(last_step(name)); }
  char getOsSeparator() const override { return '/'; }
  void Close(Assimp::IOStream* stream) override { delete stream; }

  Assimp::IOStream* Open(const char* name, const char* /*mode*/) override {
    const auto found = input_.files.find(last_step(name));
    if (found == input_.files.end()) {
      return nullptr;
    }
    return new Assimp::MemoryIOStream(reinterpret_cast<const std::uint8_t*>(found->second.data()),
                                      found->second.size());
  }

 private:
  static std::string_view last_step(std::string_view path) { return path.substr(path.rfind('/') + 1); }

  const AssimpInput& input_;
};

Vec3 vector_of(const aiVector3D& vector) {
  return {vector.x, vector.y, vector.z};
}

std::vector<Vec3> colors_of(const aiMesh& from, bool are_srgb) {
  std::vector<Vec3> colors;
  float brightest = 0;
  for (unsigned i = 0; i < from.mNumVertices && from.HasVertexColors(0); ++i) {
    const aiColor4D& color = from.mColors[0][i];
    brightest = greater(brightest, largest(colors.emplace_back(color.r, color.g, color.b)));
  }
  if (are_srgb) {
    const float white = brightest > 2 ? 255 : 1;
    for (Vec3& color : colors) {
      color = {linear_from_srgb(color.x / white), linear_from_srgb(color.y / white),
               linear_from_srgb(color.z / white)};
    }
  }
  return colors;
}

ModelMesh convert_mesh(const aiMesh& from, const AssimpInput& input, Model& model) {
  ModelMesh mesh{.vertices = std::vector<ModelVertex>(from.mNumVertices),
                 .colors = colors_of(from, input.colors_are_srgb)};
  for (unsigned i = 0; i < from.mNumVertices; ++i) {
    const Vec3 place = from.HasTextureCoords(0) ? vector_of(from.mTextureCoords[0][i]) : Vec3{0, 1, 0};
    mesh.vertices[i] = {vector_of(from.mVertices[i]), place.x,
                        from.HasNormals() ? vector_of(from.mNormals[i]) : Vec3{}, 1 - place.y};
  }
  mesh.triangles.reserve(from.mNumFaces);
  std::vector<int> corners;
  for (const aiFace& face : std::span(from.mFaces, from.mNumFaces)) {
    corners.assign(face.mIndices, face.mIndices + face.mNumIndices);
    if (std::any_of(corners.begin(), corners.end(),
                    [&](int corner) { return static_cast<unsigned>(corner) >= from.mNumVertices; })) {
      throw InputError({input.path}, "", "a face names a vertex that does not exist");
    }
    if (corners.size() < 3) {
      model.note("ignored lines and points");
    } else {
      add_polygon(mesh, corners);
    }
  }
  if (mesh.triangles.empty()) {
    return {};
  }
  return mesh;
}

void collect_parts(const aiNode& root, Model& model) {
  std::vector<std::pair<const aiNode*, Affine<double>>> waiting{{&root, {}}};
  while (!waiting.empty()) {
    const auto [node, above] = waiting.back();
    waiting.pop_back();
    const aiMatrix4x4& m = node->mTransformation;
    const auto placement =
        above *
        Affine<double>{{m.a1, m.b1, m.c1}, {m.a2, m.b2, m.c2}, {m.a3, m.b3, m.c3}, {m.a4, m.b4, m.c4}};
    for (const unsigned mesh : std::span(node->mMeshes, node->mNumMeshes)) {
      model.parts.push_back({static_cast<int>(mesh), placement});
    }
    for (const aiNode* child : std::span(node->mChildren, node->mNumChildren)) {
      waiting.emplace_back(child, placement);
    }
  }
}

}  // namespace

void import_with_assimp(const AssimpInput& input, Model& model) {
  Assimp::Importer importer;
  importer.SetIOHandler(new FilesInMemory(input));
  const aiScene* scene = importer.ReadFile(input.main_file, 0);
  if (importer.GetErrorString() == std::string_view(std::bad_alloc().what())) {
    throw std::bad_alloc();  // Assimp catches it, and keeps only its text
  }
  if (scene == nullptr || scene->mRootNode == nullptr) {
    throw InputError({input.path}, "",
                     std::string("this is not a model that can be read. ") + importer.GetErrorString());
  }

  std::map<unsigned, int> materials;
  for (const aiMesh* from : std::span(scene->mMeshes, scene->mNumMeshes)) {
    const auto [known, is_new] = materials.try_emplace(from->mMaterialIndex, model.materials.size());
    if (is_new) {
      model.materials.push_back(input.read_material(*scene->mMaterials[from->mMaterialIndex]));
    }
    model.meshes.push_back(convert_mesh(*from, input, model));
    model.meshes.back().material = known->second;
  }
  collect_parts(*scene->mRootNode, model);
}

}  // namespace warpglass
