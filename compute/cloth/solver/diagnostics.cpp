#include "compute/cloth/solver/diagnostics.hpp"

#include <fmt/format.h>

#include "compute/core/text.hpp"

namespace warpglass::cloth {
namespace {

Entry entry_of_part(const Scene& scene, std::size_t part) {
  const std::size_t bodies = scene.count("body");
  return part < bodies ? scene.entry("body", part) : scene.entry("collider", part - bodies);
}

std::string name_of_face(const Scene& scene, const MeshLayout& layout, int face) {
  const int part = layout.part_of(layout.faces[face]);
  const BodyMesh& mesh = *layout.sources[part].mesh;
  const std::string owner = entry_of_part(scene, part).path();
  return layout.parts[part].is_collider
             ? owner
             : fmt::format("{} of {}", mesh.given.name_of(mesh.face_elements[layout.face_sources[face]]),
                           owner);
}

Diagnostic intersection_diagnostic(const Scene& scene, const MeshLayout& layout,
                                   const InitialIntersection& intersection) {
  const auto [a, b, c] = layout.faces[intersection.first].corners;
  const Vec3d place = (layout.start[a] + layout.start[b] + layout.start[c]) / 3;
  return entry_of_part(scene, layout.part_of(layout.faces[intersection.first]))
      .diagnostic(
          "shape",
          fmt::format("the start intersects near {:.4g}, {:.4g}, {:.4g} m, where {} touches or crosses {}. "
                      "Such faces ({} or more) pass through each other; leave a gap",
                      place.x, place.y, place.z, name_of_face(scene, layout, intersection.first),
                      name_of_face(scene, layout, intersection.second), intersection.faces + 1));
}

}  // namespace

Diagnostics::Diagnostics(const Scene& scene, const MeshLayout& layout,
                         std::optional<InitialIntersection> intersection) {
  for (const Diagnostic& warning : layout.warnings) {
    from_the_start_.push_back(warning.text());
  }
  if (intersection) {
    from_the_start_.push_back(intersection_diagnostic(scene, layout, *intersection).text());
  }
}

void Diagnostics::note(const Counts& counts, double time) {
  for (const auto& [record, more] : {std::pair{&unconverged_, counts.unconverged},
                                     {&truncated_substeps_, counts.truncated_substeps},
                                     {&capped_solves_, counts.capped_solves}}) {
    *record = {record->count + more, record->count == 0 ? time : record->first_time};
  }
  worst_residual_ratio_ = std::max(worst_residual_ratio_, counts.worst_residual_ratio);
}

void Diagnostics::clear() {
  unconverged_ = truncated_substeps_ = capped_solves_ = {};
  worst_residual_ratio_ = 0;
}

std::vector<std::string> Diagnostics::warnings() const {
  std::vector<std::string> all = from_the_start_;
  if (unconverged_.count > 0) {
    all.push_back(fmt::format(
        "Some substeps stopped short of solver.tolerance: {}, from t = {:.4g} s, by a factor of up to {}. "
        "Raise solver.substeps, solver.max_newton_iterations or solver.max_iterations.",
        unconverged_.count, unconverged_.first_time, factor_text(worst_residual_ratio_)));
  }
  if (truncated_substeps_.count > 0) {
    all.push_back(
        fmt::format("Some substeps were cut short so that nothing intersects, which slows the motion: {}, "
                    "from t = {:.4g} s. "
                    "Raise solver.substeps or solver.max_newton_iterations.",
                    truncated_substeps_.count, truncated_substeps_.first_time));
  }
  if (capped_solves_.count > 0) {
    all.push_back(
        fmt::format("Some linear solves stopped short at solver.max_iterations: {}, from t = {:.4g} s.",
                    capped_solves_.count, capped_solves_.first_time));
  }
  return all;
}

void throw_if_failed(const SolverState& state, double time) {
  // A speed that only a diverged solve reaches.
  constexpr float absurd_speed = 1e7F;
  constexpr int max_jammed_substeps = 10;
  const Observation& seen = state.observation;
  if (state.has_diverged || !std::isfinite(seen.kinetic + seen.gravitational + seen.elastic) ||
      seen.top_speed > absurd_speed) {
    throw RunError(
        fmt::format("The run diverged at t = {:.4g} s. Raise solver.substeps, or lower the forces.", time));
  }
  if (state.jammed >= max_jammed_substeps) {
    throw RunError(fmt::format(
        "The run is jammed at t = {:.4g} s: it cannot go on without an intersection. A moving pin or "
        "collider may be forcing a body through something. If not, raise solver.substeps.",
        time));
  }
}

}  // namespace warpglass::cloth
