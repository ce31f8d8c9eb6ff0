// The Yee scheme is stable if the curl-curl operator's largest eigenvalue is below (2 / c dt)². The field's
// energy is a sum over cells, so that eigenvalue is at most the largest of any one cell's 6 × 6 problem
// (Irons's theorem). A cut cell that is over the limit gets more permittivity or permeability, where that
// disturbs a smooth field least. More of either can only lower its neighbours' eigenvalues.

#include <Eigen/Cholesky>
#include <set>

#include "compute/core/device/parallel.hpp"
#include "compute/fdtd/grid/conformal.hpp"

namespace warpglass::fdtd {
namespace {

constexpr int cell_faces = 6;
constexpr int cell_edges = 12;

/// One of a cell's faces or edges.
struct Unknown {
  Vec3i node;
  int component = 0;
  double material = 1;  ///< Its permeability or permittivity at infinite frequency, or 0 if it is metal.
  double scale = 1;
  double cost = 1;  ///< The energy of a smooth field in it, for each unit of its scale.
  bool raised = false;
};

class CutCell {
 public:
  CutCell(const MetalGrid& metal, Vec3i node)
      : metal_(metal), model_(metal.model()), sides_(model_.lines.sides(node)) {
    const Grid& grid = model_.grid;
    Vec3d normal;
    for (int face = 0; face < cell_faces; ++face) {
      const int axis = face / 2;
      const Vec3i at = face % 2 == 0 ? node : grid.neighbor(node, axis, 1);
      unknowns_.at(face) = {at, 3 + axis};
      normal[axis] += (face % 2 == 0 ? -1 : 1) * metal.open_area(at, axis) / sides_[axis];
    }
    for (int edge = 0; edge < cell_edges; ++edge) {
      const int axis = edge / 4;
      const Vec3i first = edge % 2 == 0 ? node : grid.neighbor(node, next_axis(axis), 1);
      unknowns_.at(cell_faces + edge) = {edge / 2 % 2 == 0 ? first : grid.neighbor(first, last_axis(axis), 1),
                                         axis};
    }
    for (int axis = 0; axis < 3; ++axis) {
      inverse_sides_[axis] = model_.varies_along(axis) ? 1 / sides_[axis] : 0;
    }
    for (Unknown& unknown : unknowns_) {
      describe(length(normal) > 0 ? normalized(normal) : normal, unknown);
    }
  }

  /// Returns the unknowns whose scales it raised.
  std::vector<Unknown> stabilize() {
    constexpr int max_rounds = 200;
    const double plain = 4 * dot(inverse_sides_, inverse_sides_);
    constexpr double safety = 0.99;
    const double limit = max(safety * 4 / square(light_speed * model_.grid.time_step), plain);
    for (int round = 0; round < max_rounds; ++round) {
      using Square = Eigen::Matrix<double, cell_faces, cell_faces>;
      const Eigen::Matrix<double, cell_faces, cell_edges> curl = scaled_curl() / std::sqrt(limit);
      const Square curl_curl = curl.lazyProduct(curl.transpose());
      if (((1 + 1e-9) * Square::Identity() - curl_curl).llt().info() == Eigen::Success) {
        break;
      }
      // A high power of the operator projects onto its fastest modes.
      Square projector = curl_curl;
      for (int squaring = 0; squaring < 5; ++squaring) {
        projector = projector.lazyProduct(projector).eval();
        projector /= projector.trace();
      }
      const double largest = projector.cwiseProduct(curl_curl).sum();
      Eigen::Matrix<double, cell_faces + cell_edges, 1> shares;
      shares << projector.diagonal(),
          projector.lazyProduct(curl).cwiseProduct(curl).colwise().sum().transpose() / largest;
      raise_cheapest(shares, largest - 1);
    }
    std::vector<Unknown> raised;
    std::copy_if(unknowns_.begin(), unknowns_.end(), std::back_inserter(raised),
                 [](const Unknown& each) { return each.raised; });
    return raised;
  }

 private:
  /// Beside smooth metal, E is along the normal and H across it. Beside a wire or an edge, both are large
  /// across it.
  void describe(Vec3d normal, Unknown& unknown) const {
    constexpr double least_cost = 0.03;
    const int axis = unknown.component % 3;
    const CellKind& kind = metal_.kind(unknown.node);
    const CutNode* cut = metal_.find(unknown.node);
    unknown.scale = cut != nullptr ? cut->scales.at(unknown.component) : 1;
    const bool is_edge = unknown.component < 3;
    const Mixture& mixture = (is_edge ? kind.edges : kind.faces).at(axis);
    const double open = is_edge ? metal_.open({unknown.node, axis}) : 1;
    unknown.material = 0;
    for (std::size_t i = 0; i < mixture.weights.size() && open > 0; ++i) {
      const Material& part = model_.materials[mixture.materials[i]];
      const double value =
          is_edge ? (part.is_coupled() ? 1 : part.permittivity.diagonal[axis]) : part.permeability[axis];
      unknown.material += mixture.weights[i] * value;
    }
    if (is_edge && open == 0 && metal_.is_port({unknown.node, axis})) {
      unknown.material = 1;  // a port replaces the metal in its gap
    }
    const bool is_crowded = cut != nullptr && (is_edge ? cut->edge_crowding.at(axis) != std::array{1.0F, 1.0F}
                                                       : cut->face_crowding.at(axis) != 1);
    const double along_normal = square(normal[axis]);
    const double share = is_edge ? along_normal : dot(normal, normal) - along_normal;
    unknown.cost = is_crowded ? 30 : square(open > 0 ? open : 1) * (share + least_cost) * (is_edge ? 0.5 : 1);
  }

