#include "compute/fdtd/scene/stored_results.hpp"

#include <algorithm>

#include "compute/fdtd/grid/cut_cells.hpp"

namespace warpglass::fdtd {
namespace {

/// Only an averaged object that comes after two rigid ones can uncover an edge that the second of them wrote.
bool may_uncover_rigid_edges(const FieldModel& model) {
  int rigid = 0;
  for (const Object& object : model.objects) {
    if (model.is_rigid(object, object.material)) {
      ++rigid;
    } else if (rigid >= 2) {
      return true;
    }
  }
  return false;
}

/// Whether an object can change the PML's matching, by the plane that is sampled or by the kind of mean.
bool may_vary_in_pml(const FieldModel& model, const Object& object) {
  constexpr double rounding = 1e-6;
  const bool is_plain =
      object.kind == Object::Kind::box && model.materials[object.material].permeability.x == 1;
  const Box interior = model.interior();
  for (int axis = 0; axis < 3; ++axis) {
    const auto spans = [&](int low, int high) {
      return is_plain && object.bounds.low[axis] < low + rounding &&
             object.bounds.high[axis] > high - rounding;
    };
    if ((model.reaches_pml(object, axis, false) && !spans(0, interior.low[axis])) ||
        (model.reaches_pml(object, axis, true) && !spans(interior.high[axis], model.grid.cells[axis]))) {
      return true;
    }
  }
  return false;
}

std::ptrdiff_t count_ports(const Scene& scene, const Entry& network) {
  const auto is_port = [](const Entry& source) {
    return source.text("kind") == "port" || source.text("kind") == "mode";
  };
  const std::ptrdiff_t listed = std::ssize(network.numbers("ports"));
  return listed > 0 ? listed : std::ranges::count_if(scene.entries("source"), is_port);
}

}  // namespace

ResultFiles result_files(const Scene& scene) {
  using Kind = Monitor::Kind;
  ResultFiles files{.companions = {{"_tissues.csv"}, {"_materials.csv"}}};
  const Entry grid = scene.entry("grid");
  const bool is_uniform = grid.number("cell") > 0 && grid.numbers("lines_x").empty() &&
                          grid.numbers("lines_y").empty() && grid.numbers("lines_z").empty();
  for (const Entry& monitor : scene.entries("monitor")) {
    const std::string& name = monitor.text("name");
    const auto kind = monitor.choice<Kind>("kind");
    if (kind != Kind::snapshot) {
      (kind == Kind::materials ? files.companions : files.tables).push_back({name + ".csv"});
    }
    if (kind == Kind::plane || kind == Kind::volume || kind == Kind::sar || kind == Kind::snapshot ||
        kind == Kind::materials) {
      files.companions.push_back({name + (is_uniform ? ".vti" : ".vtr")});
    }
    if (kind == Kind::network) {
      files.companions.push_back({name + ".s" + std::to_string(count_ports(scene, monitor)) + "p"});
    } else if (kind == Kind::far_field || kind == Kind::diffraction) {
      files.tables.push_back({name + ".summary.csv"});
    } else if (kind == Kind::sar || kind == Kind::port) {
      files.companions.push_back({name + (kind == Kind::sar ? ".tissues.csv" : ".s1p")});
    }
  }
  return files;
}

std::vector<Correction> corrections(const Scene& scene) {
  const FieldModel model = read_model(scene);
  std::vector<Correction> all;
  if (std::ranges::count(model.monitors, Monitor::Kind::sar, &Monitor::kind) > 0) {
    all.push_back({"each face of a SAR cube must now touch tissue"});
  }
  if (model.like_gprmax() && may_uncover_rigid_edges(model)) {
    all.push_back({"objects now overlap as they do in gprMax", true});
  }
  const auto varies_in_pml = [&](const Object& object) { return may_vary_in_pml(model, object); };
  if (model.like_gprmax() && std::ranges::any_of(model.objects, varies_in_pml)) {
    all.push_back({"absorbing layers are now matched to their materials as in gprMax", true});
  }
  if (std::ranges::any_of(model.objects, &Object::heading_chose_labels)) {
    all.push_back({"a table's heading now says which column names the materials", true});
  }
  const auto has_moved = [&](const Object& object) {
    return needs_resolving(model, object) || model.materials[object.material].skin_depth > 0;
  };
  if (std::ranges::any_of(model.objects, has_moved) || has_cut_metal(model)) {
    all.push_back(
        {"surfaces are now resolved within the cells, and good conductors have their skin effect", true});
  }
  if (std::ranges::count(model.sources, Source::Kind::plane_wave, &Source::kind) > 0) {
    all.push_back({"plane waves now enter on a total-field boundary", true});
  }
  if (std::ranges::any_of(model.monitors, &Monitor::alone)) {
    all.push_back({"a port that is driven and monitored is now driven alone", true});
  }
  const auto is_metal_sheet = [&](const Object& object) {
    return model.is_metal(object.material) &&
           (object.is_sheet(0) || object.is_sheet(1) || object.is_sheet(2));
  };
  if (model.is_graded && std::ranges::any_of(model.objects, is_metal_sheet)) {
    all.push_back({"the corners of metal sheets now have their own field", true});
  }
  if (model.lowest_index() > 1) {
    all.push_back({"a grid that is filled with dielectrics now takes longer time steps", true});
  }
  return all;
}

}  // namespace warpglass::fdtd
