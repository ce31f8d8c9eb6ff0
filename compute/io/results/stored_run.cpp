#include "compute/io/results/stored_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "compute/core/capabilities/file_support.hpp"
#include "compute/core/scene/validation.hpp"
#include "compute/core/text.hpp"
#include "compute/io/data/hdf5.hpp"
#include "compute/io/results/manifest.hpp"
#include "compute/io/scene/scene_text.hpp"

namespace warpglass {
namespace {

using SharedStoredData = std::shared_ptr<const StoredData>;

std::filesystem::path data_file_of(const std::filesystem::path& path) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) {
    return path / "data.h5";
  }
  return path.filename() == summary_file ? path.parent_path() / "data.h5" : path;
}

Scene scene_stored_in(const std::filesystem::path& file) {
  const std::string text = stamp_of(file).exists() ? read_hdf5_scene(file) : "";
  if (text.empty()) {
    throw InputError(
        {file}, "",
        stamp_of(file).exists() ? "this is not a run's HDF5 file, or it is damaged" : "no such file");
  }
  Scene scene = parse_scene(text, file);
  validate_values(scene);
  return scene;
}

std::string dataset_label(const StoredData& data, const std::string& path) {
  const std::string unit = data.units(path);
  return path.substr(path.rfind('/') + 1) + (unit.empty() || unit == "1" ? "" : " (" + unit + ")");
}

/// A dataset that is indexed [row][column], or [row][column][component], whose magnitude is then shown.
FieldMap picture_in(const StoredData& data, const std::string& path) {
  const StoredData::Shape shape = data.shape(path);
  const std::size_t components = shape.size() == 3 ? shape[2] : 1;
  FieldMap map{
      .x_label = "Column", .y_label = "Row", .label = dataset_label(data, path), .y_points_down = true};
  map.x.resize(shape[1] + 1);
  map.y.resize(shape[0] + 1);
  std::iota(map.x.begin(), map.x.end(), 0);
  std::iota(map.y.begin(), map.y.end(), 0);

  const std::vector<double> values = data.values(path);
  map.values.resize(shape[0] * shape[1]);
  for (std::size_t i = 0; i < values.size(); ++i) {
    map.values[i / components] =
        components == 1 ? values[i] : std::hypot(map.values[i / components], values[i]);
  }
  return map;
}

/// Each column of a table against its time or frequency, or else its row; and each dataset that is a picture.
Presentation present_any(const SharedStoredData& data) {
  constexpr std::size_t min_picture_side = 5;
  const std::vector<std::string> paths = data->paths();
  Presentation presentation;
  for (const std::string& path : paths) {
    const StoredData::Shape shape = data->shape(path);
    const std::string group = path.substr(0, path.rfind('/') + 1);
    if (shape.size() >= 2 && std::min(shape[0], shape[1]) >= min_picture_side &&
        (shape.size() == 2 || (shape.size() == 3 && shape[2] == 3))) {
      presentation.fields.push_back(
          {path.substr(1), [data, path](int, double) { return picture_in(*data, path); }});
    }
    const auto along = std::ranges::find_if(paths, [&](const std::string& other) {
      return other.starts_with(group) && data->shape(other) == shape &&
             (data->units(other) == "s" || data->units(other) == "Hz");
    });
    const std::string x_path = along == paths.end() ? "" : *along;
    if (shape.size() == 1 && shape[0] > 1 && x_path != path) {
      presentation.plots.push_back({path.substr(1), [data, path, x_path] {
                                      Plot plot{
                                          .x_label = x_path.empty() ? "Row" : dataset_label(*data, x_path),
                                          .y_label = dataset_label(*data, path),
                                          .x = data->values(x_path.empty() ? path : x_path),
                                          .series = {{path.substr(path.rfind('/') + 1), data->values(path)}}};
                                      if (x_path.empty()) {
                                        std::iota(plot.x.begin(), plot.x.end(), 0);
                                      }
                                      return plot;
                                    }});
    }
  }
  return presentation;
}

}  // namespace

bool is_stored_run(const std::filesystem::path& path) {
  const std::filesystem::path file = data_file_of(path);
  const std::string extension = lower_case(file.extension().string());
  return (extension == ".h5" || extension == ".hdf5") && stamp_of(file).exists() &&
         (file.filename() == "data.h5" || !read_hdf5_scene(file).empty());
}

template <class Read>
auto StoredRun::reading(const Read& read) const {
  try {
    return read();
  } catch (const InputError& error) {
    throw InputError({data_file_}, error.diagnostics().front().key, error.diagnostics().front().cause);
  } catch (const std::out_of_range&) {
    throw InputError({data_file_}, "", "its datasets do not match each other");
  }
}

StoredRun::StoredRun(const std::filesystem::path& path)
    : data_file_(std::filesystem::absolute(data_file_of(path))), scene_(scene_stored_in(data_file_)) {
  const auto present = file_support_of(scene_.type()).present;
  const SharedStoredData data = open_hdf5(data_file_);
  presentation_ = reading([&] { return present != nullptr ? present(scene_, data) : present_any(data); });
}

std::filesystem::path StoredRun::frame_file() const {
  const std::filesystem::path file = data_file_.parent_path() / "frame.png";
  return data_file_.filename() == "data.h5" && stamp_of(file).exists() ? file : "";
}

std::string StoredRun::name() const {
  return data_file_.filename() == "data.h5" ? data_file_.lexically_normal().parent_path().filename()
                                            : data_file_.stem();
}

std::vector<std::string> StoredRun::plot_titles() const {
  std::vector<std::string> titles(presentation_.plots.size());
  std::ranges::transform(presentation_.plots, titles.begin(), &StoredPlot::title);
  return titles;
}

const Plot* StoredRun::plot(const std::string& title) const {
  const auto stored = std::ranges::find(presentation_.plots, title, &StoredPlot::title);
  if (stored == presentation_.plots.end()) {
    return nullptr;
  }
  if (!plots_.contains(title)) {
    Plot plot = reading(stored->read);
    for (Series& series : plot.series) {
      series.values.resize(plot.x.size(), NAN);
      series.imaginary.resize(plot.smith ? plot.x.size() : 0, NAN);
    }
    plots_[title] = std::move(plot);
  }
  return &plots_[title];
}

FieldMap StoredRun::field(std::size_t index, int axis, double position) const {
  return reading([&] { return presentation_.fields.at(index).read(axis, position); });
}

std::vector<KeyFigure> StoredRun::key_figures() const {
  return reading(presentation_.key_figures);
}

std::vector<SceneShape> StoredRun::shapes(const Bounds<double>& bounds) const {
  return reading([&] { return presentation_.shapes(bounds); });
}

}  // namespace warpglass
