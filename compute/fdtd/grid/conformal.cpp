#include "compute/fdtd/grid/conformal.hpp"

#include "compute/fdtd/grid/cut_cells.hpp"

namespace warpglass::fdtd {

bool has_cut_metal(const FieldModel& model) {
  bool has_metal = false;
  for (const Object& object : model.objects) {
    const bool is_metal = model.is_metal(object.material);
    has_metal |= is_metal;
    const bool is_crowded = !model.like_gprmax() && (model.is_graded || object.radius > 0) && object.averaged;
    // Anything that comes after metal may carve it.
    const auto carves = [&](const Object& earlier) {
      return &earlier < &object && model.is_metal(earlier.material) && overlap(earlier.extent, object.extent);
    };
    if (is_metal
            ? is_crowded || needs_resolving(model, object)
            : has_metal && needs_resolving(model, object) && std::ranges::any_of(model.objects, carves)) {
      return true;
    }
  }
  return false;
}

MetalGrid::MetalGrid(const FieldModel& model, const MaterialGrid& sampled, std::vector<MetalPlane> planes)
    : model_(model), sampled_(sampled), planes_(std::move(planes)) {}

std::size_t MetalGrid::count() const {
  std::size_t nodes = 0;
  for (const MetalPlane& plane : planes_) {
    nodes += plane.nodes.size();
  }
  return nodes;
}

const CellKind& MetalGrid::kind(Vec3i node) const {
  static const CellKind vacuum;
  return holds(node) ? sampled_.kinds[sampled_.indices[model_.grid.index(sampled_.planes.local(node))]]
                     : vacuum;
}

const CutNode* MetalGrid::find(Vec3i node) const {
  if (!holds(node)) {
    return nullptr;
  }
  const auto& nodes = planes_[sampled_.planes.local(node.x)].nodes;
  const auto found = nodes.find(MetalPlane::key(node));
  return found != nodes.end() ? &found->second : nullptr;
}

CutNode& MetalGrid::at(Vec3i node) {
  const auto [entry, is_new] =
      planes_[sampled_.planes.local(node.x)].nodes.try_emplace(MetalPlane::key(node));
  for (int axis = 0; axis < 3 && is_new; ++axis) {
    entry->second.open.at(axis) = is_metal(model_, kind(node).edges.at(axis)) ? 0 : 1;
  }
  return entry->second;
}

float MetalGrid::open(const Edge& edge) const {
  if (is_metal(model_, kind(edge.node).edges.at(edge.axis))) {
    return 0;
  }
  const CutNode* cut = find(edge.node);
  return cut != nullptr ? cut->open.at(edge.axis) : 1;
}

int MetalGrid::metal_of(const Edge& edge) const {
  const Mixture& own = kind(edge.node).edges.at(edge.axis);
  const CutNode* cut = find(edge.node);
  const int material = is_metal(model_, own) || cut == nullptr ? own.materials[0] : cut->metal;
  return material == wall_material ? metal_material : material;
}

bool MetalGrid::is_port(const Edge& edge) const {
  return std::ranges::any_of(gaps_, [&](const Port* port) {
    Vec3i offset = edge.node - port->nodes.low;
    for (int axis = 0; axis < 3; ++axis) {
      offset[axis] += offset[axis] < 0 && model_.grid.periodic[axis] ? model_.grid.cells[axis] : 0;
    }
    return port->axis == edge.axis && max_component(-offset) <= 0 &&
           max_component(offset - port->edges()) < 0;
  });
}

std::array<Edge, 4> MetalGrid::outline(Vec3i node, int normal) const {
  const int u = next_axis(normal);
  const int v = last_axis(normal);
  return {
      {{node, u}, {model_.grid.neighbor(node, u, 1), v}, {model_.grid.neighbor(node, v, 1), u}, {node, v}}};
}

float MetalGrid::open_area(Vec3i node, int normal) const {
  if (std::ranges::all_of(outline(node, normal), [this](const Edge& edge) { return open(edge) == 0; })) {
    return 0;
  }
  const CutNode* cut = find(node);
  return cut != nullptr ? cut->open.at(3 + normal) : 1;
}

bool MetalGrid::is_whole(Vec3i node, int normal) const {
  const auto is_whole_share = [](float share) { return share == 0 || share == 1; };
  return is_whole_share(open_area(node, normal)) &&
         std::ranges::all_of(outline(node, normal),
                             [&](const Edge& edge) { return is_whole_share(open(edge)); });
}

void MetalGrid::seal(const Edge& edge, int metal) {
  if (holds(edge.node) && open(edge) > 0) {
    CutNode& cut = at(edge.node);
    cut.open.at(edge.axis) = 0;
    cut.metal = static_cast<std::uint16_t>(metal);
  }
}

/// Fills the cut edges at a node that are mostly metal, but for the one along `own_axis` towards `away`.
void MetalGrid::join_to_metal(Vec3i node, int own_axis, int away) {
  const Grid& grid = model_.grid;
  if (max_component(-node) > 0 || max_component(node - grid.cells) >= 0) {
    return;
  }
  for (int axis = 0; axis < 3; ++axis) {
    for (const int way : {-1, 1}) {
      const Edge edge{way > 0 ? node : grid.neighbor(node, axis, -1), axis};
      if (!(axis == own_axis && way == away) && open(edge) <= 0.505F) {
        seal(edge, metal_of(edge));
      }
    }
  }
}

/// The ends of ports and wires move to the nearest node, which may be up to half a cell outside the metal
/// that they were drawn on.
void MetalGrid::join_ports_and_wires() {
  for (const Object& object : model_.objects) {
    if (object.kind == Object::Kind::wire) {
      join_to_metal(nearest_node(model_.lines.to_cells(object.from)), 0, 0);
      join_to_metal(nearest_node(model_.lines.to_cells(object.to)), 0, 0);
    }
  }
  for (const Port* gap : gaps_) {
    const Port& port = *gap;
    const int u = next_axis(port.axis);
    const int v = last_axis(port.axis);
    for (int column = 0; column < port.edges()[u] * port.edges()[v]; ++column) {
      const Vec3i low = port.nodes.low + column / port.edges()[v] * unit_vector<int>(u) +
                        column % port.edges()[v] * unit_vector<int>(v);
      join_to_metal(low, port.axis, 1);
      join_to_metal(low + port.in_series() * unit_vector<int>(port.axis), port.axis, -1);
    }
  }
}

/// The metal's line through a face closes Faraday's loop, with the voltage of the surface impedance. It
/// stands for a strip of surface that is wider the more the surface tilts towards the face.
void MetalGrid::add_skin_of_cut_faces() {
  constexpr float least_tilt = 0.2F;
  for (int index = 0; index < planes(); ++index) {
    for (auto& [key, cut] : planes_[index].nodes) {
      const Vec3i node = MetalPlane::node_of(x_of(index), key);
      const Vec3d sides = model_.lines.sides(node);
      for (int normal = 0; normal < 3 && model_.materials[cut.metal].skin_depth > 0; ++normal) {
        if (is_whole(node, normal) || open_area(node, normal) == 0) {
          continue;
        }
        const auto edges = outline(node, normal);
        const double u = sides[next_axis(normal)];
        const double v = sides[last_axis(normal)];
        const double length =
            std::hypot(u * (open(edges[0]) - open(edges[2])), v * (open(edges[1]) - open(edges[3])));
        cut.skins.at(normal) = static_cast<float>(0.5 * model_.materials[cut.metal].skin_depth * length /
                                                  (u * v * max(cut.tilts.at(normal), least_tilt)));
      }
    }
  }
}

void MetalGrid::add_elements() {
  for (std::size_t index = 0; index < model_.elements.size(); ++index) {
    const Port& gap = model_.elements[index].gap;
    for (const Vec3i node : model_.stepped_edges(gap)) {
      if (holds(node)) {
        at(node).elements.at(gap.axis) = static_cast<std::uint16_t>(index + 1);
      }
    }
  }
}

void MetalGrid::finish(int bits) {
  for (const MetalPlane& plane : planes_) {
    for (const auto& [edge, metal] : plane.sealed) {
      seal(edge, metal);
    }
  }
  join_ports_and_wires();
  add_skin_of_cut_faces();
  treat_metal_edges(*this);
  add_elements();

  for (MetalPlane& plane : planes_) {
    for (auto& [key, cut] : plane.nodes) {
      for (int axis = 0; axis < 3; ++axis) {
        const auto [first, second] = cut.edge_crowding.at(axis);
        const float length = cut.open.at(axis) * cut.stretch.at(axis);
        cut.scales.at(axis) = length > 0 ? round_to_bits(first * second / length, bits) : 1;
        cut.scales.at(3 + axis) = round_to_bits(
            cut.open.at(3 + axis) * cut.stretch.at(3 + axis) * cut.face_crowding.at(axis), bits);
        cut.skins.at(axis) = round_to_bits(cut.skins.at(axis), bits);
      }
    }
  }
}

}  // namespace warpglass::fdtd
