#include "compute/lab/profile/record/event_store.hpp"

namespace warpglass::lab::profiler {

EventStore::Block& EventStore::open_block() {
  if (++events_ % block_events == 0) {
    const int number = blocks_.rbegin()->first + 1;
    blocks_[number];
    stride_ *= number / stride_ + 2 > static_cast<int>(max_blocks) ? 2 : 1;
    std::erase_if(blocks_, [&](const auto& entry) {
      const bool is_dropped = entry.first % stride_ != 0 && entry.first < number - 1;
      calls_left_out_ += is_dropped ? static_cast<double>(entry.second.calls.size()) : 0;
      return is_dropped;
    });
  }
  return blocks_.rbegin()->second;
}

void EventStore::add(int process, const recorder::Call& call) {
  open_block().calls.push_back({call, process});
  const int number = blocks_.rbegin()->first;
  if (const auto [last, is_first] = last_blocks_.try_emplace(process, number);
      is_first || last->second != number) {
    last->second = number;
    block_starts_[{process, call.correlation}] = number;
  }
}

void EventStore::add(int process, const recorder::Work& work) {
  Block* block = &open_block();
  const auto next = block_starts_.upper_bound({process, work.correlation});
  if (next != block_starts_.begin() && std::prev(next)->first.first == process) {
    const auto kept = blocks_.find(std::prev(next)->second);
    block = kept != blocks_.end() ? &kept->second : nullptr;
  }
  if (block != nullptr) {
    block->work.push_back({work, process});
  }
}

void EventStore::add(int process, const recorder::Sample& sample) {
  open_block().samples.push_back({sample, process});
}

}  // namespace warpglass::lab::profiler
