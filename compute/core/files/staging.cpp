#include "compute/core/files/staging.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <utility>

#include "compute/core/files/input_files.hpp"

namespace warpglass {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view staging_prefix = ".warpglass-staging-";

struct StagingRegistry {
  std::recursive_mutex mutex;
  std::map<fs::path, std::weak_ptr<StagingArea>> by_folder;
};

/// Never destroyed, since an interrupt may come while the program exits.
StagingRegistry& staging_registry() {
  static auto* registry = new StagingRegistry;
  return *registry;
}

/// The lock is on a file rather than on the folder, because NFS shares only those between machines.
int open_lock_of(const fs::path& area) {
  return open((area / "lock").c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

void remove_abandoned_areas(const fs::path& folder) {
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (!entry.path().filename().string().starts_with(staging_prefix) || entry.is_symlink(error)) {
      continue;
    }
    if (const int lock = open_lock_of(entry.path()); lock >= 0) {
      if (flock(lock, LOCK_EX | LOCK_NB) == 0) {
        fs::remove_all(entry.path(), error);
      }
      close(lock);
    }
  }
}

}  // namespace

std::unique_lock<std::recursive_mutex> StagingArea::hold() {
  return std::unique_lock(staging_registry().mutex);
}

std::shared_ptr<StagingArea> StagingArea::in(const fs::path& folder) {
  const auto held = hold();
  auto& areas = staging_registry().by_folder;
  std::erase_if(areas, [](const auto& each) { return each.second.expired(); });

  const fs::path whole = fs::absolute(folder.empty() ? "." : folder);
  std::shared_ptr<StagingArea> area = areas[whole].lock();
  if (!area) {
    remove_abandoned_areas(whole);
    area = std::make_shared<StagingArea>(whole);
    areas[whole] = area;
  }
  return area;
}

void StagingArea::abandon_all() {
  staging_registry().mutex.lock();
  std::error_code ignored;
  for (const auto& [folder, known] : staging_registry().by_folder) {
    if (const auto area = known.lock()) {
      fs::remove_all(area->path_, ignored);
    }
  }
}

StagingArea::StagingArea(const fs::path& folder) {
  // Until the lock is taken, another program may take the new area for an abandoned one.
  while (lock_ < 0) {
    std::string name = (folder / staging_prefix).string() + "XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
      throw std::system_error(errno, std::generic_category());
    }
    path_ = name;
    lock_ = open_lock_of(path_);
    if (const int cause = errno; lock_ < 0 && cause != ENOENT) {
      rmdir(name.c_str());
      throw std::system_error(cause, std::generic_category());
    }
    if (lock_ >= 0 && flock(lock_, LOCK_EX) == 0 && !stamp_of(path_ / "lock").exists()) {
      close(std::exchange(lock_, -1));
    }
  }
}

StagingArea::~StagingArea() {
  const auto held = hold();
  close(lock_);  // first, since NFS cannot remove a file that is open
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path StagingArea::new_file(const fs::path& extension) {
  return path_ / (std::to_string(files_++) + extension.string());
}

}  // namespace warpglass
