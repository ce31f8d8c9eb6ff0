#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compute/core/device/devices.hpp"
#include "compute/core/scene/scene.hpp"

namespace warpglass {

inline constexpr int maxFilmFrames = 999'999;
inline constexpr int highestFrameRate = 240;

/// What the window and the commands that run a scene all take.
struct SceneOptions {
  std::string scene;
  std::vector<std::string> overrides;
  std::optional<Backend> backend;

  /// Loads the scene with its overrides. Throws InputError, also if CUDA is asked for and missing.
  Scene load() const;

  /// Prints why `auto` cannot use the GPU, or why the GPU will be slow to start, if so. It starts CUDA.
  void noteMissingGpu() const;

  /// Why a first run will be slow to start, or nothing.
  std::string jitNote() const;
};

struct RunOptions : SceneOptions {
  std::string folder;
  std::vector<int> frameSize;      ///< Empty, or a width and a height.
  double checkpointSeconds = 300;  ///< The checkpoint interval, or 0 for none.
  bool resume = false;
  bool fresh = false;
};

struct ExportCommandOptions : SceneOptions {
  std::string file;
  std::vector<int> frameSize;  ///< Empty, a width and a height, or a width that keeps the aspect ratio.
  std::vector<std::string> commands;
  int frames = 120;
  int framesPerSecond = 30;
};

struct SweepOptions : SceneOptions {
  std::string folder;
  std::vector<std::string> axes;
  std::vector<std::string> shown;
  int jobs = 0;
  bool fresh = false;
};

struct FigureOptions {
  std::vector<std::string> results;  ///< Runs, sweeps and measurements.
  std::string plot;
  std::vector<std::string> settings;
  std::string file;  ///< If it is empty, the titles and the key figures are listed.
};

struct WindowOptions : SceneOptions {
  bool interop = true;
};

/// `scene` is unused. The overrides apply to each kernel's file and scene among the cases.
struct BenchCommandOptions : SceneOptions {
  std::vector<std::string> cases;
  bool json = false;
  bool cold = false;
  bool quick = false;
  bool counters = true;
  /// Whether to write JSON with every detail, and progress as lines on stderr.
  bool forWindow = false;
  std::string baseline;
  std::string htmlFile;
  std::string traceFile;
  /// If set, this is the child process that runs a user's kernel, from this launch on.
  std::optional<std::size_t> firstLaunch;
};

struct ProfileOptions {
  /// A program and its arguments, a CUDA file to build and its arguments, or a saved profile.
  std::vector<std::string> command;
  std::vector<std::string> compilerOptions;
  std::string folder;
  std::string baseline;
  double seconds = 0;
  bool counters = true;
  std::string liveFile;       ///< Gets a line of JSON for each live frame, for the window.
  std::string recordingFile;  ///< Gets the recording itself, for the tests of the analysis.
};

struct TuneOptions : SceneOptions {
  bool forget = false;
};

enum class DescriptionStyle : std::uint8_t { text, json, markdown };

// Each throws InputError, RunError or Cancelled.
void runCommand(const RunOptions& options);
void exportCommand(const ExportCommandOptions& options);
void sweepCommand(const SweepOptions& options);
void figureCommand(const FigureOptions& options, char* programName);
void describeCommand(const std::string& simulation, DescriptionStyle style);
void infoCommand(bool json, bool measureAgain = false);
void benchCommand(const BenchCommandOptions& options);
void tuneCommand(const TuneOptions& options);
void windowCommand(const WindowOptions& options, char* programName);

/// Returns the profiled program's exit status.
int profileCommand(const ProfileOptions& options);

/// Writes the times of some CUDA calls to a file. `profile` runs this under the recorder, to measure its
/// cost.
void timeCallsCommand(const std::string& file);
inline constexpr const char* timeCallsName = "time-calls";

/// Prints the GL renderer, then why interop is off or an empty line. Qt aborts where a display is broken,
/// so `info` runs this in a process of its own.
void probeDisplayCommand(char* programName);
inline constexpr const char* probeDisplayName = "probe-display";

}  // namespace warpglass
