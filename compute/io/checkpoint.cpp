// A checkpoint is a signature, the back end, the scene's text, a checksum of the scene's files, the
// simulation's state, and a checksum of all that, in the computer's own byte order.

#include "compute/io/checkpoint.hpp"

#include <fmt/format.h>

#include <cstring>
#include <fstream>

#include "compute/core/state_archive.hpp"
#include "compute/io/atomic_file.hpp"
#include "compute/io/scene_text.hpp"

namespace warpglass {
namespace {

constexpr std::string_view checkpoint_signature = "Warpglass checkpoint 1\n";
constexpr std::size_t piece_bytes = std::size_t{16} << 20;

void add_to_checksum(std::uint64_t& sum, const char* bytes, std::size_t count) {
  for (std::size_t i = 0; i < count; i += sizeof(sum)) {
    std::uint64_t word = 0;
    if (count - i >= sizeof(word)) {
      std::memcpy(&word, bytes + i, sizeof(word));
    } else {
      std::memcpy(&word, bytes + i, count - i);
    }
    sum = ((sum << 5 | sum >> 59) ^ word) * 0x9e3779b97f4a7c15U;
  }
}

class CheckpointFile final : public StateArchive {
 public:
  CheckpointFile(Run& run, const std::filesystem::path& path, bool loading)
      : run_(run),
        path_(path),
        loading_(loading),
        file_(path, std::ios::binary | (loading ? std::ios::in : std::ios::out)) {
    if (loading && !file_) {
      refuse("there is no checkpoint here to resume from");
    }
  }

  /// Returns whether all of it was written.
  bool transfer() {
    std::string signature(checkpoint_signature);
    host_bytes(signature.data(), signature.size());
    if (signature != checkpoint_signature) {
      refuse("this is not a checkpoint that this version of Warpglass reads");
    }
    expect(run_.queue().backend(), "it was written on the other back end; choose that one with --backend");
    expect_scene();
    expect(checksum_of_files(run_.scene()), "a file that the scene reads has changed since it was written");
    run_.transfer(*this);
    expect(checksum_, "it is damaged");
    file_.close();
    return !file_.fail();
  }

  bool loading() const override { return loading_; }

  void host_bytes(void* memory, std::size_t bytes) override {
    auto* letters = static_cast<char*>(memory);
    if (!loading_) {
      file_.write(letters, static_cast<std::streamsize>(bytes));
    } else if (!file_.read(letters, static_cast<std::streamsize>(bytes))) {
      refuse("it is cut short");
    }
    add_to_checksum(checksum_, letters, bytes);
  }

  void device_bytes(void* memory, std::size_t bytes) override {
    std::vector<char> piece(std::min(bytes, piece_bytes));
    for (std::size_t done = 0; done < bytes; done += piece.size()) {
      const std::size_t size = std::min(piece.size(), bytes - done);
      if (!loading_) {
        run_.queue().download(piece.data(), static_cast<char*>(memory) + done, size);
      }
      host_bytes(piece.data(), size);
      if (loading_) {
        run_.queue().upload(static_cast<char*>(memory) + done, piece.data(), size);
      }
    }
  }

  std::size_t count(std::size_t items, std::size_t item_bytes) override {
    value(items);
    std::error_code error;
    if (loading_ && items > std::filesystem::file_size(path_, error) / item_bytes) {
      refuse("it is damaged");
    }
    return items;
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    throw InputError({path_.string()}, "--resume", cause);
  }

  template <class T>
  void expect(T ours, const char* otherwise) {
    T theirs = ours;
    value(theirs);
    if (theirs != ours) {
      refuse(otherwise);
    }
  }

  /// Paths are kept from the checkpoint's folder, so that the two may move together.
  void expect_scene() {
    const std::string ours =
        scene_to_toml(run_.scene(), std::filesystem::absolute(path_).parent_path().string());
    std::string theirs = ours;
    list(theirs);
    if (theirs != ours && !parse_scene(theirs, path_.string()).differs_only_live(parse_scene(ours, {}))) {
      refuse("it was written for a different scene, or with different --set");
    }
  }

