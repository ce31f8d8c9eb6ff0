#include "compute/cloth/cloth.hpp"

#include <fmt/format.h>

#include "compute/cloth/output/history.hpp"
#include "compute/cloth/output/outputs.hpp"
#include "compute/cloth/output/present.hpp"
#include "compute/cloth/scene/design.hpp"
#include "compute/cloth/scene/parameters.hpp"
#include "compute/cloth/solver/diagnostics.hpp"
#include "compute/cloth/solver/dynamics.hpp"
#include "compute/core/capabilities/backend_hints.hpp"
#include "compute/core/capabilities/file_support.hpp"
#include "compute/core/capabilities/interaction.hpp"
#include "compute/core/capabilities/navigation.hpp"
#include "compute/core/capabilities/playback.hpp"
#include "compute/core/text.hpp"

namespace warpglass::cloth {
namespace {

constexpr double slice_seconds = 0.03;

/// A run continues at least this long after the last mouse drag, in simulated seconds.
constexpr double settling_seconds = 2;

std::vector<std::string> output_formats(const Scene& scene) {
  std::vector<std::string> formats;
  for (const auto& [key, format] : {std::pair{"obj", "obj"}, {"pc2", "pc2"}, {"vtk", "pvd"}}) {
    if (scene.entry("output").flag(key)) {
      formats.emplace_back(format);
    }
  }
  return formats;
}

ResultFiles result_files(const Scene& scene) {
  ResultFiles files;
  for (const std::string& format : output_formats(scene)) {
    std::ranges::move(animation_files(format, "mesh"), std::back_inserter(files.companions));
  }
  return files;
}

class Cloth final : public Simulation, public Draggable, public Paced, public Replayable {
 public:
  Cloth(const Scene& scene, Queue& queue)
      : queue_(queue),
        scene_(scene),
        spec_(read_spec(scene)),
        layout_(lay_out(spec_, scene)),
        dynamics_(spec_, layout_, queue),
        display_(spec_, layout_, dynamics_.world(), queue),
        recording_(spec_, dynamics_.world(), queue),
        outputs_(layout_, display_, recording_, queue),
        diagnostics_(layout_),
        history_(spec_.steps),
        total_steps_(spec_.steps) {
    finish_step();
  }

  void advance(std::int64_t /*max_steps*/) override {
    reviewed_.reset();
    const std::int64_t last = (steps_ + 1) * dynamics_.substeps();
    dynamics_.run(last, slice_seconds);
    const SolverState& state = dynamics_.state();
    throw_if_failed(spec_, state, time());
    if (state.substeps == last && state.phase == Phase::predict) {
      ++steps_;
      finish_step();
    }
  }

  Progress progress() const override {
    // A time step counts as done only once its energies have been recorded.
    const auto done = std::min<std::int64_t>(dynamics_.state().substeps - steps_ * dynamics_.substeps(),
                                             dynamics_.substeps() - 1);
    const double part = static_cast<double>(done) / dynamics_.substeps();
    return {steps_, total_steps_, part, (static_cast<double>(steps_) + part) * layout_.vertices};
  }

  void rewind() override {
    dynamics_.rewind();
    history_.clear();
    recording_.clear();
    diagnostics_.clear();
    reviewed_.reset();
    hold_.reset();
    steps_ = 0;
    total_steps_ = spec_.steps;
    finish_step();
  }

  void apply(const Scene& scene) override {
    scene_ = scene;
    dynamics_.apply(read_spec(scene).settings);
  }

  double pace() const override { return scene_.entry("view").flag("real_time") ? 1 / spec_.step : 0; }
  FrameLayout layout() const override { return {1280, 720, display_.topology()}; }

  FrameNotes draw(const FrameTarget& target) override {
    FrameNotes notes = display_.draw(shown(), scene_.entry("view"), target.vertices);
    const double shown_time =
        reviewed_ ? spec_.step * static_cast<double>(recording_.step_of(*reviewed_)) : time();
    notes.caption = fmt::format("t = {:.3f} s, {} vertices", shown_time, layout_.vertices);
    if (!spec_.settings.is_implicit()) {
      notes.caption += fmt::format(", stable time step {}, {} substeps",
                                   with_prefix(dynamics_.stable_step(), "s"), dynamics_.substeps());
    }
    return notes;
  }

  std::string inspect(PicturePoint point) override {
    const Pose pose = shown();
    const auto node = hold_ ? hold_->node : display_.node_at(pose, camera(), point);
    if (!node) {
      return "";
    }
    const Vec3d place = read(pose.positions + *node);
    const bool is_pinned = !read(dynamics_.world().nodes + *node).is_free();
    return fmt::format("vertex {} at {:.4g}, {:.4g}, {:.4g} m, moving at {:.3g} m/s{}",
                       outputs_.vertex_of(*node), place.x, place.y, place.z,
                       length(read(pose.velocities + *node)), is_pinned ? ", pinned" : "");
  }

  bool grab(PicturePoint point) override {
    const auto node = reviewed_ ? std::nullopt : display_.node_at(present(), camera(), point);
    if (node) {
      const Vec3d place = read(present().positions + *node);
      const double depth = dot(place - camera().position.as<double>(), camera().forward.as<double>());
      hold_ = {*node, depth, place - place_under(point, depth), read(dynamics_.world().nodes + *node).motion};
      hold_->motion = has_own_pin(scene_, outputs_.vertex_of(*node)) ? pinned_by_hand : hold_->motion;
    }
    return node.has_value();
  }

