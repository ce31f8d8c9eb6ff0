#include "compute/cloth/cloth.hpp"

#include <fmt/format.h>

#include "compute/cloth/history.hpp"
#include "compute/cloth/parameters.hpp"
#include "compute/cloth/scenery.hpp"
#include "compute/cloth/stepper.hpp"
#include "compute/cloth/view.hpp"
#include "compute/core/slice_sizer.hpp"

namespace warpglass::cloth {
namespace {

template <class T>
Dataset vector_dataset(const char* path, const char* units, const std::vector<Vector3<T>>& vectors) {
  std::vector<T> flat;
  flat.reserve(3 * vectors.size());
  for (const Vector3<T>& vector : vectors) {
    flat.insert(flat.end(), {vector.x, vector.y, vector.z});
  }
  return {path, units, {vectors.size(), 3}, std::move(flat)};
}

class Cloth final : public Simulation {
 public:
  Cloth(const Scene& scene, Queue& queue) : Cloth(scene, queue, build_mesh(read_model(scene))) {}

  void advance(std::int64_t /*most_steps*/) override {
    const Stopwatch clock;
    const auto count = static_cast<int>(std::min<std::int64_t>(sizer_.size(), model_.substeps - substeps_));
    for (int i = 0; i < count; ++i) {
      stepper_.advance(model_);
    }
    substeps_ += count;
    tally_solves();
    if (substeps_ == model_.substeps) {
      substeps_ = 0;
      ++steps_;
      observe();
    }
    queue_.wait();
    sizer_.record(count, clock.seconds());
  }

  Progress progress() const override {
    const double part = 1.0 * substeps_ / model_.substeps;
    return {steps_, model_.steps, part, (static_cast<double>(steps_) + part) * vertex_count()};
  }

  void rewind() override {
    stepper_.rewind();
    history_.clear();
    steps_ = unconverged_ = 0;
    substeps_ = 0;
    solves_ = {};
    observe();
  }

  void apply(const Scene& scene) override {
    scene_ = scene;
    model_ = read_model(scene);
  }

  double pace() const override { return scene_.entry("view").flag("real_time") ? 1 / model_.step : 0; }
  FrameLayout layout() const override { return {1280, 720, topology_}; }

  FrameNotes draw(const FrameTarget& target) override {
    launch(queue_, per_vertex("draw", sizeof(MeshVertex) + sizeof(Vec3d), 150), {topology_->vertices},
           WriteVertices{stepper_.state(), vertex_count(), colors_.data(), scenery_.data(), target.vertices});
    if (bounds_.follow_cloth) {
      const auto sums = reduce(queue_, per_vertex("draw", sizeof(Vec3d), 3), {vertex_count()},
                               SumPositions{stepper_.positions().data()})
                            .sums;
      bounds_.center = Vec3d{sums[0], sums[1], sums[2]} / vertex_count();
    }
    return {.caption = fmt::format("t = {:.3f} s, {} vertices", time(), vertex_count()), .view = view()};
  }

  std::string inspect(PicturePoint point) override {
    const Camera camera = view().camera;
    PickTriangle pick{stepper_.state(), camera.position.as<double>(),
                      camera.direction(static_cast<float>(point.x), static_cast<float>(point.y)), 0};
    const auto search = [&] {
      return reduce(queue_, per_vertex("pick", sizeof(Vec3d) + 2 * sizeof(RestTriangle), 120),
                    {stepper_.triangle_count()}, pick);
    };
    pick.wanted = search().peak;
    const Totals found = pick.wanted > 0 ? search() : Totals{};
    if (found.sums[0] == 0) {
      return "";
    }
    const auto vertex = static_cast<std::size_t>(found.sums[1] / found.sums[0]);
    const Vec3d place = stepper_.positions().at(vertex);
    return fmt::format("vertex {} at {:.4g}, {:.4g}, {:.4g} m, moving at {:.3g} m/s", vertex, place.x,
                       place.y, place.z, length(stepper_.velocities().at(vertex)));
  }

  std::vector<std::string> plot_titles() const override { return History::plot_titles(); }
  Plot plot(std::size_t index) override { return history_.plot(index); }

