#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace warpglass {

/// A kernel's block size or task count. It changes the speed, and no result beyond the rounding of a sum.
struct LaunchShape {
  enum class Family : std::uint8_t {
    tasks,  ///< On the CPU: `x` tasks, or the kernel's own rule if `x` is 0.
    line,   ///< Blocks of `x` threads.
    tile,   ///< Blocks of `x` by `y` threads.
  };

  Family family = Family::tasks;
  int x = 0;
  int y = 1;

  std::string text() const;
  bool operator==(const LaunchShape&) const = default;
};

/// The launch bound of tunable kernels. At this size a thread may still use all 255 registers.
inline constexpr int max_block_threads = 256;

const std::vector<LaunchShape>& candidate_shapes(LaunchShape::Family family);

/// The launch shapes of one queue's kernels, by kernel name.
class LaunchShapes {
 public:
  struct Use {
    LaunchShape default_shape;
    LaunchShape taken;
  };

  using Preferences = std::map<std::string, LaunchShape, std::less<>>;

  void prefer(Preferences preferences);

  /// The preferred shape, if it is a candidate of the same family as the default. Otherwise the default.
  LaunchShape choose(std::string_view kernel, LaunchShape default_shape);

  /// The kernels that have asked for a shape since the last `prefer`.
  const std::map<std::string, Use, std::less<>>& uses() const { return uses_; }

 private:
  Preferences preferences_;
  std::map<std::string, Use, std::less<>> uses_;
};

/// The type in a function's `__PRETTY_FUNCTION__`, without this project's namespace.
std::string type_in_signature(std::string_view signature);

/// A body's type name, such as "cloth::DrawNodes".
template <class Body>
const char* kernel_name() {
  static const std::string name = type_in_signature(__PRETTY_FUNCTION__);
  return name.c_str();
}

}  // namespace warpglass
