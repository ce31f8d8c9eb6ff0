#pragma once

#include "compute/core/run/run.hpp"
#include "compute/lab/measure/screen.hpp"

namespace warpglass::lab {

/// A trial of a simulation that draws a picture, from its start until the picture is on the screen.
std::unique_ptr<Trial> finished_picture_trial(Workbench& bench, const Scene& scene, Backend backend,
                                              Route route);

/// A trial of the first steps of any run, and a frame drawn into its back end's memory.
class OpeningSteps final : public Trial {
 public:
  static constexpr std::int64_t default_steps = 16;

  explicit OpeningSteps(Run& run, std::int64_t steps = default_steps);

  void prepare() override { run_.rewind(); }
  void frame() override;

 private:
  Run& run_;
  std::int64_t steps_;
  FrameLayout layout_;
  Buffer<std::byte> target_;
};

/// Benchmarks a scene's opening steps, as a case with one variant.
Case bench_scene(const Scene& scene, std::optional<Backend> backend, Workbench& bench);

}  // namespace warpglass::lab
