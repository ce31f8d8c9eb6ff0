#pragma once

#include <vector>

namespace warpglass::fdtd {

/// Chooses the grid lines along one axis, from the positions that want a line and the sizes that cells may
/// have.
class Grading {
 public:
  /// Cells may grow by `growth` times the distance from a smaller one.
  Grading(double low, double high, double growth) : low_(low), high_(high), growth_(growth) {}

  /// Limits the cells from `low` to `high`, which may be one position.
  void limit(double low, double high, double cell);

  /// Asks for a line. Of two that would make a sliver, the higher priority stays. An `essential` one always
  /// does.
  void anchor(double position, int priority);
  static constexpr int essential = 100;

  /// About how many cells there will be. It is quick however many that is.
  double count_cells() const;

  /// With `periodic`, the cells also grade smoothly from one end to the other.
  std::vector<double> lines(bool periodic) const;

 private:
  struct Limit {
    double low;
    double high;
    double cell;

    auto operator<=>(const Limit&) const = default;
  };

  struct Anchor {
    double position;
    int priority;
  };

  class Sizing;

  std::vector<double> kept_anchors(const Sizing& sizing) const;
  static std::vector<double> fill(const std::vector<double>& anchors, const Sizing& sizing);

  double low_;
  double high_;
  double growth_;
  std::vector<Limit> limits_;
  std::vector<Anchor> anchors_;
};

}  // namespace warpglass::fdtd
