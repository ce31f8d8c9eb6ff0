#include "compute/fdtd/monitors/line_monitor.hpp"

#include "compute/core/device/launch.hpp"
#include "compute/core/text.hpp"

namespace warpglass::fdtd {
namespace {

constexpr int max_plotted_points = 500;

std::vector<Vec3> places_along(const Monitor& line, const GridLines& lines) {
  std::vector<Vec3> places(line.points);
  for (int point = 0; point < line.points; ++point) {
    places[point] = lines.to_cells(line.point(point)).as<float>();
  }
  return places;
}

std::vector<Lattice> lattices_along(const Monitor& line) {
  std::vector<Lattice> lattices(3, {.counts = {1, 1, line.points}});
  lattices[1].component = 1;
  lattices[2].component = 2;
  return lattices;
}

}  // namespace

LineMonitor::LineMonitor(const FieldModel& model, const Monitor& monitor, Queue& queue)
    : FrequencyMonitor(model, monitor, queue, lattices_along(monitor), monitor.total,
                       places_along(monitor, model.lines)),
      plotted_(queue, std::size_t{max_plotted_points} * max_plotted_frequencies) {}

Plot LineMonitor::plot(std::size_t /*index*/) {
  const auto all_frequencies = static_cast<int>(monitor_.frequencies.size());
  const int point_stride = divide_rounding_up(monitor_.points, max_plotted_points);
  const int frequency_stride = divide_rounding_up(all_frequencies, max_plotted_frequencies);
  const int points = divide_rounding_up(monitor_.points, point_stride);
  const int frequencies = divide_rounding_up(all_frequencies, frequency_stride);
  const double values = 3.0 * points * frequencies;
  launch(queue_, {.name = "plot", .bytes = sizeof(Phasor) * values, .flops = 4 * values, .double_share = 1},
         {points, frequencies},
         PhasorMagnitudes{sums_.data(), monitor_.points, point_stride, frequency_stride, points,
                          plotted_.data()});

  Plot plot = empty_line_plot();
  for (int i = 0; i < points; ++i) {
    plot.x.push_back(1e3 * length(monitor_.point(i * point_stride) - monitor_.from));
  }
  for (std::size_t i = 0; i < static_cast<std::size_t>(frequencies); ++i) {
    const std::size_t frequency = i * frequency_stride;
    Series& series = plot.series.emplace_back(with_prefix(monitor_.frequencies[frequency], "Hz"),
                                              plotted_.download(i * points, points));
    for (double& value : series.values) {
      value *= std::abs(scale(frequency));
    }
  }
  return plot;
}

void LineMonitor::add_results(Results& results) {
  Table table{monitor_.name,
              {{"frequency_hz", "Hz"}, {"x_m", "m"}, {"y_m", "m"}, {"z_m", "m"}, {"e_abs", "V/m"}}};
  std::vector<double> real;
  std::vector<double> imaginary;
  for (std::size_t frequency = 0; frequency < monitor_.frequencies.size(); ++frequency) {
    const auto e = phasors(frequency);
    for (int point = 0; point < monitor_.points; ++point) {
      double squared = 0;
      for (int axis = 0; axis < 3; ++axis) {
        const std::complex<double> phasor = e[axis * monitor_.points + point];
        squared += std::norm(phasor);
        real.push_back(phasor.real());
        imaginary.push_back(phasor.imag());
        table.columns[1 + axis].values.push_back(monitor_.point(point)[axis]);
      }
      table.columns.front().values.push_back(monitor_.frequencies[frequency]);
      table.columns.back().values.push_back(std::sqrt(squared));
    }
  }
  const std::vector<std::size_t> shape{monitor_.frequencies.size(), static_cast<std::size_t>(monitor_.points),
                                       3};
  results.datasets.push_back({"/" + monitor_.name + "/e_real", "V/m", shape, std::move(real)});
  results.datasets.push_back({"/" + monitor_.name + "/e_imag", "V/m", shape, std::move(imaginary)});
  results.tables.push_back(std::move(table));
}

}  // namespace warpglass::fdtd
