#pragma once

#include <string>
#include <vector>

#include "compute/core/scene/scene.hpp"

namespace warpglass::sweep {

inline constexpr std::size_t max_runs = 10'000;

/// One parameter, and the values that it takes.
struct Axis {
  std::string key;
  std::string label;                ///< The plot's axis label.
  std::vector<std::string> values;  ///< The values, as `--set` takes them.
  std::vector<double> positions;    ///< Each value's coordinate on a plot.
  std::vector<double> steps;        ///< Proportional to the discretization step, if the parameter sets one.
};

/// The values of "A,B,C", "FROM:TO", "FROM:TO:COUNT" or "FROM:TO:COUNT:log". Throws InputError.
std::vector<std::string> parse_values(const std::string& key, std::string_view text, bool whole_numbers);

/// Every combination of some parameters' values. The first varies fastest.
class Plan {
 public:
  /// Each text is "KEY=VALUES". Throws InputError if one is wrong, or there would be too many runs.
  Plan(const Scene& base, const std::vector<std::string>& texts);

  const Scene& base() const { return base_; }
  const std::vector<Axis>& axes() const { return axes_; }
  std::size_t size() const { return stride(axes_.size()); }

  /// The difference in run index between neighbours along an axis.
  std::size_t stride(std::size_t axis) const;
  std::size_t index_along(std::size_t axis, std::size_t run) const;
  const std::string& value(std::size_t axis, std::size_t run) const;

  /// A run's values, as in "grid.cell = 0.002, time.courant = 0.5". One axis may be left out.
  std::string describe(std::size_t run, std::optional<std::size_t> without = std::nullopt) const;

  /// The scene of one run. Throws InputError if it is not valid.
  Scene scene(std::size_t run) const;

 private:
  void add_axis(std::string_view text);

  Scene base_;
  std::vector<Axis> axes_;
};

}  // namespace warpglass::sweep
