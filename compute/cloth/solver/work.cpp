#include "compute/cloth/solver/work.hpp"

#include <numeric>

#include "compute/core/device/queue.hpp"

namespace warpglass::cloth {
namespace {

/// The bytes and flops of one pass of each activity, counted from its formulas.
std::array<Stage, activity_count> work_of_one_pass(const Workload& load) {
  const Elements& elements = load.world.elements;
  const double nodes = load.world.body_nodes;
  const double triangles = elements.triangles.count;
  const double hinges = elements.hinges.count;
  const double plates = elements.plates.count;
  const double solids = elements.tetrahedra.count;
  const double faces = load.world.contacts.faces.count;
  const double pairs = load.state.pairs;
  const double blocks = 3 * triangles + 15 * plates + 6 * solids;
  const double slots = 3 * triangles + 4 * (hinges + solids);
  const double shapes = sizeof(ShellTriangle) * triangles + sizeof(Tetrahedron) * solids;
  const double inverses = sizeof(float) * domain_words * nodes / (patch_branches * (patch_branches - 1));
  const double element_flops = 250 * triangles + 900 * solids;
  return {{{"elements", shapes + (sizeof(Hinge) + sizeof(HingeSides)) * hinges + 12 * slots + 24 * nodes,
            element_flops + 250 * hinges, false, 0.6},
           {"search", 80 * nodes + (sizeof(Face) + 2 * sizeof(MovingBox)) * faces + 2 * sizeof(Pair) * pairs,
            3500 * faces},
           {"contacts", sizeof(Pair) * pairs + 1.0 * sizeof(Spring) * load.state.springs, 400 * pairs, false,
            0.9},
           {"balance", 16 * slots + 260 * nodes + inverses, 3 * slots + 300 * nodes, false, 0.3},
           {"assemble", shapes + 2 * sizeof(Matrix3) * blocks + load.matrix_bytes,
            element_flops + 130 * blocks, false, 0.2},
           {"precondition", load.matrix_bytes + inverses + 300 * nodes, 5000 * nodes},
           {"solve", load.matrix_bytes + inverses + 240 * nodes + 1.0 * sizeof(Spring) * load.state.springs,
            0.6 * load.matrix_bytes + 0.5 * inverses + 120 * nodes + 70.0 * load.state.springs},
           {"move", 100 * nodes, 30 * nodes, false, 0.8},
           {"truncate", sizeof(Pair) * pairs + 50 * nodes, 200 * pairs, false, 0.9}}};
}

}  // namespace

void report_work(Queue& queue, const Workload& load, const ActivityTimes& activity_times) {
  const std::array<Stage, activity_count> stages = work_of_one_pass(load);
  double later = std::accumulate(activity_times.seconds.begin(), activity_times.seconds.end(), 0.0);
  for (int activity = 0; activity < activity_count; ++activity) {
    if (activity_times.passes.at(activity) == 0) {
      continue;
    }
    const bool iterates = activity == static_cast<int>(Activity::solve);
    const double passes = activity_times.passes.at(activity) + (iterates ? load.linear_iterations : 0);
    Stage stage = stages.at(activity);
    stage.bytes *= passes;
    stage.flops *= passes;
    later -= activity_times.seconds.at(activity);
    queue.add_stage(stage, 1e3 * activity_times.seconds.at(activity), 1e3 * later);
  }
}

}  // namespace warpglass::cloth
