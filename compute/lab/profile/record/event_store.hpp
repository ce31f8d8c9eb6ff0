#pragma once

#include <map>
#include <vector>

#include "compute/recorder/records.hpp"

namespace warpglass::lab::profiler {

/// A record, with the index of the process that sent it.
template <class Record>
struct FromProcess : Record {
  int process = 0;
};

/// Holds a run's events in bounded memory. They arrive in blocks. When there are too many, it keeps every
/// second block, then every fourth, and so on, and always the last two.
class EventStore {
 public:
  struct Block {
    std::vector<FromProcess<recorder::Call>> calls;
    std::vector<FromProcess<recorder::Work>> work;  ///< Those calls' work, even if it arrived later.
    std::vector<FromProcess<recorder::Sample>> samples;
  };

  static constexpr std::size_t block_events = 1 << 16;
  static constexpr std::size_t max_blocks = 16;

  void add(int process, const recorder::Call& call);
  void add(int process, const recorder::Work& work);
  void add(int process, const recorder::Sample& sample);

  /// The blocks that are kept, by their numbers.
  std::map<int, Block>& blocks() { return blocks_; }
  double calls_left_out() const { return calls_left_out_; }

 private:
  Block& open_block();

  std::map<int, Block> blocks_{{0, {}}};
  std::size_t events_ = 0;
  int stride_ = 1;
  double calls_left_out_ = 0;

  /// Each block's number, by a process and its first correlation ID there.
  std::map<std::pair<int, std::uint32_t>, int> block_starts_;
  std::map<int, int> last_blocks_;  ///< By process.
};

}  // namespace warpglass::lab::profiler
