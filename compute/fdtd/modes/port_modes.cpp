#include "compute/fdtd/modes/port_modes.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "compute/core/device/parallel.hpp"
#include "compute/core/text.hpp"

namespace warpglass::fdtd {
namespace {

/// What a pulse holds at the cut-off never leaves the port, so the pulse is lengthened until that is about
/// 0.1%. Sources of one band keep one pulse.
void avoid_cutoff(FieldModel& model, const Source& port, double cutoff) {
  constexpr double deviations_to_cutoff = 3.7;
  constexpr double most_deviations_to_edge = 3;
  const double center = port.pulse.center_frequency;
  const double half_band = port.highest_frequency - center;
  if (port.pulse.steady || cutoff == 0) {
    return;
  }
  const double deviation = max((center - cutoff) / deviations_to_cutoff, half_band / most_deviations_to_edge);
  const Pulse longer = Pulse::covering(center - Pulse::deviations_to_edge * deviation,
                                       center + Pulse::deviations_to_edge * deviation);
  for (Source& source : model.sources) {
    if (source.waveform.shape == Shape::pulse && source.lowest_frequency == port.lowest_frequency &&
        source.highest_frequency == port.highest_frequency && source.pulse.width < longer.width) {
      source.pulse = longer;
    }
  }
}

double index_at_beam(const Entry& entry, const FieldStorage& storage, double frequency) {
  const FieldModel& model = storage.stepped();
  const SheetGrid sheet(model, static_cast<int>(entry.index()));
  const KindBox kinds = storage.download_stepped_kinds(sheet.box);
  const int material = kinds.at(sheet.node(0)).cell_material;
  for (int node = 0; node < sheet.nodes(); ++node) {
    if (sheet.has_cell(node, 0) && sheet.has_cell(node, 1) &&
        (kinds.at(sheet.node(node)).cell_material != material || model.is_metal(material) ||
         model.materials[material].is_magnetic())) {
      entry.fail("min", "a beam's box must lie in one dielectric, clear of other objects");
    }
  }
  return model.materials[material].index_at(frequency);
}

/// Whether a beam is still above 5% of its peak at a side of its box.
bool is_clipped(const FieldModel& model, const Source& beam) {
  const Port& port = beam.port;
  const double distance = (port.drawn.low - beam.position)[port.axis] / beam.direction[port.axis];
  const Vec3d crossing = beam.position + distance * beam.direction;
  const double rayleigh_range =
      pi * square(beam.waist) * beam.index * beam.pulse.center_frequency / light_speed;
  const double reach = 1.7 * beam.waist * std::hypot(1.0, distance / rayleigh_range);
  return std::ranges::any_of(std::array{next_axis(port.axis), last_axis(port.axis)}, [&](int axis) {
    return model.grid.cells[axis] > 1 &&
           min(crossing[axis] - port.drawn.low[axis], port.drawn.high[axis] - crossing[axis]) *
                   std::sqrt(1 - square(beam.direction[axis])) <
               reach;
  });
}

}  // namespace

PortModes prepare_sheets(const Scene& scene, FieldModel& model, const FieldStorage& storage) {
  constexpr int max_port_cells = 1'000'000;
  struct Job {
    int source;
    GuideSection section;
    Diagnostic where;
    std::optional<PortMode> mode;
  };
  std::vector<Job> jobs;
  for (const Entry& entry : scene.entries("source")) {
    const auto index = static_cast<int>(entry.index());
    Source& source = model.sources[index];
    if (source.kind == Source::Kind::beam) {
      source.index = index_at_beam(entry, storage, source.pulse.center_frequency);
    } else if (source.kind == Source::Kind::mode) {
      const SheetGrid sheet(storage.stepped(), index);
      if (sheet.nodes() > max_port_cells) {
        entry.fail("max", fmt::format("a mode port may span {} cells; make its box smaller",
                                      count_text(max_port_cells)));
      }
      jobs.push_back({index, GuideSection(sheet, storage.download_stepped_kinds(GuideSection::cover(sheet))),
                      entry.diagnostic("mode", "")});
    }
  }
  parallel_for(std::ssize(jobs), 1, [&](std::int64_t i, std::int64_t /*end*/) {
    const Source& source = model.sources[jobs[i].source];
    jobs[i].mode.emplace(std::move(jobs[i].section), source.mode, model.band_of_sheet(source), jobs[i].where);
  });
  PortModes modes;
  for (Job& job : jobs) {
    avoid_cutoff(model, Source(model.sources[job.source]),
                 modes.emplace(job.source, *std::move(job.mode)).first->second.cutoff());
  }
  model.align_pulses();
  return modes;
}

std::vector<Diagnostic> check_sheets(const Scene& scene, const FieldModel& model, const PortModes& modes) {
  std::vector<Diagnostic> warnings;
  for (const Entry& entry : scene.entries("source")) {
    const Source& source = model.sources[entry.index()];
    if (source.kind == Source::Kind::beam && is_clipped(model, source)) {
      warnings.push_back(
          entry.diagnostic("max", "the beam is wider than its box, or than the grid, so it is clipped"));
    }
    if (source.kind != Source::Kind::mode) {
      continue;
    }
    const PortMode& mode = modes.at(static_cast<int>(entry.index()));
    if (!mode.section().is_uniform()) {
      warnings.push_back(entry.diagnostic(
          "min", "the guide changes at this port, so the port reflects. Move it onto a straight part"));
    }
    // A line's mode is corrected for its rim.
    if (mode.share_at_rim() > (mode.is_line() ? 0.06 : 0.005)) {
      warnings.push_back(
          entry.diagnostic("max", fmt::format("{} of the mode's power is near the port's rim. Widen "
                                              "the box and the grid, or check that this mode is guided",
                                              percent_text(mode.share_at_rim()))));
    }
  }
  return warnings;
}

}  // namespace warpglass::fdtd
