#include "compute/io/image/png.hpp"

#include <png.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <span>

#include "compute/core/errors.hpp"
#include "compute/io/scene/scene_text.hpp"

namespace warpglass {
namespace {

constexpr std::string_view scene_keyword = "Warpglass scene";

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

// libpng reports errors by longjmp, so the functions that call setjmp own nothing.
[[noreturn]] void jump_on_error(png_structp png, png_const_charp /*message*/) {
  png_longjmp(png, 1);
}

void ignore_warning(png_structp /*png*/, png_const_charp /*message*/) {}

bool encode_header(png_structp png, png_infop info, std::FILE* file, int width, int height,
                   const png_text& text) {
  if (setjmp(png_jmpbuf(png)) != 0) {
    return false;
  }
  png_init_io(png, file);
  png_set_IHDR(png, info, width, height, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
  png_set_text(png, info, &text, 1);

  // Several times faster than the defaults, for a slightly larger file.
  png_set_compression_level(png, 3);
  png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);

  png_write_info(png, info);
  png_set_filler(png, 0, PNG_FILLER_AFTER);
  return true;
}

bool encode_rows(png_structp png, const Image& rows) {
  if (setjmp(png_jmpbuf(png)) != 0) {
    return false;
  }
  for (std::size_t row = 0; row < static_cast<std::size_t>(rows.height); ++row) {
    png_write_row(png, reinterpret_cast<png_const_bytep>(&rows.pixels[row * rows.width]));
  }
  return true;
}

bool encode_end(png_structp png) {
  if (setjmp(png_jmpbuf(png)) != 0) {
    return false;
  }
  png_write_end(png, nullptr);
  return true;
}

struct Encoder {
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, jump_on_error, ignore_warning);
  png_infop info = png_create_info_struct(png);

  Encoder() = default;
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  ~Encoder() { png_destroy_write_struct(&png, &info); }
};

bool decode_header(png_structp png, png_infop info, std::FILE* file) {
  if (setjmp(png_jmpbuf(png)) != 0) {
    return false;
  }
  png_init_io(png, file);
  png_set_chunk_malloc_max(png, largest_scene_bytes);
  png_read_info(png, info);
  return true;
}

}  // namespace

void write_png(const AtomicFile& file, const Image& image, const std::string& scene_text) {
  write_png_in_bands(file, image.width, image.height, scene_text, [&](const auto& add) { add(image); });
}

void write_png_in_bands(const AtomicFile& file, int width, int height, const std::string& scene_text,
                        const std::function<void(const std::function<void(const Image&)>&)>& produce) {
  std::string keyword(scene_keyword);
  std::string body = scene_text;
  const png_text text{.compression = PNG_ITXT_COMPRESSION_NONE, .key = keyword.data(), .text = body.data()};
  const auto require = [&](bool succeeded) {
    if (!succeeded) {
      file.fail_with_errno();
    }
  };

  errno = 0;
  File stream(std::fopen(file.temporary().c_str(), "wbe"), std::fclose);
  const Encoder encoder;
  require(stream && encoder.info != nullptr &&
          encode_header(encoder.png, encoder.info, stream.get(), width, height, text));
  produce([&](const Image& rows) {
    errno = 0;
    require(encode_rows(encoder.png, rows));
  });
  require(encode_end(encoder.png) && std::fclose(stream.release()) == 0);
}

std::string png_bytes(const Image& image) {
  png_image header{.version = PNG_IMAGE_VERSION,
                   .width = static_cast<png_uint_32>(image.width),
                   .height = static_cast<png_uint_32>(image.height),
                   .format = PNG_FORMAT_RGBA};
  std::string bytes(PNG_IMAGE_PNG_SIZE_MAX(header), '\0');
  png_alloc_size_t size = bytes.size();
  if (png_image_write_to_memory(&header, bytes.data(), &size, 0, image.pixels.data(), 0, nullptr) == 0) {
    throw RunError(std::string("a picture could not be encoded: ") + header.message);
  }
  bytes.resize(size);
  return bytes;
}

bool has_png_signature(std::string_view bytes) {
  return bytes.starts_with("\x89PNG");
}

std::string read_png_scene(const std::filesystem::path& path) {
  const File stream(std::fopen(path.c_str(), "rbe"), std::fclose);
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, jump_on_error, ignore_warning);
  png_infop info = png_create_info_struct(png);
  const bool decoded = stream && info != nullptr && decode_header(png, info, stream.get());

  std::string scene;
  png_textp chunks = nullptr;
  const int count = decoded ? png_get_text(png, info, &chunks, nullptr) : 0;
  for (const png_text& chunk : std::span(chunks, count)) {
    if (chunk.key == scene_keyword) {
      scene = chunk.text;
    }
  }
  png_destroy_read_struct(&png, &info, nullptr);

  if (scene.empty()) {
    throw InputError({path.string()}, "",
                     decoded ? "this picture holds no scene; only frames that Warpglass wrote do"
                             : "this PNG file is damaged");
  }
  return scene;
}

}  // namespace warpglass
