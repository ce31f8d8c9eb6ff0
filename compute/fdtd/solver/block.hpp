#pragma once

#include <optional>

#include "compute/core/state_archive.hpp"
#include "compute/fdtd/materials/coefficients.hpp"
#include "compute/fdtd/solver/anisotropic_coupling.hpp"

namespace warpglass::fdtd {

/// Stands for a tagged cell that another block holds.
inline constexpr std::size_t elsewhere = ~std::size_t{0};

/// Copies E into the tagged cells' samples again, after a correction has changed it.
struct ResampleTaggedCells {
  Fields fields;
  const std::size_t* cells;
  float* samples;

  WG_HOST_DEVICE void operator()(int tag) const {
    for (int slot = 0; slot < 3 && cells[tag] != elsewhere; ++slot) {
      samples[field_components * tag + slot] = fields.values[slot * fields.component_stride + cells[tag]];
    }
  }
};

/// Exchanges the material indices of the tagged cells with those in a list.
struct SwapTags {
  MaterialIndex* materials;
  const std::size_t* cells;
  MaterialIndex* indices;

  WG_HOST_DEVICE void operator()(int tag) const {
    if (cells[tag] != elsewhere) {
      indices[tag] = std::exchange(materials[cells[tag]], indices[tag]);
    }
  }
};

struct StorageOptions {
  std::size_t max_tagged_cells = 0;
  /// The method to use if it fits. Without one, the fastest that fits is used.
  std::optional<GpuMethod> method;
  int max_shared_bytes =
      0;  ///< For the tiled kernel, in place of the GPU's own limit if it is lower. 0 for none.
  double other_bytes = 0;  ///< The run's other memory on the back end, counting one copy of the state.

  /// For solvers of one model that share their voxelization: the first fills it in, and the rest read it.
  std::optional<MaterialGrid>* shared_grid = nullptr;
};

/// The state of the whole grid, or of some of its planes, and the Solver that steps it.
class Block {
 public:
  Block(const FieldModel& model, Queue& queue, const MaterialGrid& sampled, const Coefficients& coefficients,
        const std::array<PmlGrading, 3>& gradings, const StorageOptions& options);

  Solver& solver() { return solver_; }
  const PlaneRange& planes() const { return planes_; }

  /// The fields in the model's axes, with planes numbered from the block's first.
  const Fields& fields() const { return fields_; }
  const Buffer<MaterialIndex>& materials() const { return materials_; }
  Buffer<float>& samples() { return samples_; }
  const Buffer<float>& samples() const { return samples_; }

  /// Points this block at the coefficient tables of a solver. Its other members are ignored.
  void use_tables(const Solver& tables);

  /// Replaces the tagged cells, which are numbered in the whole grid and get material indices from `first`
  /// on. Returns their previous indices, with 0 for cells held elsewhere.
  std::vector<MaterialIndex> set_tagged_cells(std::vector<std::size_t> cells, int first, int max_steps);

  /// Sets the plane waves' terms from the current time step on.
  void set_injection(const Injection& injection);
  void set_bloch_phase(Vec3 phase) { fields_.bloch.phase = phase; }

  /// Takes time steps. It reads `drives`, and writes the samples from row `row` on.
  void advance(int steps, const float* drives, int row);
  void clear();
  void serialize(StateArchive& archive);

  /// Migrates the first layout of a checkpoint, in which each component was stored times its edge's stretch.
  void remove_stretch();

  /// The arrays that hold one x plane of the whole grid, in an order that every block shares.
  std::vector<std::span<float>> state_of(int x) const;

  /// Each sweep of tiles moves the state from one of two positions to the other.
  int position() const { return solver_.shift > 0 ? 1 : 0; }
  void point_at_other_position();

 private:
  /// The rows of one field's poles, and the dispersive cells before each plane, with a last entry for the
  /// total.
  struct PoleLayout {
    Buffer<PoleRow> rows;
    std::vector<std::size_t> before_plane;
  };

  /// Arrays of the state that are equally spaced. Each has room below it for the tiled kernel's shift.
  struct ArrayGroup {
    float** start;
    std::ptrdiff_t* shift;
    std::size_t* stride;  ///< Null for a single array.
    std::size_t count;
    std::size_t floats;  ///< The length of each array.
    std::size_t room = 0;
  };

  PoleLayout lay_out_poles(const MaterialGrid& sampled, const PoleTables& tables, Poles& poles);
  void add_spacing(const std::array<PmlGrading, 3>& gradings);
  void step_with_corrections();
  void shift_across_walls(bool electric);
  void add_pml(const std::array<PmlGrading, 3>& gradings);
  std::vector<ArrayGroup> array_groups(int shift_planes);
  void add_state(int shift_planes);
  void trim_pml(PmlLayers& layers, PmlProfile& profile, int slot) const;

  /// Returns the planes by which the method moves the fields.
  int choose_method(const StorageOptions& options);

  const FieldModel& model_;
  Queue& queue_;
  PlaneRange planes_;
  Solver solver_;
  Fields fields_;
  /// The second is for the imaginary part, with Bloch walls.
  std::array<AnisotropicCoupling, 2> couplings_;
  std::array<PoleLayout, 2> pole_layouts_;
  bool has_bloch_walls_;

  Buffer<MaterialIndex> materials_;
  std::vector<Buffer<float>> profiles_;
  Buffer<float> state_;
  Buffer<char> mailboxes_;
  Buffer<float> scratch_;
  Buffer<float> samples_;
  Buffer<std::size_t> tagged_indices_;
  Buffer<MaterialIndex> swapped_tags_;  ///< The material indices that those cells had.
};

}  // namespace warpglass::fdtd
