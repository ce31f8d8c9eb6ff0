#include "compute/fdtd/modes/mode_solver.hpp"

#include <algorithm>

#include <Spectra/GenEigsRealShiftSolver.h>
#include <Spectra/MatOp/SparseGenRealShiftSolve.h>
#include <Eigen/SparseLU>

#include "compute/core/errors.hpp"

namespace warpglass::fdtd {
namespace {

using ComplexMatrix = Eigen::SparseMatrix<std::complex<double>>;

Eigen::VectorXcd as_vector(const Phasors& values) {
  return Eigen::Map<const Eigen::VectorXcd>(values.data(), std::ssize(values));
}

/// The differences as a matrix, with each entry times a factor of its own.
template <class Factor>
ComplexMatrix matrix_of(const std::vector<Difference>& differences, std::size_t rows, std::size_t columns,
                        const Factor& factor) {
  std::vector<Eigen::Triplet<std::complex<double>>> entries;
  entries.reserve(differences.size());
  for (const Difference& entry : differences) {
    entries.emplace_back(entry.row, entry.column, entry.weight * factor(entry.row, entry.column));
  }
  ComplexMatrix matrix(static_cast<Eigen::Index>(rows), static_cast<Eigen::Index>(columns));
  matrix.setFromTriplets(entries.begin(), entries.end());
  return matrix;
}

ComplexMatrix diagonal_of(const Phasors& values) {
  return ComplexMatrix(as_vector(values).asDiagonal());
}

struct ModeOperator {
  ComplexMatrix to_q;
  ComplexMatrix whole;

  ModeOperator(const ModeStencil& stencil, const ModeMedia& media) {
    const std::size_t edges = stencil.edge_areas.size();
    const double k2 = media.wavenumber * media.wavenumber;
    const auto curl = [&](const auto& factor) {
      return matrix_of(stencil.curl, stencil.face_areas.size(), edges, factor);
    };
    const auto gradient = [&](const auto& factor) {
      return matrix_of(stencil.gradient, edges, stencil.node_areas.size(), factor);
    };
    const auto one = [](int, int) { return 1.0; };
    const ComplexMatrix curl_of_h =
        curl([&](int face, int edge) {
          return stencil.face_areas[face] / (k2 * stencil.edge_areas[edge] * media.face_permeabilities[face]);
        }).transpose();
    const ComplexMatrix convergence =
        gradient([&](int edge, int node) {
          return stencil.edge_areas[edge] * media.edge_permittivities[edge] /
                 (k2 * stencil.node_areas[node] * media.node_permittivities[node]);
        }).transpose();
    to_q = diagonal_of(media.edge_permittivities) - ComplexMatrix(curl_of_h * curl(one));
    whole = ComplexMatrix(diagonal_of(media.edge_permeabilities) * to_q) -
            ComplexMatrix(gradient(one) * convergence);
  }

  Eigenmode mode(std::complex<double> index_squared, const Eigen::VectorXcd& e) const {
    const Eigen::VectorXcd q = to_q * e;
    return {index_squared, {e.begin(), e.end()}, {q.begin(), q.end()}};
  }
};

/// A conductor keeps the field out as a negative permittivity does.
void remove_loss(Phasors& values) {
  for (std::complex<double>& value : values) {
    value = std::abs(value.imag()) > 10 * std::abs(value.real()) ? -std::abs(value) : value.real();
  }
}

}  // namespace

std::vector<Eigenmode> list_modes(const ModeStencil& stencil, const ModeMedia& media, int count) {
  ModeMedia lossless = media;
  for (Phasors* values : {&lossless.edge_permittivities, &lossless.edge_permeabilities,
                          &lossless.face_permeabilities, &lossless.node_permittivities}) {
    remove_loss(*values);
  }
  const ModeOperator problem(stencil, lossless);

  // Arnoldi's method needs room, so a small problem gets spare unknowns whose modes are far below cut-off.
  const Eigen::Index unknowns = problem.whole.rows();
  const int wanted = count + 2;
  const int krylov_size = 2 * wanted + 16;
  Eigen::SparseMatrix<double> matrix = problem.whole.real();
  const Eigen::Index size = std::max<Eigen::Index>(unknowns, krylov_size + 1);
  matrix.conservativeResize(size, size);
  for (Eigen::Index i = unknowns; i < size; ++i) {
    matrix.insert(i, i) = -10 * media.densest * static_cast<double>(i + 1);
  }
  matrix.makeCompressed();

  Spectra::SparseGenRealShiftSolve<double> inverse(matrix);
  Spectra::GenEigsRealShiftSolver<Spectra::SparseGenRealShiftSolve<double>> solver(
      inverse, wanted, krylov_size, 1.02 * media.densest);
  solver.init();
  constexpr int max_restarts = 300;
  if (solver.compute(Spectra::SortRule::LargestMagn, max_restarts) == 0) {
    throw RunError("A mode port's modes did not converge. Make its box smaller.");
  }
  const Eigen::VectorXcd values = solver.eigenvalues();
  const Eigen::MatrixXcd vectors = solver.eigenvectors();
  std::vector<Eigenmode> modes;
  for (Eigen::Index i = 0; i < values.size(); ++i) {
    if (vectors.col(i).head(unknowns).norm() > 0.5 * vectors.col(i).norm()) {
      modes.push_back(problem.mode(values[i], vectors.col(i).head(unknowns)));
    }
  }
  std::ranges::stable_sort(modes, std::greater(),
                           [](const Eigenmode& mode) { return mode.index_squared.real(); });
  modes.resize(std::min<std::size_t>(modes.size(), count));
  return modes;
}

/// The left eigenvector is q times the areas, so the quotient's error is of second order.
Eigenmode follow_mode(const ModeStencil& stencil, const ModeMedia& media, const Eigenmode& start) {
  constexpr int max_factorizations = 5;
  constexpr int max_iterations = 12;
  const ModeOperator problem(stencil, media);
  const Eigen::VectorXcd areas = as_vector({stencil.edge_areas.begin(), stencil.edge_areas.end()});
  Eigen::VectorXcd e = as_vector(start.e).normalized();
  const Eigen::VectorXcd left = areas.cwiseProduct(as_vector(start.q));
  std::complex<double> value = left.cwiseProduct(problem.whole * e).sum() / left.cwiseProduct(e).sum();
  value =
      std::abs(value) < 1e6
          ? std::complex(std::min(value.real(), 1.02 * std::max(media.densest, start.index_squared.real())),
                         value.imag())
          : start.index_squared;
  for (int round = 0; round < max_factorizations; ++round) {
    const std::complex<double> shift = value + 1e-9;
    const Eigen::SparseLU<ComplexMatrix> inverse(
        ComplexMatrix(problem.whole - diagonal_of(Phasors(e.size(), shift))));
    if (inverse.info() != Eigen::Success) {
      break;
    }
    for (int iteration = 0; iteration < max_iterations; ++iteration) {
      const Eigen::VectorXcd solved = inverse.solve(e);
      const std::complex<double> growth = e.dot(solved);
      const double change = (solved / growth - e).norm();
      value = shift + 1.0 / growth;
      e = (solved / growth).normalized();
      if (change < 1e-8 && iteration > 0) {
        return problem.mode(value, e);
      }
    }
  }
  return problem.mode(value, e);
}

}  // namespace warpglass::fdtd
