#pragma once

#include <map>
#include <optional>

#include "compute/core/state_archive.hpp"
#include "compute/fdtd/coefficients.hpp"
#include "compute/fdtd/coupling.hpp"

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

/// Copies E into the marks' samples again, after the tensors have changed it.
struct ResampleMarks {
  Fields fields;
  const std::size_t* cells;
  float* samples;

  WG_HOST_DEVICE void operator()(int mark) const {
    for (int slot = 0; slot < 3; ++slot) {
      samples[field_components * mark + slot] = fields.values[slot * fields.component_stride + cells[mark]];
    }
  }
};

/// Owns the arrays that a Solver points to.
class FieldStorage {
 public:
  struct Options {
    std::size_t most_marks = 0;
    std::optional<Method> method;  ///< Taken if it can be. With none, the fastest that fits is.
    double other_bytes = 0;        ///< What the run will need on the back end, with one copy of the state.
  };

  FieldStorage(const Model& model, Queue& queue, const Options& options);
  FieldStorage(const Model& model, Queue& queue) : FieldStorage(model, queue, Options{}) {}

  Solver& solver() { return solver_; }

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
  const float* samples() const { return samples_.data(); }

  /// What a curl of 1 adds to the component in a mark's slot.
  double gain(int slot) const;

  /// In the model's axes, for the current step.
  void set_incident(const Incident& incident);

  /// Takes drives from row 0 on, and leaves samples there.
  void advance(int steps);
  void clear();
  void transfer(StateArchive& archive);

 private:
  std::size_t add_poles(const MaterialGrid& sampled);
  void add_state(const Options& options, std::size_t pole_floats);
  Method choose_method(const Options& options) const;
  void upload_tables();

  const Model& model_;
  Queue& queue_;
  Solver solver_;
  Fields fields_;
  std::vector<CellKind> kinds_;
  std::size_t unmarked_kinds_ = 0;
  bool unmixed_ = false;
  Coefficients unmarked_;
  Coefficients coefficients_;
  std::array<Grading, 3> gradings_;
  std::map<std::size_t, MaterialIndex> before_marks_;
  Coupling coupling_;

  Buffer<MaterialIndex> materials_;
  Buffer<PoleRow> pole_rows_;
  std::vector<Buffer<float>> profiles_;
  std::vector<Buffer<char>> tables_;
  Buffer<float> state_;
  std::size_t state_floats_ = 0;  ///< Of one copy.
  Buffer<char> mailboxes_;
  Buffer<float> drives_;
  Buffer<float> samples_;
  Buffer<std::size_t> marked_cells_;
};

}  // namespace warpglass::fdtd
