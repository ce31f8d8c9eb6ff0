#pragma once

#include "compute/io/model/gltf_document.hpp"

namespace warpglass {

/// A glTF accessor's items, each of `width` numbers. Without a bufferView they are zeros, and its `sparse`
/// part replaces some.
std::vector<double> read_accessor(const GltfDocument& document, const nlohmann::json& index,
                                  std::size_t width);

/// Scales an integer accessor's numbers so that its type's largest is 1.
void normalize_components(const GltfDocument& document, const nlohmann::json& accessor,
                          std::vector<double>& numbers);

/// `read_accessor`, and then `normalize_components` if the accessor says so.
std::vector<double> read_scaled_accessor(const GltfDocument& document, const nlohmann::json& index,
                                         std::size_t width);

}  // namespace warpglass
