#include "compute/core/device/launch_shapes.hpp"

#include <algorithm>
#include <array>

namespace warpglass {
namespace {

using Family = LaunchShape::Family;

std::vector<LaunchShape> list_candidates(Family family) {
  if (family == Family::tasks) {
    return {{family, 8}, {family, 32}, {family, 128}, {family, 512}, {family, 2048}};
  }
  constexpr int warp = 32;
  constexpr int narrowest_tile = 4;
  std::vector<LaunchShape> shapes;
  for (int threads = warp; threads <= max_block_threads; threads *= 2) {
    for (int x = family == Family::line ? threads : narrowest_tile; x <= threads; x *= 2) {
      shapes.push_back({family, x, threads / x});
    }
  }
  return shapes;
}

}  // namespace

std::string LaunchShape::text() const {
  if (family == Family::tasks) {
    return x == 0 ? "own rule" : std::to_string(x) + " tasks";
  }
  return std::to_string(x) + (family == Family::tile ? "×" + std::to_string(y) : " threads");
}

const std::vector<LaunchShape>& candidate_shapes(Family family) {
  static const std::array lists{list_candidates(Family::tasks), list_candidates(Family::line),
                                list_candidates(Family::tile)};
  return lists.at(static_cast<std::size_t>(family));
}

void LaunchShapes::prefer(Preferences preferences) {
  preferences_ = std::move(preferences);
  uses_.clear();
}

LaunchShape LaunchShapes::choose(std::string_view kernel, LaunchShape default_shape) {
  if (const auto known = uses_.find(kernel); known != uses_.end()) {
    return known->second.taken;
  }
  const auto preferred = preferences_.find(kernel);
  const auto& candidates = candidate_shapes(default_shape.family);
  const bool suits = preferred != preferences_.end() &&
                     std::find(candidates.begin(), candidates.end(), preferred->second) != candidates.end();
  return uses_.emplace(kernel, Use{default_shape, suits ? preferred->second : default_shape})
      .first->second.taken;
}

std::string type_in_signature(std::string_view signature) {
  constexpr std::string_view project = "warpglass::";
  signature.remove_prefix(signature.find("= ") + 2);
  std::string name(signature.substr(0, signature.find_first_of(";]")));
  for (auto at = name.find(project); at != std::string::npos; at = name.find(project)) {
    name.erase(at, project.size());
  }
  return name;
}

}  // namespace warpglass
