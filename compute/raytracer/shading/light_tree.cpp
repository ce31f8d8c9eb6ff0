#include "compute/raytracer/shading/light_tree.hpp"

#include <tbb/parallel_invoke.h>

#include <algorithm>
#include <span>

namespace warpglass::raytracer {
namespace {

/// Sums over some lights, each weighted by its power.
struct LightSums {
  Bounds<float> bounds;
  double power = 0;
  Vec3d normal;

  void add(const LightSums& other) {
    bounds = bounds.with(other.bounds);
    power += other.power;
    // Emitters are two-sided, so opposite normals agree.
    normal += dot(normal, other.normal) < 0 ? -other.normal : other.normal;
  }

  /// The heuristic that a split minimizes.
  double cost() const { return power > 0 ? power * dot(bounds.size(), bounds.size()) : 0; }
};

LightSums sums_of(const LightBounds& light) {
  return {light.bounds, light.power, light.power * light.normal.as<double>()};
}

/// Partitions the lights at the best of some planes across their longest axis. Returns the size of the first
/// part.
std::size_t split_lights(std::span<LightBounds> lights, bool is_deep) {
  constexpr int bins = 16;
  Bounds<float> centers;
  for (const LightBounds& light : lights) {
    centers = centers.with(light.bounds.center());
  }
  const Vec3 size = centers.size();
  const int axis = size.x == max_component(size) ? 0 : (size.y >= size.z ? 1 : 2);
  const auto place_of = [&](const LightBounds& light) { return light.bounds.center()[axis]; };
  if (is_deep || !(size[axis] > 0)) {
    std::ranges::nth_element(lights, lights.begin() + std::ssize(lights) / 2, {}, place_of);
    return lights.size() / 2;
  }

  const auto bin_of = [&](const LightBounds& light) {
    return min(static_cast<int>((place_of(light) - centers.low[axis]) / size[axis] * bins), bins - 1);
  };
  std::array<LightSums, bins> sums;
  for (const LightBounds& light : lights) {
    sums.at(bin_of(light)).add(sums_of(light));
  }
  std::array<LightSums, bins> from = sums;
  for (int bin = bins - 2; bin >= 0; --bin) {
    from.at(bin).add(from.at(bin + 1));
  }
  std::array<double, bins - 1> costs{};
  for (int bin = 0; bin < bins - 1; ++bin) {
    costs.at(bin) = sums.at(bin).cost() + from.at(bin + 1).cost();
    sums.at(bin + 1).add(sums.at(bin));
  }
  const auto last = std::ranges::min_element(costs) - costs.begin();
  return std::ranges::partition(lights, [&](const LightBounds& light) { return bin_of(light) <= last; })
             .begin() -
         lights.begin();
}

class LightTreeBuilder {
 public:
  explicit LightTreeBuilder(std::vector<LightBounds>& lights) : lights_(lights) {
    for (const LightBounds& light : lights) {
      total_power_ += light.power;
    }
  }

  BuiltLightTree build() {
    if (!lights_.empty()) {
      tree_.nodes.resize(lights_.size() - 1);
      LightCluster root;
      build(0, lights_.size(), 0, root);
      tree_.root = root.link;
    }
    return std::move(tree_);
  }

 private:
  LightSums build(std::size_t first, std::size_t count, int depth, LightCluster& cluster) {
    constexpr int max_unbalanced_depth = 32;
    constexpr std::size_t min_parallel_lights = 4096;
    LightSums sums = sums_of(lights_[first]);
    int link = -1 - static_cast<int>(first);
    if (count > 1) {
      const std::size_t left =
          split_lights(std::span(lights_).subspan(first, count), depth > max_unbalanced_depth);
      link = static_cast<int>(first + left) - 1;
      LightSums right;
      const auto build_left = [&] { sums = build(first, left, depth + 1, tree_.nodes[link].left); };
      const auto build_right = [&] {
        right = build(first + left, count - left, depth + 1, tree_.nodes[link].right);
      };
      if (count >= min_parallel_lights) {
        tbb::parallel_invoke(build_left, build_right);
      } else {
        build_left();
        build_right();
      }
      sums.add(right);
    }
    const Vec3 half_size = 0.5F * sums.bounds.size();
    cluster = {sums.bounds.center(),          static_cast<float>(sums.power / total_power_), half_size,
               dot(half_size, half_size) / 3, (sums.normal / sums.power).as<float>(),        link};
    return sums;
  }

  std::vector<LightBounds>& lights_;
  double total_power_ = 0;
  BuiltLightTree tree_;
};

}  // namespace

BuiltLightTree build_light_tree(std::vector<LightBounds>& lights) {
  return LightTreeBuilder(lights).build();
}

}  // namespace warpglass::raytracer
