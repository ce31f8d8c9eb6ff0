#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "compute/core/device/devices.hpp"
#include "compute/core/graphics/frame.hpp"
#include "compute/core/run/results.hpp"
#include "compute/core/scene/scene.hpp"

namespace warpglass {

class Queue;
class StateArchive;
struct BackendHints;
struct Design;
struct FileSupport;
struct Navigation;
struct StillImage;

/// A callback that gets the fraction done after each slice. It may throw Cancelled.
using ProgressReport = std::function<void(double fraction)>;

struct Progress {
  std::int64_t steps = 0;  ///< The finished time steps, samples of every pixel, or whole pictures.
  std::int64_t total_steps = 1;
  double part_of_step = 0;
  /// The work since the run began or was rewound, in the unit of the simulation's rate.
  double work = 0;

  bool finished() const { return steps >= total_steps; }
  double fraction() const {
    return (static_cast<double>(steps) + part_of_step) / static_cast<double>(total_steps);
  }
};

/// A running simulation on one back end.
class Simulation {
 public:
  virtual ~Simulation() = default;

  /// Does one slice of work, of some tens of milliseconds at most, and no more than `max_steps` steps. Throws
  /// RunError if the run diverges.
  virtual void advance(std::int64_t max_steps) = 0;

  virtual Progress progress() const = 0;
  virtual void rewind() = 0;

  /// Applies a valid scene that differs from the current one in live parameters only.
  virtual void apply(const Scene& /*scene*/) {}

  virtual FrameLayout layout() const = 0;

  /// Draws the current frame. A picture's target has the layout's size or, unless it is a still image, any
  /// size.
  virtual FrameNotes draw(const FrameTarget& target) = 0;

  /// The value at a point of the frame, in words, or nothing if there is none.
  virtual std::string inspect(PicturePoint /*point*/) { return {}; }

  virtual std::vector<std::string> plot_titles() const { return {}; }

  /// One of the plots in `plot_titles`. Reduce it on the device, so that it moves a few kilobytes at most.
  virtual Plot plot(std::size_t /*index*/) { return {}; }

  virtual Results results() = 0;

  /// The arrays that a program may read in place, as through DLPack.
  virtual std::vector<ArrayView> arrays() { return {}; }

  /// Warnings about the results so far.
  virtual std::vector<std::string> warnings() const { return {}; }

  /// A simulation with checkpoints overrides both. `transfer` saves or restores all its state, so that a
  /// resumed run gives the same numbers.
  virtual bool has_checkpoints() const { return false; }
  virtual void transfer(StateArchive& /*archive*/) {}
};

/// The memory that a scene needs, and the parameter to blame if that is too much.
struct Footprint {
  double working_bytes = 0;  ///< Memory on the back end.
  double host_bytes = 0;     ///< Further host memory, for setting up and writing results.
  Diagnostic blame;          ///< Its cause names what needs the memory, such as "a grid of 9×9×9 cells".

  /// Returns a sentence on what would fit, given the fraction of this footprint that does. May be null.
  std::string (*advice)(const Scene&, double share) = nullptr;

  /// The parts of the two sizes that MPI ranks divide among them.
  double divided_working_bytes = 0;
  double divided_host_bytes = 0;
};

/// Everything that the rest of the program knows about a kind of simulation. The scenes that these
/// functions get are valid, except that `check` decides so.
struct SimulationType {
  std::string name;
  std::string label;
  std::string rate_unit;
  std::vector<Section> sections;

  /// Throws InputError if values conflict. Returns warnings.
  std::vector<Diagnostic> (*check)(const Scene&) = [](const Scene&) { return std::vector<Diagnostic>(); };
  Footprint (*footprint)(const Scene&) = [](const Scene&) { return Footprint(); };
  std::unique_ptr<Simulation> (*create)(const Scene&, Queue&) = nullptr;

  // Optional capabilities of the built-in simulations. Null where a type lacks one.
  const Navigation* navigation = nullptr;
  const StillImage* still_image = nullptr;
  const BackendHints* backend_hints = nullptr;
  const FileSupport* file_support = nullptr;
  const Design* design = nullptr;
};

template <class Concrete>
std::unique_ptr<Simulation> create_simulation(const Scene& scene, Queue& queue) {
  return std::make_unique<Concrete>(scene, queue);
}

/// The registered simulations, in the gallery's order. Defined in compute/registry.cpp.
const std::vector<const SimulationType*>& simulation_types();

/// Adds a simulation of your own, before any other thread starts. Throws std::invalid_argument if its name is
/// taken, or it has no `create`.
const SimulationType& add_simulation(SimulationType type);

/// Throws InputError, with a suggestion, for an unknown name.
const SimulationType& simulation_type(std::string_view name, const SourceLocation& asked_at = {});

}  // namespace warpglass
