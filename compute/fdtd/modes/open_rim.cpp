#include "compute/fdtd/modes/open_rim.hpp"

#include <algorithm>

#include <Eigen/SparseCholesky>

namespace warpglass::fdtd {
namespace {

/// Adds the gradient field of least energy that keeps a flux density from crossing the rim. Returns the ratio
/// of the energies after and before.
std::complex<double> reroute(const ModeStencil& stencil, const OpenRim& rim,
                             const std::vector<double>& weights, Phasors& density) {
  std::vector<Eigen::Triplet<double>> entries;
  Eigen::MatrixXd lost = Eigen::MatrixXd::Zero(rim.unknowns, 2);
  const auto is_cut = [&](std::size_t edge) { return std::ranges::min(rim.ends[edge]) == OpenRim::rim; };
  for (std::size_t edge = 0; edge < density.size(); ++edge) {
    const double width = stencil.edge_areas[edge] / rim.lengths[edge];
    for (const int end : {0, 1}) {
      const int own = rim.ends[edge].at(end);
      const int other = rim.ends[edge].at(1 - end);
      const double conductance = weights[edge] * width / rim.lengths[edge];
      if (own < 0) {
        continue;
      }
      // The slight leak holds a pocket that touches no ground.
      entries.emplace_back(own, own, (is_cut(edge) ? 1e-12 : 1) * conductance);
      if (is_cut(edge)) {
        lost.row(own) +=
            (end == 0 ? width : -width) * Eigen::RowVector2d(density[edge].real(), density[edge].imag());
      } else if (other >= 0) {
        entries.emplace_back(own, other, -conductance);
      }
    }
  }
  Eigen::SparseMatrix<double> laplacian(rim.unknowns, rim.unknowns);
  laplacian.setFromTriplets(entries.begin(), entries.end());
  const Eigen::MatrixXd potentials =
      Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>>(laplacian).solve(lost);
  const auto potential = [&](int node) {
    return node < 0 ? 0 : std::complex(potentials(node, 0), potentials(node, 1));
  };
  std::complex<double> before;
  std::complex<double> after;
  for (std::size_t edge = 0; edge < density.size(); ++edge) {
    std::complex<double>& own = density[edge];
    before += stencil.edge_areas[edge] / weights[edge] * own * own;
    own = is_cut(edge) ? 0
                       : own + weights[edge] / rim.lengths[edge] *
                                   (potential(rim.ends[edge][0]) - potential(rim.ends[edge][1]));
    after += stencil.edge_areas[edge] / weights[edge] * own * own;
  }
  return after / before;
}

}  // namespace

void open_the_rim(const ModeStencil& stencil, const OpenRim& rim, const ModeMedia& media, Eigenmode& mode) {
  std::vector<double> permittivities;
  std::vector<double> reluctivities;
  Phasors displacement;
  for (std::size_t edge = 0; edge < mode.e.size(); ++edge) {
    permittivities.push_back(std::abs(media.edge_permittivities[edge]));
    reluctivities.push_back(1 / std::abs(media.edge_permeabilities[edge]));
    displacement.push_back(media.edge_permittivities[edge] * mode.e[edge]);
  }
  const double inductance = std::sqrt(std::abs(reroute(stencil, rim, reluctivities, mode.q)));
  const double capacitance = 1 / std::sqrt(std::abs(reroute(stencil, rim, permittivities, displacement)));
  mode.index_squared *= inductance * capacitance;
  std::ranges::transform(mode.q, mode.q.begin(),
                         [capacitance](std::complex<double> q) { return capacitance * q; });
}

}  // namespace warpglass::fdtd
