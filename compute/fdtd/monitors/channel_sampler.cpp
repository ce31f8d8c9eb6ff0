#include "compute/fdtd/monitors/channel_sampler.hpp"

#include <algorithm>
#include <utility>

#include "compute/core/device/launch.hpp"

namespace warpglass::fdtd {

ChannelSampler::ChannelSampler(Queue& queue, std::vector<std::vector<ChannelTerm>> channels) : queue_(queue) {
  constexpr int terms_in_group = 32;
  constexpr std::size_t max_pending_rows = 512;
  std::vector<ChannelTerm> terms;
  std::vector<int> first_terms;
  std::vector<int> first_groups;
  for (std::vector<ChannelTerm>& channel : channels) {
    first_groups.push_back(static_cast<int>(first_terms.size()));
    std::ranges::stable_sort(channel, {}, [](const ChannelTerm& term) { return term.node.x; });
    for (const ChannelTerm& term : channel) {
      if (&term == channel.data() || term.node.x != terms.back().node.x ||
          std::ssize(terms) - first_terms.back() == terms_in_group) {
        first_terms.push_back(static_cast<int>(terms.size()));
      }
      terms.push_back(term);
    }
  }
  first_groups.push_back(static_cast<int>(first_terms.size()));
  groups_ = Buffer<float>(queue, first_terms.size());
  first_terms.push_back(static_cast<int>(terms.size()));
  terms_ = Buffer<ChannelTerm>(queue, terms);
  first_terms_ = Buffer<int>(queue, first_terms);
  first_groups_ = Buffer<int>(queue, first_groups);
  pending_ = Buffer<float>(queue, max_pending_rows * channels.size());
}

void ChannelSampler::record(const Fields& fields) {
  if (pending_values_ == pending_.size()) {
    history();
  }
  launch(queue_,
         {"monitors", (sizeof(ChannelTerm) + sizeof(float)) * static_cast<double>(terms_.size()),
          2.0 * terms_.count()},
         {groups_.count(), 1, 256},
         SumTermGroups{fields, terms_.data(), first_terms_.data(), groups_.data()});
  groups_.merge();
  launch(queue_, {"monitors", sizeof(float) * static_cast<double>(groups_.size()), 1.0 * groups_.count()},
         {channels()}, SumChannels{groups_.data(), first_groups_.data(), pending_.data() + pending_values_});
  pending_values_ += channels();
}

std::span<const float> ChannelSampler::history() {
  const std::vector<float> fresh = pending_.download(0, std::exchange(pending_values_, 0));
  history_.insert(history_.end(), fresh.begin(), fresh.end());
  return history_;
}

void ChannelSampler::clear() {
  pending_values_ = 0;
  history_.clear();
}

void ChannelSampler::serialize(StateArchive& archive) {
  history();
  archive.list(history_);
}

}  // namespace warpglass::fdtd
