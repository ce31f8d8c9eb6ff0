#include "tests/support/files.hpp"

#include <hdf5.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace warpglass::test {

namespace {

/// No test, and no program that one starts, touches what the user has tuned, measured or copied.
[[maybe_unused]] const bool home_is_private = [] {
  static const ScratchFolder home;
  return setenv("XDG_CACHE_HOME", (home / "cache").c_str(), 1) +
             setenv("XDG_DATA_HOME", (home / "data").c_str(), 1) +
             setenv("XDG_STATE_HOME", (home / "state").c_str(), 1) +
             setenv("XDG_CONFIG_HOME", (home / "config").c_str(), 1) ==
         0;
}();

}  // namespace

ScratchFolder::ScratchFolder() {
  std::string name = (std::filesystem::temp_directory_path() / "warpglass test é XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) {
    throw std::runtime_error("no scratch folder");
  }
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string ScratchFolder::write(const std::string& name, const std::string& bytes) const {
  std::ofstream(path_ / name, std::ios::binary) << bytes;
  return *this / name;
}

std::vector<std::string> ScratchFolder::names(const std::string& subfolder) const {
  std::vector<std::string> all;
  for (const auto& entry : std::filesystem::directory_iterator(path_ / subfolder)) {
    all.push_back(entry.path().filename().string());
  }
  std::sort(all.begin(), all.end());
  return all;
}

std::string program_under_test() {
  const auto built =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "warpglass";
  return std::filesystem::exists(built) ? built.string() : "warpglass";
}

std::string read_file(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

std::vector<std::string> read_lines(const std::string& path) {
  std::ifstream file(path);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) {
    lines.push_back(line);
  }
  return lines;
}

std::vector<std::string> dataset_paths(const std::string& file) {
  std::vector<std::string> paths;
  const hid_t opened = H5Fopen(file.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  const auto note = [](hid_t root, const char* name, const H5L_info_t* /*link*/, void* list) {
    const hid_t object = H5Oopen(root, name, H5P_DEFAULT);
    if (H5Iget_type(object) == H5I_DATASET) {
      static_cast<std::vector<std::string>*>(list)->push_back(std::string("/") + name);
    }
    return H5Oclose(object);
  };
  H5Lvisit(opened, H5_INDEX_NAME, H5_ITER_INC, note, &paths);
  H5Fclose(opened);
  return paths;
}

StoredDataset read_dataset(const std::string& file, const std::string& path) {
  const hid_t opened = H5Fopen(file.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  const hid_t dataset = H5Dopen2(opened, path.c_str(), H5P_DEFAULT);
  if (dataset < 0) {
    throw std::runtime_error(file + " has no " + path);
  }
  const hid_t space = H5Dget_space(dataset);
  std::vector<hsize_t> sides(H5Sget_simple_extent_ndims(space));
  H5Sget_simple_extent_dims(space, sides.data(), nullptr);
  StoredDataset stored{{sides.begin(), sides.end()},
                       std::vector<double>(H5Sget_simple_extent_npoints(space))};
  H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, stored.values.data());

  const hid_t attribute = H5Aopen(dataset, "units", H5P_DEFAULT);
  const hid_t type = H5Aget_type(attribute);
  char* units = nullptr;
  H5Aread(attribute, type, static_cast<void*>(&units));
  stored.units = units != nullptr ? units : "";
  H5free_memory(units);
  for (const hid_t id : {type, attribute, space, dataset, opened}) {
    H5Idec_ref(id);
  }
  return stored;
}

}  // namespace warpglass::test
