#include "compute/fdtd/grid/cut_cells.hpp"

#include <algorithm>

namespace warpglass::fdtd {
namespace {

constexpr int lines_across_face = 8;

/// Shares this near to 0 or 1 come from the margins of a surface that is on the nodes.
double without_margins(double share) {
  constexpr double rounding = 2e-3;
  return share < rounding ? 0 : (share > 1 - rounding ? 1 : share);
}

bool is_on_line(const FieldModel& model, int axis, double position) {
  const double place = model.lines[axis].place(position);
  return place < 0 || place > model.grid.cells[axis] || std::abs(place - std::round(place)) < 0.5 * nudge;
}

bool lies_in_grid_planes(const FieldModel& model, const Object& object) {
  const auto is_flat_on_line = [&](const Bounds<double>& face) {
    for (int axis = 0; axis < 3; ++axis) {
      if (face.size()[axis] < 0.5 * nudge * model.grid.cell && is_on_line(model, axis, face.low[axis])) {
        return true;
      }
    }
    return false;
  };
  if (object.kind == Object::Kind::mesh) {
    return std::ranges::all_of(object.mesh->triangles, [&](const auto& corners) {
      Bounds<double> face;
      for (int i = 0; i < 3; ++i) {
        face = face.with(object.place_of(object.mesh->vertices[corners[i]]));
      }
      return is_flat_on_line(face);
    });
  }
  if (object.kind == Object::Kind::polygon && object.axis >= 0) {
    bool is_aligned = is_on_line(model, object.axis, object.drawn.low[object.axis]) &&
                      is_on_line(model, object.axis, object.drawn.high[object.axis]);
    object.outline->for_each_edge([&](Vec3d from, Vec3d to) {
      const Vec3d beyond_any_height{0, 0, 1e9};
      is_aligned &= is_flat_on_line(
          Bounds<double>{}.with(object.place_of(from)).with(object.place_of(to + beyond_any_height)));
    });
    return is_aligned;
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (!is_on_line(model, axis, object.drawn.low[axis]) ||
        !is_on_line(model, axis, object.drawn.high[axis])) {
      return false;
    }
  }
  return object.has_flat_faces();
}

/// Whether an object is a staircase wherever it meets another: voxels, and tensors that couple the axes.
bool stays_staircase(const FieldModel& model, const Object& object) {
  const Material& material = model.materials[object.material];
  return !object.averaged || object.kind == Object::Kind::voxels || material.is_coupled();
}

/// A point on a face's outline, which runs from its low corner along the next axis, and on around it.
Vec3d on_outline(int normal, const Bounds<double>& face, double edges) {
  const double turn = std::fmod(edges, 4.0);
  const auto ramp = [](double at) { return clamped(at, 0.0, 1.0) - clamped(at - 2, 0.0, 1.0); };
  Vec3d point = face.low;
  point[next_axis(normal)] += ramp(turn) * face.size()[next_axis(normal)];
  point[last_axis(normal)] += ramp(turn - 1) * face.size()[last_axis(normal)];
  return point;
}

}  // namespace

bool needs_resolving(const FieldModel& model, const Object& object) {
  const bool takes_edges = object.kind == Object::Kind::wire ||
                           (object.kind == Object::Kind::plate && !model.is_metal(object.material));
  return !model.like_gprmax() && !takes_edges && !stays_staircase(model, object) &&
         !((model.lines.is_uniform() || model.is_metal(object.material)) &&
           lies_in_grid_planes(model, object));
}

CutCellSampler::CutCellSampler(const Geometry& geometry, const std::vector<bool>& resolved,
                               const Precision& precision, std::vector<std::uint8_t>& used)
    : geometry_(geometry),
      model_(geometry.model()),
      resolved_(resolved),
      used_(used),
      nudge_(nudge * model_.grid.cell),
      is_magnetic_(std::ranges::any_of(model_.materials, &Material::is_magnetic)),
      tracer_(geometry),
      averager_(geometry, tracer_, precision, used) {}

/// The space that the components of some nodes along z stand for.
Bounds<double> CutCellSampler::support(Vec3i first, int count) const {
  const Vec3d node = first.as<double>();
  return model_.lines.to_metres(Bounds<double>{node - Vec3d{0.5, 0.5, 0.5}, node + Vec3d{1, 1, 1.0 * count}})
      .grown(3 * nudge_);
}

/// Below node 0 it takes the last cell's width on a periodic axis, and ends at the wall on any other.
Bounds<double> CutCellSampler::dual_cell(int component, Vec3i node) const {
  const Vec3d center = node.as<double>() + stagger(component).as<double>();
  Bounds<double> box = model_.lines.to_metres(Bounds<double>{center, center}.grown(0.5));
  for (int axis = 0; axis < 3; ++axis) {
    if (center[axis] == 0) {
      box.low[axis] =
          geometry_.walls().low[axis] - (model_.grid.periodic[axis] ? 0.5 * model_.lines[axis].width(-1) : 0);
    }
  }
  return box;
}

void CutCellSampler::find_cut_nodes(const Solid& solid, Vec3i first, int count) {
  std::vector<std::array<int, 2>> pending{{first.z, count}};
  while (!pending.empty()) {
    const auto [z, nodes] = pending.back();
    pending.pop_back();
    const Vec3i node{first.x, first.y, z};
    Bounds<double> box = support(node, nodes);
    for (int axis = 0; axis < 3; ++axis) {
      box.high[axis] =
          node[axis] == 0 && model_.grid.periodic[axis] ? geometry_.walls().high[axis] : box.high[axis];
    }
    if (!solid.may_cross(box)) {
      continue;
    }
    if (nodes == 1) {
      cut_nodes_.push_back(z);
    } else {
      pending.insert(pending.end(), {{z, nodes / 2}, {z + nodes / 2, nodes - nodes / 2}});
    }
  }
}

void CutCellSampler::refine_row(const Staircase& staircase, Vec3i first, std::span<const int> objects,
                                KindCache& kinds, MaterialIndex* row, MetalPlane& metal) {
  cut_nodes_.clear();
  for (const int object : objects) {
    if (resolved_[object]) {
      find_cut_nodes(*geometry_.solid(object), first, model_.grid.cells.z);
    }
  }
  std::sort(cut_nodes_.begin(), cut_nodes_.end());
  cut_nodes_.erase(std::unique(cut_nodes_.begin(), cut_nodes_.end()), cut_nodes_.end());

  for (const int z : cut_nodes_) {
    const Vec3i node{first.x, first.y, z};
    Bounds<double> box = support(node, 1);
    tracer_.focus(objects, box);
    // The edges beside a sheet reach to where it was drawn.
    for (const int index : tracer_.objects) {
      for (int axis = 0; axis < 3; ++axis) {
        if (const Object& object = model_.objects[index]; object.is_sheet(axis)) {
          box.low[axis] = min(box.low[axis], object.drawn.low[axis]);
          box.high[axis] = max(box.high[axis], object.drawn.high[axis]);
        }
      }
    }
    if (box.size() != support(node, 1).size()) {
      tracer_.focus(objects, box);
    }
    CellKind kind = staircase.kind_at(z);
    refine(staircase, node, kind, metal);
    row[z] = kinds.index_of(kind);
  }
}

/// Whether a surface may cross a component's cell. At node 0 the cell may reach across a periodic wall.
bool CutCellSampler::may_be_mixed(Vec3i node, const Bounds<double>& box) const {
  return min(node.x, min(node.y, node.z)) == 0 || std::ranges::any_of(tracer_.objects, [&](int object) {
           return geometry_.solid(object)->may_cross(box);
         });
}

void CutCellSampler::refine(const Staircase& staircase, Vec3i node, CellKind& kind, MetalPlane& metal) {
  bool has_metal = model_.is_metal(tracer_.base_material);
  bool is_flat = true;
  bool is_stepped = model_.materials[tracer_.base_material].is_coupled();
  for (const int index : tracer_.objects) {
    const Object& object = model_.objects[index];
    has_metal |= model_.is_metal(object.material) && object.averaged;
    is_flat &= object.has_flat_faces();
    is_stepped |= stays_staircase(model_, object) && !model_.is_metal(object.material);
  }

  CutNode cut;
  for (int axis = 0; axis < 3; ++axis) {
    Mixture& edge = kind.edges.at(axis);
    if (staircase.is_fixed(node.z, axis)) {
      cut.open.at(axis) = is_metal(model_, edge) ? 0 : 1;
      continue;
    }
    Bounds<double> box = dual_cell(axis, node);
    if (has_metal) {
      cut.open.at(axis) = static_cast<float>(open_length(axis, node, cut));
      if (cut.open.at(axis) == 0) {
        edge = Mixture::of(cut.metal);
        continue;
      }
      cut.stretch.at(axis) =
          static_cast<float>(stretch_to_sheets(axis, model_.lines.to_metres(node.as<double>()), box));
    }
    if ((!is_stepped && may_be_mixed(node, box)) || is_metal(model_, edge)) {
      edge = averager_.average(axis, box, is_flat).value_or(Mixture::of(model_.background_material));
    }
  }
  for (int normal = 0; normal < 3; ++normal) {
    if (has_metal) {
      measure_face(normal, node, cut, metal);
    }
    if (is_magnetic_ && !is_stepped) {
      kind.faces.at(normal) =
          averager_.average(3 + normal, dual_cell(3 + normal, node), is_flat).value_or(Mixture{});
    }
  }
  if (cut.is_cut()) {
    metal.nodes.emplace(metal.key(node), cut);
  }
}

/// Where a sheet has moved to an end of a cell, moves that end of the box to the sheet's drawn face. Returns
/// the box's new length over its old one.
double CutCellSampler::stretch_to_sheets(int axis, Vec3d point, Bounds<double>& box) {
  const Bounds<double> cell = box;
  for (const int index : tracer_.objects) {
    const Object& sheet = model_.objects[index];
    point[axis] = sheet.extent.low[axis];
    if (!sheet.is_sheet(axis) || !model_.is_metal(sheet.material) ||
        !overlap({point, point}, sheet.extent.grown(2 * nudge_)) ||
        !model_.is_metal(tracer_.material_at(point))) {
      continue;
    }
    if (std::abs(point[axis] - cell.low[axis]) < nudge_) {
      box.low[axis] = sheet.drawn.high[axis];
    } else if (std::abs(point[axis] - cell.high[axis]) < nudge_) {
      box.high[axis] = sheet.drawn.low[axis];
    }
  }
  constexpr double shortest = 0.02;
  if (box.size()[axis] < shortest * cell.size()[axis]) {
    box = cell;
    return shortest;
  }
  const double stretch = box.size()[axis] / cell.size()[axis];
  return std::abs(stretch - 1) < nudge ? 1 : stretch;
}

/// The share of an edge that is outside metal. An edge in a metal's surface is inside it.
double CutCellSampler::open_length(int axis, Vec3i node, CutNode& cut) {
  const Vec3d start = model_.lines.to_metres(node.as<double>());
  const double length = model_.lines[axis].width(node[axis]);
  double least = 1;
  for (int corner = 0; corner < 4 && least > 0; ++corner) {
    Vec3d point = start;
    point[next_axis(axis)] += corner % 2 == 0 ? nudge_ : -nudge_;
    point[last_axis(axis)] += corner / 2 == 0 ? nudge_ : -nudge_;
    double open = 1;
    for (const Interval& interval : tracer_.trace({axis, point, start[axis], start[axis] + length})) {
      if (model_.is_metal(interval.material)) {
        open -= interval.length() / length;
        cut.metal = static_cast<std::uint16_t>(interval.material);
        used_[interval.object] = 1;
      }
    }
    least = min(least, without_margins(open));
  }
  return least;
}

/// Appends a length, in edges, of metal or of open space to `arcs_`. Returns whether it begins a new arc.
bool CutCellSampler::extend_outline(bool is_metal, double edges) {
  const double start = arcs_.empty() ? 0 : arcs_.back().end;
  const bool is_new = arcs_.empty() || arcs_.back().is_metal != is_metal;
  if (is_new) {
    arcs_.push_back({is_metal, start, start});
  }
  arcs_.back().end = start + edges;
  return is_new;
}

/// Fills `arcs_` with the outline, and returns the metal's normal at one of its crossings.
std::optional<Vec3> CutCellSampler::trace_outline(int normal, const Bounds<double>& face, CutNode& cut) {
  arcs_.clear();
  std::optional<Vec3> crossing;
  for (int edge = 0; edge < 4; ++edge) {
    const int axis = edge % 2 == 0 ? next_axis(normal) : last_axis(normal);
    const auto intervals =
        tracer_.trace({axis, on_outline(normal, face, edge), face.low[axis], face.high[axis]});
    for (std::size_t i = 0; i < intervals.size(); ++i) {
      const Interval& interval = intervals[edge < 2 ? i : intervals.size() - 1 - i];
      const bool is_metal = model_.is_metal(interval.material);
      if (extend_outline(is_metal, interval.length() / face.size()[axis]) && i > 0) {
        crossing = intervals[edge < 2 ? i : intervals.size() - i].normal;
      }
      cut.metal = is_metal ? static_cast<std::uint16_t>(interval.material) : cut.metal;
    }
  }
  if (arcs_.size() > 1 && arcs_.front().is_metal == arcs_.back().is_metal) {
    arcs_.back().end += arcs_.front().end;
    arcs_.erase(arcs_.begin());
  }
  return crossing;
}

void CutCellSampler::measure_face(int normal, Vec3i node, CutNode& cut, MetalPlane& metal) {
  const Vec3d across = Vec3d{1, 1, 1} - unit_vector<double>(normal);
  const Bounds<double> whole =
      model_.lines.to_metres(Bounds<double>{node.as<double>(), node.as<double>() + across});
  for (const int axis : {next_axis(normal), last_axis(normal)}) {
    Bounds<double> box = whole;
    cut.stretch.at(3 + normal) *= static_cast<float>(stretch_to_sheets(axis, whole.center(), box));
  }

  // The outline lies inside the margins of metal that only touches the face.
  for (const double side : {nudge_, -nudge_}) {
    const Vec3d shift = side * unit_vector<double>(normal);
    const Bounds<double> face{whole.low + 3 * nudge_ * across + shift,
                              whole.high - 3 * nudge_ * across + shift};
    const std::optional<Vec3> crossing = trace_outline(normal, face, cut);
    if (!crossing) {
      continue;
    }
    seal_if_split(normal, node, face, cut.metal, metal);

    const int axis = most_crossed_axis(*crossing, face, last_axis(normal));
    const int other = 3 - normal - axis;
    Segment segment{axis, face.low, whole.low[axis], whole.high[axis]};
    double open = 1;
    for (const auto [position, weight] : quadrature_.across(
             geometry_, tracer_.objects, other, whole.low[other], whole.high[other], lines_across_face)) {
      segment.point[other] = position;
      for (const Interval& interval : tracer_.trace(segment)) {
        open -= model_.is_metal(interval.material) ? weight * interval.length() / whole.size()[axis] : 0;
      }
    }
    constexpr double least_area = 2e-3;
    cut.open.at(3 + normal) =
        min(cut.open.at(3 + normal), static_cast<float>(max(without_margins(open), least_area)));
    cut.tilts.at(normal) = std::sqrt(max(0.0F, 1 - square((*crossing)[normal])));
  }
}

/// A metal wall that is thinner than a cell splits a face in two, whose one H would carry the field through.
/// All edges but those of the larger part become metal. A narrow gap has the same outline, and stays as it
/// is.
void CutCellSampler::seal_if_split(int normal, Vec3i node, const Bounds<double>& face, int material,
                                   MetalPlane& metal) {
  if (arcs_.size() < 4) {
    return;
  }
  double of_metal = 0;
  bool lies_within_edge = false;
  const Arc* largest = nullptr;
  std::array<std::vector<Vec3d>, 2> middles;
  for (const Arc& arc : arcs_) {
    middles.at(arc.is_metal ? 1 : 0).push_back(on_outline(normal, face, 0.5 * (arc.start + arc.end)));
    of_metal += arc.is_metal ? arc.end - arc.start : 0;
    lies_within_edge |= arc.is_metal && std::floor(arc.start) == std::floor(arc.end);
    largest = !arc.is_metal && (largest == nullptr || arc.end - arc.start > largest->end - largest->start)
                  ? &arc
                  : largest;
  }
  const auto is_metal_between = [&](const std::vector<Vec3d>& points) {
    return model_.is_metal(tracer_.material_at(0.5 * (points[0] + points[1])));
  };
  if (!(of_metal > 2 ? is_metal_between(middles[0]) : lies_within_edge || is_metal_between(middles[1]))) {
    return;
  }
  const int u = next_axis(normal);
  const int v = last_axis(normal);
  const std::array<Edge, 4> edges{
      {{node, u}, {model_.grid.neighbor(node, u, 1), v}, {model_.grid.neighbor(node, v, 1), u}, {node, v}}};
  for (const Arc& arc : arcs_) {
    for (auto edge = static_cast<int>(arc.start + 1e-9);
         !arc.is_metal && &arc != largest && edge + 1e-9 < arc.end; ++edge) {
      metal.sealed.emplace_back(edges.at(edge % 4), material);
    }
  }
}

}  // namespace warpglass::fdtd
