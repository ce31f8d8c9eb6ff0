#pragma once

#include <complex>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compute/core/math/affine.hpp"
#include "compute/core/scene/scene.hpp"
#include "compute/fdtd/grid/folding.hpp"
#include "compute/fdtd/grid/lines.hpp"
#include "compute/fdtd/materials/table_fit.hpp"
#include "compute/fdtd/materials/tissue_fit.hpp"
#include "compute/fdtd/physics/cpml.hpp"
#include "compute/fdtd/scene/object.hpp"
#include "compute/fdtd/sources/pulse.hpp"
#include "compute/fdtd/sources/waveform.hpp"

namespace warpglass::fdtd {

/// Grid nodes from `low` to `high` inclusive, or the cells between them.
using Box = Bounds<int>;

/// A lumped port: the edges along `axis` in a box of nodes, as parallel columns of edges in series.
/// For a mode port or a beam, it is the rectangle that the wave crosses along `axis`, the way of `sign`.
struct Port {
  Bounds<double> drawn{{}, {}};  ///< In metres.
  Box nodes{{}, {}};
  int axis = 0;
  int sign = 1;  ///< Positive if the voltage rises along the axis.
  double resistance = 0;
  bool has_line = false;  ///< Whether it is fed as by gprMax's transmission line.

  /// gprMax's line has cells that a wave crosses in √3 time steps. These are in time steps.
  static constexpr double line_delay = 9.09;
  static constexpr double half_line_cell = 0.8660254037844386;

  int in_series() const { return nodes.size()[axis]; }
  Vec3i edges() const { return nodes.size() + Vec3i{1, 1, 1} - unit_vector<int>(axis); }
  double edge_count() const { return 1.0 * edges().x * edges().y * edges().z; }
};

/// A lumped resistor, inductor and capacitor across a gap. A part with the value 0 is left out.
struct LumpedElement {
  Port gap;
  double inductance = 0;
  double capacitance = 0;
  bool in_series = true;

  /// What it adds to the material of each of its edges, which together stand for a box with these sides.
  Material susceptibility(Vec3d sides) const;
  Material added;
};

struct Source {
  enum class Kind : std::uint8_t { dipole, plane_wave, magnetic_dipole, port, mode, beam };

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
  int mode = 0;  ///< A mode port's, counted from 1 by falling effective index.
  bool extends_guide = false;
  double waist = 0;
  double index = 1;  ///< The refractive index at a beam's rectangle.
  bool is_in_network = false;

  bool is_excited() const { return amplitude != 0 || is_in_network; }  ///< In any pass.
  bool is_port() const { return kind == Kind::port || kind == Kind::mode; }
  bool is_dipole() const { return kind == Kind::dipole || kind == Kind::magnetic_dipole; }
  /// Whether it is launched from a rectangle, with a profile that depends on the frequency.
  bool is_sheet() const { return kind == Kind::mode || kind == Kind::beam; }
  /// A sheet's signals are sums of copies of its pulse, which are up to this much earlier or later.
  double filter_reach() const { return 1.2 * pulse.width + 0.125 / pulse.center_frequency; }

  bool uses_pulse() const { return waveform.shape == Shape::pulse || waveform.shape == Shape::steady; }

  /// The time signal, without the amplitude.
  double signal(double time) const;
  double end() const { return uses_pulse() ? pulse.end() : min(start + waveform.length(), stop); }
};

/// How far a beam's rectangle reaches before or behind its focus, in seconds.
double delay_across(const Source& sheet);

/// The lowest and the highest frequency of any source, or zeros if there is none.
std::array<double, 2> band_of_sources(const std::vector<Source>& sources);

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
    materials,
    network,
    resonance,
    diffraction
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
  bool of_line = false;   ///< Whether it is a receiver that was added to record the line of that port.
  bool alone = false;     ///< Whether that port is driven without the other sources, in a pass of its own.
  int polar_steps = 0;    ///< A far field's steps in θ, from one pole to the other.
  std::int64_t step = 0;  ///< A snapshot's time step.
  /// A receiver's outputs: field components, and from 6 on the currents along the axes.
  std::vector<int> outputs;

