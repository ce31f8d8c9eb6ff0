#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace warpglass::test {

/// A temporary folder that is removed with everything in it.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }
  std::string operator/(const std::string& name) const { return (path_ / name).string(); }

  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& bytes) const;

  /// The sorted names in a folder, hidden ones included.
  std::vector<std::string> names(const std::string& subfolder = "") const;

 private:
  std::filesystem::path path_;
};

/// The `warpglass` that was built with this test, or else the one on the path.
std::string program_under_test();

std::string read_file(const std::string& path);
std::vector<std::string> read_lines(const std::string& path);

struct StoredDataset {
  std::vector<std::size_t> shape;
  std::vector<double> values;
  std::string units;
};

std::vector<std::string> dataset_paths(const std::string& file);

/// Reads with the HDF5 library alone. Throws if the dataset is missing.
StoredDataset read_dataset(const std::string& file, const std::string& path);

}  // namespace warpglass::test
