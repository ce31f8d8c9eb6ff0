#include "compute/fdtd/sources/connections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "compute/fdtd/grid/solids.hpp"

namespace warpglass::fdtd {
namespace {

/// The edges in and just around a box of nodes.
class Neighborhood {
 public:
  Neighborhood(const FieldModel& model, const FieldStorage& storage, const Box& nodes)
      : model_(model),

        box_{component_max(nodes.low - Vec3i{1, 1, 1}, Vec3i{}),
             component_min(nodes.high + Vec3i{1, 1, 1}, model.grid.cells)},
        kinds_(storage.download_kinds(box_)) {}

  const Mixture* find(const Edge& edge) const {
    const Vec3i at = edge.node - box_.low;
    const Vec3i counts = box_.size() + Vec3i{1, 1, 1};
    if (max_component(-at) > 0 || max_component(at - counts) >= 0) {
      return nullptr;
    }
    return &kinds_.at(edge.node).edges.at(edge.axis);
  }

  bool is_metal(const Edge& edge) const {
    return find(edge) != nullptr && fdtd::is_metal(model_, *find(edge));
  }

  /// Whether an edge is metal, is in a port or a lumped element, or carries more conduction than displacement
  /// current.
  bool conducts(const Edge& edge) const {
    if (find(edge) == nullptr) {
      return false;
    }
    const auto joins = [&](const Port* gap) {
      return gap->axis == edge.axis && max_component(gap->nodes.low - edge.node) <= 0 &&
             max_component(edge.node - gap->nodes.low - gap->edges()) < 0;
    };
    if (std::ranges::any_of(model_.gaps(), joins)) {
      return true;
    }
    const Material material = mixed(model_, *find(edge));
    const std::complex<double> permittivity = material.permittivity_at(edge.axis, model_.band[0]);
    return material.conductor || -permittivity.imag() > permittivity.real();
  }

 private:
  const FieldModel& model_;

  Box box_;
  KindBox kinds_;
};

bool touches_conductor(const Neighborhood& around, const Port& port, Vec3i node, bool is_high) {
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_own = axis == port.axis;
    if ((!(is_own && !is_high) && around.conducts({node, axis})) ||
        (!(is_own && is_high) && around.conducts({node - unit_vector<int>(axis), axis}))) {
      return true;
    }
  }
  return false;
}

/// Whether the column of edges from a node shorts a port: one of its own in a wall, or one beside it that is
/// metal and is joined to its end.
bool is_bridge(const Neighborhood& around, const Port& port, Vec3i first) {
  const Vec3i own = component_max(port.nodes.low, component_min(first, port.nodes.high));
  const int across =
      own[next_axis(port.axis)] != first[next_axis(port.axis)] ? next_axis(port.axis) : last_axis(port.axis);
  for (int k = 0; k < port.in_series(); ++k) {
    const Edge edge{first + k * unit_vector<int>(port.axis), port.axis};
    if (!around.is_metal(edge) || (own == first && around.find(edge)->materials[0] != wall_material)) {
      return false;
    }
  }
  const Vec3i link = component_min(own, first);
  return own == first || (around.is_metal({link, across}) &&
                          around.is_metal({link + port.in_series() * unit_vector<int>(port.axis), across}));
}

/// Whether any column of edges in a port, or beside it, passes a test. It gets the column's first node.
bool any_column(const Port& port, bool also_beside, const std::function<bool(Vec3i)>& test) {
  const Vec3i u = unit_vector<int>(next_axis(port.axis));
  const Vec3i v = unit_vector<int>(last_axis(port.axis));
  const int across_u = dot(port.edges(), u);
  const int across_v = dot(port.edges(), v);
  for (int i = -1; i <= across_u; ++i) {
    for (int j = -1; j <= across_v; ++j) {
      const int outside = static_cast<int>(i < 0 || i == across_u) + static_cast<int>(j < 0 || j == across_v);
      if (outside <= static_cast<int>(also_beside) && test(port.nodes.low + i * u + j * v)) {
        return true;
      }
    }
  }
  return false;
}

void check_port(const Entry& entry, const Port& port, const Neighborhood& around,
                std::vector<Diagnostic>& warnings) {
  const auto end_touches = [&](bool is_high) {
    const Vec3i to_end = (is_high ? port.in_series() : 0) * unit_vector<int>(port.axis);
    return any_column(port, false,
                      [&](Vec3i first) { return touches_conductor(around, port, first + to_end, is_high); });
  };
  const std::string noun = entry.section().key == "source" ? "port" : "element";
  const std::array touches{end_touches(false), end_touches(true)};
  if (any_column(port, true, [&](Vec3i first) { return is_bridge(around, port, first); })) {
    warnings.push_back(
        entry.diagnostic("from", fmt::format("metal beside this {} joins its two ends, so it is shorted. "
                                             "Widen it to cut all of the metal, or move it",
                                             noun)));
  } else if (!touches[0] || !touches[1]) {
    const bool is_from = touches[port.sign > 0 ? 1 : 0] || !touches[port.sign > 0 ? 0 : 1];
    warnings.push_back(entry.diagnostic(
        is_from ? "from" : "to",
        fmt::format(
            "{} touches no conductor, so it is an open circuit. Move it onto the metal that it should feed",
            (touches[0] || touches[1] ? "this end of the " : "the ") + noun)));
  }
}

/// A magnetic current is in metal if all the edges around its face are.
bool is_in_metal(const FieldModel& model, const FieldStorage& storage, const Source& dipole) {
  const Vec3d place = model.lines.to_cells(dipole.position);
  const Vec3i node = component_min(component_max(nearest_node(place), Vec3i{}), model.grid.cells);
  const Neighborhood around(model, storage, {node, node});
  const bool is_magnetic = dipole.kind == Source::Kind::magnetic_dipole;
  bool is_free = false;
  for (int axis = 0; axis < 3; ++axis) {
    if (dipole.polarization[axis] == 0) {
      continue;
    }
    for_each_corner(model.grid, model.lines.spacing(), (is_magnetic ? 3 : 0) + axis, place.as<float>(),
                    [&](const Corner& corner) {
                      Vec3i at = corner.node;
                      for (int along = 0; along < 3; ++along) {
                        at[along] += at[along] < node[along] - 1 ? model.grid.cells[along] : 0;
                      }
                      const Vec3i u = unit_vector<int>(next_axis(axis));
                      const Vec3i v = unit_vector<int>(last_axis(axis));
                      const bool is_closed = is_magnetic ? around.is_metal({at, next_axis(axis)}) &&
                                                               around.is_metal({at + v, next_axis(axis)}) &&
                                                               around.is_metal({at, last_axis(axis)}) &&
                                                               around.is_metal({at + u, last_axis(axis)})
                                                         : around.is_metal({at, axis});
                      is_free |= !is_closed && corner.weight > 1e-4F;
                    });
  }
  return !is_free;
}

}  // namespace

