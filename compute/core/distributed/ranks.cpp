#include "compute/core/distributed/ranks.hpp"

#include <algorithm>
#include <array>

#include "compute/core/graphics/frame.hpp"

namespace warpglass {
namespace {

constexpr int picture_tag = 2;

void send_picture(Ranks& ranks, const Image& image) {
  const std::array size{image.width, image.height};
  ranks.send(0, picture_tag, std::as_bytes(std::span(size)));
  ranks.send(0, picture_tag, std::as_bytes(std::span(image.pixels)));
  ranks.wait();
}

Image receive_picture(Ranks& ranks, int from) {
  std::array<int, 2> size{};
  ranks.receive(from, picture_tag, std::as_writable_bytes(std::span(size)));
  ranks.wait();
  Image image{size[0], size[1], std::vector<Rgba>(static_cast<std::size_t>(size[0]) * size[1])};
  ranks.receive(from, picture_tag, std::as_writable_bytes(std::span(image.pixels)));
  ranks.wait();
  return image;
}

}  // namespace

Ranks& Ranks::alone() {
  static Ranks one;
  return one;
}

bool Ranks::any(bool mine) {
  std::vector<int> flag{mine ? 1 : 0};
  merge(flag);
  return flag[0] != 0;
}

void render_round_robin(Ranks& ranks, int pictures, int batch, const std::function<Image(int)>& make,
                        const std::function<void(int, const Image&)>& take) {
  if (ranks.is_first()) {
    for (int i = 0; i < pictures; ++i) {
      const int maker = i / batch % ranks.count();
      take(i, maker == 0 ? make(i) : receive_picture(ranks, maker));
    }
    return;
  }
  // The first rank receives only after its own batch, so each rank renders a whole batch before it sends.
  for (int first = batch * ranks.index(); first < pictures; first += batch * ranks.count()) {
    std::vector<Image> made;
    for (int i = first; i < std::min(first + batch, pictures); ++i) {
      made.push_back(make(i));
    }
    for (const Image& image : made) {
      send_picture(ranks, image);
    }
  }
}

}  // namespace warpglass
