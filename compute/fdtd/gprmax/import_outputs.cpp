#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compute/core/text.hpp"
#include "compute/fdtd/gprmax/importer.hpp"

namespace warpglass::fdtd::gprmax {

/// Returns the monitor's name, which may differ from `wanted` because it becomes a file name.
std::string Importer::add_monitor(const Command& command, const char* kind, const std::string& wanted) {
  std::string stem = wanted.substr(0, longest_name - 8);
  std::replace_if(
      stem.begin(), stem.end(), [](char letter) { return letter == '/' || letter == '\\' || letter == ':'; },
      '-');
  stem.insert(0, stem.starts_with('.') || stem.starts_with('_') ? kind : "");
  std::string name = stem;
  while (!monitor_names_.insert(lower_case(name)).second) {
    name = fmt::format("{}-{}", stem, monitor_names_.size() + renamed_++);
  }
  if (name != wanted) {
    scene_.notes.push_back(
        command.diagnostic(fmt::format("{} is named {} in the results", in_quotes(wanted), in_quotes(name))));
  }
  std::string path = scene_.append("monitor", command.place);
  set(command, path + ".kind", kind);
  set(command, path + ".name", name);
  return path;
}

std::string Importer::add_receiver(const Command& command, Vec3i node, const std::string& name) {
  std::string path = add_monitor(command, "receiver",
                                 name.empty() ? fmt::format("Rx({},{},{})", node.x, node.y, node.z) : name);
  set(command, path + ".position", domain_->position(node));
  return path;
}

void Importer::read_receiver(const Command& command) {
  if (command.words.size() < 5) {
    command.expect({3}, "a point, and perhaps a name and outputs");
  }
  const bool named = command.words.size() > 3;
  const std::string path = add_receiver(command, domain_->node_inside(command, 0, PointRole::single),
                                        named ? command.words[3] : "");
  if (named) {
    set(command, path + ".outputs",
        fmt::format("{}", fmt::join(command.words.begin() + 4, command.words.end(), " ")));
  }
}

void Importer::read_receiver_array(const Command& command) {
  command.expect({9}, "two corners and three steps");
  const auto [low, high] = corners_of(command, true);
  const Vec3i step = domain_->in_cells(command.vector(6));
  if (max_component(low - high) > 0 || max_component(-step) > 0) {
    command.fail("the first corner must not be above the second, nor a step negative");
  }
  for (int x = low.x; x <= high.x; x += std::max(step.x, 1)) {
    for (int y = low.y; y <= high.y; y += std::max(step.y, 1)) {
      for (int z = low.z; z <= high.z; z += std::max(step.z, 1)) {
        add_receiver(command, {x, y, z}, "");
      }
    }
  }
}

void Importer::read_box_output(const Command& command) {
  const bool is_snapshot = command.name == "snapshot";
  command.expect({11}, is_snapshot ? "two corners, three steps, a time and a name"
                                   : "two corners, three steps, a name, and n or f");
  const std::string path =
      add_monitor(command, is_snapshot ? "snapshot" : "materials", command.words[is_snapshot ? 10 : 9]);
  auto [low, high] = corners_of(command);
  if (domain_->is_te()) {
    low[domain_->invariant_axis()] = 1;
  }
  set(command, path + ".min", domain_->position(low));
  set(command, path + ".max", domain_->position(high));
  set(command, path + ".stride", numbers_of(domain_->in_cells(command.vector(6)).as<double>()));
  if (is_snapshot) {
    set(command, path + ".time",
        is_count(command.words[9]) ? (command.number(9) - 1) * time_step_ : command.number(9));
  }
}

void Importer::choose_view() {
  const int thin = domain_->invariant_axis();
  scene_.set("view.layout", is_scan() ? "scan" : (thin >= 0 ? "slice" : "all"));
  if (thin >= 0) {
    scene_.set("view.axis", std::string(1, "xyz"[thin]));
    scene_.set("view.component", fmt::format("{}{}", domain_->is_te() ? 'h' : 'e', "xyz"[thin]));
  } else {
    scene_.set("view.scale", "db");
  }
}

}  // namespace warpglass::fdtd::gprmax