  /// A network's ports, by their indices among the sources. The next two have a value for each.
  std::vector<int> ports;
  std::vector<double> reference_planes;
  std::vector<double> impedances;  ///< 0 keeps a port's own.
  std::array<double, 2> band{};    ///< Where resonances are looked for.

  /// Whether it samples the fields at intervals, for results in frequency.
  bool is_spectral() const { return !frequencies.empty() || kind == Kind::resonance; }
  Vec3d point(int index) const { return mix(from, to, points > 1 ? 1.0 * index / (points - 1) : 0); }
};

/// A B-scan: the run is repeated with the dipoles and the receivers moved for each trace.
struct Scan {
  int traces = 1;
  Vec3d source_step;
  Vec3d receiver_step;
};

enum class Convention : std::uint8_t { warpglass, gprmax, gprmax_3_1_7, gprmax_4 };

/// A box in which the mesher keeps the cells small.
struct Refinement {
  Bounds<double> box;
  double cell = 0;
};

/// Adds the field's remaining ringing to the running DFTs, by weighting their last samples. If the signals
/// obey Σ aⱼ x(t + j·lag) = 0, a DFT's limit is the mean of its partial sums at those times, weighted by aⱼ
/// exp(iω j·lag).
struct TailFilter {
  std::int64_t first_step = 0;
  std::int64_t lag = 0;  ///< In time steps.
  std::vector<double> coefficients;

  std::int64_t last_step() const { return first_step + lag * (std::ssize(coefficients) - 1); }

  /// Which lag a time step falls in, from 1 on, or 0 before the filter begins.
  std::size_t stage_at(std::int64_t step) const {
    return coefficients.empty() || step <= first_step ? 0 : (step - first_step + lag - 1) / lag;
  }

  /// The samples' weight in each stage.
  std::vector<std::complex<double>> weights(double frequency, double time_step) const;
};

struct FieldModel {
  Grid grid;
  GridLines lines;
  Folding folding;
  std::optional<PmlStretch> pml_stretch;  ///< The scene's own, in place of one that is matched to the model.
  bool is_graded = false;                 ///< Whether the scene gives no cell.
  std::int64_t steps =
      0;  ///< The time steps of the current pass. With no duration, the most that it may take.
  std::int64_t expected_steps = 0;
  double tolerance = 0;  ///< With no duration, the change in the results at which a pass ends. Otherwise 0.
  TailFilter tail;
  double courant_factor = 0;
  Medium background;
  std::array<double, 2>
      band{};  ///< The frequencies that the sources and the monitors span. It starts above zero.
  std::vector<Object> objects;
  std::vector<LumpedElement> elements;
  std::vector<Source> sources;
  std::vector<Monitor> monitors;
  std::vector<Material> materials;
  int background_material = vacuum_material;
  std::vector<TissueFit> fits;
  std::vector<TableFit> table_fits;
  /// A good conductor's surface impedance as a permittivity: 1 + (1 − i) √(middle frequency / frequency).
  Material skin;
  double ringing_time = 0;  ///< When the flat layers have stopped ringing under the plane waves.
  double stop_share = 0;    ///< The run stops when the energy falls to this fraction of its peak.
  Scan scan;
  Convention convention = Convention::warpglass;
  std::string title;
  std::vector<Diagnostic> warnings;  ///< Warnings from reading the scene.

  bool like_gprmax() const { return convention != Convention::warpglass; }

  /// Whether E is updated before H, as gprMax did when its tests' results were stored.
  bool e_first() const { return convention == Convention::gprmax; }

  bool is_metal(int material) const { return materials[material].conductor; }

