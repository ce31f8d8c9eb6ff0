#include "compute/fdtd/modes/port_mode.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "compute/core/device/parallel.hpp"
#include "compute/core/text.hpp"

namespace warpglass::fdtd {
namespace {

double anchor_place(std::size_t index, std::size_t count) {
  return count == 1 ? 0 : -std::cos(pi * static_cast<double>(index) / static_cast<double>(count - 1));
}

/// The barycentric formula at Chebyshev points of the second kind.
Eigenmode interpolate(const std::vector<Eigenmode>& modes, double place) {
  std::vector<double> weights;
  for (std::size_t j = 0; j < modes.size(); ++j) {
    const double distance = place - anchor_place(j, modes.size());
    if (std::abs(distance) < 1e-13 || modes.size() == 1) {
      return modes[j];
    }
    weights.push_back((j % 2 == 0 ? 1 : -1) * (j == 0 || j + 1 == modes.size() ? 0.5 : 1) / distance);
  }
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  Eigenmode sum{0, Phasors(modes[0].e.size()), Phasors(modes[0].q.size())};
  for (std::size_t j = 0; j < modes.size(); ++j) {
    const double share = weights[j] / total;
    const auto add = [share](std::complex<double> so_far, std::complex<double> own) {
      return so_far + share * own;
    };
    sum.index_squared = add(sum.index_squared, modes[j].index_squared);
    std::ranges::transform(sum.e, modes[j].e, sum.e.begin(), add);
    std::ranges::transform(sum.q, modes[j].q, sum.q.begin(), add);
  }
  return sum;
}

void multiply(Phasors& values, std::complex<double> factor) {
  for (std::complex<double>& value : values) {
    value *= factor;
  }
}

void multiply(Eigenmode& mode, std::complex<double> factor) {
  multiply(mode.e, factor);
  multiply(mode.q, factor);
}

template <class First>
std::complex<double> product_of(const First& first, const Phasors& second) {
  return std::inner_product(first.begin(), first.end(), second.begin(), std::complex<double>());
}

std::complex<double> overlap_of(const std::vector<double>& areas, const Phasors& first, Phasors second) {
  std::ranges::transform(second, areas, second.begin(), std::multiplies());
  return product_of(first, second);
}

double relative_distance(Phasors guess, const Phasors& exact) {
  std::ranges::transform(guess, exact, guess.begin(), std::minus());
  return length_of(guess) / length_of(exact);
}

}  // namespace

PortMode::PortMode(GuideSection section, int number, std::array<double, 2> band, const Diagnostic& where)
    : section_(std::move(section)), band_(band) {
  const auto refuse = [&](const std::string& cause) { throw InputError(where.place, where.key, cause); };
  // Below this, rounding spoils the eigenproblem, and a line's mode has long stopped changing.
  const double lowest = 1e-6 * light_speed / section_.sheet().model.grid.cell;
  solved_band_ = {max(band[0], lowest), max(band[1], lowest)};
  if (section_.samples().empty()) {
    refuse("the port's box is filled with metal");
  }
  const ModeMedia media = section_.media_at(frequency_at(0));
  std::vector<Eigenmode> modes = list_modes(section_.stencil(), media, number);
  std::erase_if(modes, [](const Eigenmode& mode) { return mode.index_squared.real() <= 0; });
  if (std::ssize(modes) < number) {
    refuse(
        fmt::format("mode {} does not travel at {}, where the port has {} that do{}. Raise the band, or "
                    "check that the box covers the guide",
                    number, with_prefix(frequency_at(0), "Hz"), modes.size(), modes.size() == 1 ? "es" : ""));
  }
  Eigenmode middle = follow_mode(section_.stencil(), media, modes.back());
  std::vector<double> current_weights = section_.current_weights(middle);
  fix_sign(middle, current_weights);
  modes = solve_anchors(middle);
  share_at_rim_ = section_.share_at_rim(middle);
  estimate_cutoff(modes);
  if (modes.front().index_squared.real() <= 0) {
    refuse(fmt::format("mode {} is cut off below about {}, and the port's band or a monitor goes down to {}",
                       number, with_prefix(cutoff_, "Hz"), with_prefix(band[0], "Hz")));
  }
  if (const auto rim = current_weights.empty() ? std::nullopt : section_.open_rim(middle)) {
    parallel_for(std::ssize(modes), 1, [&](std::int64_t i, std::int64_t /*end*/) {
      open_the_rim(section_.stencil(), *rim, section_.media_at(frequency_at(anchor_place(i, modes.size()))),
                   modes[i]);
    });
  }
  compress(modes, current_weights);
}

double PortMode::frequency_at(double place) const {
  return solved_band_[0] * std::pow(solved_band_[1] / solved_band_[0], 0.5 * (place + 1));
}

/// A line's current is positive. In any other guide, the first lobe of the stronger component of E is.
void PortMode::fix_sign(Eigenmode& mode, std::vector<double>& current_weights) const {
  const std::vector<double>& areas = section_.stencil().edge_areas;
  const std::complex<double> current = product_of(current_weights, mode.q);
  const std::complex<double> overlap = overlap_of(areas, mode.e, mode.q);
  // A higher mode carries next to no net current, which would make its impedance many times its wave
  // impedance.
  if (30 * std::norm(current) * std::abs(overlap_of(areas, mode.e, mode.e)) > std::norm(overlap)) {
    multiply(mode, std::abs(current) / current);
    return;
  }
  current_weights.clear();
  const auto direction_of = [&](std::size_t i) { return section_.samples()[i] / section_.sheet().nodes(); };
  std::array<double, 2> powers{};
  std::array<double, 2> peaks{};
  for (std::size_t i = 0; i < areas.size(); ++i) {
    powers.at(direction_of(i)) += areas[i] * std::norm(mode.e[i]);
    peaks.at(direction_of(i)) = max(peaks.at(direction_of(i)), std::abs(mode.e[i]));
  }
  const int stronger = powers[1] > 1.01 * powers[0] ? 1 : 0;
  std::size_t first = 0;
  while (direction_of(first) != stronger || std::abs(mode.e[first]) < 0.6 * peaks.at(stronger)) {
    ++first;
  }
  multiply(mode, std::abs(mode.e[first]) / mode.e[first]);
}

/// Doubles the anchors until the new ones are what the old ones predict.
std::vector<Eigenmode> PortMode::solve_anchors(const Eigenmode& middle) const {
  constexpr std::size_t max_anchors = 33;
  constexpr double tolerance = 2e-3;
  const std::vector<double>& areas = section_.stencil().edge_areas;
  const std::complex<double> own_overlap = overlap_of(areas, middle.q, middle.e);
  const auto solve = [&](double place, const Eigenmode& start) {
    Eigenmode mode = follow_mode(section_.stencil(), section_.media_at(frequency_at(place)), start);
    multiply(mode, own_overlap / overlap_of(areas, middle.q, mode.e));
    return mode;
  };
  if (solved_band_[0] == solved_band_[1]) {
    return {middle};
  }
  std::vector<Eigenmode> modes(3, middle);
  parallel_for(2, 1, [&](std::int64_t end, std::int64_t /*next*/) {
    modes[2 * end] = solve(end == 0 ? -1 : 1, middle);
  });
  for (double error = 1; error > tolerance && modes.size() < max_anchors;) {
    std::vector<Eigenmode> finer(2 * modes.size() - 1);
    std::vector<double> errors(modes.size() - 1);
    parallel_for(std::ssize(errors), 1, [&](std::int64_t i, std::int64_t /*next*/) {
      const double place = anchor_place(2 * i + 1, finer.size());
      const Eigenmode guess = interpolate(modes, place);
      const Eigenmode& exact = finer[2 * i + 1] = solve(place, modes[place < 0 ? i + 1 : i]);
      errors[i] = max(relative_distance(guess.e, exact.e), relative_distance(guess.q, exact.q));
    });
    for (std::size_t i = 0; i < modes.size(); ++i) {
      finer[2 * i] = std::move(modes[i]);
    }
    modes = std::move(finer);
    error = std::ranges::max(errors);
  }
  return modes;
}

/// In a hollow guide, β² is linear in the frequency's square.
void PortMode::estimate_cutoff(const std::vector<Eigenmode>& modes) {
  if (modes.size() > 1) {
    const double first = square(frequency_at(-1));
    const double second = square(frequency_at(anchor_place(1, modes.size())));
    const double low = modes[0].index_squared.real() * first;
    const double squared = first - low * (second - first) / (modes[1].index_squared.real() * second - low);
    cutoff_ = squared > 0.1 * first ? std::sqrt(squared) : 0;
  }
}

void PortMode::compress(const std::vector<Eigenmode>& modes, const std::vector<double>& current_weights) {
  constexpr double tolerance = 3e-5;
  std::array<std::vector<Phasors>, 2> fields;
  for (const Eigenmode& mode : modes) {
    fields[0].push_back(mode.e);
    fields[1].push_back(mode.q);
  }
  e_basis_ = RealBasis(fields[0], tolerance);
  h_basis_ = RealBasis(fields[1], tolerance);
  for (const Eigenmode& mode : modes) {
    anchors_.push_back({mode.index_squared, e_basis_.project(mode.e), h_basis_.project(mode.q)});
  }
  for (const std::vector<double>& vector : e_basis_.vectors) {
    Phasors weighted(vector.size());
    std::ranges::transform(vector, section_.stencil().edge_areas, weighted.begin(), std::multiplies());
    with_e_.push_back(e_basis_.project(weighted));
    with_h_.push_back(h_basis_.project(weighted));
  }
  if (!current_weights.empty()) {
    currents_ = h_basis_.project({current_weights.begin(), current_weights.end()});
  }
}

PortMode::Solution PortMode::at(double frequency) const {
  const SheetGrid& sheet = section_.sheet();
  const double octaves = std::log(solved_band_[1] / solved_band_[0]);
  const double place =
      octaves > 0 ? clamped(2 * std::log(frequency / solved_band_[0]) / octaves - 1, -1.0, 1.0) : 0;
  Eigenmode mode = interpolate(anchors_, place);
  Solution solution{std::move(mode.e), std::move(mode.q), std::sqrt(mode.index_squared)};
  multiply(solution.h, 1.0 / solution.index);
  solution.wavenumber = solution.index * stepped_wavenumber(frequency, sheet.model.grid.time_step);
  std::complex<double> of_e;
  for (std::size_t r = 0; r < solution.e.size(); ++r) {
    of_e += solution.e[r] * product_of(with_e_[r], solution.e);
    solution.overlap += solution.e[r] * product_of(with_h_[r], solution.h);
  }
  solution.impedance =
      vacuum_impedance *
      (is_line() ? solution.overlap / square(product_of(currents_, solution.h)) : of_e / solution.overlap);

  // E and H lie half a cell apart, which lowers the power that the grid carries by a cosine.
  const std::complex<double> phase = half_cell_phase(solution.wavenumber, sheet.front());
  const std::complex<double> scale =
      std::sqrt(4 * vacuum_impedance / (solution.overlap * (phase + 1.0 / phase))) / sheet.model.grid.cell;
  multiply(solution.e, scale);
  multiply(solution.h, scale);
  solution.overlap *= scale * scale;
  return solution;
}

Phasors PortMode::on_sheet(const Phasors& on_edges) const {
  Phasors all(section_.sheet().samples());
  for (std::size_t i = 0; i < on_edges.size(); ++i) {
    all[section_.samples()[i]] = on_edges[i];
  }
  return all;
}

Phasors PortMode::launched(double frequency) const {
  Solution solution = at(frequency);
  multiply(solution.h, lag_behind(section_.sheet(), solution.wavenumber));
  Phasors both = on_sheet(e_basis_.expand(solution.e));
  const Phasors h = on_sheet(h_basis_.expand(solution.h));
  both.insert(both.end(), h.begin(), h.end());
  return both;
}

}  // namespace warpglass::fdtd
