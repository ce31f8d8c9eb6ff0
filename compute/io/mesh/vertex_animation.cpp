#include "compute/io/mesh/vertex_animation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "compute/core/files/input_files.hpp"
#include "compute/core/text.hpp"
#include "compute/io/mesh/point_cache.hpp"
#include "compute/io/text_file.hpp"
#include "compute/io/words.hpp"

namespace warpglass {
namespace {

void require_vertex_count(const std::string& path, std::int64_t count, std::size_t wanted) {
  if (count != static_cast<std::int64_t>(wanted)) {
    throw InputError(
        {path}, "",
        fmt::format("it has {} vertices, and the mesh that it should move has {}", count, wanted));
  }
}

VertexAnimation read_point_cache(const std::string& path, std::size_t vertices) {
  const std::string bytes = read_bytes(path, "a point cache", static_cast<std::size_t>(max_animation_bytes));
  PointCacheHeader header;
  if (bytes.size() < sizeof(header) || !bytes.starts_with(header.signature.data())) {
    throw InputError({path}, "", "it is cut short, or does not start with POINTCACHE2 as a PC2 file does");
  }
  std::memcpy(&header, bytes.data(), sizeof(header));
  require_vertex_count(path, header.points, vertices);
  const std::size_t held = (bytes.size() - sizeof(header)) / (sizeof(Vec3) * vertices);
  if (header.samples < 1 || static_cast<std::size_t>(header.samples) > held) {
    throw InputError({path}, "",
                     fmt::format("it is cut short or empty: its header promises {} samples, and it holds {}",
                                 header.samples, held));
  }
  if (!(header.frames_between_samples > 0 && std::isfinite(header.frames_between_samples))) {
    throw InputError({path}, "", "its header's sampling interval must be above 0");
  }

  VertexAnimation animation{vertices, std::vector<Vec3>(vertices * header.samples),
                            header.frames_between_samples};
  std::memcpy(animation.positions.data(), &bytes[sizeof(header)], sizeof(Vec3) * animation.positions.size());
  const auto bad =
      std::ranges::find_if(animation.positions, [](Vec3 p) { return !std::isfinite(dot(p, p)); });
  if (const std::size_t index = bad - animation.positions.begin(); bad != animation.positions.end()) {
    throw InputError({path}, "",
                     fmt::format("vertex {} of sample {} is not finite", index % vertices, index / vertices));
  }
  return animation;
}

/// A file and those that count on from it, with or without leading zeros, up to the first that is missing.
std::vector<std::string> numbered_files(const std::filesystem::path& first) {
  constexpr const char* digits = "0123456789";
  const std::string stem = first.stem();
  const std::size_t start = stem.find_last_not_of(digits) + 1;
  const auto number = number_in<int>(std::string_view(stem).substr(start));
  if (!number) {
    throw InputError(
        {first}, "",
        "an animation is a .pc2 file, or the first of a numbered sequence, such as body0001.obj");
  }
  const auto file = [&](std::size_t offset) -> std::string {
    return first.parent_path() / fmt::format("{}{:0{}}{}", stem.substr(0, start), *number + offset,
                                             stem.size() - start, first.extension().string());
  };
  std::vector<std::string> files{first};
  while (std::filesystem::exists(file(files.size()))) {
    files.push_back(file(files.size()));
  }
  // The sequence changes when its next file appears.
  InputLog::note(file(files.size()));
  if (std::filesystem::exists(file(files.size() + 1))) {
    throw InputError({file(files.size())}, "", "this frame is missing from the middle of its sequence");
  }
  return files;
}

VertexAnimation read_mesh_sequence(const std::string& first, std::size_t vertices) {
  const std::vector<std::string> files = numbered_files(first);
  require_room_for_animation(first, static_cast<double>(files.size()), vertices);
  VertexAnimation animation{vertices};
  for (const std::string& file : files) {
    const Mesh mesh = read_mesh_file(file, NonFinite::refuse);
    require_vertex_count(file, std::ssize(mesh.vertices), vertices);
    for (const Vec3d vertex : mesh.vertices) {
      animation.positions.push_back(vertex.as<float>());
    }
  }
  return animation;
}

}  // namespace

void require_room_for_animation(const std::string& path, double samples, std::size_t vertices) {
  if (const double bytes = sizeof(Vec3) * samples * static_cast<double>(vertices);
      !(bytes <= max_animation_bytes)) {
    throw InputError(
        {path}, "",
        fmt::format("{:.0f} samples of {} vertices take {}, and an animation may take {}", samples, vertices,
                    with_prefix(bytes, "B"), with_prefix(max_animation_bytes, "B")));
  }
}

VertexAnimation read_vertex_animation(const std::string& path, std::size_t vertices) {
  return lower_case(std::filesystem::path(path).extension().string()) == ".pc2"
             ? read_point_cache(path, vertices)
             : read_mesh_sequence(path, vertices);
}

}  // namespace warpglass
