#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <optional>

#include "compute/core/device/queue.hpp"
#include "compute/core/files/input_files.hpp"
#include "compute/core/simulation.hpp"

namespace warpglass {

inline constexpr std::int64_t all_steps = std::numeric_limits<std::int64_t>::max();

struct Snapshot {
  Image image;
  FrameNotes notes;
};

/// A scene, running on a back end.
class Run {
 public:
  /// With no back end, takes the GPU if there is one, unless a trial shows the CPU to be faster.
  /// Throws InputError, before it allocates anything, if the scene is wrong or too large.
  explicit Run(const Scene& scene, std::optional<Backend> backend = std::nullopt);

  /// Creates one rank's share of a distributed run. All ranks must then make the same calls.
  Run(const Scene& scene, std::optional<Backend> backend, Ranks& ranks);

  const Scene& scene() const { return scene_; }

  /// The files that the run has read, apart from the scene's own.
  const InputFiles& inputs() const { return inputs_; }

  Queue& queue() const { return *queue_; }
  Simulation& simulation() const { return *simulation_; }

  /// The simulation as one of the optional interfaces in core/capabilities, or null if it does not implement
  /// that.
  template <class Interface>
  Interface* capability() const {
    return dynamic_cast<Interface*>(simulation_.get());
  }

  Progress progress() const { return simulation_->progress(); }

  /// The time spent stepping, without set-up, the loading of kernels, drawing or output.
  double seconds() const { return seconds_; }
  double rate() const { return seconds_ > 0 ? progress().work / seconds_ : 0; }
  std::vector<std::string> warnings() const;

  /// Does one slice of work.
  void advance(std::int64_t max_steps = all_steps);

  /// Advances until `step` steps are done, or the run ends. Each slice is a frame of the timeline.
  void advance_to(std::int64_t step = all_steps, const ProgressReport& report = {});

  /// Also appends the frames' timings to a list.
  void advance_to(std::int64_t step, std::vector<FrameTiming>& timings, const ProgressReport& report = {});

  /// The simulation's results. It appends a frame with the stages outside the time steps: the set-up, those
  /// of the results, and the rest of their time as "post-processing".
  Results results(std::vector<FrameTiming>& timings) const;

  void rewind();

  /// Saves or restores the simulation's state, and the time spent on it.
  void serialize(StateArchive& archive);

  /// Takes a scene that differs in live parameters only. Returns false, and does nothing, for any other.
  bool apply(const Scene& scene);

  /// Takes a scene that records what the mouse has already done to the run. A rewind does not follow it.
  void adopt(const Scene& scene);

  /// The current frame in host memory. A still image draws at its layout's size only.
  Snapshot snapshot() const;
  Snapshot snapshot(int width, int height) const;
  Snapshot snapshot(int width, int height, std::vector<FrameTiming>& timings) const;
  void require_snapshot_memory(int width, int height) const;

 private:
  /// Validates a scene, and records its warnings and its input files.
  void check(const Scene& scene);

  Scene scene_;
  InputFiles inputs_;
  std::vector<Diagnostic> scene_warnings_;
  std::unique_ptr<Queue> queue_;
  std::unique_ptr<Simulation> simulation_;
  double seconds_ = 0;
  double setup_seconds_ = 0;
};

}  // namespace warpglass
