#include "compute/fdtd/solver/halo.hpp"

#include "compute/core/device/launch.hpp"

namespace warpglass::fdtd {
namespace {

using Spans = std::vector<std::span<float>>;

/// The state arrays of some planes of each block in turn.
Spans state_in(std::initializer_list<std::pair<const Block*, PlaneRange>> parts) {
  Spans all;
  for (const auto& [block, planes] : parts) {
    for (int plane = 0; plane < planes.count; ++plane) {
      const Spans own = block->state_of(planes.global(plane));
      all.insert(all.end(), own.begin(), own.end());
    }
  }
  return all;
}

std::size_t floats_in(const Spans& spans) {
  std::size_t floats = 0;
  for (const auto& span : spans) {
    floats += span.size();
  }
  return floats;
}

/// Spans of the same sizes, packed contiguously from `start`.
Spans packed(Spans spans, float* start) {
  for (auto& span : spans) {
    span = {std::exchange(start, start + span.size()), span.size()};
  }
  return spans;
}

MaterialGrid materials_in(const PlaneRange& planes, const MaterialGrid& held, const Grid& grid) {
  const auto start_of = [&](int plane) {
    return held.indices.begin() +
           static_cast<std::ptrdiff_t>(grid.index({held.planes.local(planes.first) + plane, 0, 0}));
  };
  return {.indices = {start_of(0), start_of(planes.count)}, .kinds = held.kinds, .planes = planes};
}

}  // namespace

Halo::Halo(const FieldModel& model, Queue& queue, const Subdomain& subdomain, Block& slab,
           const MaterialGrid& sampled, const Coefficients& coefficients,
           const std::array<PmlGrading, 3>& gradings)
    : queue_(queue), slab_(slab), steps_in_round_(subdomain.steps_in_round) {
  const int thickness = 3 * subdomain.margin;
  for (const int offset : {0, subdomain.held.count - thickness}) {
    ends_.emplace_back(model, queue,
                       materials_in(subdomain.held.from(offset, thickness), sampled, model.grid),
                       coefficients, gradings, StorageOptions{.method = GpuMethod::passes});
  }
  plan_copies(subdomain);
}

void Halo::plan_copies(const Subdomain& subdomain) {
  const auto between = [this](const Spans& from, const Spans& to) {
    std::vector<CopySpan> pieces;
    pieces.reserve(from.size());
    for (std::size_t i = 0; i < from.size(); ++i) {
      pieces.push_back({from[i].data(), to.at(i).data(), from[i].size()});
    }
    return Copies{Buffer<CopySpan>(queue_, pieces), static_cast<double>(floats_in(from))};
  };
  const Block* low = &ends_.front();
  const Block* high = &ends_.back();

  // The middle third of each end's copy stays valid through a round.
  const int margin = subdomain.margin;
  const std::pair down{low, low->planes().from(margin, margin)};
  const std::pair up{high, high->planes().from(margin, margin)};
  const std::pair below{&slab_, subdomain.held.from(0, margin)};
  const std::pair above{&slab_, subdomain.owned.from(subdomain.owned.count, margin)};
  exchange_.emplace(queue_, std::array{floats_in(state_in({down})), floats_in(state_in({up}))},
                    std::array{floats_in(state_in({below})), floats_in(state_in({above}))});
  const Spans sent = state_in({down, up});
  to_outbox_ = between(sent, packed(sent, exchange_->outbox()));
  for (int position = 0; position < 2; ++position) {
    to_ends_.at(position) = between(state_in({{&slab_, low->planes()}, {&slab_, high->planes()}}),
                                    state_in({{low, low->planes()}, {high, high->planes()}}));
    const Spans margins = state_in({below, above});
    from_inbox_.at(position) = between(packed(margins, exchange_->inbox()), margins);
    slab_.point_at_other_position();
  }
}

void Halo::copy(const Copies& copies) {
  launch(queue_, {"halo", 2 * sizeof(float) * copies.floats},
         {queue_.on_gpu() ? CopySpans::gpu_threads : 1, copies.pieces.count(), 32},
         CopySpans{copies.pieces.data()});
}

void Halo::take_round(int steps, const float* drives, int row) {
  copy(to_ends_.at(slab_.position()));
  for (Block& end : ends_) {
    end.advance(steps, drives, row);
  }
  copy(to_outbox_);
  exchange_->pass_during([&] { slab_.advance(steps, drives, row); });
  copy(from_inbox_.at(slab_.position()));
}

void Halo::advance(int steps, const float* drives) {
  for (int done = 0; done < steps; done += steps_in_round_) {
    take_round(std::min(steps_in_round_, steps - done), drives, done);
  }
}

}  // namespace warpglass::fdtd