  Run& run_;
  std::filesystem::path path_;
  bool loading_;
  std::fstream file_;
  std::uint64_t checksum_ = 0;
};

}  // namespace

std::vector<std::string> files_read_by(const Scene& scene) {
  std::vector<std::string> paths;
  for (const Section& section : scene.type().sections) {
    for (const Entry& entry : scene.entries(section.key)) {
      for (const Parameter& parameter : section.parameters) {
        if (parameter.type == Type::file && entry.applies(parameter)) {
          paths.push_back(entry.file(parameter.key));
        }
      }
    }
  }
  return paths;
}

std::uint64_t checksum_of_files(const Scene& scene) {
  std::uint64_t sum = 0;
  std::vector<char> piece(std::size_t{1} << 20);
  for (const std::string& path : files_read_by(scene)) {
    for (std::ifstream file(path, std::ios::binary); file;) {
      file.read(piece.data(), std::ssize(piece));
      add_to_checksum(sum, piece.data(), file.gcount());
    }
  }
  return sum;
}

std::uint64_t checksum_of_text(std::string_view text) {
  std::uint64_t sum = text.size();
  for (const char letter : text) {
    add_to_checksum(sum, &letter, 1);
  }
  return sum;
}

void save_checkpoint(Run& run, const std::filesystem::path& path) {
  // The ranks' files are of use only together, so none replaces its last unless all can.
  Ranks& ranks = run.queue().ranks();
  std::optional<AtomicFile> file;
  try {
    file.emplace(path);
    errno = 0;
    if (!CheckpointFile(run, file->temporary(), false).transfer()) {
      file->fail_with_errno();
    }
  } catch (const RunError&) {
    ranks.any(true);
    throw;
  }
  if (ranks.any(false)) {
    throw RunError("Another rank could not write its part.");
  }
  file->commit();
}

void load_checkpoint(Run& run, const std::filesystem::path& path) {
  if (!run.simulation().has_checkpoints()) {
    throw InputError({}, "--resume", fmt::format("a {} run writes no checkpoints", run.scene().type().name));
  }
  CheckpointFile(run, path, true).transfer();
  const std::int64_t steps = run.progress().steps;
  if (run.queue().ranks().from_each(steps).front() != steps) {
    throw InputError({path.string()}, "--resume", "it is of another moment than the first rank's");
  }
}

Checkpoints::Checkpoints(Run& run, const std::filesystem::path& folder, double interval)
    : run_(run), interval_(run.simulation().has_checkpoints() ? interval : 0) {
  const Ranks& ranks = run.queue().ranks();
  file_ =
      folder / (ranks.count() == 1 ? "checkpoint.bin"
                                   : fmt::format("checkpoint-{}-of-{}.bin", ranks.index(), ranks.count()));
}

bool Checkpoints::exists() const {
  std::error_code error;
  return std::filesystem::exists(file_, error);
}

bool Checkpoints::worth_saving() const {
  constexpr double short_run = 10;
  return interval_ > 0 && !run_.progress().finished() &&
         since_start_.seconds() >= std::min(interval_, short_run);
}

std::optional<std::string> Checkpoints::save_if_due() {
  std::optional<std::string> failure;
  if (run_.queue().ranks().any(worth_saving() && since_saved_.seconds() >= interval_)) {
    try {
      save_checkpoint(run_, file_);
    } catch (const RunError& error) {
      failure = std::string("no checkpoint was saved. ") + error.what();
    }
    since_saved_.restart();
  }
  return failure;
}

void Checkpoints::remove() const {
  if (std::error_code error; run_.simulation().has_checkpoints()) {
    std::filesystem::remove(file_, error);
  }
}

}  // namespace warpglass
