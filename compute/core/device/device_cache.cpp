#include "compute/core/device/device_cache.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

#include "compute/core/errors.hpp"
#include "compute/core/files/atomic_file.hpp"
#include "compute/core/files/user_folders.hpp"

namespace warpglass {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* limits_file = "limits.json";
constexpr const char* shapes_file = "launch-shapes.json";
constexpr const char* tracing_file = "tracing-cost.json";
constexpr int cache_format = 1;
constexpr std::size_t largest_file_bytes = 1'000'000;

/// The cache key of a device. A CPU limited to fewer threads counts as another device.
std::string device_key(Backend backend) {
  const int units = backend == Backend::cuda ? gpu_info().multiprocessors : cpu_threads();
  return device_name(backend) + ", " + std::to_string(units) +
         (backend == Backend::cuda ? " multiprocessors" : " threads");
}

Json read_devices(const char* name) {
  constexpr int deepest = 8;
  try {
    if (!cache_folder().empty() && std::filesystem::file_size(cache_folder() / name) <= largest_file_bytes) {
      Json file = Json::parse(std::ifstream(cache_folder() / name),
                              [](int depth, Json::parse_event_t, Json&) { return depth <= deepest; });
      if (file.at("format") == cache_format && file.at("devices").is_object()) {
        return std::move(file.at("devices"));
      }
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it counts as empty
  }
  return Json::object();
}

std::filesystem::path write_device(const char* name, Backend backend, Json entry) {
  if (cache_folder().empty()) {
    throw RunError("nothing can be remembered, because neither XDG_CACHE_HOME nor HOME is set");
  }
  Json devices = read_devices(name);
  devices[device_key(backend)] = std::move(entry);
  const Json file{{"format", cache_format}, {"devices", devices}};
  prepare_folder(cache_folder());
  write_atomically(cache_folder() / name, file.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
  return cache_folder() / name;
}

}  // namespace

std::optional<Limits> recall_limits(Backend backend) {
  Limits limits{backend, device_name(backend)};
  try {
    const Json entry = read_devices(limits_file).at(device_key(backend));
    for (const LimitField& field : limit_fields) {
      limits.*field.member = entry.at(field.key).get<double>();
    }
  } catch (const Json::exception&) {
    return std::nullopt;
  }
  const bool sound = std::min({limits.memory_bandwidth, limits.cache_bandwidth, limits.float_rate,
                               limits.double_rate, limits.processors, limits.threads_per_processor}) >= 1;
  return sound ? std::optional(limits) : std::nullopt;
}

std::filesystem::path remember_limits(const Limits& limits) {
  Json entry;
  for (const LimitField& field : limit_fields) {
    entry[field.key] = limits.*field.member;
  }
  return write_device(limits_file, limits.backend, std::move(entry));
}

std::vector<double> recall_tracing_cost() {
  try {
    return read_devices(tracing_file).at(device_key(Backend::cuda)).get<std::vector<double>>();
  } catch (const Json::exception&) {
    return {};
  }
}

std::filesystem::path remember_tracing_cost(const std::vector<double>& seconds) {
  return write_device(tracing_file, Backend::cuda, seconds);
}

// A shape is [tasks] for the CPU, and [x] or [x, y] for a GPU.

LaunchShapes::Preferences recall_shapes(Backend backend) {
  using Family = LaunchShape::Family;
  LaunchShapes::Preferences shapes;
  try {
    const Json entry = read_devices(shapes_file).value(device_key(backend), Json::object());
    for (const auto& [kernel, sides] : entry.items()) {
      const Family of_one_side = backend == Backend::cuda ? Family::line : Family::tasks;
      shapes[kernel] = sides.size() == 2 ? LaunchShape{Family::tile, sides.at(0), sides.at(1)}
                                         : LaunchShape{of_one_side, sides.at(0)};
    }
  } catch (const Json::exception&) {
    return {};
  }
  return shapes;
}

std::filesystem::path remember_shapes(Backend backend, const LaunchShapes::Preferences& shapes) {
  Json entry = Json::object();
  for (const auto& [kernel, shape] : shapes) {
    entry[kernel] =
        shape.family == LaunchShape::Family::tile ? Json::array({shape.x, shape.y}) : Json::array({shape.x});
  }
  return write_device(shapes_file, backend, std::move(entry));
}

}  // namespace warpglass
