// The solver's SVD, conjugate gradients and preconditioner, against Eigen.

#include <fmt/format.h>

#include <Eigen/Eigenvalues>
#include <Eigen/SVD>
#include <Eigen/SparseCholesky>
#include <random>

#include "compute/cloth/solver/conjugate_gradients.hpp"
#include "compute/cloth/solver/dynamics.hpp"
#include "compute/cloth/solver/team_cpu.hpp"
#include "compute/core/math/eigen.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

Eigen::Matrix3d with_columns(const std::array<Vec3d, 3>& columns) {
  return from_columns(columns[0], columns[1], columns[2]);
}

/// The singular values, with the smallest negative for a reflection.
Eigen::Vector3d signed_singular_values(const Eigen::Matrix3d& matrix) {
  Eigen::Vector3d values = matrix.jacobiSvd().singularValues();
  values(2) *= matrix.determinant() < 0 ? -1 : 1;
  return values;
}

TEST(ClothSvd, MatchesEigenForInvertedFlatAndUndeformedElements) {
  std::mt19937 random(3);
  std::normal_distribution<double> normal;
  for (int trial = 0; trial < 5000; ++trial) {
    std::array<Vec3d, 3> columns;
    for (int k = 0; k < 3; ++k) {
      const Vec3d noise{normal(random), normal(random), normal(random)};
      columns[k] = trial % 4 == 1 ? unit_vector<double>(k) + 1e-7 * noise : noise;
    }
    if (trial % 4 >= 2) {
      columns[2] = columns[0] - 2.0 * columns[1];
    }
    if (trial % 4 == 3) {
      columns[1] = columns[2] = 0.5 * columns[0];
    }
    const cloth::PrincipalStretches svd(columns);
    const Eigen::Vector3d stretch = to_eigen(svd.stretch);
    const Eigen::Matrix3d left = with_columns(svd.left);
    const Eigen::Matrix3d right = with_columns(svd.right);
    ASSERT_LT((stretch - signed_singular_values(with_columns(columns))).norm(), 1e-9) << trial;
    ASSERT_LT((left * stretch.asDiagonal() * right.transpose() - with_columns(columns)).norm(), 1e-9)
        << trial;
    for (const Eigen::Matrix3d& rotation : {left, right}) {
      ASSERT_TRUE(rotation.isUnitary(1e-7) && rotation.determinant() > 0) << trial;
    }
  }
}

BACKEND_SUITE(SolidStrain);

TEST_P(SolidStrain, IsThatOfEigensSvd) {
  const ScratchFolder folder;
  const std::string file = folder.write("one.node", "4 3 0 0\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n");
  folder.write("one.ele", "1 4 0\n1 1 2 3 4\n");
  const Outcome outcome = finish(scene_of("cloth", fmt::format(R"(time = {{step = 0.02, duration = 0.2}}
forces.gravity = [3, 2, 5]
material = [{{name = "gel", density = 1000, youngs_modulus = 2e4}}]
body = [{{shape = "mesh", file = "{}", material = "gel"}}]
pin = [{{min = [-1, -1, -1], max = [2, 2, 0.5]}}])",
                                                               file)),
                                 GetParam());
  const auto now = outcome.vectors("/positions");
  const Eigen::Vector3d strains =
      signed_singular_values(with_columns({now[1] - now[0], now[2] - now[0], now[3] - now[0]})).array() - 1;
  ASSERT_GT(strains(0), std::max(0.02, -strains(2)));
  EXPECT_NEAR(outcome.dataset("/strain").at(3), strains(0), 1e-6);
}