std::vector<Diagnostic> check_connections(const Scene& scene, const FieldModel& model,
                                          const FieldStorage& storage) {
  std::vector<Diagnostic> warnings;
  if (model.like_gprmax()) {
    return warnings;
  }
  for (const Entry& entry : scene.entries("source")) {
    const Source& source = model.sources[entry.index()];
    if (source.kind == Source::Kind::port) {
      check_port(entry, source.port, Neighborhood(model, storage, source.port.nodes), warnings);
    } else if (source.is_dipole() && is_in_metal(model, storage, source)) {
      warnings.push_back(entry.diagnostic(
          "position",
          "this source lies in metal or along a metal wall, so it radiates nothing. Move it off"));
    }
  }
  for (const Entry& entry : scene.entries("element")) {
    const Port& gap = model.elements[entry.index()].gap;
    check_port(entry, gap, Neighborhood(model, storage, gap.nodes), warnings);
  }

  // Of an array, or behind a symmetry plane, only what is stepped can be judged.
  constexpr std::size_t max_named = 10;
  const FieldModel& stepped = storage.stepped();
  const Bounds<double> grid{model.folding.first().as<double>(), model.folding.last.as<double>()};
  std::map<int, bool> is_used;
  for (std::size_t i = 0; i < model.objects.size(); ++i) {
    const Vec3d past_planes = stepped.objects[i].bounds.high - grid.low;
    const bool only_touches = std::ranges::any_of(std::array{0, 1, 2}, [&](int axis) {
      return model.folding.parity[axis] != 0 && past_planes[axis] < 1e-3;
    });
    if (overlap(stepped.objects[i].bounds, grid) && !only_touches && !model.objects[i].is_extension) {
      is_used[model.objects[i].entry] |= storage.is_used(i);
    }
  }
  std::size_t named = 0;
  for (const auto& [index, used] : is_used) {
    if (!used && named++ < max_named) {
      warnings.push_back(scene.entry("object", index)
                             .diagnostic("shape",
                                         "this object covers nothing: it has no volume, lies between the "
                                         "grid's edges, or is hidden by later objects"));
    }
  }
  return warnings;
}

}  // namespace warpglass::fdtd
