#pragma once

#include <string>
#include <vector>

#include "compute/core/scene.hpp"
#include "compute/fdtd/pulse.hpp"
#include "compute/fdtd/yee.hpp"

namespace warpglass::fdtd {

/// In cells from node 0.
struct Object {
  bool is_sphere = false;
  Vec3d low;  ///< Of the box, or of the sphere's bounds.
  Vec3d high;
  Medium medium;
};

struct Source {
  enum class Kind : std::uint8_t { dipole, plane_wave };

  Kind kind = Kind::dipole;
  Vec3d position;
  Vec3d direction;
  Vec3d polarization;
  double amplitude = 0;
  double lowest_frequency = 0;
  double highest_frequency = 0;
  Pulse pulse;
};

struct Monitor {
  enum class Kind : std::uint8_t { probe, line, cross_section };

  Kind kind = Kind::probe;
  std::string name;
  Vec3d from;  ///< Or a probe's position.
  Vec3d to;
  int points = 1;
  std::vector<double> frequencies;

  Vec3d point(int index) const { return mix(from, to, points > 1 ? 1.0 * index / (points - 1) : 0); }
};

struct Model {
  Grid grid;
  std::int64_t steps = 0;
  double courant_factor = 0;
  Medium background;
  std::vector<Object> objects;
  std::vector<Source> sources;
  std::vector<Monitor> monitors;

  double wave_speed() const { return light_speed / std::sqrt(background.permittivity); }

  /// How long a plane wave takes from the grid's first corner to its centre.
  double lead_time(const Source& source) const;

  /// When every pulse has ended or left the grid.
  double quiet_time() const;

  /// Fields may be sampled this many steps apart without aliasing.
  int steps_between_samples() const;
};

inline constexpr double bytes_per_cell = field_components * sizeof(float) + sizeof(MaterialIndex);

/// Throws InputError if the values do not make a model at all.
Model read_model(const Scene& scene);

/// "a grid of 85×85×85 cells"
std::string describe_grid(Vec3d cells);

}  // namespace warpglass::fdtd