/// The Hessian of a pinned sheet after one substep, as the solver holds it and as an Eigen matrix.
class SheetSystem {
 public:
  explicit SheetSystem(int side)
      : scene_(scene_of("cloth", fmt::format(R"(time = {{step = 0.05, duration = 1}}
solver = {{substeps = 1, self_contact = false}}
material = [{{name = "felt", density = 500, thickness = 0.005, youngs_modulus = 1e6}}]
body = [{{origin = [0, 0, 0], size = [1, 1], vertices = [{0}, {0}], material = "felt"}}]
pin = [{{min = [-1, -1, -1], max = [0, 1, 2]}}])",
                                             side))),
        spec_(cloth::read_spec(scene_)),
        layout_(cloth::lay_out(spec_, scene_)),
        dynamics_(spec_, layout_, *queue_) {
    dynamics_.run(1, std::numeric_limits<float>::max());
    cloth::build_preconditioner(team_, world(), true);
    for (int node = 0; node < world().body_nodes; ++node) {
      first_row_.push_back(world().nodes[node].is_free() ? rows_ : -1);
      rows_ += world().nodes[node].is_free() ? 3 : 0;
    }
  }

  int rows() const { return rows_; }

  /// The free nodes' rows and columns.
  Eigen::SparseMatrix<double> hessian() const {
    std::vector<Eigen::Triplet<double>> entries;
    const auto add = [&](int row, int column, const Matrix3& block, double sign) {
      const std::array block_rows{block.x, block.y, block.z};
      for (int k = 0; k < 9 && first_row_[row] >= 0 && first_row_[column] >= 0; ++k) {
        entries.emplace_back(first_row_[row] + k / 3, first_row_[column] + k % 3,
                             sign * block_rows[k / 3][k % 3]);
      }
    };
    for (int node = 0; node < world().body_nodes; ++node) {
      add(node, node, world().equations.own[node].full(), 1);
      const cloth::SparseRow<1> row(world().equations, node);
      for (int k = 0; k < row.blocks() + row.links(); ++k) {
        const bool is_link = k >= row.blocks();
        const Matrix3 block = is_link ? scaled_identity(row.link(k - row.blocks()).weight) : row.block(k);
        add(node, is_link ? row.link(k - row.blocks()).column : row.column(k), block, 1);
        add(node, node, block, -1);
      }
    }
    Eigen::SparseMatrix<double> matrix(rows_, rows_);
    matrix.setFromTriplets(entries.begin(), entries.end());
    return matrix;
  }

  Eigen::VectorXd solve(const Eigen::VectorXd& right_side) {
    for (int node = 0; node < world().body_nodes; ++node) {
      world().equations.right_side[node] = at_node(right_side, node);
    }
    cloth::solve_pcg(team_, world(), 0, [](double first_residual) { return 1e-10 * first_residual; });
    return gather([&](int node) { return world().equations.solution[node]; });
  }

  Eigen::VectorXd precondition(const Eigen::VectorXd& residual) {
    cloth::precondition(team_, world(), [&](int node) { return at_node(residual, node); });
    return gather([&](int node) { return world().equations.preconditioned[node].value; });
  }

 private:
  const cloth::World& world() const { return dynamics_.world(); }

  Vec3 at_node(const Eigen::VectorXd& vector, int node) const {
    const int row = node < world().body_nodes ? first_row_[node] : -1;
    return row < 0 ? Vec3{} : to_vec(vector.segment<3>(row)).as<float>();
  }

  template <class ValueOf>
  Eigen::VectorXd gather(const ValueOf& value_of) const {
    Eigen::VectorXd vector(rows_);
    for (int node = 0; node < world().body_nodes; ++node) {
      for (int axis = 0; axis < 3 && first_row_[node] >= 0; ++axis) {
        vector(first_row_[node] + axis) = value_of(node)[axis];
      }
    }
    return vector;
  }

  std::unique_ptr<Queue> queue_ = Queue::create(Backend::cpu);
  Scene scene_;
  cloth::ClothSpec spec_;
  cloth::MeshLayout layout_;
  cloth::Dynamics dynamics_;
  cloth::Slice slice_;
  cloth::CpuTeam team_{slice_};
  std::vector<int> first_row_;
  int rows_ = 0;
};

Eigen::VectorXd random_vector(int size, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  return Eigen::VectorXd::NullaryExpr(size, [&] { return normal(random); });
}

TEST(ClothPcg, MatchesASparseCholeskySolve) {
  // The larger sheet has several tiles, and so uses the levels above them.
  for (const int side : {7, 40}) {
    SheetSystem system(side);
    const Eigen::VectorXd right_side = random_vector(system.rows(), 4);
    const Eigen::SimplicialLLT<Eigen::SparseMatrix<double>> cholesky(system.hessian());
    ASSERT_EQ(cholesky.info(), Eigen::Success) << "the projected Hessian is positive definite";
    const Eigen::VectorXd expected = cholesky.solve(right_side);
    EXPECT_LT((system.solve(right_side) - expected).norm() / expected.norm(), 1e-3) << side;
  }
}

TEST(ClothPreconditioner, IsSymmetricAcrossTiles) {
  SheetSystem system(40);
  const Eigen::VectorXd a = random_vector(system.rows(), 5);
  const Eigen::VectorXd b = random_vector(system.rows(), 6);
  const double scale = std::sqrt(a.dot(system.precondition(a)) * b.dot(system.precondition(b)));
  EXPECT_NEAR(a.dot(system.precondition(b)), b.dot(system.precondition(a)), 1e-4 * scale);
}

TEST(ClothPreconditioner, IsPositiveDefiniteAndConditionsFarBetterThanBlockJacobi) {
  SheetSystem system(12);
  const int rows = system.rows();
  const Eigen::MatrixXd hessian = system.hessian();
  Eigen::MatrixXd multilevel(rows, rows);
  Eigen::MatrixXd jacobi = Eigen::MatrixXd::Zero(rows, rows);
  for (int row = 0; row < rows; ++row) {
    multilevel.col(row) = system.precondition(Eigen::VectorXd::Unit(rows, row));
  }
  for (int row = 0; row < rows; row += 3) {
    jacobi.block<3, 3>(row, row) = hessian.block<3, 3>(row, row).inverse();
  }

  // With H = L Lᵀ, the eigenvalues of P⁻¹ H are those of Lᵀ P⁻¹ L.
  const Eigen::MatrixXd factor = hessian.llt().matrixL();
  const auto spectrum = [&](const Eigen::MatrixXd& inverse) -> Eigen::VectorXd {
    const Eigen::MatrixXd similar = factor.transpose() * inverse * factor;
    return Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(similar, Eigen::EigenvaluesOnly).eigenvalues();
  };
  const Eigen::VectorXd ours = spectrum(multilevel);
  const Eigen::VectorXd plain = spectrum(jacobi);
  EXPECT_GT(ours(0), 0);
  EXPECT_LT(ours(rows - 1) / ours(0), 0.5 * plain(rows - 1) / plain(0));
}

}  // namespace
}  // namespace warpglass::test
