#include "compute/io/image/picture_file.hpp"

#include <fmt/format.h>
#include <stb_image.h>
#include <webp/decode.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "compute/core/errors.hpp"
#include "compute/core/owner.hpp"
#include "compute/io/image/exr.hpp"
#include "compute/io/text_file.hpp"

namespace warpglass {
namespace {

/// stb_image reads zeros past the end of a truncated file. This input source notices when it does.
struct Feed {
  std::string_view rest;
  bool ran_dry = false;

  static int read(void* self, char* into, int wanted) {
    Feed& feed = *static_cast<Feed*>(self);
    const std::size_t given = feed.rest.copy(into, wanted);
    feed.rest.remove_prefix(given);
    feed.ran_dry = feed.ran_dry || (given == 0 && wanted > 0);
    return static_cast<int>(given);
  }

  static void skip(void* self, int bytes) {
    std::string_view& rest = static_cast<Feed*>(self)->rest;
    rest.remove_prefix(std::min<std::size_t>(rest.size(), bytes));
  }

  static int at_end(void* self) { return static_cast<Feed*>(self)->rest.empty() ? 1 : 0; }
};

template <class Picture, class Load>
Picture decode(std::string_view bytes, const std::string& name, int channels, const Load& load) {
  Picture picture;
  int stored_channels = 0;
  if (stbi_info_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()), static_cast<int>(bytes.size()),
                            &picture.width, &picture.height, &stored_channels) == 0) {
    throw InputError({name}, "", "this is not a picture of a kind that can be read");
  }
  require_picture_size(name, picture.width, picture.height);

  Feed feed{bytes};
  const stbi_io_callbacks callbacks{Feed::read, Feed::skip, Feed::at_end};
  const Owner<void, stbi_image_free> pixels(
      load(&callbacks, &feed, &picture.width, &picture.height, &stored_channels, channels));
  if (!pixels || feed.ran_dry) {
    throw InputError({name}, "", "this picture is damaged or cut short");
  }
  picture.pixels.resize(static_cast<std::size_t>(picture.width) * picture.height);
  std::memcpy(static_cast<void*>(picture.pixels.data()), pixels.get(),
              picture.pixels.size() * sizeof(picture.pixels[0]));
  return picture;
}

Image decode_webp(std::string_view bytes, const std::string& name) {
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  Image image;
  if (WebPGetInfo(data, bytes.size(), &image.width, &image.height) != 0) {
    require_picture_size(name, image.width, image.height);
    image.pixels.resize(static_cast<std::size_t>(image.width) * image.height);
    if (WebPDecodeRGBAInto(data, bytes.size(), &image.pixels[0].r, image.pixels.size() * sizeof(Rgba),
                           image.width * static_cast<int>(sizeof(Rgba))) != nullptr) {
      return image;
    }
  }
  throw InputError({name}, "", "this picture is damaged or cut short");
}

bool is_exr(const std::string& path) {
  std::string magic(4, '\0');
  std::ifstream(path, std::ios::binary).read(magic.data(), std::ssize(magic));
  return magic == "v/1\x01";
}

}  // namespace

void require_picture_size(const std::string& name, double width, double height) {
  if (!(width >= 1 && height >= 1 && width * height <= max_picture_pixels)) {
    throw InputError(
        {name}, "",
        fmt::format("it has {:.0f}×{:.0f} pixels, and a picture may have from 1 to {:.0f} in all", width,
                    height, max_picture_pixels));
  }
}

Image decode_picture(std::string_view bytes, const std::string& name) {
  return bytes.starts_with("RIFF") ? decode_webp(bytes, name)
                                   : decode<Image>(bytes, name, 4, stbi_load_from_callbacks);
}

LinearPicture read_linear_picture(const std::string& path) {
  if (is_exr(path)) {
    return read_exr(path);
  }
  const std::string bytes = read_bytes(path, "a picture", largest_picture_bytes);
  if (bytes.starts_with("#?")) {
    return decode<LinearPicture>(bytes, path, 3, stbi_loadf_from_callbacks);
  }
  const Image image = decode_picture(bytes, path);
  LinearPicture picture{image.width, image.height, std::vector<Vec3>(image.pixels.size())};
  std::transform(image.pixels.begin(), image.pixels.end(), picture.pixels.begin(), decode_srgb);
  return picture;
}

}  // namespace warpglass
