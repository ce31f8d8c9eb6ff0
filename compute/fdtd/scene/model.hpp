#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compute/core/math/affine.hpp"
#include "compute/core/scene/scene.hpp"
#include "compute/fdtd/materials/tissue_fit.hpp"
#include "compute/fdtd/sources/pulse.hpp"
#include "compute/fdtd/sources/waveform.hpp"
#include "compute/io/data/voxel_file.hpp"
#include "compute/io/mesh/closed_mesh.hpp"

namespace warpglass::fdtd {

/// Grid nodes from `low` to `high` inclusive, or the cells between them.
using Box = Bounds<int>;

/// A solid or a thin conductor. Its coordinates are in cells from node 0.
struct Object {
  enum class Kind : std::uint8_t { sphere, box, cylinder, wire, plate, mesh, voxels };

  bool is_sphere = false;
  Bounds<double> bounds{{}, {}};
  Medium medium;  ///< Its material's medium along x, without poles.
  Kind kind = Kind::box;
  int material = vacuum_material;
  bool averaged = true;  ///< Whether edges in its surface may average their materials.

  Vec3d from;  ///< The ends of a cylinder's axis, or of a wire.
  Vec3d to;
  double radius = 0;  ///< In units of the grid's `cell`.

  std::shared_ptr<const ClosedMesh> mesh;
  /// The images of the mesh file's unit vectors. Its origin maps to `from`.
  std::array<Vec3d, 3> mesh_axes;

  std::shared_ptr<const Voxels> voxels;
  /// The material of each voxel label. -1 leaves the earlier material.
  std::vector<int> material_of_label;
  bool heading_chose_labels = false;  ///< As `LabelTable::heading_chose_column`.

  Vec3d place_of(Vec3d vertex) const {
    return from + vertex.x * mesh_axes[0] + vertex.y * mesh_axes[1] + vertex.z * mesh_axes[2];
  }
};

/// A lumped port: the edges along `axis` in a box of nodes, as parallel columns of edges in series.
struct Port {
  Box nodes{{}, {}};
  int axis = 0;
  int sign = 1;  ///< Positive if the voltage rises along the axis.
  double resistance = 0;

  int in_series() const { return nodes.size()[axis]; }
  Vec3i edges() const { return nodes.size() + Vec3i{1, 1, 1} - unit_vector<int>(axis); }
  double in_parallel() const { return 1.0 * edges().x * edges().y * edges().z / in_series(); }
};

struct Source {
  enum class Kind : std::uint8_t { dipole, plane_wave, magnetic_dipole, port };

  Kind kind = Kind::dipole;
  Vec3d position;
  Vec3d direction;
  Vec3d polarization;
  double amplitude = 0;
  double lowest_frequency = 0;
  double highest_frequency = 0;
  Pulse pulse;
  Waveform waveform;
  double start = 0;  ///< The start time of a waveform that is not a Pulse.
  double stop = 0;
  Port port;

  bool uses_pulse() const { return waveform.shape == Shape::pulse || waveform.shape == Shape::steady; }

  /// The time signal, without the amplitude.
  double signal(double time) const;
  double end() const { return uses_pulse() ? pulse.end() : min(start + waveform.length(), stop); }
};

struct Monitor {
  enum class Kind : std::uint8_t {
    probe,
    line,
    cross_section,
    plane,
    volume,
    flux,
    far_field,
    port,
    sar,
    receiver,
    snapshot,
    materials
  };

  Kind kind = Kind::probe;
  std::string name;
  Vec3d from;  ///< A line's start, or a probe's position.
  Vec3d to;
  int points = 1;
  std::vector<double> frequencies;
  Box box{{}, {}};
  Vec3i stride{1, 1, 1};
  bool total = true;      ///< Whether it records the total field rather than the scattered field.
  int source = 0;         ///< A port's index among the sources.
  int polar_steps = 0;    ///< A far field's steps in θ, from one pole to the other.
  std::int64_t step = 0;  ///< A snapshot's time step.
  /// A receiver's outputs: field components, and from 6 on the currents along the axes.
  std::vector<int> outputs;

  Vec3d point(int index) const { return mix(from, to, points > 1 ? 1.0 * index / (points - 1) : 0); }
};

/// A B-scan: the run is repeated with the dipoles and the receivers moved for each trace.
struct Scan {
  int traces = 1;
  Vec3d source_step;
  Vec3d receiver_step;
};

enum class Convention : std::uint8_t { warpglass, gprmax, gprmax_3_1_7, gprmax_4 };

struct FieldModel {
  Grid grid;
  std::int64_t steps = 0;  ///< The time steps of one trace.
  double courant_factor = 0;
  Medium background;
  std::vector<Object> objects;
  std::vector<Source> sources;
  std::vector<Monitor> monitors;
  std::vector<Material> materials;
  int background_material = vacuum_material;
  std::vector<TissueFit> fits;
  double stop_share = 0;  ///< The run stops when the energy falls to this fraction of its peak.
  Scan scan;
  Convention convention = Convention::warpglass;
  std::string title;
  std::vector<Diagnostic> warnings;  ///< Warnings from reading the scene.

  bool like_gprmax() const { return convention != Convention::warpglass; }

  /// Whether E is updated before H, as gprMax did when its tests' results were stored.
  bool e_first() const { return convention == Convention::gprmax; }

  /// Whether an edge that touches this material of an object takes it alone, without averaging.
  bool is_rigid(const Object& object, int material) const {
    const bool thin = object.kind == Object::Kind::wire || object.kind == Object::Kind::plate;
    return material == metal_material || !object.averaged || (thin && like_gprmax());
  }

  double background_permeability() const {
    return materials.empty() ? 1 : materials[background_material].permeability.x;
  }
  double wave_speed() const {
    return light_speed / std::sqrt(background.permittivity * background_permeability());
  }

  /// The background's wave impedance, relative to that of vacuum.
  double impedance() const { return std::sqrt(background_permeability() / background.permittivity); }

  /// How long a plane wave takes from the grid's first corner to its centre.
  double lead_time(const Source& source) const;

  /// When every pulse has ended or left the grid.
  double quiet_time() const;

  /// The longest sampling interval of the DFTs that avoids aliasing, in time steps.
  int steps_between_samples() const;

  /// The frequency band that the sources and the monitors span. It starts above zero.
  std::array<double, 2> band() const;
  double middle_frequency() const { return 0.5 * (band()[0] + band()[1]); }

  /// The source that frequency-domain results are normalized to: the first that is driven. May be null.
  const Source* reference() const;

  /// The start of the DFT window. With continuous-wave sources it covers only the run's last periods.
  double window_start() const;

  /// The DFT window's weight at a time.
  double window(double time) const;

  /// ∫ window(t) signal(t) exp(−2πi f t) dt
  std::complex<double> spectrum(const Source& source, double frequency) const;

  Box interior() const { return {grid.layers, grid.cells - grid.high_layers()}; }

  /// Whether an object reaches into the PML at the low or the high end of an axis.
  bool reaches_pml(const Object& object, int axis, bool high) const;
};

inline constexpr double bytes_per_cell = field_components * sizeof(float) + sizeof(MaterialIndex);

/// Throws InputError if the values do not make a model at all.
FieldModel read_model(const Scene& scene);
Grid read_grid(const Scene& scene);

/// The nearest node. Coordinates far outside any grid are clamped.
Vec3i nearest_node(Vec3d place);

/// "a grid of 85×85×85 cells"
std::string describe_grid(Vec3d cells);

}  // namespace warpglass::fdtd
