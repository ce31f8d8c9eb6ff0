#pragma once

#include <map>
#include <optional>

#include "compute/core/state_archive.hpp"
#include "compute/fdtd/coefficients.hpp"
#include "compute/fdtd/coupling.hpp"

namespace warpglass::fdtd {

/// In place of a marked cell that another block holds.
inline constexpr std::size_t elsewhere = ~std::size_t{0};

/// Copies E into the marks' samples again, after the tensors have changed it.
struct ResampleMarks {
  Fields fields;
  const std::size_t* cells;
  float* samples;

  WG_HOST_DEVICE void operator()(int mark) const {
    for (int slot = 0; slot < 3 && cells[mark] != elsewhere; ++slot) {
      samples[field_components * mark + slot] = fields.values[slot * fields.component_stride + cells[mark]];
    }
  }
};

struct StorageOptions {
  std::size_t most_marks = 0;
  std::optional<Method> method;  ///< Taken if it can be. With none, the fastest that fits is.
  double other_bytes = 0;        ///< What the run will need on the back end, with one copy of the state.
};

/// The state of the whole grid, or of some of its planes, and the Solver that steps it.
class Block {
 public:
  Block(const Model& model, Queue& queue, const MaterialGrid& sampled, const Coefficients& coefficients,
        const std::array<Grading, 3>& gradings, const StorageOptions& options);

  Solver& solver() { return solver_; }
  const Planes& planes() const { return planes_; }

  /// In the model's axes, with planes numbered from the block's first.
  const Fields& fields() const { return fields_; }
  const Buffer<MaterialIndex>& materials() const { return materials_; }
  Buffer<float>& samples() { return samples_; }
  const Buffer<float>& samples() const { return samples_; }

  /// Takes the tables of coefficients that these point to, and nothing else of them.
  void use_tables(const Fields& fields, const Poles& poles);

  /// Replaces the marks. The cells are numbered in the whole grid, and get material indices from `first` on.
  /// Returns the indices that they had, and 0 for those held elsewhere.
  std::vector<MaterialIndex> mark(std::vector<std::size_t> cells, int first, int most_steps);

  /// In the model's axes, for the current step.
  void set_incident(const Incident& incident);

  /// Reads the drives and leaves the samples from this row on.
  void advance(int steps, const float* drives, int row);
  void clear();
  void transfer(StateArchive& archive);

  /// All the state of one of the whole grid's planes, in an order that every block shares. Tiles move it
  /// to and fro, and it is `shift` floats past where it began.
  std::vector<std::span<float>> state_of(int x) const;
  std::ptrdiff_t shift() const { return solver_.twin < 0 ? -solver_.twin : 0; }

 private:
  std::size_t add_poles(const MaterialGrid& sampled, const Coefficients& coefficients);
  void add_state(const StorageOptions& options, const std::array<Grading, 3>& gradings,
                 std::size_t pole_floats);
  void cut_layers(Layers& layers, LayerProfile& profile, int slot) const;
  Method choose_method(const StorageOptions& options) const;

  const Model& model_;
  Queue& queue_;
  Planes planes_;
  Solver solver_;
  Fields fields_;
  Coupling coupling_;
  std::map<std::size_t, MaterialIndex> before_marks_;
  std::vector<std::size_t> poles_before_plane_;  ///< In cells, with one more for the end.

  Buffer<MaterialIndex> materials_;
  Buffer<PoleRow> pole_rows_;
  std::vector<Buffer<float>> profiles_;
  Buffer<float> state_;
  std::size_t state_floats_ = 0;  ///< Of one copy.
  Buffer<char> mailboxes_;
  Buffer<float> samples_;
  Buffer<std::size_t> marked_cells_;
};

}  // namespace warpglass::fdtd
