#pragma once

#include "compute/fdtd/halo.hpp"

namespace warpglass::fdtd {

/// In place of a material, to show where sources and probes are.
inline constexpr std::uint16_t source_filling = 0xfffe;
inline constexpr std::uint16_t probe_filling = 0xfffd;

/// The cells that sources drive and probes watch, which are to become the solver's marks.
class MarkedCells {
 public:
  struct Mark {
    int number;
    Lumps lumps;
    bool driven = false;
  };

  explicit MarkedCells(const Grid& grid) : grid_(grid) {}

  Mark& at(Vec3i node) {
    return marks_.try_emplace(grid_.index(node), Mark{static_cast<int>(marks_.size())}).first->second;
  }

  /// Where a component of a node is, in one step's row of drives or samples.
  int slot(int component, Vec3i node) {
    return field_components * at(node).number + component / 3 * 3 + grid_.slot(component % 3);
  }

  const std::map<std::size_t, Mark>& by_cell() const { return marks_; }

 private:
  const Grid& grid_;
  std::map<std::size_t, Mark> marks_;
};

/// Owns the arrays that a Solver points to: those of the whole grid or, among ranks, of this one's slab.
class FieldStorage {
 public:
  using Options = StorageOptions;

  FieldStorage(const Model& model, Queue& queue, const Options& options);
  FieldStorage(const Model& model, Queue& queue) : FieldStorage(model, queue, Options{}) {}

  Solver& solver() { return slab_->solver(); }

  /// In the model's axes. It follows the run.
  const Fields& fields() const { return fields_; }
  const std::vector<CellKind>& kinds() const { return kinds_; }
  const std::array<Grading, 3>& gradings() const { return gradings_; }
  bool unmixed() const { return unmixed_; }

  /// The index of each node's kind, as [x][y][z].
  std::vector<MaterialIndex> download_kinds(const Box& nodes) const;

  /// Replaces the marks, with room for runs of so many steps.
  void mark(const MarkedCells& cells, int most_steps);
  float* drives() const { return drives_.data(); }
  const float* samples() const { return slab_->samples().data(); }

  /// Gives every rank all the samples of so many steps.
  void merge_samples(int steps);

  /// What a curl of 1 adds to the component in a mark's slot.
  double gain(int slot) const;

  /// In the model's axes, for the current step.
  void set_incident(const Incident& incident);

  /// Takes drives from row 0 on, and leaves samples there.
  void advance(int steps);
  void clear();
  void transfer(StateArchive& archive);

 private:
  void upload_tables();
  void follow_slab();

  const Model& model_;
  Queue& queue_;
  Division division_;
  Fields fields_;
  std::vector<CellKind> kinds_;
  std::size_t unmarked_kinds_ = 0;
  bool unmixed_ = false;
  Coefficients unmarked_;
  Coefficients coefficients_;
  std::array<Grading, 3> gradings_;
  std::vector<std::size_t> marked_cells_;

  std::optional<Block> slab_;
  std::optional<Halo> halo_;
  std::vector<Block*> blocks_;  ///< The slab, and the halo's.
  std::vector<Buffer<char>> tables_;
  Buffer<float> drives_;
};

}  // namespace warpglass::fdtd
