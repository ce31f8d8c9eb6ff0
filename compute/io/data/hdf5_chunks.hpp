#pragma once

#include <hdf5.h>

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace warpglass {

/// Cuts an array's last three axes into chunks, and encodes them as HDF5's shuffle and deflate filters would.
/// The library runs its filters on one thread; this takes them all.
class ChunkGrid {
 public:
  /// The shape must have three axes or more, none of them empty.
  ChunkGrid(const std::vector<std::size_t>& shape, std::size_t value_bytes);

  std::vector<hsize_t> chunk_shape() const;

  /// Passes each chunk's start and its bytes to `write`, in order. Chunks of zeros, the fill value, are left
  /// out.
  using Write = std::function<void(const std::vector<hsize_t>&, std::span<const std::uint8_t>)>;
  void compress(const void* values, const Write& write) const;

 private:
  std::vector<hsize_t> start_of(std::size_t index) const;
  std::vector<std::uint8_t> shuffled(const std::uint8_t* values, const std::vector<hsize_t>& start) const;

  std::vector<std::size_t> shape_;
  std::vector<hsize_t> chunk_;
  std::size_t value_bytes_;
  std::size_t count_ = 1;
};

}  // namespace warpglass
