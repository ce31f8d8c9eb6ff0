#include "compute/fdtd/solver/anisotropic_coupling.hpp"

#include <Eigen/LU>
#include <map>

#include "compute/core/device/launch.hpp"
#include "compute/core/math/eigen.hpp"
#include "compute/fdtd/materials/coefficients.hpp"

namespace warpglass::fdtd {
namespace {

/// A mixture, and a bit for each axis along which both of the node's edges have that mixture.
using NodeKind = std::pair<Mixture, int>;

Rows rows_of(const Eigen::Matrix3d& matrix) {
  return {to_vec(matrix.row(0)).as<float>(), to_vec(matrix.row(1)).as<float>(),
          to_vec(matrix.row(2)).as<float>()};
}

/// The correction c obeys ε c = −(the off-diagonal part of ε) E, with loss and poles in ε.
NodeCoupling node_coupling(const FieldModel& model, const NodeKind& kind) {
  const Grid& grid = model.grid;
  const Material material = mixed(model, kind.first);
  const double immediate = DiscretePoles(material, grid).immediate;
  Eigen::Matrix3d inertia = Eigen::Matrix3d::Identity();
  Eigen::Matrix3d keep = Eigen::Matrix3d::Zero();
  Eigen::Matrix3d by_old = Eigen::Matrix3d::Zero();
  Eigen::Matrix3d by_new = Eigen::Matrix3d::Zero();
  Eigen::Matrix3d by_poles = Eigen::Matrix3d::Zero();
  for (int entry = 0; entry < 9; ++entry) {
    const int i = entry / 3;
    const int j = entry % 3;
    if ((kind.second >> i & kind.second >> j & 1) == 0) {
      continue;
    }
    const double permittivity = material.permittivity.at(i, j) + (i == j ? immediate : 0);
    const double loss = 0.5 * material.conductivity.at(i, j) * grid.time_step / vacuum_permittivity;
    inertia(i, j) = permittivity + loss;
    keep(i, j) = permittivity - loss;
    by_old(i, j) = i == j ? 0 : permittivity - loss;
    by_new(i, j) = i == j ? 0 : -permittivity - loss;
    by_poles(i, j) = i == j ? -light_speed * grid.time_step / grid.cell : 0;
  }
  const Eigen::Matrix3d inverse = inertia.inverse();
  return {rows_of(inverse * keep), rows_of(inverse * by_old), rows_of(inverse * by_new),
          rows_of(inverse * by_poles)};
}

/// A node's kind, or nothing unless two or three axes are coupled.
std::optional<NodeKind> node_kind(const FieldModel& model, const MaterialGrid& sampled, Vec3i node) {
  const Grid grid = sampled.planes.cut(model.grid);
  const auto kind_at = [&](Vec3i at) -> const CellKind& {
    return sampled.kinds[sampled.indices[grid.index(at)]];
  };
  const auto edge = [&](int axis, Vec3i at) -> const Mixture& { return kind_at(at).edges.at(axis); };
  const auto may_couple = [&](int axis) {
    const Vec3i before = grid.neighbor(node, axis, -1);
    return (node[axis] > 0 || grid.periodic[axis]) && edge(axis, node) == edge(axis, before) &&
           kind_at(node).scales.at(axis) == 1 && kind_at(before).scales.at(axis) == 1;
  };
  for (int first = 0; first < 2; ++first) {
    NodeKind kind{edge(first, node), 0};
    for (int axis = first; axis < 3; ++axis) {
      kind.second |= may_couple(axis) && edge(axis, node) == kind.first ? 1 << axis : 0;
    }
    const auto is_coupled = [&](std::uint16_t material) {
      return material != wall_material && model.materials[material].is_coupled();
    };
    if ((kind.second & (kind.second - 1)) != 0 &&
        std::any_of(kind.first.materials.begin(), kind.first.materials.end(), is_coupled)) {
      return kind;
    }
  }
  return std::nullopt;
}

/// The part of a box that lies in some planes, numbered from their first.
Box part_of(Box box, const PlaneRange& planes) {
  if (!planes.is_part()) {
    return box;
  }
  const int low = std::exchange(box.low.x, planes.count);
  const int high = std::exchange(box.high.x, 0);
  for (int plane = 0; plane < planes.count; ++plane) {
    if (planes.global(plane) >= low && planes.global(plane) < high) {
      box.low.x = std::min(box.low.x, plane);
      box.high.x = plane + 1;
    }
  }
  return box.low.x < box.high.x ? box : Box{{}, {}};
}

}  // namespace

Box AnisotropicCoupling::bounds(const FieldModel& model) {
  const Grid& grid = model.grid;
  const auto is_coupled = [&](int material) {
    return material >= 0 && model.materials[material].is_coupled();
  };
  if (is_coupled(model.background_material)) {
    return {{}, grid.cells};
  }
  Box box{grid.cells, {}};
  for (const Object& object : model.objects) {
    const auto& labels = object.material_of_label;
    for (int axis = 0;
         axis < 3 && (is_coupled(object.material) || std::any_of(labels.begin(), labels.end(), is_coupled));
         ++axis) {
      const auto node = [&](double place) {
        return static_cast<int>(clamped(place, 0.0, 1.0 * grid.cells[axis]));
      };
      const bool wraps = grid.periodic[axis] &&
                         (object.bounds.low[axis] < 2 || object.bounds.high[axis] > grid.cells[axis] - 2);
      box.low[axis] = min(box.low[axis], wraps ? 0 : node(object.bounds.low[axis] - 2));
      box.high[axis] = max(box.high[axis], wraps ? grid.cells[axis] : node(object.bounds.high[axis] + 2));
    }
  }
  return max_component(-box.size()) < 0 ? box : Box{{}, {}};
}

AnisotropicCoupling::AnisotropicCoupling(const FieldModel& model, const MaterialGrid& sampled,
                                         int pole_states, Queue& queue) {
  const Box box = part_of(bounds(model), sampled.planes);
  nodes_ = {box.low, box.size()};
  std::vector<std::uint16_t> kinds(nodes_.volume());
  std::map<NodeKind, std::uint16_t> known;
  std::vector<NodeCoupling> couplings(1);
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    const Vec3i node =
        nodes_.node(static_cast<int>(i % nodes_.counts.z), static_cast<int>(i / nodes_.counts.z));
    if (const auto kind = node_kind(model, sampled, node)) {
      const auto [entry, is_new] = known.try_emplace(*kind, static_cast<std::uint16_t>(couplings.size()));
      if (is_new) {
        couplings.push_back(node_coupling(model, *kind));
      }
      kinds[i] = entry->second;
    }
  }
  if (couplings.size() > std::size_t{1} << 16) {
    throw InputError({}, "object", "materials with full tensors meet in more than 65536 ways; use fewer");
  }
  // A subdomain keeps its arrays even with no coupled node, so that neighbouring ranks agree on a plane's
  // layout.
  if (!known.empty() || (sampled.planes.is_part() && !kinds.empty())) {
    kinds_ = Buffer<std::uint16_t>(queue, kinds);
    couplings_ = Buffer<NodeCoupling>(queue, couplings);
    memory_ = Buffer<float>(queue, nodes_.volume() * 3 * (2 + pole_states));
    nodes_ = {box.low, box.size(), kinds_.data(), couplings_.data(), memory_.data()};
  }
}

void AnisotropicCoupling::correct(Queue& queue, const Fields& fields, const Poles& poles) const {
  const auto count = static_cast<double>(nodes_.volume());
  const Extent extent{nodes_.counts.z, nodes_.counts.x * nodes_.counts.y, 8192};
  launch(queue, {"tensors", 38 * count, 15 * count}, extent, RemoveCorrections{fields, poles, nodes_});
  launch(queue, {"tensors", (62 + 24.0 * poles.states()) * count, 80 * count}, extent,
         SolveCorrections{fields, poles, nodes_});
  launch(queue, {"tensors", 36 * count, 9 * count}, extent, AddCorrections{fields, nodes_});
}

}  // namespace warpglass::fdtd
