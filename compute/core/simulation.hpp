#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "compute/core/devices.hpp"
#include "compute/core/frame.hpp"
#include "compute/core/results.hpp"
#include "compute/core/scene.hpp"

namespace warpglass {

class Queue;
class StateArchive;

/// Told the fraction done after each slice. It may throw Cancelled.
using ProgressReport = std::function<void(double fraction)>;

/// Takes the next rows of a picture.
using BandSink = std::function<void(const Image&)>;

/// Takes the next frame of a film, and the scene that it shows.
using FrameSink = std::function<void(const Image&, const Scene&)>;

struct Progress {
  std::int64_t steps = 0;  ///< Finished ones: time steps, samples of every pixel, or whole pictures.
  std::int64_t total_steps = 1;
  double part_of_step = 0;
  double work = 0;  ///< Since the run began or was rewound, in the unit of the simulation's rate.

  bool finished() const { return steps >= total_steps; }
  double fraction() const {
    return (static_cast<double>(steps) + part_of_step) / static_cast<double>(total_steps);
  }
};

/// A running simulation on one back end.
class Simulation {
 public:
  virtual ~Simulation() = default;

  /// Does one slice of work, some tens of milliseconds at most, and finishes no more than `most_steps`.
  /// Throws RunError if the run diverges.
  virtual void advance(std::int64_t most_steps) = 0;

  /// Tells the timeline what the last slice did, where that takes work of its own, which is then not
  /// stepping.
  virtual void count_work() {}

  virtual Progress progress() const = 0;
  virtual void rewind() = 0;

  /// Takes a valid scene that differs from the current one in live parameters only.
  virtual void apply(const Scene& /*scene*/) {}

  /// The most steps a second that the window should show, or 0 for full speed.
  virtual double pace() const { return 0; }

  virtual FrameLayout layout() const = 0;

  /// A picture's target has the layout's size or, if the type has no `resize`, any size.
  virtual FrameNotes draw(const FrameTarget& target) = 0;

  /// The value at a point of the frame, in words, or nothing if there is none.
  virtual std::string inspect(PicturePoint /*point*/) { return {}; }

  /// A small picture about a point of the frame, to show beside it, or an empty one.
  virtual Image preview(PicturePoint /*point*/) { return {}; }

  /// The item of the scene that is seen at a point, such as "object.2", or nothing.
  virtual std::string pick(PicturePoint /*point*/) { return {}; }

  /// The mouse takes hold of what is at a point, if anything there can be moved. Returns whether it has.
  virtual bool grab(PicturePoint /*point*/) { return false; }
  virtual void drag_to(PicturePoint /*point*/) {}

  /// A click lets go without having dragged.
  virtual void let_go(bool /*is_click*/) {}

  /// Makes `draw` and `inspect` show the kept frame nearest to an earlier step, until the run goes on.
  virtual void review(std::int64_t /*step*/) {}

  /// The run so far, in one of the type's `animation_formats`. The files' names start with `stem`.
  virtual std::vector<StreamedResult> animation(const std::string& /*format*/, const std::string& /*stem*/) {
    return {};
  }

  virtual std::vector<std::string> plot_titles() const { return {}; }

  /// Reduced on the device: a plot moves a few kilobytes at most.
  virtual Plot plot(std::size_t /*index*/) { return {}; }

  virtual Results results() = 0;

  /// What a program may read in place, with no copy.
  virtual std::vector<ArrayView> arrays() { return {}; }

  /// What has happened so far that casts doubt on the results.
  virtual std::vector<std::string> warnings() const { return {}; }

  /// Saves or restores all that a run has come to, so that it goes on to the same numbers.
  virtual bool has_checkpoints() const { return false; }
  virtual void transfer(StateArchive& /*archive*/) {}
};

/// A movement of the mouse or the keys in the viewport.
struct Gesture {
  enum class Kind : std::uint8_t { drag, secondary_drag, zoom, scroll };

  Kind kind = Kind::drag;
  PicturePoint at;
  PicturePoint moved;
  double amount = 0;  ///< A zoom's magnification, or a scroll's notches.
};

/// The memory that a scene needs, and the parameter to blame if that is too much.
struct Footprint {
  double working_bytes = 0;  ///< On the back end.
  double host_bytes = 0;     ///< In main memory besides, for setting up and writing results.
  Problem blame;             ///< Its cause names what needs the memory, such as "a grid of 9×9×9 cells".

  /// A sentence on what would fit, given the share of this footprint that does. Optional.
  std::string (*advice)(const Scene&, double share) = nullptr;

