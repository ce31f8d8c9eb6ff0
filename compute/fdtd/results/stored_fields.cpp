#include <fmt/format.h>

#include <algorithm>

#include "compute/core/text.hpp"
#include "compute/fdtd/results/present.hpp"
#include "compute/fdtd/scene/read_parts.hpp"
#include "compute/fdtd/view/quantity.hpp"

namespace warpglass::fdtd {
namespace {

constexpr std::size_t max_listed_frequencies = 16;

/// The edges of the cells about rising samples.
std::vector<double> edges_around(const std::vector<double>& samples) {
  const std::size_t last = samples.size() - 1;
  const double lone_width = 1e-3;
  std::vector edges{samples.front() - 0.5 * (last > 0 ? samples[1] - samples[0] : lone_width)};
  for (std::size_t i = 0; i < last; ++i) {
    edges.push_back(0.5 * (samples[i] + samples[i + 1]));
  }
  edges.push_back(2 * samples.back() - edges.back());
  return edges;
}

std::vector<double> even_edges(double low, double high, std::size_t cells) {
  std::vector<double> edges(cells + 1);
  for (std::size_t i = 0; i <= cells; ++i) {
    edges[i] = std::lerp(low, high, static_cast<double>(i) / static_cast<double>(cells));
  }
  return edges;
}

/// A map across an axis, with the earlier of the other two to the right. Its coordinates get a prefix.
FieldMap map_across(int normal, double position, std::vector<double> x, std::vector<double> y,
                    std::string label) {
  const double size = std::max(x.back() - x.front(), y.back() - y.front());
  const auto [unit, scale] =
      size >= 2 ? std::pair{"m", 1.0} : (size >= 2e-3 ? std::pair{"mm", 1e3} : std::pair{"µm", 1e6});
  for (std::vector<double>* edges : {&x, &y}) {
    std::ranges::transform(*edges, edges->begin(), [factor = scale](double edge) { return factor * edge; });
  }
  return {.x_label = fmt::format("{} ({})", normal == 0 ? 'y' : 'x', unit),
          .y_label = fmt::format("{} ({})", normal == 2 ? 'y' : 'z', unit),
          .label = std::move(label),
          .caption = fmt::format("{} = {}", "xyz"[normal],
                                 with_prefix(std::abs(position) < 1e-9 * size ? 0 : position, "m")),
          .x = std::move(x),
          .y = std::move(y)};
}

/// A dataset that is indexed [x][y][z], perhaps after a frequency and before a vector's components.
struct StoredVolume {
  SharedData data;
  std::string group;
  std::string name;
  std::string label;
  std::optional<std::size_t> frequency;

  std::vector<double> samples(int axis) const {
    return data->values(fmt::format("{}/{}_m", group, "xyz"[axis]));
  }

  std::optional<int> flat_axis() const {
    for (int axis = 2; axis >= 0; --axis) {
      if (samples(axis).size() == 1) {
        return axis;
      }
    }
    return std::nullopt;
  }

  FieldMap operator()(int chosen_axis, double position) const {
    const int normal = flat_axis().value_or(chosen_axis);
    const std::string path = group + "/" + name;
    const std::size_t lead = frequency ? 1 : 0;
    StoredData::Shape counts = data->shape(path);
    for (int axis = 0; axis < 3; ++axis) {
      if (counts.size() < lead + 3 || samples(axis).empty() || counts[lead + axis] != samples(axis).size()) {
        throw InputError({}, path, "this does not match its coordinates");
      }
    }

    const std::vector<double> depths = samples(normal);
    const double wanted = std::lerp(depths.front(), depths.back(), position);
    const auto layer =
        std::ranges::min_element(depths, {}, [&](double depth) { return std::abs(depth - wanted); });
    StoredData::Shape first(counts.size());
    first.front() = frequency.value_or(0);
    first[lead + normal] = layer - depths.begin();
    counts.front() = frequency ? 1 : counts.front();
    counts[lead + normal] = 1;
    const std::vector<double> block = data->read(path, first, counts);

    FieldMap map = map_across(normal, *layer, edges_around(samples(normal == 0 ? 1 : 0)),
                              edges_around(samples(normal == 2 ? 1 : 2)), label);
    const std::size_t columns = map.x.size() - 1;
    const std::size_t rows = map.y.size() - 1;
    const std::size_t components = block.size() / (columns * rows);
    map.values.resize(columns * rows);
    for (std::size_t i = 0; i < block.size(); ++i) {
      double& value = map.values[i / components % rows * columns + i / components / rows];
      value = components == 1 ? block[i] : std::hypot(value, block[i]);
    }
    return map;
  }
};

/// The view's slice at the run's last step. The first releases did not store its place, but had only
/// uniform grids.
FieldMap last_slice(const StoredData& data, const Scene& scene) {
  const Entry view = scene.entry("view");
  const int normal = view.choice<int>("axis");
  const auto corner = [&](const char* name, double side) {
    const std::vector<double> stored = data.attribute("/_slice", name);
    Vec3d share{side, side, side};
    share[normal] = view.number("position") - 0.5;
    return stored.size() == 3
               ? Vec3d{stored[0], stored[1], stored[2]}
               : scene.entry("grid").vector("center") + share * scene.entry("grid").vector("size");
  };
  const Vec3d low = corner("low_m", -0.5);
  const Vec3d high = corner("high_m", 0.5);

  // It is stored with the axis after the normal to the right, and the top row first.
  const StoredData::Shape shape = data.shape("/_slice/values");
  const std::vector<double> stored = data.values("/_slice/values");
  const bool is_transposed = normal == 1;
  const std::size_t columns = shape.at(is_transposed ? 0 : 1);
  const std::size_t rows = shape.at(is_transposed ? 1 : 0);
  const int right = normal == 0 ? 1 : 0;
  const int up = normal == 2 ? 1 : 2;
  const auto [symbol, unit] = naming(view.choice<Quantity>("component"));
  FieldMap map = map_across(normal, low[normal], even_edges(low[right], high[right], columns),
                            even_edges(low[up], high[up], rows), fmt::format("{} ({})", symbol, unit));
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      map.values.push_back(
          stored[is_transposed ? (columns - 1 - column) * rows + row : (rows - 1 - row) * columns + column]);
    }
  }
  for (const double time : data.attribute("/_slice", "time_s")) {
    map.caption += ", t = " + with_prefix(time, "s");
  }
  return map;
}

