#include "compute/cloth/solver/diagnostics.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compute/core/text.hpp"

namespace warpglass::cloth {

Diagnostics::Diagnostics(const MeshLayout& layout) {
  for (const Diagnostic& warning : layout.warnings) {
    from_the_start_.push_back(warning.text());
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

void throw_if_failed(const ClothSpec& spec, const SolverState& state, double time) {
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
    const bool is_driven =
        !spec.motions.empty() || std::ranges::any_of(spec.obstacles, [](const ColliderSpec& obstacle) {
          return obstacle.playback.samples > 0;
        });
    throw RunError(fmt::format(
        "The run is jammed at t = {:.4g} s: it cannot go on without an intersection. {}", time,
        is_driven ? "A moving pin or collider may be forcing a body through something. If not, raise "
                    "solver.substeps."
                  : "Raise solver.substeps or, if seams must pass through something, move their panels."));
  }
}

}  // namespace warpglass::cloth
