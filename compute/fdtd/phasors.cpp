#include "compute/fdtd/phasors.hpp"

namespace warpglass::fdtd {

Phasors::Phasors(const Model& model, Queue& queue, const std::vector<Vec3>& places,
                 const std::vector<double>& frequencies, Of of)
    : model_(model),
      queue_(queue),
      frequencies_(frequencies),
      components_(of == Of::total_e ? 3 : field_components),
      steps_between_samples_(model.steps_between_samples()),
      places_(queue, places),
      device_frequencies_(queue, frequencies),
      turns_(queue, frequencies.size()),
      sums_(queue, frequencies.size() * places.size() * components_) {}

void Phasors::record(const Fields& fields, std::int64_t steps) {
  if (steps % steps_between_samples_ != 0) {
    return;
  }
  const double time_step = model_.grid.time_step;
  constexpr double flops_per_turn = 40;  // a sine and a cosine
  launch(queue_,
         {.name = "monitors",
          .bytes = 1.0 * sizeof(Phasor) * turns_.count(),
          .flops = flops_per_turn * turns_.count(),
          .double_share = 1},
         {turns_.count()},
         TurnPhasors{device_frequencies_.data(), static_cast<double>(steps) * time_step,
                     steps_between_samples_ * time_step, turns_.data()});
  const auto sums = static_cast<double>(sums_.size());
  launch(queue_,
         {.name = "monitors", .bytes = 2 * sizeof(Phasor) * sums, .flops = 4 * sums, .double_share = 1},
         {places_.count() * components_, 1, 512},
         AccumulatePhasors{fields, places_.data(), places_.count(), components_, components_ == 3,
                           turns_.data(), turns_.count(), sums_.data()});
}

std::complex<double> Phasors::scale(std::size_t frequency) const {
  return model_.sources.empty() ? 0 : 1.0 / model_.sources.front().pulse.spectrum(frequencies_.at(frequency));
}

std::vector<std::complex<double>> Phasors::at(std::size_t frequency) const {
  const std::size_t count = places_.size() * components_;
  const std::complex<double> factor = scale(frequency);
  std::vector<std::complex<double>> phasors;
  phasors.reserve(count);
  for (const Phasor& sum : sums_.download(frequency * count, count)) {
    phasors.push_back(factor * std::complex(sum.re, sum.im));
  }
  return phasors;
}

}  // namespace warpglass::fdtd
