#include "compute/cloth/stepper.hpp"

namespace warpglass::cloth {
namespace {

// Counted from the formulas, without contacts.
constexpr double flops_per_triangle = 650;
constexpr double flops_per_row = 1000;
constexpr double doubles_per_row = 220;
constexpr double flops_per_row_iteration = 320;
constexpr double flops_per_move = 20;

}  // namespace

Stepper::Stepper(const Model& model, const Mesh& mesh, Queue& queue)
    : queue_(queue),
      start_(mesh.positions),
      vertices_(queue, mesh.vertices),
      triangles_(queue, mesh.triangles),
      colliders_(queue, model.colliders),
      positions_(queue, start_.size()),
      velocities_(queue, start_.size()),
      half_edges_(queue, 3 * triangles_.size()),
      row_words_(queue, Row::words * (start_.size() + rows_together_on_gpu)),
      values_(queue, start_.size()),
      shared_(queue, start_.size()),
      iterates_(queue, start_.size()),
      partial_sums_(queue, LinearSystem::most_partial_sums),
      counts_(queue, 1) {
  for (std::size_t i = 0; i < start_.size(); ++i) {
    if (!mesh.vertices[i].pinned) {
      start_[i] = outside_colliders(start_[i], mesh.vertices[i], model.colliders.data(), colliders_.count());
    }
  }
  rewind();
}

void Stepper::rewind() {
  positions_.upload(start_);
  velocities_.zero();
  counts_.zero();
}

void Stepper::advance(const Model& model, const Vec3* given_forces) {
  const int count = vertices_.count();
  const Surroundings surroundings{model.forces, colliders_.data(), colliders_.count(),
                                  static_cast<float>(model.step / model.substeps), given_forces};
  const LinearSystem system{.vertices = count,
                            .words = row_words_.data(),
                            .rows_together = queue_.on_gpu() ? rows_together_on_gpu : 1,
                            .values = values_.data(),
                            .shared = shared_.data(),
                            .iterates = iterates_.data(),
                            .partial_sums = partial_sums_.data(),
                            .counts = counts_.data(),
                            .tolerance = model.tolerance,
                            .most_iterations = model.most_iterations};

  const double motion = 1.0 * count * (sizeof(Vec3d) + sizeof(Vec3));
  const double half_edges = 1.0 * half_edges_.count() * sizeof(HalfEdge);
  launch(queue_,
         {.name = "elements",
          .bytes = motion + half_edges + 1.0 * triangle_count() * sizeof(RestTriangle),
          .flops = flops_per_triangle * triangle_count()},
         {triangle_count(), 1, 1024}, EvaluateTriangles{state(), surroundings.time_step, half_edges_.data()});
  launch(queue_,
         {.name = "assemble",
          .bytes = motion + half_edges + 1.0 * count * (sizeof(RestVertex) + sizeof(float) * Row::words),
          .flops = flops_per_row * count,
          .double_share = doubles_per_row / flops_per_row},
         {count, 1, 512}, AssembleRows{state(), surroundings, half_edges_.data(), system});
  solve(system);
  launch(queue_, {.name = "move", .bytes = 2 * motion, .flops = flops_per_move * count, .double_share = 0.5},
         {count}, MoveVertices{state(), surroundings, values_.data()});
}

void Stepper::solve(const LinearSystem& system) {
  const auto scope = queue_.measure(
      {.name = "solve", .bytes = 1.0 * sizeof(float) * static_cast<double>(row_words_.size())});
  if constexpr (built_with_cuda) {
    if (queue_.on_gpu()) {
      solve_on_gpu(queue_, system);
      return;
    }
  }
  solve_on_cpu(system);
}

SolverCounts Stepper::take_counts() {
  const SolverCounts counts = counts_.at(0);
  counts_.zero();

  queue_.add_work(work_of(counts));
  return counts;
}

Stage Stepper::work_of(const SolverCounts& counts) const {
  // An iteration must at least write each vertex's residual, for its neighbours to read.
  const double rows = 1.0 * counts.iterations * vertices_.count();
  return {"solve", 2 * sizeof(PaddedVec3) * rows, flops_per_row_iteration * rows};
}

}  // namespace warpglass::cloth
