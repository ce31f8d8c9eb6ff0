#include "compute/fdtd/mesher/mesher.hpp"

#include <algorithm>
#include <utility>

#include "compute/fdtd/grid/solids.hpp"

namespace warpglass::fdtd {
namespace {

// The cells across each kind of feature, at the usual resolution.
constexpr double cells_in_wavelength = 20;
constexpr double cells_in_gap = 3;
constexpr double cells_in_radius = 10;
constexpr double cells_in_small_radius = 3;

/// At a metal edge, the cells in the gap to the nearest metal or in its own width.
constexpr double cells_at_edge = 2;

/// How much a cell may be wider than its neighbour, as a share of its size.
constexpr double usual_growth = 0.3;

/// No cell is smaller than this share of the model's detail. Smaller features are resolved within a cell.
constexpr double finest_share = 2e-3;

// Which lines stay where two are too near.
constexpr int dielectric_priority = 1;
constexpr int metal_priority = 2;
constexpr int contact_priority = 3;

/// The smallest, middle and largest of three numbers.
std::array<double, 3> sorted(Vec3d sides) {
  std::array<double, 3> all{sides.x, sides.y, sides.z};
  std::sort(all.begin(), all.end());
  return all;
}

}  // namespace

Bounds<double> extent_of_model(const FieldModel& model) {
  Bounds<double> all;
  for (const Object& object : model.objects) {
    all = object.is_extension ? all : all.with(object.drawn);
  }
  for (const LumpedElement& element : model.elements) {
    all = all.with(element.gap.drawn);
  }
  for (const Source& source : model.sources) {
    if (source.kind == Source::Kind::port) {
      all = all.with(source.port.drawn);
    } else if (source.is_dipole() || source.kind == Source::Kind::beam) {
      all =
          all.with(source.position).with(source.position + (model.scan.traces - 1) * model.scan.source_step);
    }
  }
  return all;
}

Mesher::Mesher(const FieldModel& model, const Bounds<double>& region, double resolution,
               const std::vector<Refinement>& refinements)
    : model_(model),
      region_(region),
      scale_(cells_in_wavelength / resolution),
      plain_cell_(cell_in(model.background_material)) {
  const Bounds<double> content = extent_of_model(model);
  const double size =
      max_component(component_min(content.high, region.high) - component_max(content.low, region.low));
  detail_ = size > 0 ? min(plain_cell_, 0.1 * size) : plain_cell_;
  for (int axis = 0; axis < 3; ++axis) {
    axes_.emplace_back(region.low[axis], region.high[axis], min(usual_growth * scale_, 0.6));
    if (model.folding.parity[axis] != 0) {
      axes_.back().anchor(region.center()[axis], Grading::essential + 1);
    }
  }
  limit(region, plain_cell_);
  for (const Refinement& refinement : refinements) {
    for (int axis = 0; axis < 3 && overlap(refinement.box, region); ++axis) {
      axes_[axis].limit(refinement.box.low[axis], refinement.box.high[axis], refinement.cell);
    }
  }
  for (const Object& object : model.objects) {
    if (overlap(object.drawn, region)) {
      add_object(object);
    }
  }
  const std::vector<Interface> interfaces = find_interfaces(model, region, cells_in_gap * plain_cell_);
  for (auto first = interfaces.begin(); first != interfaces.end();) {
    const auto end = std::find_if(first, interfaces.end(),
                                  [&](const Interface& each) { return each.object != first->object; });
    add_interfaces({std::exchange(first, end), end});
  }
  for (const Source& source : model.sources) {
    add_source(source);
  }
  for (const LumpedElement& element : model.elements) {
    add_gap(element.gap);
  }
}

/// The magnitude of the complex index counts, so that a skin depth is resolved too.
double Mesher::cell_in(int material) const {
  constexpr int frequencies = 16;
  const Material& own = model_.materials[material];
  double most = model_.band[1];
  for (int i = 0; i < 3 * frequencies && !own.conductor; ++i) {
    const int step = i / 3;
    const double frequency = std::lerp(model_.band[0], model_.band[1], step / (frequencies - 1.0));
    constexpr double densest = 1e4;  // a lossless pole is infinite at its own frequency
    const double permittivity =
        min(std::abs(own.permittivity_at(i % 3, frequency)), own.lorentz.empty() ? 1e30 : densest);
    most = max(most, frequency * std::sqrt(permittivity * max_component(own.permeability)));
  }
  return light_speed / (most * cells_in_wavelength);
}

double Mesher::cell_in(const Object& object) const {
  double cell = cell_in(object.material);
  for (const int material : object.material_of_label) {
    cell = material >= 0 ? min(cell, cell_in(material)) : cell;
  }
  return cell;
}

void Mesher::limit(int axis, double low, double high, double cell) {
  axes_[axis].limit(low, high, scale_ * max(cell, finest_share * detail_));
}

void Mesher::limit(const Bounds<double>& box, double cell) {
  for (int axis = 0; axis < 3; ++axis) {
    limit(axis, box.low[axis], box.high[axis], cell);
  }
}

void Mesher::add_object(const Object& object) {
  using Kind = Object::Kind;
  const auto sides = sorted(object.drawn.size());
  const bool is_rod = object.kind == Kind::cylinder && model_.is_metal(object.material) &&
                      object.radius < 0.25 * detail_ && length(object.to - object.from) > 4 * object.radius;
  if (object.kind == Kind::wire || is_rod) {
    add_wire(object);
    return;
  }

  // A film that is thin beside its own wavelength is averaged, and guides no wave of that length.
  const double own_cell = cell_in(object);
  const double thinness = sides[0] / (cells_in_wavelength * own_cell);
  constexpr double thick = 0.2;
  const double cell = min(plain_cell_, thinness < thick && own_cell < 0.2 * plain_cell_
                                           ? own_cell * thick / max(thinness, 1e-9)
                                           : own_cell);
  limit(object.drawn, cell);

  if (object.kind == Kind::voxels && !object.is_turned) {
    for (int axis = 0; axis < 3; ++axis) {
      const double voxel = object.drawn.size()[axis] / object.voxels->counts[axis];
      axes_[axis].limit(object.drawn.low[axis], object.drawn.high[axis],
                        voxel / std::ceil(voxel / (scale_ * cell)));
      axes_[axis].anchor(object.drawn.low[axis], contact_priority);
      axes_[axis].anchor(object.drawn.high[axis], contact_priority);
    }
  } else if (!object.has_flat_faces() && object.axis < 0) {
    const double radius =
        object.radius > 0 ? object.radius : 0.5 * (sides[0] < detail_ ? sides[1] : sides[0]);
    const double curved = max(radius / cells_in_radius, min(radius / cells_in_small_radius, 0.25 * detail_));
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_straight =
          object.kind == Kind::cylinder && std::abs(normalized(object.to - object.from)[axis]) > 1 - 1e-9;
      limit(axis, object.drawn.low[axis], object.drawn.high[axis], is_straight ? cell : curved);
    }
  }
}