  /// Whether an edge that touches this material of an object takes it alone, without averaging.
  bool is_rigid(const Object& object, int material) const {
    const bool thin = object.kind == Object::Kind::wire || object.kind == Object::Kind::plate;
    return is_metal(material) || !object.averaged || (thin && like_gprmax());
  }

  double background_permeability() const {
    return materials.empty() ? 1 : materials[background_material].permeability.x;
  }
  double wave_speed() const {
    return light_speed / std::sqrt(background.permittivity * background_permeability());
  }

  /// The background's wave impedance, relative to that of vacuum.
  double impedance() const { return std::sqrt(background_permeability() / background.permittivity); }

  /// How long a plane wave takes from the grid's first corner to its centre, or how far a sheet's signals
  /// reach beyond its pulse.
  double lead_time(const Source& source) const;

  /// Delays the pulses so that all pass the origin together, with equal phases, and none starts inside the
  /// grid.
  void align_pulses();

  /// In a stepped model, the nodes that a gap's edges leave, without those behind a symmetry plane.
  std::vector<Vec3i> stepped_edges(const Port& gap) const;

  /// A port's number, counted from 1 among the sources that are ports.
  int port_number(int source) const;
  /// The frequencies that a sheet must be right for: its own band, and those of the monitors.
  std::array<double, 2> band_of_sheet(const Source& sheet) const;
  /// The gaps that lumped ports and elements cut.
  std::vector<const Port*> gaps() const;

  /// When every pulse has ended or left the grid.
  double quiet_time() const;

  /// The longest sampling interval of the DFTs that avoids aliasing, in time steps.
  int steps_between_samples() const;

  /// The lowest refractive index in the grid, far above all poles, which the time step may allow for. It is
  /// taken as 1 for given cells, and with metal, voxels, lumped parts, a plane wave or a Courant factor
  /// above 1.
  double lowest_index() const;

  double middle_frequency() const { return 0.5 * (band[0] + band[1]); }

  /// How long the slowest wave takes to cross the objects, sources and monitors.
  double transit_time() const;

  /// Whether the field can differ from one side of a cell to the other along an axis.
  bool varies_along(int axis) const;

  /// Whether a plane wave meets periodic walls at an angle, so that each period lags the one before.
  bool is_slanted(const Source& wave) const;

  /// The source that frequency-domain results are normalized to: the first that is driven. May be null.
  const Source* reference() const;

  /// The start of the DFT window. With continuous-wave sources it covers only the run's last periods.
  double window_start() const;

  /// The DFT window's weight at a time.
  double window(double time) const;

  /// ∫ window(t) signal(t) exp(−2πi f t) dt
  std::complex<double> spectrum(const Source& source, double frequency) const;

  /// The sides of the volume that a port's edges stand for.
  Vec3d sides_of(const Port& port) const;

  Box interior() const { return {grid.layers, grid.cells - grid.high_layers()}; }
  Bounds<double> region() const {
    return lines.to_metres(Bounds<double>{interior().low.as<double>(), interior().high.as<double>()});
  }

  /// Whether an object reaches into the PML at the low or the high end of an axis.
  bool reaches_pml(const Object& object, int axis, bool high) const;
};

inline constexpr double max_time_steps = 1e9;
inline constexpr double bytes_per_cell = field_components * sizeof(float) + sizeof(MaterialIndex);

/// Throws InputError if the values do not make a model at all.
FieldModel read_model(const Scene& scene);

/// The cells of a scene that gives its size and its cell, or nothing.
std::optional<Grid> given_grid(const Scene& scene);

/// The cells that are stepped. Where the scene gives its size and its cell, this reads no file.
Grid read_grid(const Scene& scene);

/// The grid that is stepped for a model's whole one.
Grid stepped_grid(Grid whole, const Folding& folding);

/// The part of a model that is stepped, on that grid. It has no monitors.
FieldModel stepped_model(const FieldModel& whole);

/// "a grid of 85×85×85 cells"
std::string describe_grid(Vec3d cells);

}  // namespace warpglass::fdtd
