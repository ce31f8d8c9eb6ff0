// A checkpoint is a signature, the back end, the scene's text, a checksum of the run's input files and of
// the corrections that bear on it, the simulation's state, and a checksum of all that, in the computer's own
// byte order.

#include "compute/io/results/checkpoint.hpp"

#include <fmt/format.h>

#include <fstream>
#include <map>
#include <regex>

#include "compute/core/capabilities/file_support.hpp"
#include "compute/core/files/atomic_file.hpp"
#include "compute/core/state_archive.hpp"
#include "compute/core/text.hpp"
#include "compute/io/results/checksum.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "compute/io/scene/scene_text.hpp"

namespace warpglass {
namespace {

constexpr std::string_view checkpoint_signature = "Warpglass checkpoint 1\n";
constexpr std::size_t piece_bytes = std::size_t{16} << 20;

/// Matches the file name of a checkpoint, or of one rank's part with the number of ranks.
const std::regex& checkpoint_name() {
  static const std::regex pattern(R"(checkpoint(?:-\d+-of-(\d+))?\.bin)");
  return pattern;
}

std::vector<std::filesystem::path> checkpoints_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (std::regex_match(entry.path().filename().string(), checkpoint_name())) {
      files.push_back(entry.path());
    }
  }
  return files;
}

bool has_checkpoint_signature(const std::filesystem::path& path) {
  std::string start(checkpoint_signature.size(), '\0');
  if (std::error_code error; std::filesystem::is_regular_file(path, error)) {
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  }
  return start == checkpoint_signature;
}

