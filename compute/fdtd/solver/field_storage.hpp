#pragma once

#include <map>

#include "compute/fdtd/solver/halo.hpp"

namespace warpglass::fdtd {

/// Pseudo-materials that show where sources and probes are.
inline constexpr std::uint16_t source_marker = 0xfffe;
inline constexpr std::uint16_t probe_marker = 0xfffd;

/// Collects the cells that sources drive and probes sample, which become the solver's TaggedCells.
class TaggedCellList {
 public:
  struct TaggedCell {
    int number;
    LumpedElements lumped;
    bool driven = false;
  };

  explicit TaggedCellList(const Grid& grid) : grid_(grid) {}

  TaggedCell& at(Vec3i node) {
    return tagged_cells_.try_emplace(grid_.index(node), TaggedCell{static_cast<int>(tagged_cells_.size())})
        .first->second;
  }

  /// The index of a node's component in one time step's row of drives or samples.
  int slot(int component, Vec3i node) {
    return field_components * at(node).number + component / 3 * 3 + grid_.slot(component % 3);
  }

  const std::map<std::size_t, TaggedCell>& by_cell() const { return tagged_cells_; }

 private:
  const Grid& grid_;
  std::map<std::size_t, TaggedCell> tagged_cells_;
};

/// Owns the arrays that a Solver points to: those of the whole grid or, under MPI, of this rank's subdomain.
class FieldStorage {
 public:
  using Options = StorageOptions;

  FieldStorage(const FieldModel& whole, Queue& queue, const Options& options);
  FieldStorage(const FieldModel& model, Queue& queue) : FieldStorage(model, queue, Options{}) {}

  Solver& solver() { return slab_->solver(); }

  /// The current fields, in the model's axes.
  const Fields& fields() const { return fields_; }
  /// The part of the model that is stepped, which is all of it without symmetry planes or magnetic walls.
  const FieldModel& stepped() const { return model_; }
  const std::array<PmlGrading, 3>& gradings() const { return gradings_; }

  // As in MaterialGrid.
  bool is_staircase() const { return is_staircase_; }
  bool is_used(std::size_t object) const { return used_objects_[object] != 0; }

  /// The kinds of some nodes of the whole model, or of the stepped one. All ranks must ask.
  KindBox download_kinds(const Box& nodes) const;
  KindBox download_stepped_kinds(const Box& nodes) const;

  /// Replaces the tagged cells, with room for `max_steps` rows of drives and samples.
  void set_tagged_cells(const TaggedCellList& cells, int max_steps);
  float* drives() const { return drives_.data(); }
  const float* samples() const { return slab_->samples().data(); }

  /// Gives every rank all the samples of `steps` time steps.
  void merge_samples(int steps);

  /// The update coefficient that multiplies the curl, for the component in a slot.
  double gain(int slot) const;

  /// Sets the incident field for the current time step, in the model's axes.
  void set_incident(const Incident& incident) { fields_.incident = incident; }
  void set_bloch_phase(Vec3d phase);

  /// Takes time steps. Drives are read, and samples written, from row 0 on.
  void advance(int steps, const Injection& injection);
  void clear();
  void serialize(StateArchive& archive);
  void remove_stretch() { slab_->remove_stretch(); }

 private:
  void upload_tables();
  void follow_slab();

  std::optional<FieldModel> folded_;
  const FieldModel& model_;
  Queue& queue_;
  Subdomain subdomain_;
  Fields fields_;
  std::vector<CellKind> kinds_;
  std::size_t untagged_kinds_ = 0;
  bool is_staircase_ = false;
  std::vector<std::uint8_t> used_objects_;
  Coefficients untagged_;
  Coefficients coefficients_;
  std::array<PmlGrading, 3> gradings_;
  std::vector<std::size_t> tagged_indices_;

  std::optional<Block> slab_;
  std::optional<Halo> halo_;
  std::vector<Block*> blocks_;  ///< The slab, and the halo's copies of its ends.
  Buffer<char> tables_;
  std::array<Buffer<float>, 3> spans_;
  Buffer<float> drives_;
};

}  // namespace warpglass::fdtd
