#pragma once

#include <span>
#include <vector>

#include "compute/core/device/buffer.hpp"
#include "compute/core/state_archive.hpp"
#include "compute/fdtd/solver/solver.hpp"

namespace warpglass::fdtd {

/// One stored value of the stepped grid, and its weight in a sum.
struct ChannelTerm {
  int component;
  Vec3i node;
  float weight;
};

/// Sums a few terms in one x plane, which a single rank owns.
struct SumTermGroups {
  Fields fields;
  const ChannelTerm* terms;
  const int* firsts;
  float* sums;
  WG_HOST_DEVICE void operator()(int group) const {
    float sum = 0;
    for (int i = firsts[group]; i < firsts[group + 1] && fields.owned.has(terms[i].node.x); ++i) {
      sum += terms[i].weight * fields.stored(terms[i].component, terms[i].node);
    }
    sums[group] = sum;
  }
};

struct SumChannels {
  const float* groups;
  const int* firsts;
  float* row;
  WG_HOST_DEVICE void operator()(int channel) const {
    float sum = 0;
    for (int i = firsts[channel]; i < firsts[channel + 1]; ++i) {
      sum += groups[i];
    }
    row[channel] = sum;
  }
};

/// Records weighted sums of the fields, such as a port's voltage. H is half a time step before E.
class ChannelSampler {
 public:
  ChannelSampler(Queue& queue, std::vector<std::vector<ChannelTerm>> channels);

  int channels() const { return first_groups_.count() - 1; }
  void record(const Fields& fields);
  /// As [sample][channel].
  std::span<const float> history();
  void clear();
  void serialize(StateArchive& archive);

 private:
  Queue& queue_;
  Buffer<ChannelTerm> terms_;
  Buffer<int> first_terms_;
  Buffer<int> first_groups_;
  Buffer<float> groups_;
  Buffer<float> pending_;
  std::size_t pending_values_ = 0;
  std::vector<float> history_;
};

}  // namespace warpglass::fdtd