  /// The parts of the two sizes that ranks divide among them.
  double divided_working_bytes = 0;
  double divided_host_bytes = 0;
};

/// Another program's kind of file, which opens as a scene.
struct Importer {
  std::string label;
  std::string extension;  ///< In lower case, with its dot.
  Scene (*read)(const std::string& path) = nullptr;

  /// The text of such a file. Throws InputError if the format cannot hold the scene. Optional.
  std::string (*write)(const Scene&) = nullptr;
};

/// An edit that takes some working out, about a point of the picture.
struct SceneCommand {
  std::string name;
  std::string label;  ///< With an ampersand before its menu's letter.
  std::string shortcut;

  /// Throws RunError if there is nothing to do.
  void (*perform)(Scene&, PicturePoint, const ProgressReport&) = nullptr;
};

/// A change to a simulation's answers, which makes what was stored before it out of date.
struct Correction {
  std::string text;            ///< As in "SAR is now averaged by the standard". Stored checksums include it.
  bool changes_state = false;  ///< Then an earlier checkpoint cannot go on.
};

/// Everything that the rest of the program knows about a kind of simulation. The scenes that these
/// functions get are valid, except that `check` decides so.
struct SimulationType {
  std::string name;
  std::string label;
  std::string rate_unit;
  std::vector<Section> sections;

  /// Throws InputError if values conflict. Returns warnings.
  std::vector<Problem> (*check)(const Scene&) = [](const Scene&) { return std::vector<Problem>(); };
  Footprint (*footprint)(const Scene&) = [](const Scene&) { return Footprint(); };
  std::unique_ptr<Simulation> (*create)(const Scene&, Queue&) = nullptr;

  /// Turns a gesture into edits. Returns false to leave it to the viewport, which moves the picture.
  bool (*navigate)(Scene&, const Gesture&) = nullptr;

  /// For a picture whose pixels are the result: sets their number. Optional.
  void (*resize)(Scene&, int width, int height) = nullptr;

  /// For a still picture: the scene at `phase`, from 0 to 1, of a film about it. Optional.
  void (*animate)(Scene&, double phase) = nullptr;

  /// Whether the scene is so small that the CPU might win, so that `auto` should time both. Optional.
  bool (*is_small)(const Scene&) = nullptr;

  std::vector<Importer> importers;

  /// Whether its results include a LinearImage.
  bool has_linear_image = false;

  /// Whether it answers `grab`.
  bool can_be_handled = false;

  /// Extensions, without their dots. A type that has any keeps its frames, and so answers `review` too.
  std::vector<std::string> animation_formats;

  /// The finished picture, in memory that does not grow with its height. Optional.
  void (*render_in_bands)(const Scene&, Queue&, const BandSink&, const ProgressReport&) = nullptr;

  /// The frames of `animate`, with work shared between them. Optional.
  void (*film)(const Scene&, Queue&, int frames, const FrameSink&, const ProgressReport&) = nullptr;

  /// The tables that say where the user is, for going back and forward.
  std::vector<std::string> place_sections;

  std::vector<SceneCommand> commands;

  /// Among how many ranks its Simulation can divide this scene. Its results are then whole at the end only.
  int (*most_ranks)(const Scene&) = [](const Scene&) { return 1; };

  /// What this computer lacks to run the scene on its GPU, or nothing. `auto` then takes the CPU.
  std::string (*lacks_for_gpu)(const Scene&) = [](const Scene&) { return std::string(); };

  /// Lets a folder be checked before the run. It must read no file. Any that it leaves out are checked after.
  ResultFiles (*result_files)(const Scene&) = [](const Scene&) { return ResultFiles(); };

  /// Those that bear on this scene.
  std::vector<Correction> (*corrections)(const Scene&) = [](const Scene&) {
    return std::vector<Correction>();
  };
};

template <class Concrete>
std::unique_ptr<Simulation> create_simulation(const Scene& scene, Queue& queue) {
  return std::make_unique<Concrete>(scene, queue);
}

/// In the order that the gallery shows them. Defined in compute/registry.cpp.
const std::vector<const SimulationType*>& simulation_types();

/// Adds a simulation of your own, before any other thread starts. Throws std::invalid_argument if its name is
/// taken, or it has no `create`.
const SimulationType& add_simulation(SimulationType type);

/// Throws InputError, with a suggestion, for an unknown name.
const SimulationType& simulation_type(std::string_view name, const Place& asked_at = {});

}  // namespace warpglass
