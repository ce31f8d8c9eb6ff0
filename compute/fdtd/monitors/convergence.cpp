#include "compute/fdtd/monitors/convergence.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compute/core/text.hpp"

namespace warpglass::fdtd {
namespace {

/// How much longer the field has rung at each check than at the one before.
constexpr double check_growth = 1.2;

/// Cutting off a field at 1% of its peak changes its spectrum by about as much.
constexpr double decayed_share = 1e-4;

/// Below this share of the peak energy, only rounding is left.
constexpr double rounding_share = 1e-13;

// The most periods, at the middle of the band, that a pass rings for with frequency monitors and without.
constexpr double max_periods = 20'000;
constexpr double max_periods_unwatched = 200;
constexpr double max_periods_for_resonances = 2000;

bool is_steady(const FieldModel& model) {
  return std::isinf(model.quiet_time());
}

bool has_frequencies(const FieldModel& model) {
  return std::ranges::any_of(model.monitors,
                             [](const Monitor& monitor) { return !monitor.frequencies.empty(); });
}

/// Whether nothing absorbs: no PML, no port's resistance and no loss.
bool never_decays(const FieldModel& model) {
  const auto is_lossy = [&](const Material& material) {
    return material.skin_depth > 0 || material.magnetic_loss > 0 ||
           max_component(material.conductivity.diagonal) > 0 || !material.debye.empty() ||
           std::ranges::any_of(material.lorentz, [](const LorentzPole& pole) { return pole.damping > 0; });
  };
  return model.grid.layers + model.grid.high_layers() == Vec3i{} &&
         std::ranges::none_of(model.materials, is_lossy) &&
         std::ranges::none_of(model.sources,
                              [](const Source& source) { return source.port.resistance > 0; }) &&
         std::ranges::none_of(model.elements,
                              [](const LumpedElement& element) { return element.gap.resistance > 0; });
}

/// When the pulses have passed, or the continuous waves have risen.
double start_of_ringing(const FieldModel& model) {
  double time = is_steady(model) ? 0 : model.quiet_time();
  for (const Source& source : model.sources) {
    const double risen =
        source.uses_pulse() ? source.pulse.middle : source.start + 4 / source.waveform.frequency;
    time = std::max(time, source.is_excited()
                              ? (std::isinf(source.end()) ? risen : source.end()) + model.lead_time(source)
                              : 0);
  }
  return time;
}

std::int64_t steps_in(const FieldModel& model, double time) {
  return static_cast<std::int64_t>(clamped(std::ceil(time / model.grid.time_step), 1.0, max_time_steps));
}

/// The largest change of any monitor at any frequency, relative to its field there. A null is held only to
/// `floor` times the monitor's peak.
double largest_change(std::span<const SentinelRecord> records,
                      const std::vector<std::vector<std::complex<double>>>& before,
                      const std::vector<std::vector<std::complex<double>>>& after, double floor) {
  double largest = 0;
  for (std::size_t monitor = 0; monitor < records.size(); ++monitor) {
    std::vector<double> sizes(records[monitor].frequencies.size());
    std::vector<double> changes(sizes.size());
    for (std::size_t i = 0; i < after[monitor].size(); ++i) {
      sizes[i / records[monitor].channels] += std::norm(after[monitor][i]);
      changes[i / records[monitor].channels] += std::norm(after[monitor][i] - before[monitor][i]);
    }
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      const double size =
          std::sqrt(sizes[i]) + floor * std::sqrt(*std::max_element(sizes.begin(), sizes.end()));
      const double change = changes[i] == 0 ? 0 : std::sqrt(changes[i]) / size;
      largest = std::max(largest, std::isfinite(change) ? change : 1);
    }
  }
  return largest;
}

}  // namespace

