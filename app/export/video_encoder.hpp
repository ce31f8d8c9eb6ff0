#pragma once

#include <QProcess>
#include <QSize>
#include <functional>

#include "compute/core/files/atomic_file.hpp"
#include "compute/core/graphics/frame.hpp"

namespace warpglass {

/// Pipes frames to ffmpeg, which picks the codec from the file's extension. Failures are RunErrors.
class VideoEncoder {
 public:
  static bool isInstalled();

  VideoEncoder(const AtomicFile& file, QSize size, int framesPerSecond);
  VideoEncoder(const VideoEncoder&) = delete;
  VideoEncoder& operator=(const VideoEncoder&) = delete;
  ~VideoEncoder();

  void add(const Image& image);

  /// Ends the video. It calls `waiting`, which may throw, while ffmpeg drains.
  void finish(const std::function<void()>& waiting);

 private:
  [[noreturn]] void fail();

  const AtomicFile& file_;
  QProcess ffmpeg_;
};

}  // namespace warpglass
