#include "compute/fdtd/monitors/enclosure.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "compute/fdtd/physics/yee.hpp"

namespace warpglass::fdtd {
namespace {

/// The cells between the objects and the box, so that interpolation does not reach them.
constexpr int clearance = 2;

bool has_wall(const Grid& grid, int axis, bool high) {
  return (high ? grid.high_layers() : grid.layers)[axis] == 0;
}

/// The cells that the sources and the objects cover. A guide counts as far as its mode port.
Bounds<double> enclosed_cells(const FieldModel& model, int ground) {
  Bounds<double> all;
  for (const Object& object : model.objects) {
    if (!object.is_extension && !(ground >= 0 && is_endless_layer(model, object, ground))) {
      all = all.with(object.bounds);
    }
  }
  for (const Port* gap : model.gaps()) {
    all = all.with(gap->nodes.as<double>());
  }
  for (const Source& source : model.sources) {
    const Vec3d place = model.lines.to_cells(source.position);
    all = source.is_dipole() ? all.with(Bounds<double>{place, place}.grown(1)) : all;
    if (source.kind == Source::Kind::mode) {
      const Port& port = source.port;
      (port.sign > 0 ? all.low : all.high)[port.axis] = port.nodes.low[port.axis];
    }
  }
  return all;
}

std::optional<std::string> why_no_enclosure(const FieldModel& model, const char* what, int ground) {
  const Box box = enclosure(model);
  const Box interior = model.interior();
  if (std::ranges::count(model.sources, Source::Kind::beam, &Source::kind) > 0) {
    return fmt::format("{} is not available under a beam; use a flux or a plane monitor", what);
  }
  for (int side = 0; side < 6; ++side) {
    const int axis = side / 2;
    const bool high = side % 2 == 1;
    const bool is_ground = axis == ground && !has_wall(model.grid, axis, !high);
    if (box.size()[axis] <= 0 || (has_wall(model.grid, axis, high) && !is_ground)) {
      return fmt::format("{} needs an object, and absorbing walls (PML) all round{}", what,
                         ground >= 0 ? " but for one ground" : "");
    }
  }
  for (int side = 0; side < 6; ++side) {
    const int axis = side / 2;
    const bool high = side % 2 == 1;
    const int face = (high ? box.high : box.low)[axis];
    const auto is_floor = [&](const Object& object) {
      return model.is_metal(object.material) && is_endless_layer(model, object, axis) &&
             face > object.bounds.low[axis] - 1e-3 && face < object.bounds.high[axis] + 1e-3;
    };
    if (!has_wall(model.grid, axis, high) && std::ranges::none_of(model.objects, is_floor) &&
        (high ? box.high[axis] >= interior.high[axis] : box.low[axis] <= interior.low[axis])) {
      return fmt::format("{} needs {} cells between the objects and the grid's edge", what, clearance + 1);
    }
  }
  return std::nullopt;
}

}  // namespace

bool is_endless_layer(const FieldModel& model, const Object& object, int axis) {
  const auto spans = [&](int across) {
    return object.bounds.low[across] < model.interior().low[across] - 1e-6 &&
           object.bounds.high[across] > model.interior().high[across] + 1e-6;
  };
  return object.has_flat_faces() && !object.is_extension && spans(next_axis(axis)) && spans(last_axis(axis));
}

int ground_axis(const FieldModel& model) {
  for (const int axis : {2, 1, 0}) {
    if (has_wall(model.grid, axis, false) != has_wall(model.grid, axis, true)) {
      return axis;
    }
  }
  for (const int axis : {2, 1, 0}) {
    if (std::ranges::any_of(model.objects, [&](const Object& object) {
          return is_endless_layer(model, object, axis) && !is_endless_layer(model, object, next_axis(axis));
        })) {
      return axis;
    }
  }
  return -1;
}

Box enclosure(const FieldModel& model) {
  const Grid& grid = model.grid;
  const int ground = ground_axis(model);
  const Bounds<double> cells = enclosed_cells(model, ground);
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    const auto node = [&](double place) {
      return static_cast<int>(clamped(place, 0.0, 1.0 * grid.cells[axis]));
    };
    box.low[axis] = max(node(std::floor(cells.low[axis] + 1e-3)) - clearance, 0);
    box.high[axis] = min(node(std::ceil(cells.high[axis] - 1e-3)) + clearance, grid.cells[axis]);
  }
  // No field is behind a metal layer that nothing pierces.
  for (const Object& object : model.objects) {
    if (ground >= 0 && model.is_metal(object.material) && is_endless_layer(model, object, ground)) {
      if (object.bounds.high[ground] < cells.low[ground] + 1e-3) {
        box.low[ground] =
            max(box.low[ground], static_cast<int>(std::floor(object.bounds.high[ground] + 1e-3)));
      } else if (object.bounds.low[ground] > cells.high[ground] - 1e-3) {
        box.high[ground] =
            min(box.high[ground], static_cast<int>(std::ceil(object.bounds.low[ground] - 1e-3)));
      }
    }
  }
  return box;
}

std::optional<std::string> why_no_far_field(const FieldModel& model) {
  const int ground = ground_axis(model);
  for (const Object& object : model.objects) {
    const Material& material = model.materials[object.material];
    if (ground >= 0 && is_endless_layer(model, object, ground) &&
        (material.is_coupled() || !is_scalar(material.permittivity.diagonal) ||
         !is_scalar(material.conductivity.diagonal) || !is_scalar(material.permeability))) {
      return "a far field needs its endless layers to be isotropic";
    }
  }
  return why_no_enclosure(model, "a far field", ground);
}

std::optional<std::string> why_no_cross_section(const FieldModel& model) {
  const auto is_driven = [](const Source& source) { return source.amplitude != 0; };
  if (std::ranges::count_if(model.sources, is_driven) != 1 ||
      model.reference()->kind != Source::Kind::plane_wave) {
    return "a cross section needs one source, a plane wave with an amplitude";
  }
  if (ground_axis(model) >= 0) {
    return "a cross section needs absorbing walls (PML) all round, and 3 cells between the objects and the "
           "grid's edge";
  }
  return why_no_enclosure(model, "a cross section", -1);
}

}  // namespace warpglass::fdtd
