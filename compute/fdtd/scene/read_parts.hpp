#pragma once

// The parts of `read_model`. Each throws InputError.

#include <map>

#include "compute/core/run/results.hpp"
#include "compute/fdtd/grid/tracer.hpp"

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

  /// Fits poles to the tissues, the tables and the loss tangents, and turns good conductors into surface
  /// impedances. Call it once all objects and the model's band are known.
  void fit_to_band();

 private:
  void fit_tissues();
  void fit_tables();
  void fit_loss_tangents();
  void find_good_conductors();

  const Scene& scene_;
  FieldModel& model_;
  std::map<std::string, Entry> own_;
  std::map<std::string, int> known_;
  std::vector<std::pair<int, const Tissue*>> tissues_;
};

// These read what is drawn, in metres.
Object read_shape(const Entry& entry);  ///< Without its material.
std::vector<Object> copies_of(const Entry& entry,
                              const Object& object);  ///< The object's array, itself first.
void read_object(const Entry& entry, MaterialList& materials, std::vector<Object>& objects);
LumpedElement read_element(const Entry& entry);
Source read_source(const Entry& entry);
std::vector<double> read_frequencies(const Entry& entry);  ///< Empty for a monitor in time.

/// Whether the first column of a file of waveforms holds the times of their samples.
bool has_time_column(const Table& waveforms);

/// Continues the objects at each mode port out through the wall behind it.
void extend_guides(FieldModel& model);

/// Gives the model its grid and its lines, but no time step.
void lay_out_grid(const Scene& scene, FieldModel& model);
Folding read_folding(const Entry& entry, const Grid& grid);

// These put it on the grid.
void place_object(const Entry& entry, FieldModel& model, Object& object);
void place_port(const Entry& entry, const Geometry& geometry, Port& port);
void place_sheet(const Entry& entry, const FieldModel& model, Source& sheet);
Monitor read_monitor(const Entry& entry, const FieldModel& model);

/// Refuses a model that is not its own mirror image in each of its symmetry planes.
void require_symmetric(const Scene& scene, const FieldModel& model);

/// Gives each label of the object's voxels its material, and those of `also` that the scene names.
void read_label_materials(const Entry& entry, MaterialList& materials, const std::vector<int>& also,
                          Object& object);

/// Reads one number for all the axes, or the first three.
Vec3d read_diagonal(const Entry& entry, const char* key);

}  // namespace warpglass::fdtd
