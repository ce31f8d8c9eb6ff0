#include "compute/fdtd/stepwise.hpp"

#include "compute/core/launch.hpp"

namespace warpglass::fdtd {
namespace {

std::vector<Lattice> single_points(const std::vector<Vec3>& places, int components) {
  std::vector<Lattice> lattices(places.size() * components);
  for (std::size_t i = 0; i < lattices.size(); ++i) {
    lattices[i] = {static_cast<int>(i % components), places[i / components]};
  }
  return lattices;
}

}  // namespace

Probes::Probes(const Model& model, Queue& queue) : queue_(queue), samples_(queue, field_components) {
  for (const Monitor& monitor : model.monitors) {
    if (monitor.kind == Monitor::Kind::probe) {
      probes_.emplace_back(model, monitor);
    }
  }
}

void Probes::record(const Fields& fields, std::int64_t /*steps*/) {
  for (Recorded& probe : probes_) {
    launch(queue_, sampling("monitors", field_components), {field_components},
           SampleProbe{fields, probe.place(), samples_.data()});
    const std::vector<float> samples = samples_.download();
    for (int component = 0; component < field_components; ++component) {
      probe.traces.at(component).push_back(samples[component] / (component < 3 ? 1 : vacuum_impedance));
    }
  }
}

void Probes::rewind() {
  for (Recorded& probe : probes_) {
    probe.traces = {};
  }
}

std::vector<std::string> Probes::plot_titles() const {
  std::vector<std::string> titles;
  for (const Recorded& probe : probes_) {
    const std::vector<std::string> own = probe.plot_titles();
    titles.insert(titles.end(), own.begin(), own.end());
  }
  return titles;
}

Plot Probes::plot(std::size_t index) {
  const std::size_t each = probes_.front().plot_titles().size();
  return std::next(probes_.begin(), static_cast<std::ptrdiff_t>(index / each))->plot(index % each);
}

void Probes::add_results(Results& results) {
  for (Recorded& probe : probes_) {
    probe.add_results(results);
  }
}

Phasors::Phasors(const Model& model, Queue& queue, const std::vector<Vec3>& places,
                 const std::vector<double>& frequencies, Of of)
    : monitor_(std::make_unique<Monitor>(Monitor{.frequencies = frequencies})),
      transforms_(model, *monitor_, queue, single_points(places, of == Of::total_e ? 3 : field_components),
                  of == Of::total_e) {}

std::vector<std::complex<double>> Phasors::at(std::size_t frequency) const {
  const auto values = transforms_.phasors(frequency);
  return {values.begin(), values.end()};
}

}  // namespace warpglass::fdtd
