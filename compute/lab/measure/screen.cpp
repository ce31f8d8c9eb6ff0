#include "compute/lab/measure/screen.hpp"

#include <cstring>

#include "compute/lab/apis/gl_context.hpp"
#include "compute/lab/apis/gl_objects.hpp"

namespace warpglass::lab {
namespace {

void show_by_read_back(Queue& queue, const Screen::Draw& draw, const FrameTarget& target,
                       std::vector<Rgba>& on_host, const GlTexture& texture) {
  draw(target);
  const std::size_t bytes = sizeof(Rgba) * on_host.size();
  if (queue.on_gpu()) {
    queue.copy("read back", on_host.data(), target.picture.pixels, bytes);
  }
  const auto scope = queue.measure_on_host(
      {.name = "upload to GL", .bytes = static_cast<double>(bytes), .crosses_bus = queue.on_gpu()});
  texture.upload(queue.on_gpu() ? on_host.data() : target.picture.pixels);
}

void show_by_interop(Queue& queue, const Screen::Draw& draw, const FrameTarget& target,
                     SharedWithGl& texture) {
  texture.write(queue, target, draw);
  const auto scope = queue.measure_on_host({.name = "map and unmap"});
  glFinish();
}

}  // namespace

Screen::Screen(Workbench& bench, Queue& queue, const ScreenOptions& options)
    : queue_(queue), options_(options) {
  if (options.route != Route::stays) {
    bench.gl();
    texture_ = std::make_unique<GlTexture>(options.width, options.height, options.floats);
  }
  if (options.route == Route::interop) {
    if (const auto reason = why_no_interop()) {
      throw Unavailable("no interop: " + *reason);
    }
    registration_ = share_with_gl(texture_->name(), GlObject::rgba8_texture);
    return;
  }
  pixels_ = Buffer<Rgba>(queue,
                         static_cast<std::size_t>(options.width) * options.height * (options.floats ? 4 : 1));
  host_pixels_.resize(options.route == Route::read_back ? pixels_.size() : 0);
}

Screen::~Screen() = default;

void Screen::show(const Draw& draw) {
  const FrameTarget target{.picture = {options_.width, options_.height, pixels_.data()}};
  if (options_.route == Route::interop) {
    show_by_interop(queue_, draw, target, *registration_);
  } else if (options_.route == Route::read_back) {
    show_by_read_back(queue_, draw, target, host_pixels_, *texture_);
  } else {
    draw(target);
  }
}

std::vector<float> Screen::levels() const {
  if (texture_) {
    return levels_of(texture_->download());
  }
  const std::vector<Rgba> stored = pixels_.download();
  std::vector<float> values;
  if (options_.floats) {
    values.resize(stored.size());
    std::memcpy(values.data(), stored.data(), sizeof(float) * values.size());
    return levels_of(values);
  }
  for (const Rgba pixel : stored) {
    values.insert(values.end(),
                  {static_cast<float>(pixel.r), static_cast<float>(pixel.g), static_cast<float>(pixel.b)});
  }
  return values;
}

std::vector<float> levels_of(const std::vector<float>& pixels) {
  std::vector<float> levels;
  levels.reserve(pixels.size() / 4 * 3);
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    if (i % 4 < 3) {
      levels.push_back(std::rint(255 * pixels[i]));
    }
  }
  return levels;
}

}  // namespace warpglass::lab
