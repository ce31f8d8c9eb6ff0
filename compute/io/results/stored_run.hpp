#pragma once

#include <filesystem>
#include <map>

#include "compute/core/run/presentation.hpp"
#include "compute/core/scene/scene.hpp"

namespace warpglass {

/// Whether a path is a results folder, a run's summary.json, or an HDF5 file that holds its scene.
bool is_stored_run(const std::filesystem::path& path);

/// A finished run, read from its files. It computes nothing, and needs none of the scene's input files.
/// Reading throws InputError.
class StoredRun {
 public:
  explicit StoredRun(const std::filesystem::path& path);

  /// Its values are valid, but the files that it names may be missing.
  const Scene& scene() const { return scene_; }
  const std::filesystem::path& data_file() const { return data_file_; }
  /// The run's frame.png, or an empty path.
  std::filesystem::path frame_file() const;
  /// Its folder's name, or its file's.
  std::string name() const;

  std::vector<std::string> plot_titles() const;
  /// Null if it has no plot of that title. Each curve has as many values as x values.
  const Plot* plot(const std::string& title) const;

  const std::vector<StoredField>& fields() const { return presentation_.fields; }
  FieldMap field(std::size_t index, int axis, double position) const;
  std::vector<KeyFigure> key_figures() const;
  std::vector<SceneShape> shapes(const Bounds<double>& bounds) const;

 private:
  /// Runs `read`, and names the file in whatever it throws.
  template <class Read>
  auto reading(const Read& read) const;

  std::filesystem::path data_file_;
  Scene scene_;
  Presentation presentation_;
  mutable std::map<std::string, Plot> plots_;
};

}  // namespace warpglass
