#include "compute/io/model/gltf_meshopt.hpp"

#include <fmt/format.h>
#include <meshoptimizer.h>

namespace warpglass {
namespace {

/// The library asserts these rules of the extension, so they are checked first.
bool is_valid_layout(const std::string& mode, const std::string& filter, std::size_t count,
                     std::size_t stride) {
  constexpr std::size_t widest_vertex = 256;
  if (mode == "TRIANGLES" || mode == "INDICES") {
    return filter == "NONE" && (stride == 2 || stride == 4) && (mode == "INDICES" || count % 3 == 0);
  }
  return mode == "ATTRIBUTES" && stride > 0 && stride % 4 == 0 && stride <= widest_vertex &&
         (filter == "NONE" || filter == "EXPONENTIAL" || (filter == "OCTAHEDRAL" && stride <= 8) ||
          (filter == "QUATERNION" && stride == 8));
}

}  // namespace

const nlohmann::json* meshopt_extension(const nlohmann::json& holder) {
  const nlohmann::json& extensions = GltfDocument::member(holder, "extensions");
  for (const char* name : {"EXT_meshopt_compression", "KHR_meshopt_compression"}) {
    if (extensions.contains(name)) {
      return &extensions.at(name);
    }
  }
  return nullptr;
}

std::string decode_meshopt(const GltfDocument& document, const nlohmann::json& extension,
                           std::string_view bytes, const std::string& name) {
  constexpr std::size_t best_ratio = 1024;
  const std::size_t count = document.size_in(extension, "count");
  const std::size_t stride = document.size_in(extension, "byteStride");
  const std::string mode = extension.at("mode");
  const std::string filter = extension.value("filter", "NONE");
  if (filter == "COLOR" || (mode == "ATTRIBUTES" && bytes.starts_with('\xa1'))) {
    document.fail(name +
                  " needs version 1 of meshopt's encoding, which cannot be read. Export it with "
                  "EXT_meshopt_compression");
  }
  if (!is_valid_layout(mode, filter, count, stride) ||
      count * stride > std::min(largest_model_bytes, best_ratio * bytes.size())) {
    document.fail(fmt::format("{}: its meshopt mode, filter, count and stride do not go together", name));
  }

  std::string decoded(count * stride, '\0');
  const auto* source = reinterpret_cast<const unsigned char*>(bytes.data());
  int status = 0;
  if (mode == "ATTRIBUTES") {
    status = meshopt_decodeVertexBuffer(decoded.data(), count, stride, source, bytes.size());
  } else if (mode == "TRIANGLES") {
    status = meshopt_decodeIndexBuffer(decoded.data(), count, stride, source, bytes.size());
  } else {
    status = meshopt_decodeIndexSequence(decoded.data(), count, stride, source, bytes.size());
  }
  if (status != 0) {
    document.fail(name + ": its meshopt data is damaged");
  }
  if (filter != "NONE") {
    const auto unfilter = filter == "OCTAHEDRAL"
                              ? meshopt_decodeFilterOct
                              : (filter == "QUATERNION" ? meshopt_decodeFilterQuat : meshopt_decodeFilterExp);
    unfilter(decoded.data(), count, stride);
  }
  return decoded;
}

}  // namespace warpglass
