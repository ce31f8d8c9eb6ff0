#include <fmt/format.h>

#include <functional>
#include <map>
#include <numeric>

#include "compute/core/errors.hpp"
#include "compute/core/files/input_files.hpp"
#include "compute/io/data/hdf5.hpp"
#include "compute/io/data/hdf5_handle.hpp"

namespace warpglass {
namespace {

/// The most numbers that are read at once: 2 GB of them.
constexpr double max_numbers_read = 2.5e8;

/// An attribute that is one string of variable length, or else an empty string.
std::string text_attribute(hid_t object, const char* name) {
  const Hdf5Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  const Hdf5Handle type(H5Aget_type(attribute));
  char* letters = nullptr;
  if (H5Tis_variable_str(type) <= 0 ||
      H5Sget_simple_extent_npoints(Hdf5Handle(H5Aget_space(attribute))) != 1 ||
      H5Aread(attribute, type, static_cast<void*>(&letters)) < 0 || letters == nullptr) {
    return "";
  }
  const std::unique_ptr<char, herr_t (*)(void*)> owner(letters, H5free_memory);
  return letters;
}

/// Opens its file for each request, so that another program may replace or delete it.
class Hdf5Data final : public StoredData {
 public:
  explicit Hdf5Data(std::filesystem::path path) : path_(std::move(path)), stamp_(stamp_of(path_)) {
    const auto lock = use_hdf5();
    const Hdf5Handle file(open());
    if (H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note_dataset, this) < 0) {
      throw InputError({path_}, "", "this HDF5 file is damaged");
    }
  }

  std::vector<std::string> paths() const override {
    std::vector<std::string> all;
    all.reserve(datasets_.size());
    for (const auto& [path, layout] : datasets_) {
      all.push_back(path);
    }
    return all;
  }

  Shape shape(const std::string& path) const override {
    return datasets_.contains(path) ? datasets_.at(path).shape : Shape();
  }
  std::string units(const std::string& path) const override {
    return datasets_.contains(path) ? datasets_.at(path).units : "";
  }

  std::vector<double> read(const std::string& path, const Shape& first, const Shape& counts) const override {
    const double size = std::accumulate(counts.begin(), counts.end(), 1.0, std::multiplies());
    if (!has(path) || counts.size() != shape(path).size() || size > max_numbers_read) {
      throw InputError({path_}, path,
                       has(path) ? "this is not of a size that can be shown" : "this is missing");
    }
    std::vector<double> values(static_cast<std::size_t>(size));
    const std::vector<hsize_t> start(first.begin(), first.end());
    const std::vector<hsize_t> sides(counts.begin(), counts.end());

    const auto lock = use_hdf5();
    const Hdf5Handle file(open());
    const Hdf5Handle dataset(H5Dopen2(file, path.c_str(), H5P_DEFAULT));
    const Hdf5Handle stored(H5Dget_space(dataset));
    const Hdf5Handle block(H5Screate_simple(static_cast<int>(sides.size()), sides.data(), nullptr));
    if (!values.empty() &&
        (H5Sselect_hyperslab(stored, H5S_SELECT_SET, start.data(), nullptr, sides.data(), nullptr) < 0 ||
         H5Dread(dataset, H5T_NATIVE_DOUBLE, block, stored, H5P_DEFAULT, values.data()) < 0)) {
      throw InputError({path_}, path, "this could not be read");
    }
    return values;
  }

  std::vector<double> attribute(const std::string& group, const std::string& name) const override {
    constexpr hssize_t max_count = 64;
    const auto lock = use_hdf5();
    const Hdf5Handle file(open());
    const Hdf5Handle found(H5Aopen_by_name(file, group.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
    const hssize_t count = H5Sget_simple_extent_npoints(Hdf5Handle(H5Aget_space(found)));
    std::vector<double> values(count > 0 && count <= max_count ? count : 0);
    return !values.empty() && H5Aread(found, H5T_NATIVE_DOUBLE, values.data()) >= 0 ? values
                                                                                    : std::vector<double>();
  }

 private:
  struct Layout {
    Shape shape;
    std::string units;
  };

  hid_t open() const {
    const FileStamp now = stamp_of(path_);
    if (!now.is_same_file(stamp_) || now.modified != stamp_.modified) {
      throw InputError({path_}, "", "this has been replaced or removed since it was opened");
    }
    return H5Fopen(path_.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  }

  /// Links to other files are not followed.
  static herr_t note_dataset(hid_t root, const char* name, const H5L_info_t* link, void* self) {
    const Hdf5Handle dataset(link->type == H5L_TYPE_HARD ? H5Dopen2(root, name, H5P_DEFAULT)
                                                         : H5I_INVALID_HID);
    std::vector<hsize_t> sides(H5S_MAX_RANK);
    const int rank = H5Sget_simple_extent_dims(Hdf5Handle(H5Dget_space(dataset)), sides.data(), nullptr);
    if (rank > 0) {
      static_cast<Hdf5Data*>(self)->datasets_[fmt::format("/{}", name)] = {
          {sides.begin(), sides.begin() + rank}, text_attribute(dataset, "units")};
    }
    return 0;
  }

  std::filesystem::path path_;
  FileStamp stamp_;
  std::map<std::string, Layout> datasets_;
};

}  // namespace

std::shared_ptr<const StoredData> open_hdf5(const std::filesystem::path& path) {
  return std::make_shared<Hdf5Data>(path);
}

std::string read_hdf5_scene(const std::filesystem::path& path) {
  const auto lock = use_hdf5();
  return text_attribute(Hdf5Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)), "scene");
}

}  // namespace warpglass
