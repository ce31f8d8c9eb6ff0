#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compute/core/devices.hpp"
#include "compute/core/scene.hpp"

namespace warpglass {

/// What the window and `run` both take.
struct SceneOptions {
  std::string scene;
  std::vector<std::string> overrides;
  std::optional<Backend> backend;

  /// The scene with its overrides. Throws InputError, as it does if CUDA is asked for and missing.
  Scene load() const;
};

struct RunOptions : SceneOptions {
  std::string folder;
  std::vector<int> frameSize;  ///< Empty, or a width and a height.
};

struct WindowOptions : SceneOptions {
  bool interop = true;
};

enum class DescriptionStyle : std::uint8_t { text, json, markdown };

// Each throws InputError, RunError or Cancelled.
void runCommand(const RunOptions& options);
void describeCommand(const std::string& simulation, DescriptionStyle style);
void infoCommand(bool json);
void windowCommand(const WindowOptions& options, char* programName);

/// Prints the GL renderer, then why interop is off or an empty line. Qt aborts where a display is broken,
/// so `info` runs this in a process of its own.
void probeDisplayCommand(char* programName);
inline constexpr const char* probeDisplayName = "probe-display";

}  // namespace warpglass