void plan_duration(FieldModel& model) {
  const double period = 1 / model.middle_frequency();
  const double start = start_of_ringing(model);
  const double transit = model.transit_time();
  std::int64_t snapshots = 0;
  for (const Monitor& monitor : model.monitors) {
    snapshots = std::max(snapshots, monitor.step);
  }
  const bool is_watched = has_frequencies(model) && model.reference() != nullptr;
  if (model.scan.traces > 1 || model.reference() == nullptr || (is_steady(model) && !is_watched)) {
    const double crossing = length(model.region().size()) / model.wave_speed();
    model.steps = model.expected_steps =
        std::max(snapshots,
                 steps_in(model, start + 2 * max(transit, crossing) + (is_steady(model) ? 10 * period : 0)));
    model.tolerance = 0;
    return;
  }
  const bool has_resonances =
      std::ranges::count(model.monitors, Monitor::Kind::resonance, &Monitor::kind) > 0;
  const double periods = is_watched && !never_decays(model)
                             ? max_periods
                             : (has_resonances ? max_periods_for_resonances : max_periods_unwatched);
  model.steps = std::max(snapshots, steps_in(model, 2 * start + 20 * transit + periods * period));
  model.expected_steps =
      std::max(snapshots, steps_in(model, start + 4 * transit + (is_steady(model) ? 20 : 5) * period));
}

std::int64_t Convergence::quiet_step() const {
  return steps_in(model_, start_of_ringing(model_));
}

void Convergence::start(std::vector<SpectralRecorder*> monitors, std::vector<ResonanceMonitor*> resonances) {
  resonances_ = std::move(resonances);
  monitors_ = std::move(monitors);
  model_.steps = max_steps_;
  model_.tail = {};
  last_.clear();
  state_ = {.expected_end = model_.expected_steps};
  if (model_.tolerance > 0) {
    constexpr int first_samples = 10;
    const int interval = model_.steps_between_samples();
    const std::int64_t wait = is_steady(model_)
                                  ? steps_in(model_, model_.transit_time() + 5 / model_.middle_frequency())
                                  : max<std::int64_t>(steps_in(model_, model_.transit_time()),
                                                      std::int64_t{first_samples} * interval);
    state_.next_check = next_multiple(quiet_step() + wait, interval);
    model_.steps = std::max(max_steps_, 2 * state_.next_check);
  }
}

std::vector<SentinelRecord> Convergence::records() {
  std::vector<SentinelRecord> all;
  all.reserve(monitors_.size());
  for (SpectralRecorder* monitor : monitors_) {
    all.push_back(monitor->sentinels());
  }
  return all;
}

/// The first third of the ringing is left out, with the modes that die in it.
TailFilter Convergence::fit(std::span<const SentinelRecord> records, std::int64_t steps) const {
  const int interval = model_.steps_between_samples();
  const std::int64_t samples = (steps - quiet_step()) / interval;
  return fit_tail(records,
                  static_cast<int>(clamped<std::int64_t>(
                      max<std::int64_t>(2 * samples / 3, min<std::int64_t>(samples, 30)), 0, 1 << 30)),
                  interval);
}

Convergence::Estimates Convergence::estimate(std::span<const SentinelRecord> records, const TailFilter& tail,
                                             std::int64_t steps) const {
  const int interval = model_.steps_between_samples();
  Estimates all;
  for (const SentinelRecord& record : records) {
    all.push_back(extrapolate(record, tail, steps / interval * interval, interval, model_.grid.time_step));
  }
  return all;
}

/// The phasors that the monitors would give if the run ended now.
Convergence::Estimates Convergence::steady_phasors(std::span<const SentinelRecord> records,
                                                   std::int64_t steps) const {
  const int interval = model_.steps_between_samples();
  const double shift = static_cast<double>(model_.steps - steps) * model_.grid.time_step;
  Estimates all;
  for (const SentinelRecord& record : records) {
    auto& phasors = all.emplace_back(record.sums.size());
    for (int sample = 0; sample < record.samples(); ++sample) {
      const double time =
          static_cast<double>(steps - std::int64_t{record.samples() - 1 - sample} * interval) *
          model_.grid.time_step;
      const std::complex<double> factor =
          std::polar(model_.window(time + shift), -2 * pi * record.frequencies.front() * time);
      for (int channel = 0; channel < record.channels; ++channel) {
        phasors[channel] += factor * static_cast<double>(record.history[sample * record.channels + channel]);
      }
    }
  }
  return all;
}

