#include "compute/core/run/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "compute/core/capabilities/backend_hints.hpp"
#include "compute/core/capabilities/work_counter.hpp"
#include "compute/core/device/buffer.hpp"
#include "compute/core/device/device_cache.hpp"
#include "compute/core/graphics/rasterizer.hpp"
#include "compute/core/run/memory_check.hpp"
#include "compute/core/scene/validation.hpp"
#include "compute/core/state_archive.hpp"

namespace warpglass {
namespace {

/// Times a short trial on both back ends. Each does the same warm-up steps, and then the same timed steps.
Backend faster_backend(const Scene& scene) {
  constexpr double trial_seconds = 0.02;
  Run cpu(scene, Backend::cpu);
  Run gpu(scene, Backend::cuda);
  try {
    cpu.advance_to(1);
    gpu.advance_to(1);
    const double cpu_start = cpu.seconds();
    const double gpu_start = gpu.seconds();
    while (!cpu.progress().finished() &&
           cpu.seconds() - cpu_start + gpu.seconds() - gpu_start < trial_seconds) {
      cpu.advance_to(cpu.progress().steps + 1);
      gpu.advance_to(cpu.progress().steps);
    }
    return cpu.seconds() - cpu_start < gpu.seconds() - gpu_start ? Backend::cpu : Backend::cuda;
  } catch (const RunError&) {
    return Backend::cuda;  // the real run will meet the same fault, and report it
  }
}

Backend automatic_backend(const Scene& scene) {
  if (!gpu_info().usable || !backend_hints_of(scene.type()).lacks_for_gpu(scene).empty()) {
    return Backend::cpu;
  }
  return backend_hints_of(scene.type()).is_small(scene) ? faster_backend(scene) : Backend::cuda;
}

}  // namespace

Run::Run(const Scene& scene, std::optional<Backend> backend) : Run(scene, backend, Ranks::alone()) {}

Run::Run(const Scene& scene, std::optional<Backend> backend, Ranks& ranks) : scene_(scene) {
  const Stopwatch clock;
  check(scene);
  queue_ = Queue::create(backend ? *backend : automatic_backend(scene));
  if (!backend && !queue_->on_gpu() && gpu_info().usable) {
    if (const std::string lack = backend_hints_of(scene.type()).lacks_for_gpu(scene); !lack.empty()) {
      scene_warnings_.push_back({.cause = "This runs on the CPU: " + lack});
    }
  }
  if (ranks.any(queue_->on_gpu()) && !queue_->on_gpu()) {
    throw InputError({}, "--backend", "some ranks have a GPU and others have none; choose cpu");
  }
  queue_->share_among(ranks);
  require_memory(share_of(scene.type().footprint(scene), ranks.count()), scene, queue_->backend(),
                 Replacing::no);
  queue_->shapes().prefer(recall_shapes(queue_->backend()));
  simulation_ = scene.type().create(scene_, *queue_);
  queue_->clear_timeline();
  setup_seconds_ = clock.seconds();
}

void Run::check(const Scene& scene) {
  const InputLog log;
  scene_warnings_ = validate(scene);
  inputs_ = log.files();
}

std::vector<std::string> Run::warnings() const {
  std::vector<std::string> all;
  all.reserve(scene_warnings_.size());
  for (const Diagnostic& warning : scene_warnings_) {
    all.push_back(warning.text());
  }
  for (std::string& warning : simulation_->warnings()) {
    all.push_back(std::move(warning));
  }
  return all;
}

void Run::advance(std::int64_t max_steps) {
  if (progress().finished()) {
    return;
  }
  const Stopwatch clock;
  const double loading = queue_->seconds_loading();
  simulation_->advance(max_steps);
  queue_->wait();
  seconds_ += clock.seconds() - (queue_->seconds_loading() - loading);
  if (auto* counter = capability<WorkCounter>()) {
    queue_->run_untimed([counter] { counter->count_work(); });
  }
}

void Run::advance_to(std::int64_t step, const ProgressReport& report) {
  while (!progress().finished() && progress().steps < step) {
    advance(step - progress().steps);
    queue_->end_frame();
    if (report) {
      report(progress().fraction());
    }
  }
}

void Run::advance_to(std::int64_t step, std::vector<FrameTiming>& timings, const ProgressReport& report) {
  advance_to(step, [&](double fraction) {
    std::ranges::move(queue_->take_frames(), std::back_inserter(timings));
    if (report) {
      report(fraction);
    }
  });
}

Results Run::results(std::vector<FrameTiming>& timings) const {
  const Stopwatch clock;
  Results results = simulation_->results();
  queue_->wait();
  const double milliseconds = 1e3 * clock.seconds();
  queue_->end_frame();
  std::ranges::move(queue_->take_frames(), std::back_inserter(timings));
  FrameTiming& frame = timings.back();
  frame.add(host_stage("post-processing", std::max(0.0, milliseconds - frame.milliseconds())));
  frame.stages.insert(frame.stages.begin(), host_stage("set-up", 1e3 * setup_seconds_));
  return results;
}

void Run::rewind() {
  simulation_->rewind();
  seconds_ = 0;
}

void Run::serialize(StateArchive& archive) {
  archive.value(seconds_);
  simulation_->transfer(archive);
  queue_->wait();
}

bool Run::apply(const Scene& scene) {
  if (!scene_.differs_only_live(scene)) {
    return false;
  }
  adopt(scene);
  return true;
}

void Run::adopt(const Scene& scene) {
  const InputFiles earlier = inputs_;
  check(scene);
  // The simulation may keep what it read before, so a file keeps the stamp that it had then.
  for (InputFile& input : inputs_) {
    const auto known = std::ranges::find(earlier, input.path, &InputFile::path);
    input = known != earlier.end() ? *known : input;
  }
  simulation_->apply(scene);
  scene_ = scene;
  if (progress().work == 0) {
    seconds_ = 0;
  }
}

void Run::require_snapshot_memory(int width, int height) const {
  const double bytes = 1.0 * sizeof(Rgba) * width * height;
  require_memory({.working_bytes = simulation_->layout().mesh ? 0 : bytes,
                  .host_bytes = bytes,
                  .blame = {.cause = fmt::format("a frame of {}×{} pixels", width, height)}},
                 scene_, queue_->backend(), Replacing::no);
}

Snapshot Run::snapshot() const {
  const FrameLayout layout = simulation_->layout();
  return snapshot(layout.width, layout.height);
}

Snapshot Run::snapshot(int width, int height, std::vector<FrameTiming>& timings) const {
  Snapshot frame = snapshot(width, height);
  queue_->end_frame();
  std::ranges::move(queue_->take_frames(), std::back_inserter(timings));
  return frame;
}

Snapshot Run::snapshot(int width, int height) const {
  const FrameLayout layout = simulation_->layout();
  if (scene_.type().still_image != nullptr && (width != layout.width || height != layout.height)) {
    throw std::logic_error("resize the scene to draw its picture at another size");
  }
  require_snapshot_memory(width, height);

  if (layout.mesh) {
    const Buffer<MeshVertex> vertices(*queue_, layout.mesh->vertices);
    FrameNotes notes = simulation_->draw({.vertices = vertices.data()});
    return {rasterize(vertices.download(), *layout.mesh, notes.view, width, height), std::move(notes)};
  }
  const Buffer<Rgba> pixels(*queue_, static_cast<std::size_t>(width) * height);
  FrameNotes notes = simulation_->draw({.picture = {width, height, pixels.data()}});
  return {{width, height, pixels.download()}, std::move(notes)};
}

}  // namespace warpglass
