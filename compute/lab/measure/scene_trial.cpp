#include "compute/lab/measure/scene_trial.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "compute/core/scene/validation.hpp"
#include "compute/core/text.hpp"
#include "compute/lab/measure/pictures.hpp"

namespace warpglass::lab {
namespace {

class FinishedPicture final : public PictureTrial {
 public:
  FinishedPicture(Workbench& bench, const Scene& scene, Backend backend, Route route)
      : PictureTrial(bench, backend,
                     {scene.entry("image").integer("width"), scene.entry("image").integer("height"), route}),
        simulation_(scene.type().create(scene, queue())) {}

  void prepare() override { simulation_->rewind(); }

  /// All of the work is inside one mapping of the texture, as it is for the other variants.
  void frame() override {
    screen().show([&](const FrameTarget& target) {
      while (!simulation_->progress().finished()) {
        simulation_->advance(all_steps);
      }
      simulation_->draw(target);
    });
  }

 private:
  std::unique_ptr<Simulation> simulation_;
};

std::string time_outside_steps(const Run& run) {
  run.queue().clear_timeline();
  std::vector<FrameTiming> timings;
  run.results(timings);
  std::vector<std::string> parts;
  for (const StageTiming& stage : timings.back().stages) {
    parts.push_back(stage.name + " " + with_prefix(1e-3 * stage.milliseconds, "s"));
  }
  return fmt::format("Once in a run, outside its steps: {}.", fmt::join(parts, ", "));
}

}  // namespace

std::unique_ptr<Trial> finished_picture_trial(Workbench& bench, const Scene& scene, Backend backend,
                                              Route route) {
  validate(scene);
  return std::make_unique<FinishedPicture>(bench, scene, backend, route);
}

OpeningSteps::OpeningSteps(Run& run, std::int64_t steps)
    : Trial(run.queue()), run_(run), steps_(steps), layout_(run.simulation().layout()) {
  run.require_snapshot_memory(layout_.width, layout_.height);
  target_ = Buffer<std::byte>(queue(), layout_.bytes());
}

void OpeningSteps::frame() {
  while (!run_.progress().finished() && run_.progress().steps < steps_) {
    run_.advance(steps_ - run_.progress().steps);
  }
  run_.simulation().draw(layout_.target_in(target_.data()));
}

Case bench_scene(const Scene& scene, std::optional<Backend> backend, Workbench& bench) {
  Case result{.name = std::filesystem::path(scene.source).filename().string(), .question = scene.title};
  bench.options().announce(result.name);
  Run run(scene, backend);
  OpeningSteps trial(run);
  const Measurement measurement = measure(trial, bench, bench.stopping(), true);

  VariantResult& variant = result.variants.emplace_back(
      VariantResult{.short_name = "first steps and a frame",
                    .change = std::to_string(run.progress().steps) + " of the scene's steps.",
                    .backend = std::string(backend_name(run.queue().backend()))});
  record(variant, trial, measurement, bench);
  for (const Finding& finding : variant.findings) {
    result.findings.push_back(finding.text);
  }
  result.findings.push_back(time_outside_steps(run));
  const Image image = run.snapshot().image;
  result.pictures.push_back(
      make_picture("The frame", image.width, image.height, [&](std::size_t i) { return image.pixels[i]; }));
  return result;
}

}  // namespace warpglass::lab
