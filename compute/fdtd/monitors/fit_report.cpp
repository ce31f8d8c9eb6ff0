#include "compute/fdtd/monitors/fit_report.hpp"

#include <fmt/format.h>

#include "compute/core/text.hpp"

namespace warpglass::fdtd {

std::vector<std::string> FitReport::plot_titles() const {
  std::vector<std::string> titles;
  titles.reserve(model_.fits.size());
  for (const TissueFit& fit : model_.fits) {
    titles.push_back(fmt::format("Fit of {}: {} poles, within {}", fit.tissue->name,
                                 fit.material.debye.size(), percent_text(fit.error())));
  }
  return titles;
}

Plot FitReport::plot(std::size_t index) {
  const TissueFit& fit = model_.fits.at(index);
  Plot plot{.x_label = "Frequency (GHz)",
            .y_label = "Error against Gabriel's model (%)",
            .series = {{"permittivity"}, {"conductivity"}}};
  for (const double frequency : fitted_frequencies(model_.band[0], model_.band[1])) {
    const std::complex<double> fitted = fit.material.permittivity_at(0, frequency);
    const std::complex<double> exact = fit.tissue->permittivity_at(frequency);
    plot.x.push_back(1e-9 * frequency);
    plot.series[0].values.push_back(100 * (fitted.real() / exact.real() - 1));
    plot.series[1].values.push_back(100 * (fitted.imag() / exact.imag() - 1));
  }
  return plot;
}

void FitReport::add_results(Results& results) {
  if (model_.fits.empty()) {
    return;
  }
  std::vector<double> frequencies = fitted_frequencies(model_.band[0], model_.band[1]);
  std::string text =
      "tissue,poles,frequency_hz,permittivity,conductivity_s_m,gabriel_permittivity,gabriel_conductivity_s_m,"
      "largest_error\n";
  for (const TissueFit& fit : model_.fits) {
    for (const double frequency : frequencies) {
      const std::complex<double> exact = fit.tissue->permittivity_at(frequency);
      text +=
          fmt::format("{},{},{:.9g},{:.6g},{:.6g},{:.6g},{:.6g},{:.3g}\n", fit.tissue->name,
                      fit.material.debye.size(), frequency, fit.material.permittivity_at(0, frequency).real(),
                      fit.material.conductivity_at(0, frequency), exact.real(),
                      -2 * pi * frequency * vacuum_permittivity * exact.imag(), fit.error());
    }
  }
  results.texts.push_back({"_tissues.csv", text});
  results.attributes.push_back({"/_tissues", "fits", text});
}

}  // namespace warpglass::fdtd