/// A B-scan, which is stored as [iteration][trace].
FieldMap radargram(const StoredData& data, const std::string& path) {
  const StoredData::Shape shape = data.shape(path);
  const double duration = 1e9 * data.attribute("/", "dt").at(0) * static_cast<double>(shape[0]);
  return {.x_label = "Trace",
          .y_label = "Time (ns)",
          .label = fmt::format("{} ({})", path.substr(path.rfind('/') + 1), data.units(path)),
          .x = even_edges(0.5, static_cast<double>(shape[1]) + 0.5, shape[1]),
          .y = even_edges(0, duration, shape[0]),
          .values = data.values(path),
          .is_to_scale = false,
          .y_points_down = true};
}

void add_monitor_fields(const Entry& monitor, const SharedData& data, std::vector<StoredField>& fields) {
  struct Array {
    const char* name;
    const char* symbol;
    bool is_spectral;
  };
  const std::string group = "/" + monitor.text("name");
  for (const Array& array : {Array{"sar", "SAR", true},
                             {"e_abs", "|E|", true},
                             {"h_abs", "|H|", true},
                             {"e", "|E|", false},
                             {"h", "|H|", false},
                             {"material", "Material", false}}) {
    const std::string path = group + "/" + array.name;
    if (data->shape(path).size() < 3) {
      continue;
    }
    const std::vector<double> frequencies =
        array.is_spectral ? data->values(group + "/frequency_hz") : std::vector{0.0};
    const std::string unit = data->units(path) == "1" ? "" : " (" + data->units(path) + ")";
    const std::size_t stride = 1 + frequencies.size() / (max_listed_frequencies + 1);
    for (std::size_t i = 0; i < frequencies.size(); i += stride) {
      const StoredVolume volume{data, group, array.name, array.symbol + unit,
                                array.is_spectral ? std::optional(i) : std::nullopt};
      fields.push_back({fmt::format("{} in {}{}", array.symbol, monitor.text("name"),
                                    array.is_spectral ? ", " + with_prefix(frequencies[i], "Hz") : ""),
                        volume, !volume.flat_axis()});
    }
  }
}

}  // namespace

std::vector<StoredField> stored_fields(const Scene& scene, const SharedData& data) {
  std::vector<StoredField> fields;
  for (const Entry& monitor : scene.entries("monitor")) {
    add_monitor_fields(monitor, data, fields);
  }
  for (const std::string& path :
       scene.entry("scan").integer("traces") > 1 ? data->paths() : std::vector<std::string>()) {
    if (path.starts_with("/rxs/") && data->shape(path).size() == 2) {
      fields.push_back(
          {"Scan of " + path.substr(5), [data, path](int, double) { return radargram(*data, path); }});
    }
  }
  if (data->shape("/_slice/values").size() == 2) {
    fields.push_back({"Slice at the last step", [data, scene = std::make_shared<Scene>(scene)](int, double) {
                        return last_slice(*data, *scene);
                      }});
  }
  return fields;
}

}  // namespace warpglass::fdtd
