#include <array>
#include <cstring>

#include "compute/io/data/hdf5_handle.hpp"
#include "compute/io/data/voxel_file.hpp"
#include "compute/io/file_cache.hpp"

namespace warpglass {
namespace {

/// A dataset of strings, of fixed or of variable length.
std::vector<std::string> strings_in(hid_t dataset) {
  constexpr hssize_t max_strings = 65536;
  constexpr std::size_t longest = 1024;
  const Hdf5Handle space(H5Dget_space(dataset));
  const Hdf5Handle type(H5Dget_type(dataset));
  const hssize_t count = H5Sget_simple_extent_npoints(space);
  const std::size_t size = H5Tget_size(type);
  if (count < 1 || count > max_strings || size > longest || H5Tget_class(type) != H5T_STRING) {
    return {};
  }
  std::vector<std::string> strings;
  if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> texts(count);
    H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, static_cast<void*>(texts.data()));
    for (char* text : texts) {
      strings.emplace_back(text != nullptr ? text : "");
      H5free_memory(text);
    }
    return strings;
  }
  std::vector<char> letters(size * count);
  H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, letters.data());
  for (std::size_t first = 0; first < letters.size(); first += size) {
    strings.emplace_back(&letters[first], strnlen(&letters[first], size));
  }
  return strings;
}

}  // namespace

GeometryHeader read_geometry_header(const std::string& path) {
  size_of_input(path);
  const auto lock = use_hdf5();
  const Hdf5Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  const Hdf5Handle space(H5Dget_space(Hdf5Handle(H5Dopen2(file, "data", H5P_DEFAULT))));
  // Early versions named the attribute with commas.
  const Hdf5Handle spacing(
      H5Aopen(file, H5Aexists(file, "dx_dy_dz") > 0 ? "dx_dy_dz" : "dx, dy, dz", H5P_DEFAULT));
  std::array<double, 3> voxel{};
  if (H5Sget_simple_extent_ndims(space) != 3 ||
      H5Sget_simple_extent_npoints(Hdf5Handle(H5Aget_space(spacing))) != 3 ||
      H5Aread(spacing, H5T_NATIVE_DOUBLE, voxel.data()) < 0) {
    throw InputError({path}, "",
                     "this is not one of gprMax's geometry files, which are HDF5 with a volume /data and an "
                     "attribute dx_dy_dz");
  }
  std::array<hsize_t, 3> sides{};
  H5Sget_simple_extent_dims(space, sides.data(), nullptr);
  return {Vector3<hsize_t>{sides[0], sides[1], sides[2]}.as<int>(),
          {voxel[0], voxel[1], voxel[2]},
          strings_in(Hdf5Handle(H5Dopen2(file, "material_keys", H5P_DEFAULT))),
          H5Lexists(file, "ID", H5P_DEFAULT) > 0 && H5Lexists(file, "rigidE", H5P_DEFAULT) > 0};
}

}  // namespace warpglass
