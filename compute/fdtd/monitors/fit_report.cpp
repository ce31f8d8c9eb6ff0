#include "compute/fdtd/monitors/fit_report.hpp"

#include <fmt/format.h>

#include "compute/core/text.hpp"
#include "compute/fdtd/results/plots.hpp"
#include "compute/io/data/csv.hpp"

namespace warpglass::fdtd {

namespace {

/// The given and the fitted index of refraction, n − ik.
Table table_of(const TableFit& fit) {
  Table table{"",
              {{"frequency_hz", "Hz", fit.frequencies},
               {"n", "1"},
               {"k", "1"},
               {"fitted_n", "1"},
               {"fitted_k", "1"},
               {"error", "1"}}};
  for (std::size_t i = 0; i < fit.frequencies.size(); ++i) {
    const std::complex<double> fitted = fit.material.permittivity_at(0, fit.frequencies[i]);
    std::size_t column = 1;
    for (const std::complex<double> index : {std::sqrt(fit.wanted[i]), std::sqrt(fitted)}) {
      table.columns[column++].values.push_back(index.real());
      table.columns[column++].values.push_back(std::abs(index.imag()));
    }
    table.columns[column].values.push_back(std::abs(fitted / fit.wanted[i] - 1.0));
  }
  return table;
}

}  // namespace

std::vector<std::string> FitReport::plot_titles() const {
  std::vector<std::string> titles;
  titles.reserve(model_.fits.size());
  for (const TissueFit& fit : model_.fits) {
    titles.push_back(fmt::format("Fit of {}: {} poles, within {}", fit.tissue->name,
                                 fit.material.debye.size(), percent_text(fit.error())));
  }
  for (const TableFit& fit : model_.table_fits) {
    titles.push_back(fmt::format("Fit of {}: {} poles, within {}", model_.materials[fit.index].name,
                                 fit.material.debye.size() + fit.material.lorentz.size(),
                                 percent_text(fit.error)));
  }
  return titles;
}

Plot FitReport::plot(std::size_t index) {
  if (index >= model_.fits.size()) {
    const Columns columns = columns_of(table_of(model_.table_fits.at(index - model_.fits.size())));
    Plot plot = spectrum_plot(columns("frequency_hz"), "Index of refraction");
    plot.series = {{"n", columns("n")},
                   {"fitted n", columns("fitted_n")},
                   {"k", columns("k")},
                   {"fitted k", columns("fitted_k")}};
    return plot;
  }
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
  std::string of_tables = "material,frequency_hz,n,k,fitted_n,fitted_k,error\n";
  for (const TableFit& fit : model_.table_fits) {
    const std::string text = to_csv(table_of(fit));
    std::string_view rows = text;
    for (take_line(rows); !rows.empty();) {
      const std::string_view row = trimmed(take_line(rows));
      of_tables += fmt::format("{},{}\n", csv_field(model_.materials[fit.index].name), row);
    }
  }
  if (!model_.table_fits.empty()) {
    results.texts.push_back({"_materials.csv", of_tables});
    results.attributes.push_back({"/_materials", "fits", of_tables});
  }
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