  Results results() override {
    const auto& corners = topology_->triangles;
    const auto triangles = static_cast<std::size_t>(stepper_.triangle_count());
    Results results;
    results.datasets.push_back(vector_dataset("/positions", "m", stepper_.positions().download()));
    results.datasets.push_back(vector_dataset("/rest_positions", "m", rest_positions_));
    results.datasets.push_back(vector_dataset("/velocities", "m/s", stepper_.velocities().download()));
    results.datasets.push_back({"/elements",
                                "1",
                                {triangles, 3},
                                std::vector<std::int32_t>(corners.data(), corners.data() + 3 * triangles)});
    history_.add_results(results);
    return results;
  }

  std::vector<std::string> warnings() const override {
    if (unconverged_ == 0) {
      return {};
    }
    return {
        "Some solves stopped short of solver.tolerance, which damps the motion. Raise solver.max_iterations "
        "or solver.substeps."};
  }

 private:
  Cloth(const Scene& scene, Queue& queue, const Mesh& mesh)
      : queue_(queue),
        scene_(scene),
        model_(read_model(scene)),
        bounds_(scene_bounds(model_)),
        rest_positions_(mesh.positions),
        stepper_(model_, mesh, queue),
        colors_(queue, mesh.colors),
        history_(model_.steps),
        sizer_(queue.on_gpu() && vertex_count() < 100'000 ? 8 : 1, model_.substeps) {
    MeshTopology topology{vertex_count()};
    for (const RestTriangle& triangle : mesh.triangles) {
      const auto corners = triangle.corners.as<std::uint32_t>();
      topology.triangles.insert(topology.triangles.end(), {corners.x, corners.y, corners.z});
    }
    scenery_ = Buffer<MeshVertex>(queue, tessellate(model_.colliders, bounds_, topology));
    topology_ = std::make_shared<MeshTopology>(std::move(topology));
    observe();
  }

  int vertex_count() const { return static_cast<int>(rest_positions_.size()); }
  double time() const {
    return (static_cast<double>(steps_) + 1.0 * substeps_ / model_.substeps) * model_.step;
  }
  MeshView view() const { return mesh_view(scene_.entry("view"), bounds_); }

  Stage per_vertex(const char* name, double bytes, double flops) const {
    return {name, bytes * vertex_count(), flops * vertex_count()};
  }

  void tally_solves() {
    const SolverCounts more = stepper_.take_counts();
    solves_ = {solves_.iterations + more.iterations, solves_.unconverged + more.unconverged,
               solves_.overflowed + more.overflowed};
  }

  void observe() {
    // Nothing that this model describes moves so fast; only a solve that has blown up does.
    constexpr float absurd_speed = 1e7F;
    const Totals totals =
        reduce(queue_, per_vertex("energy", sizeof(RestVertex) + sizeof(Vec3d) + sizeof(Vec3), 450),
               {vertex_count(), 1, 1024}, VertexEnergy{stepper_.state(), model_.forces.gravity});
    const auto [kinetic, gravitational, elastic] = totals.sums;
    const SolverCounts counts = std::exchange(solves_, {});
    if (counts.overflowed > 0 || !std::isfinite(kinetic + gravitational + elastic) ||
        totals.peak > absurd_speed) {
      throw RunError(fmt::format(
          "The run diverged at step {}, t = {:.4g} s. Raise solver.substeps, or lower the forces.", steps_,
          time()));
    }
    unconverged_ += counts.unconverged;
    history_.record(steps_, {time(), kinetic, gravitational, elastic, totals.peak, 1.0 * counts.iterations});
  }

  Queue& queue_;
  Scene scene_;
  Model model_;
  Bounds bounds_;
  std::vector<Vec3d> rest_positions_;
  Stepper stepper_;
  Buffer<Rgba> colors_;
  Buffer<MeshVertex> scenery_;
  std::shared_ptr<const MeshTopology> topology_;
  History history_;
  SliceSizer sizer_;
  std::int64_t steps_ = 0;
  int substeps_ = 0;
  std::int64_t unconverged_ = 0;
  SolverCounts solves_;  ///< In this step so far.
};

/// Below a few thousand vertices, the GPU mostly waits on its launches and barriers.
bool is_small(const Scene& scene) {
  return read_model(scene).vertex_count() < 2500;
}

}  // namespace

const SimulationType& type() {
  static const SimulationType cloth{
      .name = "cloth",
      .label = "Cloth",
      .rate_unit = "vertex-steps/s",
      .sections = sections(),
      .check = check,
      .footprint = footprint,
      .create = create_simulation<Cloth>,
      .navigate = navigate,
      .is_small = is_small,
  };
  return cloth;
}

}  // namespace warpglass::cloth
