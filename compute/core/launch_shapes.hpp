#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace warpglass {

/// How a kernel's work is divided. It changes the speed, and no result beyond the rounding of a sum.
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

/// Tunable kernels are compiled for blocks of up to this many threads, which leaves each all its registers.
inline constexpr int most_block_threads = 256;

const std::vector<LaunchShape>& candidate_shapes(LaunchShape::Family family);

/// The shapes that one queue's kernels take, by the kernels' names.
class LaunchShapes {
 public:
  struct Use {
    LaunchShape usual;
    LaunchShape taken;
  };

  using Preferences = std::map<std::string, LaunchShape, std::less<>>;

  void prefer(Preferences preferences);

  /// The preferred shape, if it is a candidate in the usual one's family, or else the usual one.
  LaunchShape choose(std::string_view kernel, LaunchShape usual);

  /// The kernels that have chosen since the last `prefer`.
  const std::map<std::string, Use, std::less<>>& uses() const { return uses_; }

 private:
  Preferences preferences_;
  std::map<std::string, Use, std::less<>> uses_;
};

/// The type in a function's `__PRETTY_FUNCTION__`, without this project's namespace.
std::string type_in_signature(std::string_view signature);

/// Such as "cloth::MoveVertices".
template <class Body>
const char* kernel_name() {
  static const std::string name = type_in_signature(__PRETTY_FUNCTION__);
  return name.c_str();
}

}  // namespace warpglass
