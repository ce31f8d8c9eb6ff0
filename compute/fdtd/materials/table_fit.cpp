#include "compute/fdtd/materials/table_fit.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "compute/fdtd/materials/pole_search.hpp"
#include "compute/fdtd/physics/yee.hpp"

namespace warpglass::fdtd {
namespace {

/// A pole has two values, in rad/s: its resonance and its damping. A resonance below zero marks a Debye pole,
/// whose damping is then its rate of relaxation.
class TableFitter {
 public:
  explicit TableFitter(const TableFit& targets) : targets_(targets) {}

  TableFit with_poles(const std::vector<double>& poles, double* residual = nullptr) const {
    const Eigen::Index count = std::ssize(targets_.frequencies);
    std::vector<Material> terms{
        {.permittivity = {{1, 1, 1}}},
        {.permittivity = {}, .conductivity = {omega(0.5) * vacuum_permittivity * Vec3d{1, 1, 1}}}};
    for (std::size_t i = 0; i < poles.size(); i += 2) {
      Material& term = terms.emplace_back(Material{.permittivity = {}});
      if (poles[i] < 0) {
        term.debye = {{1, 1 / poles[i + 1]}};
      } else {
        term.lorentz = {{square(std::max(poles[i], omega(0.5))), square(poles[i]), poles[i + 1]}};
      }
    }
    Eigen::MatrixXd design(2 * count, std::ssize(terms));
    Eigen::VectorXd wanted(2 * count);
    for (Eigen::Index row = 0; row < count; ++row) {
      // With a tolerance of 0.1%, a small loss is right within 2% of itself.
      const std::complex<double> target = targets_.wanted[row];
      const double size = std::abs(target);
      const double loss_size = std::min(size, 0.01 * size - 20 * target.imag());
      for (Eigen::Index column = 0; column < design.cols(); ++column) {
        const std::complex<double> value = terms[column].permittivity_at(0, targets_.frequencies[row]);
        design(2 * row, column) = value.real() / size;
        design(2 * row + 1, column) = value.imag() / loss_size;
      }
      wanted[2 * row] = (target.real() - 1) / size;
      wanted[2 * row + 1] = target.imag() / loss_size;
    }
    const Eigen::VectorXd strengths = solve_non_negative(design, wanted);
    const Eigen::VectorXd errors = design * strengths - wanted;
    TableFit fit{.error = errors.lpNorm<Eigen::Infinity>()};
    for (Eigen::Index column = 0; column < design.cols(); ++column) {
      if (strengths[column] * design.col(column).lpNorm<Eigen::Infinity>() > 1e-7) {
        fit.material.add(terms[column], strengths[column]);
      }
    }
    if (residual != nullptr) {
      *residual = errors.squaredNorm();
    }
    return fit;
  }

  /// Tries each kind of pole at several places, and refines the best few together with the earlier poles.
  std::vector<double> with_one_more(const std::vector<double>& poles) const {
    std::vector<std::array<double, 2>> candidates;
    for (const double factor : {1.3, 2.0, 4.0}) {
      candidates.insert(candidates.end(), {{factor * omega(1), 0},
                                           {omega(0) / factor, 0},
                                           {factor * omega(1), 0.2 * omega(1)},
                                           {0, omega(0) / (5 * factor)},
                                           {-1, factor * omega(1)},
                                           {-1, omega(0) / factor}});
    }
    candidates.push_back({0, 0});
    for (int i = 0; i <= 12; ++i) {
      const double place = omega(i / 12.0);
      candidates.insert(candidates.end(), {{place, 0.3 * place}, {place, 0.03 * place}, {-1, place}});
    }
    const auto residual_of = [this](const std::vector<double>& tried) {
      double residual = 0;
      with_poles(tried, &residual);
      return residual;
    };
    std::multimap<double, std::vector<double>> ranked;
    for (const auto& candidate : candidates) {
      std::vector<double> tried = poles;
      tried.insert(tried.end(), candidate.begin(), candidate.end());
      ranked.emplace(residual_of(tried), tried);
    }
    std::multimap<double, std::vector<double>> refined;
    for (auto start = ranked.begin(); refined.size() < 3; ++start) {
      const std::vector<double> found = search_poles(start->second, residual_of, 80, 1.002);
      refined.emplace(residual_of(found), found);
    }
    return refined.begin()->second;
  }

 private:
  /// The angular frequency at a share of the way through the band, on a logarithmic scale.
  double omega(double share) const {
    return 2 * pi * targets_.frequencies.front() *
           std::pow(targets_.frequencies.back() / targets_.frequencies.front(), share);
  }

  const TableFit& targets_;
};

TableFit fit_samples(const TableFit& targets, double tolerance) {
  const TableFitter fitter(targets);
  std::vector<double> poles;
  TableFit best = fitter.with_poles(poles);
  for (int count = 1, idle = 0; count <= max_fitted_poles && best.error > tolerance && idle < 2; ++count) {
    poles = fitter.with_one_more(poles);
    // Each pole slows the run, and measured tables have noise that is not worth following.
    const TableFit fit = fitter.with_poles(poles);
    const bool gains = fit.error < std::max(0.8 * best.error, tolerance);
    idle = gains ? 0 : idle + 1;
    best = gains ? fit : best;
  }
  best.frequencies = targets.frequencies;
  best.wanted = targets.wanted;
  return best;
}

}  // namespace

TableFit fit_table(const Spectrum& spectrum, double low, double high, double tolerance) {
  TableFit targets{.frequencies = fitted_frequencies(low, high, 61)};
  std::vector<double> key{low, high, tolerance};
  for (const double frequency : targets.frequencies) {
    const std::complex<double> value = targets.wanted.emplace_back(spectrum(frequency));
    key.insert(key.end(), {value.real(), value.imag()});
  }

  // Each edit of a form reads the scene again.
  constexpr std::size_t max_kept = 256;
  static std::mutex mutex;
  static std::map<std::vector<double>, TableFit> kept;
  const std::lock_guard lock(mutex);
  if (kept.size() > max_kept) {
    kept.clear();
  }
  const auto known = kept.find(key);
  return known != kept.end() ? known->second : kept[key] = fit_samples(targets, tolerance);
}

}  // namespace warpglass::fdtd
