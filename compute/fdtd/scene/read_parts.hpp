#pragma once

// The parts of `read_model`. Each throws InputError.

#include <map>

#include "compute/fdtd/scene/model.hpp"

namespace warpglass::fdtd {

/// Adds to a model the materials that are asked for by name: the scene's own, or else built-in ones.
class MaterialList {
 public:
  MaterialList(const Scene& scene, FieldModel& model);

  /// Nothing for an unknown name.
  std::optional<int> find(const std::string& name);
  bool is_own(const std::string& name) const { return own_.contains(name); }

  /// The scene's own, and Gabriel's.
  std::vector<std::string> names() const;

  /// Warns that a name is read as Gabriel's fat, where the IT'IS database's may have been meant.
  void warn_about_fat(Diagnostic where);

  /// Fits Debye poles to the tissues. Call it once all materials and the model's band are known.
  void fit_tissues();

 private:
  const Scene& scene_;
  FieldModel& model_;
  std::map<std::string, Entry> own_;
  std::map<std::string, int> known_;
  std::vector<std::pair<int, const Tissue*>> tissues_;
};

Object read_object(const Entry& entry, const Grid& grid, MaterialList& materials);
Source read_source(const Entry& entry, const Grid& grid);
Monitor read_monitor(const Entry& entry, const FieldModel& model);

/// Gives each label of the object's voxels its material.
void read_label_materials(const Entry& entry, MaterialList& materials, Object& object);

/// Reads one number for all the axes, or the first three.
Vec3d read_diagonal(const Entry& entry, const char* key);

}  // namespace warpglass::fdtd
