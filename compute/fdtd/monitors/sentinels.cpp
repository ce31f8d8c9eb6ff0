#include "compute/fdtd/monitors/sentinels.hpp"

#include "compute/core/device/launch.hpp"

namespace warpglass::fdtd {
namespace {

constexpr std::size_t max_pending_samples = 512;
constexpr std::size_t max_samples = 16'384;

}  // namespace

Sentinels::Sentinels(Queue& queue, const std::vector<Sentinel>& points)
    : queue_(&queue), points_(queue, points), pending_(queue, max_pending_samples * points.size()) {}

void Sentinels::record(const Fields& fields, bool total) {
  if (pending_values_ == pending_.size()) {
    history();
  }
  launch(*queue_, sampling("monitors", points_.count()), {points_.count()},
         SampleSentinels{fields, points_.data(), total, pending_.data() + pending_values_});
  pending_values_ += points_.size();
}

std::span<const float> Sentinels::history() {
  pending_.merge(pending_values_);
  const std::vector<float> fresh = pending_.download(0, std::exchange(pending_values_, 0));
  history_.insert(history_.end(), fresh.begin(), fresh.end());
  const auto kept = static_cast<std::ptrdiff_t>(std::min(history_.size(), max_samples * points_.size()));
  if (std::ssize(history_) > 2 * kept) {
    history_.erase(history_.begin(), history_.end() - kept);
  }
  return std::span(history_).last(kept);
}

void Sentinels::clear() {
  pending_values_ = 0;
  history_.clear();
}

void Sentinels::serialize(StateArchive& archive) {
  history();
  archive.list(history_);
}

}  // namespace warpglass::fdtd
