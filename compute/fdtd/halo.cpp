#include "compute/fdtd/halo.hpp"

#include "compute/core/launch.hpp"

namespace warpglass::fdtd {
namespace {

using Spans = std::vector<std::span<float>>;

/// Of each block in turn.
Spans state_in(std::initializer_list<std::pair<const Block*, Planes>> parts) {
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

/// Spans of the same sizes, end to end.
Spans packed(Spans spans, float* start) {
  for (auto& span : spans) {
    span = {std::exchange(start, start + span.size()), span.size()};
  }
  return spans;
}

MaterialGrid materials_in(const Planes& planes, const MaterialGrid& held, const Grid& grid) {
  const auto start_of = [&](int plane) {
    return held.indices.begin() +
           static_cast<std::ptrdiff_t>(grid.index({held.planes.local(planes.first) + plane, 0, 0}));
  };
  return {.indices = {start_of(0), start_of(planes.count)}, .kinds = held.kinds, .planes = planes};
}

}  // namespace

Halo::Halo(const Model& model, Queue& queue, const Division& division, Block& slab,
           const MaterialGrid& sampled, const Coefficients& coefficients,
           const std::array<Grading, 3>& gradings)
    : queue_(queue),
      courier_(Queue::create(queue.backend())),
      slab_(slab),
      steps_in_round_(division.steps_in_round) {
  courier_->set_timing(Queue::Timing::off);
  const int thickness = 3 * division.margin;
  for (const int offset : {0, division.held.count - thickness}) {
    ends_.emplace_back(model, queue, materials_in(division.held.from(offset, thickness), sampled, model.grid),
                       coefficients, gradings, StorageOptions{.method = Method::passes});
  }
  plan_copies(division);
}

void Halo::plan_copies(const Division& division) {
  const auto between = [this](const Spans& from, const Spans& to) {
    std::vector<Piece> pieces;
    pieces.reserve(from.size());
    for (std::size_t i = 0; i < from.size(); ++i) {
      pieces.push_back({from[i].data(), to.at(i).data(), from[i].size()});
    }
    return Copies{Buffer<Piece>(queue_, pieces), static_cast<double>(floats_in(from))};
  };
  const Block* low = &ends_.front();
  const Block* high = &ends_.back();
  to_ends_ = between(state_in({{&slab_, low->planes()}, {&slab_, high->planes()}}),
                     state_in({{low, low->planes()}, {high, high->planes()}}));

  // The middle third of each end stays right through a round.
  const int margin = division.margin;
  const std::pair down{low, low->planes().from(margin, margin)};
  const Spans sent = state_in({down, {high, high->planes().from(margin, margin)}});
  floats_down_ = floats_in(state_in({down}));
  outbox_ = Buffer<float>(queue_, floats_in(sent));
  to_outbox_ = between(sent, packed(sent, outbox_.data()));

  const std::pair below{&slab_, division.held.from(0, margin)};
  const Spans margins = state_in({below, {&slab_, division.owned.from(division.owned.count, margin)}});
  floats_from_below_ = floats_in(state_in({below}));
  inbox_ = Buffer<float>(queue_, floats_in(margins));
  from_inbox_ = between(packed(margins, inbox_.data()), margins);
  courier_->staging(sizeof(float) * (outbox_.size() + inbox_.size()));
}

void Halo::copy(const Copies& copies, std::ptrdiff_t from_shift, std::ptrdiff_t to_shift) {
  launch(queue_, {"halo", 2 * sizeof(float) * copies.floats},
         {queue_.on_gpu() ? CopyPieces::gpu_threads : 1, copies.pieces.count(), 32},
         CopyPieces{copies.pieces.data(), from_shift, to_shift});
}

void Halo::post(const float* outgoing, float* incoming) {
  constexpr int downward = 0;
  constexpr int upward = 1;
  Ranks& ranks = queue_.ranks();
  const int below = (ranks.index() + ranks.count() - 1) % ranks.count();
  const int above = (ranks.index() + 1) % ranks.count();
  const std::span in(incoming, inbox_.size());
  const std::span out(outgoing, outbox_.size());
  ranks.receive(below, upward, std::as_writable_bytes(in.first(floats_from_below_)));
  ranks.receive(above, downward, std::as_writable_bytes(in.subspan(floats_from_below_)));
  ranks.send(below, downward, std::as_bytes(out.first(floats_down_)));
  ranks.send(above, upward, std::as_bytes(out.subspan(floats_down_)));
}

void Halo::take_round(int steps, const float* drives, int row) {
  copy(to_ends_, slab_.shift(), 0);
  for (Block& end : ends_) {
    end.advance(steps, drives, row);
  }
  copy(to_outbox_, 0, 0);
  queue_.wait();

  const std::size_t bytes_out = sizeof(float) * outbox_.size();
  const std::size_t bytes_in = sizeof(float) * inbox_.size();
  const Stage exchange{
      .name = "exchange", .bytes = static_cast<double>(bytes_out + bytes_in), .crosses_bus = queue_.on_gpu()};
  if (queue_.on_gpu()) {
    slab_.advance(steps, drives, row);  // this only launches
    const auto scope = queue_.measure_on_host(exchange);
    auto* const pinned = static_cast<float*>(courier_->staging(bytes_out + bytes_in));
    courier_->download(pinned, outbox_.data(), bytes_out);
    post(pinned, pinned + outbox_.size());
    queue_.ranks().wait();
    courier_->upload(inbox_.data(), pinned + outbox_.size(), bytes_in);
    courier_->wait();
  } else {
    post(outbox_.data(), inbox_.data());
    slab_.advance(steps, drives, row);
    const auto scope = queue_.measure_on_host(exchange);
    queue_.ranks().wait();
  }
  copy(from_inbox_, 0, slab_.shift());
}

void Halo::advance(int steps, const float* drives) {
  for (int done = 0; done < steps; done += steps_in_round_) {
    take_round(std::min(steps_in_round_, steps - done), drives, done);
  }
}

}  // namespace warpglass::fdtd
