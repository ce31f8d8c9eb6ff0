#include "compute/io/image/exr.hpp"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>
#include <ImfThreading.h>

#include <IexBaseExc.h>
#include <algorithm>
#include <bit>
#include <cerrno>
#include <fstream>

#include "compute/core/device/devices.hpp"
#include "compute/core/errors.hpp"

namespace warpglass {
namespace {

constexpr std::size_t channel_bytes = 4;
static_assert(std::endian::native == std::endian::little, "a 64-bit count is written as its two halves");

int library_threads() {
  static const int threads = (Imf::setGlobalThreadCount(cpu_threads()), cpu_threads());
  return threads;
}

LinearPicture read_channels(const std::string& path) {
  Imf::InputFile file(path.c_str(), library_threads());
  const Imath::Box2i window = file.header().dataWindow();
  require_picture_size(path, 1.0 * window.max.x - window.min.x + 1, 1.0 * window.max.y - window.min.y + 1);
  const Imf::ChannelList& channels = file.header().channels();
  const bool grey = channels.findChannel("R") == nullptr && channels.findChannel("G") == nullptr;
  if (grey && (channels.findChannel("Y") == nullptr || channels.findChannel("RY") != nullptr)) {
    throw InputError({path}, "", "it needs the channels R, G and B, or Y alone");
  }

  LinearPicture picture{window.size().x + 1, window.size().y + 1};
  picture.pixels.resize(static_cast<std::size_t>(picture.width) * picture.height);
  Imf::FrameBuffer frame;
  const auto receive = [&](const char* channel, float& first) {
    frame.insert(channel,
                 Imf::Slice::Make(Imf::FLOAT, &first, window, sizeof(Vec3), sizeof(Vec3) * picture.width));
  };
  receive(grey ? "Y" : "R", picture.pixels.front().x);
  receive("G", picture.pixels.front().y);
  receive("B", picture.pixels.front().z);
  file.setFrameBuffer(frame);
  file.readPixels(window.min.y, window.max.y);
  if (grey) {
    for (Vec3& pixel : picture.pixels) {
      pixel.y = pixel.z = pixel.x;
    }
  }
  return picture;
}

}  // namespace

void write_exr(const AtomicFile& file, const LinearImage& image, const std::vector<Dataset>& datasets) {
  const auto dataset_of = [&](const LinearImage::Layer& layer) -> const Dataset& {
    return *std::find_if(datasets.begin(), datasets.end(),
                         [&](const Dataset& each) { return each.path == layer.dataset; });
  };
  const std::vector<std::size_t>& shape = dataset_of(image.layers.front()).shape;
  Imf::Header header(static_cast<int>(shape[1]), static_cast<int>(shape[0]));
  Imf::FrameBuffer frame;
  for (const LinearImage::Layer& layer : image.layers) {
    const auto& stored = dataset_of(layer).values;
    const Imf::PixelType type = std::holds_alternative<std::vector<float>>(stored) ? Imf::FLOAT : Imf::UINT;
    const char* values =
        std::visit([](const auto& all) { return reinterpret_cast<const char*>(all.data()); }, stored);
    const std::size_t stride = channel_bytes * layer.channels.size();
    for (const std::string& channel : layer.channels) {
      header.channels().insert(channel, Imf::Channel(type));
      frame.insert(channel, Imf::Slice::Make(type, values, header.dataWindow(), stride, stride * shape[1]));
      values += channel_bytes;
    }
  }

  // Write through our own stream, since OpenEXR hides a failure of its last writes.
  errno = 0;
  std::ofstream stream(file.temporary(), std::ios::binary);
  try {
    Imf::StdOFStream adapter(stream, file.target().c_str());
    Imf::OutputFile output(adapter, header, library_threads());
    output.setFrameBuffer(frame);
    output.writePixels(static_cast<int>(shape[0]));
  } catch (const Iex::BaseExc& error) {
    file.fail(error.what());
  }
  stream.close();
  if (!stream) {
    file.fail_with_errno();
  }
}

LinearPicture read_exr(const std::string& path) {
  try {
    return read_channels(path);
  } catch (const Iex::BaseExc& error) {
    throw InputError({path}, "",
                     std::string("this OpenEXR picture is damaged or cut short. ") + error.what());
  }
}

}  // namespace warpglass
