#include "compute/fdtd/sources/sheet_source.hpp"

#include <numeric>

#include <Eigen/QR>

#include "compute/core/device/launch.hpp"
#include "compute/core/device/parallel.hpp"
#include "compute/fdtd/sources/boundary_terms.hpp"

namespace warpglass::fdtd {

SheetSource::SheetSource(const SheetGrid& sheet, const Source& source, std::array<double, 2> band,
                         const Profile& profile, Queue& queue)
    : queue_(queue), source_(source), time_step_(sheet.model.grid.time_step) {
  // Each delay comes twice, a quarter of a period apart, so that its taps can set any phase.
  const double reach = 1.2 * source.pulse.width + delay_across(source);
  const int each_way = static_cast<int>(std::ceil(reach / (0.4 * source.pulse.width) - 1e-9));
  for (int tap = -each_way; tap <= each_way; ++tap) {
    for (const double eighth : {-0.125, 0.125}) {
      delays_.push_back(reach * tap / each_way + eighth / source.pulse.center_frequency);
    }
  }

  std::vector<double> frequencies(band[0] == band[1] ? 1 : delays_.size() + 6);
  std::vector<Phasors> waves(frequencies.size());
  parallel_for(std::ssize(waves), 1, [&](std::int64_t i, std::int64_t /*end*/) {
    frequencies[i] = std::lerp(band[0], band[1],
                               square(std::sin(0.5 * pi * static_cast<double>(i) /
                                               max(1.0, static_cast<double>(waves.size()) - 1))));
    waves[i] = profile(frequencies[i]);
    // E's update takes H from half a time step later.
    for (std::complex<double>& h : std::span(waves[i]).subspan(sheet.samples())) {
      h *= std::polar(1.0, pi * frequencies[i] * time_step_);
    }
  });
  const RealBasis basis(waves, 1e-4);
  for (Phasors& wave : waves) {
    wave = basis.project(wave);
  }
  fit_filters(frequencies, waves);
  lay_out_face(sheet, basis);
  signals_ = Buffer<float>(queue, taps_.size() * (capacity_ + ComputeSheetTerms::steps_at_once));
}

double SheetSource::bytes(const FieldModel& model, const Source& source) {
  constexpr double bytes_per_sample = 1500;
  const double across = model.grid.count() / model.grid.cells[source.port.axis] / model.folding.copies();
  return max_term_bytes + 4 * across * (sizeof(float) * fewest_steps_on_cpu + bytes_per_sample);
}

/// Least squares with Tikhonov regularization, which keeps the filters tame outside the band.
void SheetSource::fit_filters(const std::vector<double>& frequencies, const std::vector<Phasors>& responses) {
  const Eigen::Index rows = 2 * std::ssize(frequencies);
  const Eigen::Index taps = std::ssize(delays_);
  Eigen::MatrixXd design(rows + taps, taps);
  design.bottomRows(taps) = 1e-3 * Eigen::MatrixXd::Identity(taps, taps);
  for (Eigen::Index row = 0; row < rows; ++row) {
    for (Eigen::Index tap = 0; tap < taps; ++tap) {
      const double angle = -2 * pi * frequencies[row / 2] * delays_[tap];
      design(row, tap) = row % 2 == 0 ? std::cos(angle) : std::sin(angle);
    }
  }
  const auto factors = design.colPivHouseholderQr();
  for (std::size_t r = 0; r < responses.front().size(); ++r) {
    Eigen::VectorXd wanted = Eigen::VectorXd::Zero(rows + taps);
    for (Eigen::Index row = 0; row < rows; ++row) {
      wanted[row] = row % 2 == 0 ? responses[row / 2][r].real() : responses[row / 2][r].imag();
    }
    const Eigen::VectorXd solution = factors.solve(wanted);
    taps_.emplace_back(solution.begin(), solution.end());
  }
}

void SheetSource::lay_out_face(const SheetGrid& sheet, const RealBasis& basis) {
  const Grid& grid = sheet.model.grid;
  const int slot = grid.slot(sheet.axis);
  const int side = sheet.sign > 0 ? 0 : 1;
  boundary_.high = grid.to_slots(grid.cells);
  boundary_.low[slot] = side == 0 ? sheet.box.low[sheet.axis] : -PlaneWave::unbounded;
  boundary_.high[slot] = side == 1 ? sheet.box.low[sheet.axis] : PlaneWave::unbounded;
  for (FacePair& pair : boundary_.faces) {
    for (int i = 0; i < 8; ++i) {
      pair.first[i / 4][i / 2 % 2][i % 2] = -1;
    }
  }
  Vec3i counts = grid.to_slots(grid.cells);
  counts.z = grid.pitch;
  counts[slot] = 1;
  FacePair& pair = boundary_.faces[slot];
  pair.strides[0] = slot == 0 ? 0 : counts.z;
  pair.strides[1] = slot == 1 ? 0 : counts.z * counts.x;
  const int in_face = divide_rounding_up(counts.x * counts.y * counts.z, cells_per_vector) * cells_per_vector;
  boundary_.terms_in_step = cells_per_vector + 4 * in_face;  // the first are zeros

  std::vector<int> places;
  std::vector<std::vector<float>> profiles(basis.rank());
  for (int index = 0; index < 2 * sheet.samples(); ++index) {
    // H × the direction has H's components exchanged, and one of them negated.
    const int of_h = index / sheet.samples();
    const int direction = index % sheet.samples() / sheet.nodes();
    const int which = of_h == 1 ? 1 - direction : direction;
    const int first = pair.first[of_h][side][which] = cells_per_vector + (2 * of_h + which) * in_face;
    const double factor = of_h == 1 ? (direction == 0 ? -1 : 1) : -sheet.sign;
    if (std::ranges::all_of(basis.vectors,
                            [&](const std::vector<double>& vector) { return vector[index] == 0; })) {
      continue;
    }
    const Vec3i node = grid.to_slots(sheet.stored_node(index));
    places.push_back(first + node.x * pair.strides[0] + node.y * pair.strides[1] + (slot == 2 ? 0 : node.z));
    for (int r = 0; r < basis.rank(); ++r) {
      profiles[r].push_back(static_cast<float>(factor * basis.vectors[r][index]));
    }
  }
  std::vector<float> joined;
  for (const std::vector<float>& profile : profiles) {
    joined.insert(joined.end(), profile.begin(), profile.end());
  }
  places_ = Buffer<int>(queue_, places);
  profiles_ = Buffer<float>(queue_, joined);
  capacity_ = steps_of_terms(boundary_.terms_in_step, queue_);
  terms_ = Buffer<float>(queue_, static_cast<std::size_t>(capacity_) * boundary_.terms_in_step);
  boundary_.terms = terms_.data();
}

WaveBoundary SheetSource::compute(std::int64_t first_step, int steps, double amplitude) {
  std::vector<float> signals;
  std::vector<double> copies(delays_.size());
  for (std::int64_t step = first_step; step < first_step + steps; ++step) {
    std::ranges::transform(delays_, copies.begin(), [&](double delay) {
      return source_.pulse.at(static_cast<double>(step) * time_step_ - delay);
    });
    for (const std::vector<double>& taps : taps_) {
      signals.push_back(
          static_cast<float>(amplitude * std::inner_product(taps.begin(), taps.end(), copies.begin(), 0.0)));
    }
  }
  signals_.upload(signals);
  const auto rank = static_cast<int>(taps_.size());
  const double terms = 1.0 * places_.count() * steps;
  launch(queue_, {"sources", sizeof(float) * (terms + profiles_.count()), 2 * terms * rank},
         {places_.count(), divide_rounding_up(steps, ComputeSheetTerms::steps_at_once)},
         ComputeSheetTerms{places_.data(), profiles_.data(), signals_.data(), places_.count(), rank, steps,
                           boundary_.terms_in_step, terms_.data()});
  return boundary_;
}

}  // namespace warpglass::fdtd
