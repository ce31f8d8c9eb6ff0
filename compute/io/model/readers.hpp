#pragma once

// Each format as it stands in its file. Indices are in range; `read_model_file` tidies the rest.

#include <string>

#include "compute/io/model/model.hpp"

namespace warpglass {

Model read_gltf(const std::string& path);
Model read_obj(const std::string& path);
Model read_ply(const std::string& path);
Model read_stl(const std::string& path);

}  // namespace warpglass
