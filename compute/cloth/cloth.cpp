#include "compute/cloth/cloth.hpp"

#include <fmt/format.h>

#include "compute/cloth/dynamics.hpp"
#include "compute/cloth/history.hpp"
#include "compute/cloth/outputs.hpp"
#include "compute/cloth/parameters.hpp"
#include "compute/cloth/troubles.hpp"
#include "compute/core/capabilities/backend_hints.hpp"
#include "compute/core/capabilities/file_support.hpp"
#include "compute/core/capabilities/interaction.hpp"
#include "compute/core/capabilities/navigation.hpp"
#include "compute/core/capabilities/playback.hpp"
#include "compute/core/text.hpp"

namespace warpglass::cloth {
namespace {

constexpr double slice_seconds = 0.03;

/// A run goes on at least this long after the mouse last touched it, in simulated seconds.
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
        plan_(read_plan(scene)),
        layout_(lay_out(plan_, scene)),
        dynamics_(plan_, layout_, queue),
        display_(plan_, layout_, dynamics_.world(), queue),
        recording_(plan_, dynamics_.world(), queue),
        outputs_(layout_, display_, recording_, queue),
        troubles_(scene, layout_, dynamics_.tangle()),
        history_(plan_.steps),
        total_steps_(plan_.steps) {
    finish_step();
  }

  void advance(std::int64_t /*most_steps*/) override {
    reviewed_.reset();
    const std::int64_t last = (steps_ + 1) * dynamics_.substeps();
    dynamics_.run(last, slice_seconds);
    const Course& course = dynamics_.course();
    throw_if_failed(course, time());
    if (course.substeps == last && course.phase == Phase::predict) {
      ++steps_;
      finish_step();
    }
  }

  Progress progress() const override {
    // A step is not over until it has been observed.
    const auto done = std::min<std::int64_t>(dynamics_.course().substeps - steps_ * dynamics_.substeps(),
                                             dynamics_.substeps() - 1);
    const double part = static_cast<double>(done) / dynamics_.substeps();
    return {steps_, total_steps_, part, (static_cast<double>(steps_) + part) * layout_.vertices};
  }

  void rewind() override {
    dynamics_.rewind();
    history_.clear();
    recording_.clear();
    troubles_.clear();
    reviewed_.reset();
    hold_.reset();
    steps_ = 0;
    total_steps_ = plan_.steps;
    finish_step();
  }

  void apply(const Scene& scene) override {
    scene_ = scene;
    dynamics_.apply(read_plan(scene).settings);
  }

  double pace() const override { return scene_.entry("view").flag("real_time") ? 1 / plan_.step : 0; }
  FrameLayout layout() const override { return {1280, 720, display_.topology()}; }

  FrameNotes draw(const FrameTarget& target) override {
    FrameNotes notes = display_.draw(shown(), scene_.entry("view"), target.vertices);
    const double shown_time =
        reviewed_ ? plan_.step * static_cast<double>(recording_.step_of(*reviewed_)) : time();
    notes.caption = fmt::format("t = {:.3f} s, {} vertices", shown_time, layout_.vertices);
    if (!plan_.settings.is_implicit()) {
      notes.caption += fmt::format(", stable step {}, {} substeps", with_prefix(dynamics_.stable_step(), "s"),
                                   dynamics_.substeps());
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
    }
    return node.has_value();
  }

  void drag_to(PicturePoint point) override {
    if (hold_) {
      if (hold_->motion == pinned_by_hand) {
        dynamics_.set_motion(hold_->node, moves_freely);
      }
      dynamics_.tug(hold_->node, place_under(point, hold_->depth) + hold_->offset);
      keep_going();
    }
  }

  void release(bool is_click) override {
    if (!hold_) {
      return;
    }
    // A click pins or frees. A vertex that was pinned by hand and then dragged is pinned where it has got to.
    const bool was_pinned = hold_->motion != moves_freely;
    if (is_click || hold_->motion == pinned_by_hand) {
      dynamics_.set_motion(hold_->node, is_click && was_pinned ? moves_freely : pinned_by_hand);
    }
    dynamics_.tug(-1, {});
    hold_.reset();
    keep_going();
  }

  void review(std::int64_t step) override {
    reviewed_ = step < steps_ ? std::optional(recording_.frame_near(step)) : std::nullopt;
  }

  std::vector<StreamedResult> animation(const std::string& format, const std::string& stem) override {
    return outputs_.animation(format, stem, plan_.step);
  }

  std::vector<std::string> plot_titles() const override { return History::plot_titles(); }
  Plot plot(std::size_t index) override { return history_.plot(index); }

  Results results() override {
    Results results;
    outputs_.add_datasets(present(), results);
    history_.add_results(results);
    results.attributes.push_back({"/history", "substeps", std::int64_t{dynamics_.substeps()}});
    if (!plan_.settings.is_implicit()) {
      results.attributes.push_back({"/history", "stable_step", dynamics_.stable_step()});
    }
    for (const std::string& format : output_formats(scene_)) {
      const std::vector<StreamedResult> files = animation(format, "mesh");
      results.streams.insert(results.streams.end(), files.begin(), files.end());
    }
    return results;
  }

  std::vector<ArrayView> arrays() override { return outputs_.arrays(present()); }

  std::vector<std::string> warnings() const override { return troubles_.warnings(); }

 private:
  /// The mouse's. It moves the node in a plane that faces the camera.
  struct Hold {
    int node;
    double depth;
    Vec3d offset;
    int motion;  ///< The node's, when it was taken.
  };

  template <class T>
  T read(const T* item) const {
    T value;
    queue_.download(&value, item, sizeof(T));
    return value;
  }

  double time() const {
    return static_cast<double>(dynamics_.course().substeps) * dynamics_.world().settings.substep;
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
    constexpr double most_more_steps = 600;
    const auto more =
        static_cast<std::int64_t>(std::ceil(std::min(settling_seconds / plan_.step, most_more_steps)));
    total_steps_ = std::max(total_steps_, steps_ + more);
  }

  void finish_step() {
    const Observation& seen = dynamics_.course().observation;
    const Counts& counts = dynamics_.course().counts;
    history_.record(steps_, {time(), seen.kinetic, seen.gravitational, seen.elastic, seen.top_speed,
                             1.0 * counts.linear_iterations, 1.0 * counts.newton_iterations});
    troubles_.note(counts, time());
    dynamics_.clear_counts();
    recording_.keep(steps_, present());
    if (hold_) {
      keep_going();
    }
  }

  Queue& queue_;
  Scene scene_;
  Plan plan_;
  Layout layout_;
  Dynamics dynamics_;
  Display display_;
  Recording recording_;
  Outputs outputs_;
  Troubles troubles_;
  History history_;
  std::int64_t steps_ = 0;
  std::int64_t total_steps_;
  std::optional<std::size_t> reviewed_;
  std::optional<Hold> hold_;
};

/// Below a few thousand vertices, the GPU mostly waits on its barriers.
bool is_small(const Scene& scene) {
  return read_plan(scene).vertex_count() < 2500;
}

}  // namespace

const SimulationType& type() {
  static const Navigation navigation{navigate};
  static const BackendHints backend_hints{.is_small = is_small};
  static const FileSupport file_support{.result_files = result_files};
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
  };
  return cloth;
}

}  // namespace warpglass::cloth
