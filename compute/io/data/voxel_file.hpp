#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "compute/core/math/vec.hpp"

namespace warpglass {

inline constexpr double max_voxels = 8e9;

/// A volume of labels.
struct Voxels {
  static constexpr std::uint16_t empty = 0xffff;  ///< Stands for a negative label.

  Vec3i counts;
  std::vector<std::uint16_t> labels;  ///< [x][y][z]
  std::vector<int> distinct;          ///< The labels that occur, in order, less `empty`.

  std::size_t bytes() const { return sizeof(labels[0]) * labels.size(); }

  /// A voxel's label, which is `empty` outside the volume.
  std::uint16_t at(Vec3i voxel) const {
    return max_component(-voxel) > 0 || max_component(voxel - counts) >= 0
               ? empty
               : labels[(static_cast<std::size_t>(voxel.x) * counts.y + voxel.y) * counts.z + voxel.z];
  }
};

/// How to read a voxel file, where the file does not say.
struct VoxelFormat {
  std::string dataset;  ///< The HDF5 dataset, or empty for the only three-dimensional one.
  Vec3i raw_counts;
  int raw_bytes = 1;  ///< The bytes of each unsigned, little-endian label in a raw file.
  bool raw_x_fastest = true;
  int component = -1;  ///< For an HDF5 dataset of four dimensions, the first index of the volume.
};

/// What gprMax's geometry files hold beside the labels in /data.
struct GeometryHeader {
  Vec3i counts;
  Vec3d voxel;
  std::vector<std::string> material_keys;
  bool has_edges = false;  ///< Whether /ID has a label for each edge.
};

/// Throws InputError.
GeometryHeader read_geometry_header(const std::string& path);

/// Reads HDF5 or NumPy's .npy, by the file's first bytes, and anything else as raw. Throws InputError.
std::shared_ptr<const Voxels> read_voxels(const std::string& path, const VoxelFormat& format);

}  // namespace warpglass