/// The field around a wire is corrected at any cell size, so only its ends and any slant need smaller cells.
void Mesher::add_wire(const Object& wire) {
  const double span = length(wire.to - wire.from);
  const double cell = min(plain_cell_, 0.1 * max(span, detail_));
  for (int axis = 0; axis < 3; ++axis) {
    const auto [low, high] = std::minmax({wire.from[axis], wire.to[axis]});
    limit(axis, low, high, max(0.5 * min(plain_cell_, span), 3 * wire.radius));
    for (const double end : {low, high}) {
      axes_[axis].anchor(end, contact_priority);
      limit(axis, end, end, max(0.25 * cell, 3 * wire.radius));
    }
  }
}

void Mesher::add_interfaces(std::span<const Interface> of_object) {
  const Object& object = model_.objects[of_object.front().object];
  for (const Interface& face : of_object) {
    const int axis = face.axis;
    const double position = face.point[axis];
    if (face.is_flat) {
      axes_[axis].anchor(position, !face.of_metal
                                       ? dielectric_priority
                                       : (face.touches_object ? contact_priority : metal_priority));
    }
    // A thinner layer would cost more in time steps than resolving it gains over averaging.
    if (const double layer = std::abs(face.layer); layer > 0.25 * cell_in(object) && layer < plain_cell_) {
      limit(axis, min(position, position + face.layer), max(position, position + face.layer), layer);
    }
    if (face.of_metal) {
      add_metal_face(object, face);
    }
  }
}