  /// The curl from edges to faces, scaled so that both carry their shares of the cell's energy.
  Eigen::Matrix<double, cell_faces, cell_edges> scaled_curl() const {
    Eigen::Matrix<double, cell_faces, cell_edges> curl =
        Eigen::Matrix<double, cell_faces, cell_edges>::Zero();
    for (int edge = 0; edge < cell_edges; ++edge) {
      const Unknown& of_e = unknowns_.at(cell_faces + edge);
      const int axis = edge / 4;
      for (int which = 0; which < 2 && of_e.material > 0; ++which) {
        const std::array is_high{edge % 2, edge / 2 % 2};
        const int across = which == 0 ? next_axis(axis) : last_axis(axis);
        const int face = 2 * (3 - axis - across) + is_high.at(1 - which);
        const Unknown& of_h = unknowns_.at(face);
        const double sign = is_high.at(which) == which ? -1 : 1;
        curl(face, edge) = sign * std::sqrt(2 / (of_e.material * of_e.scale * of_h.material * of_h.scale)) *
                           inverse_sides_[across];
      }
    }
    return curl;
  }

  /// `shares` holds each unknown's share of the fastest mode's magnetic or electric energy.
  void raise_cheapest(const Eigen::Matrix<double, cell_faces + cell_edges, 1>& shares, double excess) {
    const auto merit = [&](int i) {
      return unknowns_.at(i).material > 0 ? shares[i] / (unknowns_.at(i).scale * unknowns_.at(i).cost) : 0;
    };
    double best = 0;
    for (int i = 0; i < shares.size(); ++i) {
      best = max(best, merit(i));
    }
    // Those that are nearly as good go together, so that a symmetric cell stays symmetric.
    constexpr double nearly = 0.8;
    double moved = 0;
    for (int i = 0; i < shares.size(); ++i) {
      moved += merit(i) >= nearly * best ? shares[i] : 0;
    }
    const double factor = 1 + clamped(1.1 * excess / moved, 0.01, 0.3);
    for (int i = 0; i < shares.size(); ++i) {
      if (merit(i) >= nearly * best) {
        unknowns_.at(i).scale *= factor;
        unknowns_.at(i).raised = true;
      }
    }
  }

  const MetalGrid& metal_;
  const FieldModel& model_;
  Vec3d sides_;
  Vec3d inverse_sides_;
  std::array<Unknown, cell_faces + cell_edges> unknowns_;
};

/// The cells of one plane that have a face or an edge whose scale is below 1.
std::set<std::int64_t> light_cells(const MetalGrid& metal, int plane) {
  const Grid& grid = metal.model().grid;
  std::set<std::int64_t> cells;
  for (const int source : {plane, (plane + 1) % metal.planes()}) {
    for (const auto& [key, cut] : metal.plane(source).nodes) {
      if (std::ranges::any_of(cut.scales, [](float scale) { return scale < 1; })) {
        const Vec3i node = MetalPlane::node_of(0, key);
        for (const Vec3i row : {node, grid.neighbor(node, 1, -1)}) {
          cells.insert({MetalPlane::key(row), MetalPlane::key(grid.neighbor(row, 2, -1))});
        }
      }
    }
  }
  return cells;
}

}  // namespace

void stabilize_cut_cells(MetalGrid& metal, int bits) {
  std::vector<std::vector<Unknown>> raised(metal.planes());
  parallel_for(metal.planes(), 1, [&](std::int64_t index, std::int64_t /*end*/) {
    const auto plane = static_cast<int>(index);
    for (const std::int64_t key : light_cells(metal, plane)) {
      std::ranges::copy(CutCell(metal, MetalPlane::node_of(metal.x_of(plane), key)).stabilize(),
                        std::back_inserter(raised[plane]));
    }
  });
  for (const std::vector<Unknown>& unknowns : raised) {
    for (const Unknown& unknown : unknowns) {
      if (metal.holds(unknown.node)) {
        const float nearest = round_to_bits(unknown.scale, bits);
        float& scale = metal.at(unknown.node).scales.at(unknown.component);
        scale = max(scale, nearest >= unknown.scale ? nearest
                                                    : nearest + std::ldexp(1.0F, std::ilogb(nearest) - bits));
      }
    }
  }
}

}  // namespace warpglass::fdtd
