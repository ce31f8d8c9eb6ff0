#pragma once

#include "compute/fdtd/monitors/recorder.hpp"

namespace warpglass::fdtd {

/// One of a monitor's points whose history is kept.
struct Sentinel {
  int component;
  Vec3 place;
  std::size_t point;
};

struct SampleSentinels {
  Fields fields;
  const Sentinel* sentinels;
  bool total;
  float* row;

  WG_HOST_DEVICE void operator()(int i) const {
    row[i] = fields.at(sentinels[i].component, sentinels[i].place, total);
  }
};

/// The latest samples of some points. They gather on the back end, and are downloaded when they are asked
/// for.
class Sentinels {
 public:
  Sentinels() = default;
  Sentinels(Queue& queue, const std::vector<Sentinel>& points);

  const Buffer<Sentinel>& points() const { return points_; }
  void record(const Fields& fields, bool total);

  /// As [sample][point].
  std::span<const float> history();
  void clear();
  void serialize(StateArchive& archive);

 private:
  Queue* queue_ = nullptr;
  Buffer<Sentinel> points_;
  Buffer<float> pending_;
  std::size_t pending_values_ = 0;
  std::vector<float> history_;
};

}  // namespace warpglass::fdtd
