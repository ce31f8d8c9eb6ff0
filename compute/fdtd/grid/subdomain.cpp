#include "compute/fdtd/grid/subdomain.hpp"

#include <fmt/format.h>

#include "compute/fdtd/solver/anisotropic_coupling.hpp"
#include "compute/fdtd/sources/wave_layout.hpp"

namespace warpglass::fdtd {
namespace {

/// Interpolating H at E's time reaches this many planes.
constexpr int thinnest_margin = 2;

}  // namespace

int Subdomain::max_ranks(const Grid& grid) {
  return std::max(1, grid.cells.x / (2 * thinnest_margin));
}

Subdomain::Subdomain(const FieldModel& model, const Queue& queue) {
  const Ranks& ranks = queue.ranks();
  const int planes = model.grid.cells.x;
  if (ranks.count() == 1) {
    return;
  }
  if (ranks.count() > max_ranks(model.grid)) {
    throw InputError(
        {}, "grid",
        fmt::format("{} cells along x divide among at most {} ranks", planes, max_ranks(model.grid)));
  }

  // Each step of a round costs two more planes of halo. The CPU gains from deeper sweeps.
  const int wanted_steps = queue.on_gpu() ? 2 : 4;
  const int creep = AnisotropicCoupling::bounds(model).volume() > 0 || needs_bloch_walls(model) ? 2 : 1;
  steps_in_round = std::min(wanted_steps, planes / ranks.count() / 2 / creep);
  margin = std::max(thinnest_margin, creep * steps_in_round);

  const int first = planes * ranks.index() / ranks.count();
  owned = {first, planes * (ranks.index() + 1) / ranks.count() - first, planes};
  held = owned.from(-margin, owned.count + 2 * margin);
}

}  // namespace warpglass::fdtd
