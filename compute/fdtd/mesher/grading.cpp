#include "compute/fdtd/mesher/grading.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

namespace warpglass::fdtd {

/// The sizing function: the largest cell at each position, with a bounded slope.
class Grading::Sizing {
 public:
  Sizing(std::vector<Limit> limits, double growth, double period)
      : limits_(std::move(limits)), growth_(growth) {
    std::sort(limits_.begin(), limits_.end());
    limits_.erase(std::unique(limits_.begin(), limits_.end()), limits_.end());
    for (std::size_t i = 0, count = limits_.size(); i < count && period > 0; ++i) {
      const Limit limit = limits_[i];
      limits_.push_back({limit.low - period, limit.high - period, limit.cell});
      limits_.push_back({limit.low + period, limit.high + period, limit.cell});
    }
  }

  double at(double position) const {
    double cell = std::numeric_limits<double>::infinity();
    for (const Limit& limit : limits_) {
      cell =
          std::min(cell, limit.cell + growth_ * std::max({limit.low - position, position - limit.high, 0.0}));
    }
    return cell;
  }

  /// Pairs of a position and the cells before it, ∫ dx / size. Bisection keeps a symmetric model's lines
  /// symmetric.
  std::vector<std::pair<double, double>> integrate(double low, double high) const {
    constexpr double steps_in_cell = 4;
    std::vector<std::pair<double, double>> table{{low, 0}};
    for (std::vector<double> ends{high}; !ends.empty();) {
      const auto [start, before] = table.back();
      const double middle = 0.5 * (start + ends.back());
      const double cells = (ends.back() - start) / at(middle);
      if (cells * steps_in_cell > 1) {
        ends.push_back(middle);
      } else {
        table.emplace_back(ends.back(), before + cells);
        ends.pop_back();
      }
    }
    return table;
  }

 private:
  std::vector<Limit> limits_;
  double growth_;
};

namespace {

/// Cells may be this much over their limits, where that saves one.
constexpr double slack = 1.03;

int whole_cells(double cells) {
  return std::max(1, static_cast<int>(std::ceil(cells / slack)));
}

}  // namespace

void Grading::limit(double low, double high, double cell) {
  if (low <= high_ && high >= low_) {
    limits_.push_back({std::max(low, low_), std::min(high, high_), cell});
  }
}

void Grading::anchor(double position, int priority) {
  if (position > low_ && position < high_) {
    anchors_.push_back({position, priority});
  }
}

double Grading::count_cells() const {
  double most = 1;
  for (const Limit& limit : limits_) {
    most = std::max(most, std::ceil((limit.high - limit.low) / limit.cell));
  }
  return most;
}

/// A line that would make a cell under half its size is left out, and its surface is resolved within the
/// cell.
std::vector<double> Grading::kept_anchors(const Sizing& sizing) const {
  std::vector<Anchor> anchors = anchors_;
  const double middle = 0.5 * (low_ + high_);
  std::ranges::stable_sort(anchors, {}, [&](const Anchor& each) {
    return std::pair{-each.priority, -std::abs(each.position - middle)};
  });
  std::set<double> kept{low_, high_};
  for (const auto [position, priority] : anchors) {
    const auto above = kept.lower_bound(position);
    const double room = std::min(*above - position, position - *std::prev(above));
    if (room > (priority >= essential ? 0.05 : 0.499) * sizing.at(position)) {
      kept.insert(position);
    }
  }
  return {kept.begin(), kept.end()};
}

std::vector<double> Grading::fill(const std::vector<double>& anchors, const Sizing& sizing) {
  std::vector<double> lines{anchors.front()};
  for (std::size_t i = 0; i + 1 < anchors.size(); ++i) {
    const auto table = sizing.integrate(anchors[i], anchors[i + 1]);
    const int count = whole_cells(table.back().second);
    for (int cell = 1; cell < count; ++cell) {
      const double target = table.back().second * cell / count;
      const auto after = std::ranges::upper_bound(table, target, {}, &std::pair<double, double>::second);
      const auto before = std::prev(after);
      lines.push_back(std::lerp(before->first, after->first,
                                (target - before->second) / (after->second - before->second)));
    }
    lines.push_back(anchors[i + 1]);
  }
  return lines;
}

std::vector<double> Grading::lines(bool periodic) const {
  constexpr int max_rounds = 6;
  const double period = periodic ? high_ - low_ : 0;
  const std::vector<double> anchors = kept_anchors(Sizing(limits_, growth_, period));

  // Rounding up to whole cells makes those of a short span smaller, and its neighbours must then grade from
  // them.
  const double steepest = std::max(1.6, 1.1 * std::exp(growth_));
  std::vector<Limit> limits = limits_;
  for (int round = 1;; ++round) {
    std::vector<double> lines = fill(anchors, Sizing(limits, growth_, period));
    const std::size_t before = limits.size();
    for (std::size_t i = 1; i + 1 < lines.size(); ++i) {
      const auto [small, large] = std::minmax({lines[i] - lines[i - 1], lines[i + 1] - lines[i]});
      if (large > steepest * small) {
        limits.push_back({lines[i], lines[i], slack * small});
      }
    }
    if (limits.size() == before || round == max_rounds) {
      return lines;
    }
  }
}

}  // namespace warpglass::fdtd