/// A value as it could be given to --set, or a list's length.
std::string setting_text(const Scene& scene, const std::string& path) {
  if (path == "simulation") {
    return "a " + scene.type().name + " scene";
  }
  if (path.find('.') == std::string::npos) {
    return fmt::format("{} of [[{}]]", scene.count(path), path);
  }
  const auto [entry, key] = scene.locate(path);
  return path + " = " + toml_text(entry.parameter(key), entry.value(key));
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

  /// Saves or restores the whole file. Returns false if it could not all be written.
  bool serialize(std::uint64_t inputs_checksum) {
    std::string signature(checkpoint_signature);
    host_bytes(signature.data(), signature.size());
    if (signature != checkpoint_signature) {
      refuse("this is not a checkpoint that this version of Warpglass reads");
    }
    expect(run_.queue().backend(), "it was written on the other back end; choose that one with --backend");
    expect_scene();
    expect_inputs(inputs_checksum);
    run_.serialize(*this);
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

  /// Checks the stored scene. Its paths are relative to the checkpoint's folder, so that the two may move
  /// together.
  void expect_scene() {
    const std::string ours =
        scene_to_toml(run_.scene(), std::filesystem::absolute(path_).parent_path().string());
    std::string theirs = ours;
    list(theirs);
    if (theirs == ours) {
      return;
    }
    const Scene stored = parse_scene(theirs, path_.string());
    if (const auto path = stored.restarting_difference(parse_scene(ours, {}))) {
      refuse(fmt::format(
          "it was written for a different scene, with {}{}", setting_text(stored, *path),
          importer_for(run_.scene().source) == nullptr
              ? ""
              : ". Unless you have changed that, an earlier version of Warpglass read the model otherwise"));
    }
  }

  /// Checks the inputs' checksum. It continues over each Correction in turn, so an older one tells which it
  /// lacks.
  void expect_inputs(std::uint64_t ours) {
    std::map<std::uint64_t, std::string> lacking;
    for (const Correction& correction : file_support_of(run_.scene().type()).corrections(run_.scene())) {
      if (correction.changes_state) {
        lacking[ours] = correction.text;
        add_to_checksum(ours, correction.text.data(), correction.text.size());
      }
    }
    std::uint64_t theirs = ours;
    value(theirs);
    if (theirs == ours) {
      return;
    }
    if (lacking.contains(theirs)) {
      refuse(fmt::format("an earlier version of Warpglass wrote it, and {}. It is kept for that version",
                         lacking[theirs]));
    }
    std::vector<std::string> names;
    for (const InputFile& input : run_.inputs()) {
      names.push_back(std::filesystem::path(input.path).filename());
    }
    refuse(fmt::format("a file that the scene reads has changed since it was written: {}",
                       fmt::join(names, " or ")));
  }

  Run& run_;
  std::filesystem::path path_;
  bool loading_;
  std::fstream file_;
  std::uint64_t checksum_ = 0;
};

void write_checkpoint(Run& run, const std::filesystem::path& path, std::uint64_t inputs_checksum) {
  // The ranks' files are useful only together, so none replaces its previous file unless all can.
  Ranks& ranks = run.queue().ranks();
  std::optional<AtomicFile> file;
  try {
    file.emplace(path);
    errno = 0;
    if (!CheckpointFile(run, file->temporary(), false).serialize(inputs_checksum)) {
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

}  // namespace

void load_checkpoint(Run& run, const std::filesystem::path& path) {
  if (!run.simulation().has_checkpoints()) {
    throw InputError({}, "--resume", fmt::format("a {} run writes no checkpoints", run.scene().type().name));
  }
  CheckpointFile(run, path, true).serialize(checksum_of_inputs(run.scene(), run.inputs()));
  const std::int64_t steps = run.progress().steps;
  if (run.queue().ranks().all_gather(steps).front() != steps) {
    throw InputError({path.string()}, "--resume", "it is of another moment than the first rank's");
  }
}

Checkpoints::Checkpoints(Run& run, const std::filesystem::path& folder, double interval)
    : run_(run),
      interval_(run.simulation().has_checkpoints() ? interval : 0),
      inputs_checksum_(interval_ > 0 ? checksum_of_inputs(run.scene(), run.inputs()) : 0) {
  const Ranks& ranks = run.queue().ranks();
  file_ =
      folder / (ranks.count() == 1 ? "checkpoint.bin"
                                   : fmt::format("checkpoint-{}-of-{}.bin", ranks.index(), ranks.count()));
}

bool Checkpoints::exists() const {
  std::error_code error;
  return std::filesystem::exists(file_, error);
}

void Checkpoints::resume() {
  const auto ranks_text = [](const std::string& count) {
    return count + (count == "1" ? " rank" : " ranks");
  };
  const std::string ours = std::to_string(run_.queue().ranks().count());
  for (const std::filesystem::path& other : checkpoints_in(file_.parent_path())) {
    const std::string name = other.filename();
    std::smatch parts;
    std::regex_match(name, parts, checkpoint_name());
    const std::string theirs = parts[1].matched ? parts[1].str() : "1";
    if (!exists() && theirs != ours) {
      throw InputError({other.string()}, "--resume",
                       fmt::format("it was written by {}, and this run has {}; go on with as many",
                                   ranks_text(theirs), ranks_text(ours)));
    }
  }
  load_checkpoint(run_, file_);
}

void Checkpoints::start_over(bool may_discard) const {
  if (!run_.simulation().has_checkpoints()) {
    return;
  }
  const std::vector<std::filesystem::path> files = checkpoints_in(file_.parent_path());
  for (const std::filesystem::path& file : files) {
    if (!has_checkpoint_signature(file)) {
      throw InputError(
          {file.string()}, "",
          "this is not a checkpoint of Warpglass's, so it is not replaced. Move it away, or choose "
          "another folder");
    }
    if (!may_discard) {
      throw InputError(
          {file.string()}, "",
          "this is an unfinished run. Add --resume to go on from it, or --fresh to discard it, or "
          "choose another folder");
    }
  }
  run_.queue().ranks().barrier();  // so that all have looked before any is removed
  for (const std::filesystem::path& file : files) {
    std::error_code gone_already;
    std::filesystem::remove(file, gone_already);
  }
}

void Checkpoints::save() const {
  write_checkpoint(run_, file_, inputs_checksum_);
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
      save();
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
