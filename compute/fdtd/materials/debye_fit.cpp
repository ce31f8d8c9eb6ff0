#include "compute/fdtd/materials/debye_fit.hpp"
#include "compute/fdtd/materials/pole_search.hpp"

#include <Eigen/QR>
#include <algorithm>

namespace warpglass::fdtd {
namespace {

class DebyeFitter {
 public:
  DebyeFitter(const std::vector<Spectrum>& spectra, double low, double high)
      : count_(spectra.size()), frequencies_(fitted_frequencies(low, high)) {
    for (const Spectrum& spectrum : spectra) {
      for (const double frequency : frequencies_) {
        targets_.push_back(spectrum(frequency));
      }
    }
  }

  std::vector<DebyeFit> with_poles(int count) const {
    // The poles that matter reach a little beyond the band, on both sides.
    const double slowest = 2 / (2 * pi * frequencies_.front());
    const double fastest = 0.1 / (2 * pi * frequencies_.back());
    std::vector<double> times(count);
    for (int i = 0; i < count; ++i) {
      times[i] = slowest * std::pow(fastest / slowest, (i + 0.5) / count);
    }
    return with_times(search_poles(
        times, [this](const std::vector<double>& tried) { return worst_error(tried); }, 40, 1.02));
  }

 private:
  double worst_error(const std::vector<double>& times) const {
    double sum = 0;
    for (const DebyeFit& fit : with_times(times)) {
      sum += square(square(fit.permittivity_error)) + square(square(fit.conductivity_error));
    }
    return sum;
  }

  std::vector<DebyeFit> with_times(const std::vector<double>& times) const {
    std::vector<DebyeFit> fits;
    fits.reserve(count_);
    for (std::size_t i = 0; i < count_; ++i) {
      fits.push_back(fit_one(&targets_[i * frequencies_.size()], times));
    }
    return fits;
  }

  DebyeFit fit_one(const std::complex<double>* targets, const std::vector<double>& times) const {
    // The unknowns are ε∞ − 1, σ and the poles' strengths. Each frequency gives a row for the relative error
    // of the real part, and one for that of the loss.
    Eigen::MatrixXd design = Eigen::MatrixXd::Zero(2 * std::ssize(frequencies_), 2 + std::ssize(times));
    Eigen::VectorXd wanted = Eigen::VectorXd::Ones(design.rows());
    for (Eigen::Index i = 0; i < std::ssize(frequencies_); ++i) {
      const double omega = 2 * pi * frequencies_[i];
      const double real = targets[i].real();
      const double loss = -targets[i].imag();
      design(2 * i, 0) = 1 / real;
      design(2 * i + 1, 1) = 1 / (omega * vacuum_permittivity * loss);
      for (Eigen::Index pole = 0; pole < std::ssize(times); ++pole) {
        const double response = 1 / (1 + square(omega * times[pole]));
        design(2 * i, 2 + pole) = response / real;
        design(2 * i + 1, 2 + pole) = omega * times[pole] * response / loss;
      }
      wanted[2 * i] = 1 - 1 / real;
    }
    const Eigen::VectorXd solution = solve_non_negative(std::move(design), wanted);

    DebyeFit fit;
    fit.material.permittivity.diagonal = (1 + solution[0]) * Vec3d{1, 1, 1};
    fit.material.conductivity.diagonal = solution[1] * Vec3d{1, 1, 1};
    for (Eigen::Index pole = 0; pole < std::ssize(times); ++pole) {
      fit.material.debye.push_back({solution[2 + pole], times[pole]});
    }
    for (std::size_t i = 0; i < frequencies_.size(); ++i) {
      const std::complex<double> fitted = fit.material.permittivity_at(0, frequencies_[i]);
      fit.permittivity_error =
          std::max(fit.permittivity_error, std::abs(fitted.real() / targets[i].real() - 1));
      fit.conductivity_error =
          std::max(fit.conductivity_error, std::abs(fitted.imag() / targets[i].imag() - 1));
    }
    return fit;
  }

  std::size_t count_;
  std::vector<double> frequencies_;
  std::vector<std::complex<double>> targets_;  ///< [spectrum][frequency]
};

}  // namespace

std::vector<double> fitted_frequencies(double low, double high, int count) {
  std::vector<double> frequencies(low == high ? 1 : count, low);
  for (std::size_t i = 1; i < frequencies.size(); ++i) {
    frequencies[i] =
        low * std::pow(high / low, static_cast<double>(i) / static_cast<double>(frequencies.size() - 1));
  }
  return frequencies;
}

std::vector<DebyeFit> fit_debye_poles(const std::vector<Spectrum>& spectra, double low, double high,
                                      double tolerance) {
  const DebyeFitter fitter(spectra, low, high);
  for (int count = 0;; ++count) {
    std::vector<DebyeFit> fits = fitter.with_poles(count);
    if (count == max_fitted_poles || std::all_of(fits.begin(), fits.end(), [&](const DebyeFit& fit) {
          return fit.error() <= tolerance;
        })) {
      return fits;
    }
  }
}

}  // namespace warpglass::fdtd
