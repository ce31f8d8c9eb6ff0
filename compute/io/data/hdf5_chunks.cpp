#include "compute/io/data/hdf5_chunks.hpp"

#include <zlib.h>

#include <algorithm>
#include <new>

#include "compute/core/device/parallel.hpp"
#include "compute/core/math/host_device.hpp"

namespace warpglass {
namespace {

/// Small enough that reading a slice along any axis decodes little else.
constexpr std::size_t chunk_side = 32;

/// Shuffled numbers have runs of equal bytes, and hardly any other matches, so looking for those is wasted.
std::vector<std::uint8_t> deflated(std::vector<std::uint8_t> bytes) {
  constexpr int memory_level = 8;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS, memory_level, Z_RLE) != Z_OK) {
    throw std::bad_alloc();
  }
  std::vector<std::uint8_t> packed(deflateBound(&stream, bytes.size()));
  stream.next_in = bytes.data();
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = packed.data();
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

}  // namespace

ChunkGrid::ChunkGrid(const std::vector<std::size_t>& shape, std::size_t value_bytes)
    : shape_(shape), value_bytes_(value_bytes) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    chunk_.push_back(axis + 3 < shape.size() ? 1 : std::min(shape[axis], chunk_side));
    count_ *= divide_rounding_up<std::size_t>(shape[axis], chunk_.back());
  }
}

std::vector<hsize_t> ChunkGrid::chunk_shape() const {
  return chunk_;
}

std::vector<hsize_t> ChunkGrid::start_of(std::size_t index) const {
  std::vector<hsize_t> start(shape_.size());
  for (std::size_t axis = shape_.size(); axis-- > 0;) {
    const auto chunks = divide_rounding_up<std::size_t>(shape_[axis], chunk_[axis]);
    start[axis] = index % chunks * chunk_[axis];
    index /= chunks;
  }
  return start;
}

/// The first bytes of all the values, then their second bytes, and so on. Empty if they are all zero.
std::vector<std::uint8_t> ChunkGrid::shuffled(const std::uint8_t* values,
                                              const std::vector<hsize_t>& start) const {
  const std::size_t x = shape_.size() - 3;
  const auto length = [&](std::size_t axis) {
    return std::min<std::size_t>(chunk_[axis], shape_[axis] - start[axis]);
  };
  std::size_t first = 0;
  for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
    first = first * shape_[axis] + start[axis];
  }
  const std::size_t count = chunk_[x] * chunk_[x + 1] * chunk_[x + 2];
  const std::size_t size = value_bytes_;
  const std::size_t in_row = length(x + 2);
  std::vector<std::uint8_t> bytes;
  for (std::size_t row = 0; row < length(x) * length(x + 1); ++row) {
    const std::size_t plane = row / length(x + 1);
    const std::size_t y = row % length(x + 1);
    const std::uint8_t* from = values + size * (first + (plane * shape_[x + 1] + y) * shape_[x + 2]);
    if (from[0] == 0 && std::equal(from + 1, from + size * in_row, from)) {
      continue;
    }
    bytes.resize(count * size);
    for (std::size_t byte = 0; byte < size; ++byte) {
      std::uint8_t* to = &bytes[byte * count + (plane * chunk_[x + 1] + y) * chunk_[x + 2]];
      for (std::size_t z = 0; z < in_row; ++z) {
        to[z] = from[z * size + byte];
      }
    }
  }
  return bytes;
}

void ChunkGrid::compress(const void* values, const Write& write) const {
  constexpr std::size_t chunks_at_once = 1024;
  for (std::size_t first = 0; first < count_; first += chunks_at_once) {
    std::vector<std::vector<std::uint8_t>> packed(std::min(chunks_at_once, count_ - first));
    parallel_for(std::ssize(packed), 1, [&](std::int64_t i, std::int64_t /*end*/) {
      if (auto bytes = shuffled(static_cast<const std::uint8_t*>(values), start_of(first + i));
          !bytes.empty()) {
        packed[i] = deflated(std::move(bytes));
      }
    });
    for (std::size_t i = 0; i < packed.size(); ++i) {
      if (!packed[i].empty()) {
        write(start_of(first + i), packed[i]);
      }
    }
  }
}

}  // namespace warpglass
