#include "compute/core/distributed/ring_exchange.hpp"

#include <cstdlib>

#include "compute/core/distributed/peer_memory.hpp"

namespace warpglass {
namespace {

constexpr std::array<std::byte, 1> go_ahead{};

bool may_share_memory() {
  const char* setting = std::getenv("WARPGLASS_GPU_TO_GPU");
  return setting == nullptr || std::string_view(setting) != "0";
}

}  // namespace

RingExchange::RingExchange(Queue& queue, Counts sent, Counts received)
    : queue_(queue),
      copy_queue_(Queue::create(queue.backend())),
      floats_sent_(sent[0] + sent[1]),
      inbox_(queue, received[0] + received[1]) {
  copy_queue_->set_timing(Queue::Timing::off);
  const Ranks& ranks = queue.ranks();
  links_ = {Link{(ranks.index() + ranks.count() - 1) % ranks.count(), 0, sent[0], 0, received[0]},
            Link{(ranks.index() + 1) % ranks.count(), sent[0], sent[1], received[0], received[1]}};
  if (queue.on_gpu()) {
    share_outboxes();
    copy_queue_->staging(sizeof(float) * (floats_sent_ + inbox_.size()));
  }
  if (outbox_ == nullptr) {
    private_outbox_ = Buffer<float>(queue, floats_sent_);
    outbox_ = private_outbox_.data();
  }
}

void RingExchange::share_outboxes() {
  Ranks& ranks = queue_.ranks();
  const std::vector<int> machines = ranks.all_gather(ranks.machine());
  const auto is_near = [&](const Link& link) { return machines[link.rank] == ranks.machine(); };

  struct Offer {
    bool is_made = false;
    IpcHandle ipc_handle{};
    std::size_t upper_part = 0;
  } mine;
  if (may_share_memory() && (is_near(links_[0]) || is_near(links_[1]))) {
    if (const auto lent = allocate_ipc_memory(sizeof(float) * floats_sent_)) {
      outbox_ = static_cast<float*>(lent->data);
      mine = {true, lent->ipc_handle, links_[1].sent_from};
    }
  }
  const std::vector<Offer> offers = ranks.all_gather(mine);
  const auto outbox_of = [&](const Link& link) {
    const Offer& offer = offers[link.rank];
    return static_cast<const float*>(offer.is_made && is_near(link) ? open_ipc_memory(offer.ipc_handle)
                                                                    : nullptr);
  };
  const float* below = outbox_of(links_[0]);
  links_[0].source = below == nullptr ? nullptr : below + offers[links_[0].rank].upper_part;
  links_[1].source = links_[1].rank == links_[0].rank ? below : outbox_of(links_[1]);

  const auto reads = ranks.all_gather(std::array{links_[0].source != nullptr, links_[1].source != nullptr});
  links_[0].is_read_in_place = reads[links_[0].rank][1];
  links_[1].is_read_in_place = reads[links_[1].rank][0];
}

/// Where a neighbour reads by CUDA IPC, the message only says that the data is ready.
void RingExchange::post(const float* outgoing, float* incoming) {
  for (const int side : {0, 1}) {
    Link& link = links_.at(side);
    queue_.ranks().receive(link.rank, 1 - side,
                           link.source != nullptr ? std::span(&link.signal, 1)
                                                  : std::as_writable_bytes(std::span(
                                                        incoming + link.received_at, link.received)));
    queue_.ranks().send(link.rank, side,
                        link.is_read_in_place
                            ? std::span<const std::byte>(go_ahead)
                            : std::as_bytes(std::span(outgoing + link.sent_from, link.sent)));
  }
}

void RingExchange::pass_between_gpus() {
  auto* const outgoing = static_cast<float*>(copy_queue_->staging(0));
  float* const incoming = outgoing + floats_sent_;
  for (const Link& link : links_) {
    if (!link.is_read_in_place) {
      copy_queue_->download(outgoing + link.sent_from, outbox_ + link.sent_from, sizeof(float) * link.sent);
    }
  }
  post(outgoing, incoming);
  queue_.ranks().wait();
  for (const Link& link : links_) {
    copy_queue_->copy("exchange", inbox_.data() + link.received_at,
                      link.source != nullptr ? link.source : incoming + link.received_at,
                      sizeof(float) * link.received);
  }

  // An outbox must not be filled again until its readers are done.
  for (const int side : {0, 1}) {
    Link& link = links_.at(side);
    if (link.source != nullptr) {
      queue_.ranks().send(link.rank, side, go_ahead);
    }
    if (link.is_read_in_place) {
      queue_.ranks().receive(link.rank, 1 - side, std::span(&link.signal, 1));
    }
  }
  queue_.ranks().wait();
}

void RingExchange::pass_during(const std::function<void()>& work) {
  const Stage stage{
      .name = "exchange",
      .bytes = static_cast<double>(sizeof(float) * (floats_sent_ + inbox_.size())),
      .crosses_bus = queue_.on_gpu() && (links_[0].source == nullptr || links_[1].source == nullptr)};
  queue_.wait();
  if (queue_.on_gpu()) {
    work();  // asynchronous: it only enqueues kernels
    const auto scope = queue_.measure_on_host(stage);
    pass_between_gpus();
  } else {
    post(outbox_, inbox_.data());
    work();
    const auto scope = queue_.measure_on_host(stage);
    queue_.ranks().wait();
  }
}

}  // namespace warpglass
