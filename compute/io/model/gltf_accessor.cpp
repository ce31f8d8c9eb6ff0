#include "compute/io/model/gltf_accessor.hpp"

#include <fmt/format.h>

#include <cstring>

namespace warpglass {
namespace {

using Json = nlohmann::json;

/// One of glTF's `componentType`s.
struct ComponentType {
  std::size_t bytes;
  double (*load)(const char*);
  double unit;  ///< The value that stands for 1 in a normalized accessor.

  template <class T>
  static ComponentType of() {
    const auto load = [](const char* from) {
      T value{};
      std::memcpy(&value, from, sizeof(T));
      return static_cast<double>(value);
    };
    return {sizeof(T), load, std::is_integral_v<T> ? 1.0 * std::numeric_limits<T>::max() : 1};
  }
};

ComponentType component_type(const GltfDocument& document, const Json& holder) {
  static const std::map<int, ComponentType> types{
      {5120, ComponentType::of<std::int8_t>()},   {5121, ComponentType::of<std::uint8_t>()},
      {5122, ComponentType::of<std::int16_t>()},  {5123, ComponentType::of<std::uint16_t>()},
      {5125, ComponentType::of<std::uint32_t>()}, {5126, ComponentType::of<float>()}};
  const auto found = types.find(holder.at("componentType").get<int>());
  if (found == types.end()) {
    document.fail(fmt::format("{} is not a componentType", holder.at("componentType").dump()));
  }
  return found->second;
}

/// Reads `count` items from the bufferView that `holder` names, which is part of the accessor `index`.
std::vector<double> load_items(const GltfDocument& document, const Json& holder, ComponentType type,
                               std::size_t count, std::size_t width, const Json& index) {
  const std::string_view view = document.buffer_view(holder.at("bufferView"));
  const std::size_t item_bytes = width * type.bytes;
  const std::size_t stride = std::max(
      item_bytes, document.size_in(document.item("bufferViews", holder.at("bufferView")), "byteStride"));
  const std::size_t offset = document.size_in(holder, "byteOffset");
  if (count == 0 || offset + (count - 1) * stride + item_bytes > view.size()) {
    document.fail(fmt::format("accessor {} is empty, or runs past the end of its bufferView", index.dump()));
  }
  std::vector<double> numbers(count * width);
  for (std::size_t item = 0; item < count; ++item) {
    for (std::size_t k = 0; k < width; ++k) {
      numbers[item * width + k] = type.load(&view[offset + item * stride + k * type.bytes]);
    }
  }
  return numbers;
}

}  // namespace

std::vector<double> read_accessor(const GltfDocument& document, const Json& index, std::size_t width) {
  constexpr std::size_t max_items_without_data = 100'000'000;
  const Json& accessor = document.item("accessors", index);
  const std::size_t count = document.size_in(accessor, "count");
  const ComponentType type = component_type(document, accessor);
  if (!accessor.contains("bufferView") && count > max_items_without_data) {
    document.fail(fmt::format("accessor {} has no data for its {} items", index.dump(), count));
  }
  std::vector<double> numbers = accessor.contains("bufferView")
                                    ? load_items(document, accessor, type, count, width, index)
                                    : std::vector<double>(count * width);
  if (accessor.contains("sparse")) {
    const Json& sparse = accessor.at("sparse");
    const std::size_t changes = document.size_in(sparse, "count");
    const std::vector<double> items = load_items(
        document, sparse.at("indices"), component_type(document, sparse.at("indices")), changes, 1, index);
    const std::vector<double> values = load_items(document, sparse.at("values"), type, changes, width, index);
    for (std::size_t i = 0; i < changes; ++i) {
      if (!(items[i] >= 0 && items[i] < static_cast<double>(count))) {
        document.fail(fmt::format("accessor {} replaces an item that it does not have", index.dump()));
      }
      std::copy_n(&values[i * width], width, &numbers[static_cast<std::size_t>(items[i]) * width]);
    }
  }
  return numbers;
}

void normalize_components(const GltfDocument& document, const Json& accessor, std::vector<double>& numbers) {
  if (const double unit = component_type(document, accessor).unit; unit > 1) {
    for (double& number : numbers) {
      number = std::max(number / unit, -1.0);
    }
  }
}

std::vector<double> read_scaled_accessor(const GltfDocument& document, const Json& index, std::size_t width) {
  std::vector<double> numbers = read_accessor(document, index, width);
  if (const Json& accessor = document.item("accessors", index); accessor.value("normalized", false)) {
    normalize_components(document, accessor, numbers);
  }
  return numbers;
}

}  // namespace warpglass
