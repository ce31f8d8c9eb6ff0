#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "compute/core/text.hpp"
#include "compute/fdtd/gprmax/importer.hpp"
#include "compute/fdtd/scene/read_parts.hpp"
#include "compute/io/data/csv.hpp"

namespace warpglass::fdtd::gprmax {
namespace {

void expect_source_words(const Command& command) {
  if (command.name == "transmission_line") {
    command.expect({6, 8}, "an axis, a point, a resistance, a waveform, and perhaps a start and a stop");
  } else if (command.name == "voltage_source") {
    command.expect(
        {6, 8, 9, 10, 11},
        "an axis, a point, a resistance, a waveform, and perhaps a start, a stop, a name and a limit");
  } else {
    command.expect({5, 7}, "an axis, a point, a waveform, and perhaps a start and a stop");
  }
}

}  // namespace

void Importer::read_waveform(const Command& command) {
  command.expect({4}, "a type, an amplitude, a frequency and a name");
  const std::string shape = lower_case(command.words[0]);
  const std::vector<std::string>& all = scene_.section("source").find("waveform")->choices;
  const std::vector<std::string> known(all.begin() + static_cast<int>(Shape::gaussian),
                                       all.begin() + static_cast<int>(Shape::file));
  if (std::find(known.begin(), known.end(), shape) == known.end()) {
    command.fail(
        fmt::format("there is no waveform {}. {}", in_quotes(command.words[0]), suggestion(shape, known)));
  }
  if (!waveforms_.emplace(command.words[3], &command).second) {
    command.fail("a waveform is already named " + in_quotes(command.words[3]));
  }
}

void Importer::read_source(const Command& command) {
  const bool is_line = command.name == "transmission_line";
  const bool is_port = is_line || command.name == "voltage_source";
  const bool is_electric = command.name == "hertzian_dipole";
  const std::size_t named = is_port ? 5 : 4;
  expect_source_words(command);
  const int axis = command.axis(0);
  const Vec3i node = domain_->node_inside(command, 1, PointRole::single);
  const bool is_along = (is_port || is_electric) != domain_->is_te();
  if (const int thin = domain_->invariant_axis(); thin >= 0 && (axis == thin) != is_along) {
    command.fail(fmt::format("this model is two-dimensional, so {} is along {} and {} across it",
                             domain_->is_te() ? 'H' : 'E', "xyz"[thin], domain_ -> is_te() ? 'E' : 'H'));
  }
  const auto waveform = waveforms_.find(command.words[named]);
  if (waveform == waveforms_.end()) {
    command.fail("no waveform is named " + in_quotes(command.words[named]));
  }
  const Command& shape = *waveform->second;
  const std::string path = scene_.append("source", command.place);
  set(command, path + ".kind", is_port ? "port" : (is_electric ? "dipole" : "magnetic_dipole"));
  set(command, path + (is_port ? ".from" : ".position"), domain_->position(node));
  if (is_port) {
    set(command, path + ".to", domain_->position(node + unit_vector<int>(axis)));
    set(command, path + ".resistance", command.number(4));
  } else {
    set(command, path + ".polarization", numbers_of(unit_vector<double>(axis)));
  }
  if (is_line) {
    set(command, path + ".line", true);
  }
  // A line's wave is half of the voltage behind its resistance.
  set_waveform(path, shape, command.words[named], is_electric ? domain_->sides()[axis] : (is_line ? 2 : 1));
  if (command.words.size() > named + 1) {
    read_start_and_stop(command, path, named + 1, is_port && command.number(4) == 0);
  }
  ports_ += is_port ? 1 : 0;
  if (command.words.size() >= 10) {
    add_port_monitor(command, shape);
  }
}

void Importer::read_start_and_stop(const Command& command, const std::string& path, std::size_t first,
                                   bool is_hard) {
  const double start = command.number(first);
  const double stop = command.number(first + 1);
  if (stop <= 0) {
    command.fail("the stop must come after time 0");
  }
  if (is_hard && (start != 0 || stop < scene_.entry("time").number("duration"))) {
    command.fail("a source with no resistance must last for the whole time window");
  }
  set(command, path + ".start", start);
  set(command, path + ".stop", is_hard ? 0 : stop);
}

/// gprMax records S11 at a voltage source in three dimensions. A named one gets a monitor of that name.
void Importer::add_port_monitor(const Command& command, const Command& waveform) {
  constexpr double frequencies = 201;
  if (lower_case(command.words[9]) != "nyquist") {
    command.number(9);
  }
  if (domain_->invariant_axis() >= 0) {
    return;
  }
  const std::string shape = waveform.name == "waveform" ? lower_case(waveform.words[0]) : "file";
  if (command.number(4) == 0 || shape == "contsine" || shape == "sine" || is_scan()) {
    scene_.notes.push_back(command.diagnostic(
        "its S11 is not recorded: that needs a resistance and a pulse, in a model that is not a scan"));
    return;
  }
  const double middle =
      shape == "file"
          ? fdtd::read_source(scene_.entry("source", scene_.count("source") - 1)).pulse.center_frequency
          : waveform.number(2);
  const std::string path = add_monitor(command, "port", command.words[8]);
  set(command, path + ".port", static_cast<double>(ports_));
  set(command, path + ".frequencies",
      shape == "gauspulse" ? Numbers{0.5 * middle, 1.5 * middle} : Numbers{0.2 * middle, 2.2 * middle});
  set(command, path + ".sweep", frequencies);
}

void Importer::read_excitation_file(const Command& command) {
  command.expect({1, 3}, "a file, and perhaps a kind of interpolation and a fill value");
  const std::string file = file_named(command, command.words[0]);
  const Table table = read_csv_numbers(path_of(file), 1);
  const bool has_times = has_time_column(table);
  if (command.words.size() == 3 && command.words[1] != "linear" && command.words[1] != "slinear" &&
      command.words[1] != "1") {
    command.fail("only linear interpolation is supported");
  }
  for (const Column& column : std::span(table.columns).subspan(has_times ? 1 : 0)) {
    if (column.name.empty() || column.values.size() < 2) {
      command.fail(in_quotes(file) + " must start with a row of names, and have two rows of numbers or more");
    }
    if (command.words.size() == 3 && has_times) {
      // The waveform is zero after the file's end, so what gprMax would put there must be negligible.
      const auto last = [](const Column& each, int back) { return each.values[each.values.size() - back]; };
      const Column& times = table.columns.front();
      const double beyond =
          (scene_.entry("time").number("duration") - last(times, 1)) / (last(times, 1) - last(times, 2));
      const double fill = command.words[2] == "extrapolate"
                              ? std::lerp(last(column, 1), last(column, 2), -beyond)
                              : command.number(2);
      if (beyond > 1 &&
          std::abs(fill) > 1e-3 * max(std::ranges::max(column.values), -std::ranges::min(column.values))) {
        command.fail("the file ends before the time window does, and only a fill value of 0 is supported");
      }
    }
    if (!waveforms_.emplace(column.name, &command).second) {
      command.fail("a waveform is already named " + in_quotes(column.name));
    }
  }
}

void Importer::set_waveform(const std::string& path, const Command& shape, const std::string& name,
                            double factor) {
  const bool is_file = shape.name == "excitation_file";
  set(shape, path + ".waveform", is_file ? "file" : shape.words[0]);
  set(shape, path + ".amplitude", factor * (is_file ? 1 : shape.number(1)));
  if (!is_file) {
    set(shape, path + ".frequency", shape.number(2));
    return;
  }
  set(shape, path + ".file", file_named(shape, shape.words[0]));
  set(shape, path + ".column", name);
  set(shape, path + ".interval", time_step_);
}

}  // namespace warpglass::fdtd::gprmax
