#include "compute/cloth/solver/team_cpu.hpp"

#include <Eigen/Core>

#include "compute/cloth/solver/substeps.hpp"

namespace warpglass::cloth {

/// Gauss–Jordan elimination by the symmetric sweep operator, as on the GPU. Unlike a Cholesky factorization,
/// it can leave out a mode that has no stiffness, such as the spin of a patch with one free node.
void invert_domain(const Multilevel& coarse, int domain) {
  using Column = Eigen::Vector<float, domain_size>;
  Eigen::Matrix<float, domain_size, domain_size> matrix =
      Eigen::Matrix<float, domain_size, domain_size>::Zero();
  for (int row = 0; row < domain_size; ++row) {
    read_domain_row(coarse, domain, row, [&](int patch, const SpatialVector& values) {
      std::memcpy(&matrix(Eigen::Index{rigid_modes} * patch, row), &values, sizeof(SpatialVector));
    });
  }
  const Column thresholds = min_pivot * matrix.diagonal().cwiseAbs();
  for (int k = 0; k < domain_size; ++k) {
    const float scale = matrix(k, k) > thresholds[k] ? 1 / std::sqrt(matrix(k, k)) : 0;
    const Column pivot = scale * matrix.col(k);
    matrix.noalias() -= pivot * pivot.transpose();
    matrix.col(k) = scale * pivot;
    matrix.row(k) = scale * pivot.transpose();
    matrix(k, k) = -square(scale);
  }
  Quad* const inverse = coarse.inverses + std::ptrdiff_t{domain} * (domain_words / 4);
  for (int row = 0; row < domain_size; ++row) {
    for (int j = 0; j < domain_size; ++j) {
      inverse[j / 4 * domain_size + row].words[j % 4] = -0.5F * (matrix(row, j) + matrix(j, row));
    }
  }
}

void run_on_cpu(const World& world, Slice& slice) {
  CpuTeam team(slice);
  Substeps(team, world, slice.state).run(slice.last_substep);
}

}  // namespace warpglass::cloth