/// Returns true if it has chosen the pass's end.
bool Convergence::check_monitors(std::int64_t steps) {
  constexpr double floor = 0.01;
  const std::vector<SentinelRecord> now = records();
  TailFilter tail = is_steady(model_) ? TailFilter{} : fit(now, steps);
  Estimates estimates = is_steady(model_) ? steady_phasors(now, steps) : estimate(now, tail, steps);
  state_.change = last_.empty() ? 1 : largest_change(now, last_, estimates, floor);
  state_.agreements = state_.change < model_.tolerance ? state_.agreements + 1 : 0;
  last_ = std::move(estimates);

  // While much of the energy is left, an echo may yet be on its way.
  const double share = is_steady(model_) ? 0 : energy_.remaining_share();
  const bool has_crossed = steps - quiet_step() > steps_in(model_, 6 * model_.transit_time());
  const bool has_converged =
      share < decayed_share ? state_.agreements >= 2 : state_.agreements >= 3 && has_crossed;
  const bool is_empty = !is_steady(model_) && share < rounding_share;
  state_.gave_up =
      !has_converged && !is_empty && static_cast<double>(steps) > 0.6 * static_cast<double>(model_.steps) ? 1
                                                                                                          : 0;
  if (!has_converged && !is_empty && state_.gave_up == 0) {
    return false;
  }

  if (is_steady(model_)) {
    model_.steps =
        steps +
        steps_in(model_, static_cast<double>(model_.steps) * model_.grid.time_step - model_.window_start()) +
        1;
  } else if (is_empty ||
             largest_change(now, estimate(now, {}, steps), last_, floor) < 0.3 * model_.tolerance) {
    model_.steps = steps;
  } else {
    tail.first_step = steps;
    model_.steps = tail.last_step();
    model_.tail = std::move(tail);
  }
  return true;
}

bool Convergence::have_resonances_settled(std::int64_t steps) {
  bool have_settled = true;
  for (ResonanceMonitor* monitor : resonances_) {
    have_settled &= monitor->has_settled(model_.tolerance);
  }
  // They must leave the other monitors time to converge.
  const double periods =
      static_cast<double>(steps - quiet_step()) * model_.grid.time_step * model_.middle_frequency();
  return have_settled || (!resonances_.empty() && energy_.remaining_share() < rounding_share) ||
         (!monitors_.empty() && periods > 0.5 * max_periods_for_resonances);
}

void Convergence::check(std::int64_t steps) {
  if (steps != state_.next_check) {
    return;
  }
  const double before = state_.change;
  const bool must_go_on =
      !have_resonances_settled(steps) ||
      std::ranges::any_of(model_.monitors, [&](const Monitor& monitor) { return monitor.step > steps; });
  bool has_end = false;
  if (!must_go_on && monitors_.empty()) {
    state_.change = std::sqrt(energy_.remaining_share());
    has_end = state_.change < model_.tolerance || !resonances_.empty();
    model_.steps = has_end ? steps : model_.steps;
  } else if (!must_go_on) {
    has_end = check_monitors(steps);
  }
  const int interval = model_.steps_between_samples();
  const auto rung = static_cast<double>(steps - quiet_step());
  const auto step_after = [&](double growth) {
    return quiet_step() + static_cast<std::int64_t>(growth * rung);
  };
  state_.next_check = has_end ? 0 : next_multiple(step_after(check_growth), interval);

  // The change is taken to go on falling as it just has.
  const double falls = before > state_.change && state_.change > 0
                           ? std::log(model_.tolerance / state_.change) / std::log(state_.change / before)
                           : 4;
  state_.expected_end =
      has_end ? model_.steps : step_after(1 + (check_growth - 1) * (3 + clamped(falls, 0.0, 10.0)));
}

