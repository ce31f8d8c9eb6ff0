#include "compute/fdtd/passes/pass_runner.hpp"

#include <numeric>

#include "compute/fdtd/monitors/diffraction.hpp"
#include "compute/fdtd/monitors/far_field.hpp"
#include "compute/fdtd/monitors/line_monitor.hpp"
#include "compute/fdtd/monitors/network.hpp"
#include "compute/fdtd/monitors/port.hpp"
#include "compute/fdtd/monitors/probe.hpp"
#include "compute/fdtd/monitors/volumes.hpp"

namespace warpglass::fdtd {

PassRunner::PassRunner(FieldModel model, Queue& queue, const StorageOptions& options,
                       const PrepareSheets& prepare)
    : queue_(queue),
      model_(std::move(model)),
      storage_(model_, queue, options),
      modes_(prepare(model_, storage_)),
      sources_(model_, storage_, modes_, queue),
      passes_(plan_passes(with_ringing_time())),
      traces_(model_, queue),
      receivers_(model_, traces_),
      energy_(model_, queue),
      convergence_(model_, energy_),
      steps_in_sweep_(std::lcm(2, std::max(2, storage_.solver().tile_plans[0].steps))),
      sizer_(1, traces_.capacity() / steps_in_sweep_) {
  // The window opens on the first plot, so frequency-domain results come first.
  for (const bool in_time : {false, true}) {
    for (const Monitor& monitor : model_.monitors) {
      if (monitor.is_spectral() != in_time && monitor.kind != Monitor::Kind::receiver) {
        recorders_.push_back(monitors_.emplace_back(&monitor, make_monitor(monitor)).second.get());
      }
    }
  }
  recorders_.insert(recorders_.end(), {&traces_, &receivers_, &energy_});
  start_pass(0);
}

/// Tells the model how long its layers ring under the plane waves, which only their tables know.
const FieldModel& PassRunner::with_ringing_time() {
  for (const TabulatedWave& wave : sources_.waves()) {
    model_.ringing_time = std::max(model_.ringing_time, wave.ringing_time());
  }
  if (model_.tolerance > 0) {
    plan_duration(model_);
  }
  return model_;
}

std::unique_ptr<Recorder> PassRunner::make_monitor(const Monitor& monitor) {
  using Kind = Monitor::Kind;
  switch (monitor.kind) {
    case Kind::probe:
      return std::make_unique<Probe>(model_, monitor, traces_, storage_.fields(), queue_);
    case Kind::line:
      return std::make_unique<LineMonitor>(model_, monitor, queue_);
    case Kind::cross_section:
      return std::make_unique<CrossSection>(model_, monitor, queue_);
    case Kind::flux:
      return std::make_unique<FluxMonitor>(model_, monitor, queue_);
    case Kind::far_field:
      return std::make_unique<FarFieldMonitor>(model_, monitor, queue_);
    case Kind::port:
      return std::make_unique<PortMonitor>(model_, monitor, queue_);
    case Kind::network:
      return std::make_unique<NetworkMonitor>(model_, monitor, storage_.stepped(), modes_, queue_);
    case Kind::resonance:
      return std::make_unique<ResonanceMonitor>(model_, monitor, queue_);
    case Kind::diffraction:
      return std::make_unique<DiffractionMonitor>(model_, monitor, queue_);
    case Kind::snapshot:
      return std::make_unique<SnapshotMonitor>(model_, monitor, queue_);
    case Kind::materials:
      return std::make_unique<MaterialsMonitor>(model_, monitor, storage_);
    case Kind::sar: {
      auto made = std::make_unique<SarMonitor>(model_, monitor, storage_, queue_);
      first_sar_ = first_sar_ != nullptr ? first_sar_ : made.get();
      return made;
    }
    default:
      return std::make_unique<VolumeMonitor>(model_, monitor, queue_);
  }
}

std::int64_t PassRunner::total_steps() const {
  return earlier_steps_ +
         (passes() - pass_) * (has_pass_ended() ? steps_ : convergence_.expected_end(steps_));
}

void PassRunner::advance(std::int64_t max_steps) {
  const Stopwatch clock;
  const std::int64_t sweeps = is_unwatched_ && queue_.on_gpu()
                                  ? traces_.capacity() / steps_in_sweep_
                                  : queue_.ranks().all_gather(sizer_.size()).front();
  const std::int64_t first = steps_;
  const std::int64_t end = first + std::min(max_steps, steps_in_sweep_ * sweeps - first % 2);
  while (steps_ < end && !has_pass_ended()) {
    run_until(end);
  }
  traces_.flush();
  queue_.wait();
  sizer_.record(divide_rounding_up<std::int64_t>(steps_ - first, steps_in_sweep_), clock.seconds());
  if (has_pass_ended() && doubt_.empty()) {
    doubt_ = convergence_.doubt(steps_);
  }
}

/// Steps until `end`, or until a recorder must see the fields if that is sooner.
void PassRunner::run_until(std::int64_t end) {
  end = std::min({end, sources_.next_change(steps_), convergence_.next_stop(steps_)});
  for (const Recorder* recorder : recording_) {
    end = is_unwatched_ ? end : std::min(end, recorder->next_stop(steps_));
  }
  const auto count = static_cast<int>(end - steps_);
  sources_.drive(storage_, steps_, count);
  storage_.set_incident(sources_.incident_at(steps_));
  storage_.advance(count, sources_.inject(steps_, count));
  if (records_time_) {
    traces_.gather(storage_, count);
  }
  steps_ = end;
  if (!is_unwatched_ || steps_ == model_.steps) {
    for (Recorder* recorder : recording_) {
      recorder->record(storage_.fields(), steps_);
    }
  }
  convergence_.check(steps_);
}

void PassRunner::start_pass(int index, bool is_apart) {
  const Pass& pass = passes_[index];
  TaggedCellList cells(storage_.stepped().grid);
  sources_.place(pass, cells);
  traces_.place(pass.trace, storage_.stepped(), cells);
  storage_.set_tagged_cells(cells, traces_.capacity());
  sources_.connect(storage_, traces_.capacity());
  storage_.set_bloch_phase(pass.frequency > 0 ? bloch_phase(model_, pass.frequency) : Vec3d{});
  storage_.set_incident(sources_.incident_at(0));
  start_recording(index, is_apart);
}

void PassRunner::start_recording(int index, bool is_apart) {
  const Pass& pass = passes_[index];
  pass_ = index;
  steps_ = 0;
  is_unwatched_ = is_apart && model_.scan.traces > 1 && !is_last(index);

  // Monitors in time record the last pass, or every trace of a scan.
  records_time_ = pass.has_all_sources && (pass.frequency == 0 || is_last(index));
  recording_ = {&energy_};
  std::vector<SpectralRecorder*> watched;
  std::vector<ResonanceMonitor*> resonances;
  for (const auto& [monitor, recorder] : monitors_) {
    auto* spectral = dynamic_cast<SpectralRecorder*>(recorder.get());
    if (spectral != nullptr) {
      spectral->start_pass(pass);
    }
    if (spectral == nullptr ? records_time_ && !is_unwatched_
                            : pass.feeds(*monitor) && spectral->is_recording()) {
      recording_.push_back(recorder.get());
      if (spectral != nullptr) {
        watched.push_back(spectral);
      } else if (auto* resonance = dynamic_cast<ResonanceMonitor*>(recorder.get())) {
        resonances.push_back(resonance);
      }
    }
  }
  convergence_.start(std::move(watched), std::move(resonances));
}

void PassRunner::start_next_pass() {
  earlier_steps_ += steps_;
  storage_.clear();
  energy_.rewind();
  start_pass(pass_ + 1);
}

void PassRunner::rewind() {
  earlier_steps_ = 0;
  doubt_.clear();
  storage_.clear();
  for (Recorder* recorder : recorders_) {
    recorder->rewind();
  }
  start_pass(0);
}

void PassRunner::serialize(StateArchive& archive) {
  // The first layout had the trace alone in its first number, and nothing after the recorders.
  constexpr std::int64_t second_layout = std::int64_t{1} << 32;
  std::array<std::int64_t, 2> position{second_layout + pass_, steps_};
  archive.value(position);
  if (archive.loading()) {
    start_pass(
        static_cast<int>(clamped<std::int64_t>(position[0] % second_layout, 0, std::ssize(passes_) - 1)));
    steps_ = clamped<std::int64_t>(position[1], 0, model_.steps);
    storage_.set_incident(sources_.incident_at(steps_));
  }
  storage_.serialize(archive);
  for (Recorder* recorder : recorders_) {
    recorder->serialize(archive);
  }
  if (position[0] >= second_layout) {
    archive.value(earlier_steps_);
    archive.list(doubt_);
    convergence_.serialize(archive);
  } else {
    earlier_steps_ = pass_ * model_.steps;
    traces_.drop_incident_channels();
    storage_.remove_stretch();
  }
}

void PassRunner::start_apart(int pass) {
  doubt_.clear();
  storage_.clear();
  for (Recorder* recorder : recorders_) {
    recorder->rewind();
  }
  start_pass(pass, true);
}

void PassRunner::load_next_pass(StateArchive& archive) {
  earlier_steps_ += steps_;
  if (is_last(pass_ + 1)) {
    start_pass(pass_ + 1, true);
  } else {
    start_recording(pass_ + 1, true);
  }
  serialize_pass(archive);
  storage_.set_incident(sources_.incident_at(steps_));
}

/// Only the last pass's fields are ever seen.
void PassRunner::serialize_pass(StateArchive& archive) {
  archive.value(steps_);
  std::string doubt = doubt_;
  archive.list(doubt);
  doubt_ = doubt_.empty() ? doubt : doubt_;
  for (Recorder* recorder : recording_) {
    recorder->serialize_pass(archive);
  }
  traces_.serialize_pass(archive);
  convergence_.serialize(archive);
  if (is_last(pass_)) {
    storage_.serialize(archive);
  }
}

}  // namespace warpglass::fdtd
