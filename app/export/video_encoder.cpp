#include "app/export/video_encoder.hpp"

#include <unistd.h>

#include <QStandardPaths>

namespace warpglass {

bool VideoEncoder::isInstalled() {
  return !QStandardPaths::findExecutable("ffmpeg").isEmpty();
}

VideoEncoder::VideoEncoder(const AtomicFile& file, QSize size, int framesPerSecond) : file_(file) {
  // Players expect 4:2:0, which needs even sides, and BT.709.
  const QString input = QString("-v error -y -f rawvideo -pix_fmt rgba -s %1x%2 -r %3 -i pipe:0")
                            .arg(size.width())
                            .arg(size.height())
                            .arg(framesPerSecond);
  const QString output =
      "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709 -pix_fmt yuv420p -colorspace bt709 "
      "-color_primaries bt709 -color_trc bt709 -crf 18 -b:v 0";

  // A QString cannot hold a name that is not UTF-8, so ffmpeg is started in the file's folder.
  ffmpeg_.setChildProcessModifier([folder = file.temporary().parent_path()] {
    if (chdir(folder.c_str()) != 0) {
      _exit(EXIT_FAILURE);
    }
  });
  const QString path = QString::fromStdString(file.temporary().filename());
  ffmpeg_.start("ffmpeg", input.split(' ') + output.split(' ') + QStringList{path});
  if (!ffmpeg_.waitForStarted()) {
    file_.fail("ffmpeg could not be started");
  }
}

VideoEncoder::~VideoEncoder() {
  ffmpeg_.kill();
  ffmpeg_.waitForFinished();
}

void VideoEncoder::fail() {
  ffmpeg_.waitForFinished();
  file_.fail("ffmpeg failed: " + ffmpeg_.readAllStandardError().trimmed().toStdString());
}

void VideoEncoder::add(const Image& image) {
  ffmpeg_.write(reinterpret_cast<const char*>(image.pixels.data()),
                qint64{sizeof(Rgba)} * std::ssize(image.pixels));
  while (ffmpeg_.bytesToWrite() > 0) {
    if (!ffmpeg_.waitForBytesWritten(-1)) {
      fail();
    }
  }
}

void VideoEncoder::finish(const std::function<void()>& waiting) {
  constexpr int pollMilliseconds = 50;
  ffmpeg_.closeWriteChannel();
  while (ffmpeg_.state() != QProcess::NotRunning && !ffmpeg_.waitForFinished(pollMilliseconds)) {
    waiting();
  }
  if (ffmpeg_.exitStatus() != QProcess::NormalExit || ffmpeg_.exitCode() != 0) {
    fail();
  }
}

}  // namespace warpglass