std::int64_t Convergence::expected_end(std::int64_t steps) const {
  return state_.next_check == 0
             ? model_.steps
             : std::min(std::max({state_.expected_end, state_.next_check + 1, steps + 1}), model_.steps);
}

std::string Convergence::doubt(std::int64_t steps) {
  if (model_.tolerance == 0 || steps < model_.steps) {
    return monitors_.empty() ? "" : doubt_of_given_duration(steps);
  }
  const std::string end = with_prefix(static_cast<double>(steps) * model_.grid.time_step, "s");
  if (!resonances_.empty() && monitors_.empty()) {
    return state_.next_check == 0 ? ""
                                  : fmt::format(
                                        "The resonances were still changing at {}, where the run was ended. "
                                        "Narrow the band, so that it holds fewer.",
                                        end);
  }
  if (never_decays(model_)) {
    return fmt::format(
        "Nothing in this model absorbs, so its field can never decay. The run was ended at {}; for a "
        "longer record, give time.duration.",
        end);
  }
  if (state_.gave_up != 0) {
    return fmt::format(
        "The results were still changing by {} at {}, where the run was ended. To go on, give a longer "
        "time.duration.",
        percent_text(state_.change), end);
  }
  if (state_.next_check != 0) {
    return fmt::format(
        "The field still held {} of its peak energy at {}, where the run was ended. For a longer "
        "record, give time.duration.",
        percent_text(energy_.remaining_share()), end);
  }
  return "";
}

std::string Convergence::doubt_of_given_duration(std::int64_t steps) {
  const char* cure =
      steps < model_.steps ? "Lower time.stop_below." : "Lengthen time.duration, or leave it out.";
  constexpr double noticeable = 0.02;
  if (is_steady(model_)) {
    return energy_.drift() > noticeable
               ? fmt::format(
                     "The field's energy was still changing by {} at the end, so the "
                     "continuous wave had not reached its steady state. {}",
                     percent_text(energy_.drift()), cure)
               : "";
  }
  if (static_cast<double>(steps) * model_.grid.time_step < model_.quiet_time()) {
    return fmt::format(
        "The run ended before the pulse did, at {}, so the results at each frequency are wrong. {}",
        with_prefix(model_.quiet_time(), "s"), cure);
  }
  if (energy_.remaining_share() > decayed_share) {
    return fmt::format(
        "The field still held {:.2g}% of its peak energy at the end, so the results at each frequency have "
        "not converged. {}",
        100 * energy_.remaining_share(), cure);
  }
  if (energy_.remaining_share() < rounding_share) {
    return "";
  }
  constexpr double floor = 0.05;
  const std::vector<SentinelRecord> now = records();
  const double change =
      largest_change(now, estimate(now, {}, steps), estimate(now, fit(now, steps), steps), floor);
  return change > noticeable
             ? fmt::format(
                   "The field was still ringing at the end, so the results at each frequency have not "
                   "converged: some are about {} from their final values. {}",
                   percent_text(change), cure)
             : "";
}

void Convergence::serialize(StateArchive& archive) {
  archive.value(state_);
  archive.value(model_.steps);
  archive.value(model_.tail.first_step);
  archive.value(model_.tail.lag);
  archive.list(model_.tail.coefficients);
  last_.resize(archive.count(last_.size(), 1));
  for (auto& phasors : last_) {
    archive.list(phasors);
  }
  for (SpectralRecorder* monitor : monitors_) {
    monitor->serialize_sentinels(archive);
  }
}

}  // namespace warpglass::fdtd
