#pragma once

// The parts of `read_model`. Each throws InputError.

#include <map>

#include "compute/fdtd/model.hpp"

namespace warpglass::fdtd {

/// Adds to a model the materials that are asked for by name: the scene's own, or else built-in ones.
class MaterialList {
 public:
  MaterialList(const Scene& scene, Model& model);

  /// Nothing for an unknown name.
  std::optional<int> find(const std::string& name);
  bool is_own(const std::string& name) const { return own_.contains(name); }

  /// The scene's own, and Gabriel's.
  std::vector<std::string> names() const;

  /// Warns that a name is taken for Gabriel's fat, where the IT'IS database's may have been meant.
  void doubt_fat(Problem where);

  /// Call it once all are known, and the model's band too.
  void fit_tissues();

 private:
  const Scene& scene_;
  Model& model_;
  std::map<std::string, Entry> own_;
  std::map<std::string, int> known_;
  std::vector<std::pair<int, const Tissue*>> tissues_;
};

Object read_object(const Entry& entry, const Grid& grid, MaterialList& materials);
Source read_source(const Entry& entry, const Grid& grid);
Monitor read_monitor(const Entry& entry, const Model& model);

/// Gives each label of the object's voxels its material.
void read_label_materials(const Entry& entry, MaterialList& materials, Object& object);

/// One number for all the axes, or the first three.
Vec3d read_diagonal(const Entry& entry, const char* key);

}  // namespace warpglass::fdtd