  void drag_to(PicturePoint point) override {
    if (hold_) {
      if (hold_->motion == pinned_by_hand) {
        dynamics_.set_motion(hold_->node, moves_freely);
      }
      dynamics_.set_mouse_spring(hold_->node, place_under(point, hold_->depth) + hold_->offset);
      keep_going();
    }
  }

  std::optional<Scene> release(bool is_click) override {
    if (!hold_) {
      return std::nullopt;
    }
    // A click pins or frees a vertex. One that was pinned by hand and then dragged is pinned at its new
    // position.
    const MouseDrag held = *std::exchange(hold_, std::nullopt);
    dynamics_.set_mouse_spring(-1, {});
    keep_going();
    if (!is_click && held.motion != pinned_by_hand) {
      return std::nullopt;
    }

    const bool frees = is_click && held.motion != moves_freely;
    const int vertex = outputs_.vertex_of(held.node);
    Scene edited = scene_;
    unpin_vertex(edited, vertex);
    if (!frees) {
      pin_vertex(edited, vertex, time(), read(present().positions + held.node) - layout_.start[held.node]);
    }
    dynamics_.set_motion(held.node, frees ? moves_freely : pinned_by_hand);
    return edited != scene_ ? std::optional(edited) : std::nullopt;
  }

  void review(std::int64_t step) override {
    reviewed_ = step < steps_ ? std::optional(recording_.frame_near(step)) : std::nullopt;
  }

  std::vector<StreamedResult> animation(const std::string& format, const std::string& stem) override {
    return outputs_.animation(format, stem, spec_.step);
  }

  std::vector<std::string> plot_titles() const override { return History::plot_titles(); }
  Plot plot(std::size_t index) override { return history_.plot(index); }

  Results results() override {
    Results results;
    outputs_.add_datasets(present(), results);
    history_.add_results(results);
    results.attributes.push_back({"/history", "substeps", std::int64_t{dynamics_.substeps()}});
    if (!spec_.settings.is_implicit()) {
      results.attributes.push_back({"/history", "stable_step", dynamics_.stable_step()});
    }
    for (const std::string& format : output_formats(scene_)) {
      const std::vector<StreamedResult> files = animation(format, "mesh");
      results.streams.insert(results.streams.end(), files.begin(), files.end());
    }
    return results;
  }

  std::vector<ArrayView> arrays() override { return outputs_.arrays(present()); }

  std::vector<std::string> warnings() const override { return diagnostics_.warnings(); }

 private:
  /// A mouse drag, which moves a node in a plane that faces the camera.
  struct MouseDrag {
    int node;
    double depth;
    Vec3d offset;
    int motion;  ///< The node's motion before the drag.
  };

  template <class T>
  T read(const T* item) const {
    T value;
    queue_.download(&value, item, sizeof(T));
    return value;
  }

  double time() const {
    return static_cast<double>(dynamics_.state().substeps) * dynamics_.world().settings.substep;
  }
  Pose present() const { return {dynamics_.world().positions, dynamics_.world().shown_velocities}; }
  Pose shown() { return reviewed_ ? recording_.recall(*reviewed_) : present(); }
  Camera camera() const { return display_.view(scene_.entry("view")).camera; }

  Vec3d place_under(PicturePoint point, double depth) const {
    const Camera eye = camera();
    const Vec3 direction = eye.direction(static_cast<float>(point.x), static_cast<float>(point.y));
    return eye.position.as<double>() + depth / dot(direction, eye.forward) * direction.as<double>();
  }

  void keep_going() {
    constexpr double max_settling_steps = 600;
    const auto more =
        static_cast<std::int64_t>(std::ceil(std::min(settling_seconds / spec_.step, max_settling_steps)));
    total_steps_ = std::max(total_steps_, steps_ + more);
  }

  void finish_step() {
    const Observation& seen = dynamics_.state().observation;
    const Counts& counts = dynamics_.state().counts;
    history_.record(steps_, {time(), seen.kinetic, seen.gravitational, seen.elastic, seen.top_speed,
                             1.0 * counts.linear_iterations, 1.0 * counts.newton_iterations});
    diagnostics_.note(counts, time());
    dynamics_.clear_counts();
    recording_.keep(steps_, present());
    if (hold_) {
      keep_going();
    }
  }

  Queue& queue_;
  Scene scene_;
  ClothSpec spec_;
  MeshLayout layout_;
  Dynamics dynamics_;
  Display display_;
  Recording recording_;
  Outputs outputs_;
  Diagnostics diagnostics_;
  History history_;
  std::int64_t steps_ = 0;
  std::int64_t total_steps_;
  std::optional<std::size_t> reviewed_;
  std::optional<MouseDrag> hold_;
};

/// Below a few thousand vertices, the GPU mostly waits at grid barriers.
bool is_small(const Scene& scene) {
  return read_spec(scene).vertex_count() < 2500;
}

}  // namespace

const SimulationType& type() {
  static const Navigation navigation{.navigate = navigate, .fit = fit_view};
  static const BackendHints backend_hints{.is_small = is_small};
  static const FileSupport file_support{.result_files = result_files, .present = present};
  static const SimulationType cloth{
      .name = "cloth",
      .label = "Cloth",
      .rate_unit = "vertex-steps/s",
      .sections = sections(),
      .check = check,
      .footprint = footprint,
      .create = create_simulation<Cloth>,
      .navigation = &navigation,
      .backend_hints = &backend_hints,
      .file_support = &file_support,
      .design = &design(),
  };
  return cloth;
}

}  // namespace warpglass::cloth