void Mesher::add_metal_face(const Object& object, const Interface& face) {
  const int axis = face.axis;
  const double position = face.point[axis];

  // Curved surfaces that nearly touch do so only at a point.
  const double gap = face.is_flat ? std::abs(face.gap) : max(std::abs(face.gap), 0.5 * detail_);
  if (face.gap != Interface::none) {
    limit(axis, min(position, position + face.gap), max(position, position + face.gap), gap / cells_in_gap);
  }
  if (!face.is_flat) {
    return;
  }
  const double width = object.axis >= 0 ? face.width : sorted(object.drawn.size())[1];
  const double rim = 1e-3 * plain_cell_;
  const double at_edge = min(min(gap, width > 0 ? width : gap), plain_cell_) / cells_at_edge;
  limit(axis, position, position, at_edge);
  for (const int across : {next_axis(axis), last_axis(axis)}) {
    if (object.axis >= 0) {
      const int along = 3 - axis - across;
      if (!face.rim.is_empty() && face.rim.size()[along] > 0.1 * face.rim.size()[across]) {
        limit(across, face.rim.low[across], face.rim.high[across], at_edge);
      }
      continue;
    }
    for (const double edge : {object.drawn.low[across], object.drawn.high[across]}) {
      const bool is_inside = edge > region_.low[across] && edge < region_.high[across];
      if (is_inside && (std::abs(face.point[across] - edge) < rim || object.kind == Object::Kind::mesh)) {
        limit(across, edge, edge, at_edge);
      }
    }
  }
}

void Mesher::add_gap(const Port& gap) {
  const Bounds<double>& box = gap.drawn;
  const double span = box.size()[gap.axis];
  for (int axis = 0; axis < 3; ++axis) {
    for (const double end : {box.low[axis], box.high[axis]}) {
      axes_[axis].anchor(end, Grading::essential);
      axes_[axis].limit(end, end, span > 0 ? span * (axis == gap.axis ? min(scale_, 1.0) : 1) : plain_cell_);
    }
  }
}

/// A slab guide's effective index is off by about 0.0045 n (1 − n'²/n²)² on the usual cells, with n' for its
/// cladding. A two-dimensional model can afford cells that bring this down to 0.0015.
void Mesher::add_slab(const Object& slab, int axis) {
  const auto index_at = [&](double position) {
    Vec3d point = component_min(component_max(slab.drawn.center(), region_.low), region_.high);
    point[axis] = position;
    int material = model_.background_material;
    for (const Object& object : model_.objects) {
      material =
          object.has_flat_faces() && overlap(object.drawn, {point, point}) ? object.material : material;
    }
    return model_.materials[material].index_at(model_.band[1]);
  };
  const double cell = cell_in(slab);
  const double low = slab.drawn.low[axis];
  const double high = slab.drawn.high[axis];
  const double core = model_.materials[slab.material].index_at(model_.band[1]);
  const double cladding = min(index_at(low - cell), index_at(high + cell));
  if (core > cladding && low > region_.low[axis] && high < region_.high[axis] &&
      high - low < cells_in_wavelength * cell) {
    constexpr double cells_in_tail = 4;
    const double share = std::sqrt(1 / (3 * core)) / (1 - square(cladding / core));
    limit(axis, low - cells_in_tail * cell, high + cells_in_tail * cell, min(share * cell, plain_cell_));
  }
}

void Mesher::add_sheet(const Source& sheet) {
  const Port& port = sheet.port;
  axes_[port.axis].anchor(port.drawn.low[port.axis], contact_priority);
  for (const int wide : {next_axis(port.axis), last_axis(port.axis)}) {
    const bool is_walled = model_.grid.layers[wide] + model_.grid.high_layers()[wide] == 0;
    for (const Object& object : model_.objects) {
      if (sheet.kind == Source::Kind::mode && is_walled && object.has_flat_faces() &&
          !model_.is_metal(object.material) && overlap(object.drawn, port.drawn) &&
          object.drawn.low[wide] <= region_.low[wide] && object.drawn.high[wide] >= region_.high[wide]) {
        add_slab(object, 3 - port.axis - wide);
      }
    }
  }
}

void Mesher::add_source(const Source& source) {
  if (source.kind == Source::Kind::port) {
    add_gap(source.port);
  } else if (source.is_sheet()) {
    add_sheet(source);
  } else if (source.is_dipole()) {
    limit({source.position, source.position}, 0.5 * plain_cell_);
  }
}

}  // namespace warpglass::fdtd
