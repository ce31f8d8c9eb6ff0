#include "compute/io/model/side_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <span>

#include "compute/core/errors.hpp"
#include "compute/core/files/input_files.hpp"
#include "compute/core/text.hpp"
#include "compute/io/image/picture_file.hpp"
#include "compute/io/text_file.hpp"

namespace warpglass {
namespace {

namespace fs = std::filesystem;

/// Follows a path's steps from a folder, each in any letter case.
std::optional<fs::path> follow(fs::path place, std::span<const fs::path> steps) {
  std::error_code error;
  for (const fs::path& step : steps) {
    fs::path next = place / step;
    if (!fs::exists(next, error)) {
      const fs::directory_iterator listing(place.empty() ? "." : place, error);
      const auto found = std::find_if(begin(listing), end(listing), [&](const fs::directory_entry& entry) {
        return lower_case(entry.path().filename().string()) == lower_case(step.string());
      });
      if (found == end(listing)) {
        return std::nullopt;
      }
      next = place / found->path().filename();
    }
    place = next;
  }
  return fs::is_regular_file(place, error) ? std::optional(place) : std::nullopt;
}

/// Each pose of an animated model is read anew, and takes the pictures that an earlier one still holds.
std::shared_ptr<const Image> shared_picture(std::string_view bytes, const std::string& name) {
  static std::mutex mutex;
  static std::map<std::pair<std::size_t, std::size_t>, std::weak_ptr<const Image>> decoded;
  const std::lock_guard lock(mutex);
  std::erase_if(decoded, [](const auto& each) { return each.second.expired(); });
  std::weak_ptr<const Image>& known = decoded[{bytes.size(), std::hash<std::string_view>{}(bytes)}];
  std::shared_ptr<const Image> image = known.lock();
  known = image = image ? image : std::make_shared<const Image>(decode_picture(bytes, name));
  return image;
}

}  // namespace

SideFiles::SideFiles(const std::string& model_path, Model& model)
    : folder_(fs::path(model_path).parent_path()), model_(model) {}

std::optional<std::string> SideFiles::find(std::string name) {
  std::replace(name.begin(), name.end(), '\\', '/');
  const fs::path path(name);
  const std::vector<fs::path> steps(path.begin(), path.end());
  std::optional<fs::path> found;
  for (std::size_t skipped = 0; skipped < steps.size() && !found; ++skipped) {
    found = follow(folder_, std::span(steps).subspan(skipped));
  }
  if (!found) {
    found = follow(folder_, std::array<fs::path, 2>{"textures", path.filename()});
  }
  InputLog::note(found.value_or(folder_ / path));
  return found ? std::optional(found->string()) : std::nullopt;
}

int SideFiles::image_from_file(const std::string& name) {
  const auto [known, is_new] = images_.try_emplace(name, -1);
  if (!is_new) {
    return known->second;
  }
  const auto path = find(name);
  if (!path) {
    model_.note(fmt::format("the texture {} is missing", name));
    return -1;
  }
  try {
    known->second = image_from_bytes(read_bytes(*path, "a texture", largest_picture_bytes), name);
  } catch (const InputError& error) {
    model_.note(fmt::format("ignored the texture {}", error.what()));
  }
  return known->second;
}

int SideFiles::image_from_bytes(std::string_view bytes, const std::string& name) {
  try {
    model_.images.push_back(shared_picture(bytes.substr(0, largest_picture_bytes), name));
  } catch (const InputError& error) {
    model_.note(fmt::format("ignored the texture {}", error.what()));
    return -1;
  }
  return static_cast<int>(model_.images.size()) - 1;
}

}  // namespace warpglass
