#include "compute/io/results/run_archive.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <nlohmann/json.hpp>

#include "compute/core/scene/validation.hpp"
#include "compute/core/text.hpp"
#include "compute/io/results/run_files.hpp"
#include "compute/io/scene/scene_diff.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "compute/io/scene/scene_text.hpp"

namespace warpglass {
namespace {

namespace fs = std::filesystem;

constexpr const char* description_file = "run.json";
/// The scene of a run that has a checkpoint, but no results yet.
constexpr const char* unfinished_scene_file = "unfinished.toml";
/// An empty subfolder, which is locked while a window works on the run. Writing results locks the folder
/// itself.
constexpr const char* in_use_marker = ".in-use";

std::optional<KeptRun> read_description(const fs::path& folder) {
  try {
    const auto json = nlohmann::json::parse(std::ifstream(folder / description_file));
    return KeptRun{folder,
                   json.at("number"),
                   json.at("name"),
                   json.at("source"),
                   json.at("title"),
                   json.at("changes"),
                   json.at("time"),
                   json.at("fraction"),
                   json.at("backend") == backend_name(Backend::cuda) ? Backend::cuda : Backend::cpu};
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

void write_description(const KeptRun& run) {
  const nlohmann::ordered_json json{
      {"format", 1},          {"number", run.number},     {"name", run.name},
      {"source", run.source}, {"title", run.title},       {"changes", run.changes},
      {"time", run.time},     {"fraction", run.fraction}, {"backend", backend_name(run.backend)}};
  write_atomically(run.folder / description_file,
                   json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

/// Every run that has a description, the newest first.
std::vector<KeptRun> described_runs(const fs::path& archive) {
  std::vector<KeptRun> runs;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(archive, error)) {
    if (std::optional<KeptRun> run = read_description(entry.path())) {
      runs.push_back(*std::move(run));
    }
  }
  std::ranges::sort(runs, std::greater(), &KeptRun::time);
  return runs;
}

double bytes_in(const fs::path& folder) {
  double bytes = 0;
  std::error_code error;
  for (auto at = fs::recursive_directory_iterator(folder, error); at != fs::end(at); at.increment(error)) {
    bytes += at->is_regular_file(error) ? std::max(0.0, static_cast<double>(stamp_of(at->path()).bytes)) : 0;
  }
  return bytes;
}

double dataset_bytes(const Dataset& dataset) {
  return std::visit(
      [](const auto& values) { return static_cast<double>(values.size() * sizeof(values.front())); },
      dataset.values);
}

/// Drops the copies in other formats and then, while the datasets are over `max_bytes`, the largest. Returns
/// whether any dataset went.
bool slim_down(Results& results, double max_bytes) {
  results.volumes.clear();
  results.images.clear();
  results.streams.clear();
  std::ranges::sort(results.datasets, {}, dataset_bytes);
  double bytes = 0;
  const auto first_dropped = std::ranges::find_if(
      results.datasets, [&](const Dataset& each) { return (bytes += dataset_bytes(each)) > max_bytes; });
  const bool drops = first_dropped != results.datasets.end();
  results.datasets.erase(first_dropped, results.datasets.end());
  return drops;
}

std::string changes_since(const KeptRun& earlier, const Scene& scene) {
  constexpr std::size_t max_listed = 6;
  try {
    const Scene before = earlier.scene();
    if (&before.type() != &scene.type()) {
      return "";
    }
    std::vector<std::string> changes = changes_between(before, scene);
    if (changes.size() > max_listed) {
      changes[max_listed - 1] = fmt::format("and {} more", changes.size() - max_listed + 1);
      changes.resize(max_listed);
    }
    return changes.empty() ? "no change" : fmt::format("{}", fmt::join(changes, "; "));
  } catch (const InputError&) {
    return "";
  }
}

}  // namespace

bool KeptRun::has_results() const {
  return stamp_of(folder / "data.h5").exists();
}

bool KeptRun::has_checkpoint() const {
  return stamp_of(folder / "checkpoint.bin").exists();
}

Scene KeptRun::scene() const {
  Scene stored = scene_in(read_scene_file(folder / (has_results() ? "scene.toml" : unfinished_scene_file)));
  validate_values(stored);
  // The folder may be deleted, so the scene's paths must not start from it.
  return parse_scene(scene_to_toml(stored), source);
}

double RunArchive::bytes_used() const {
  return bytes_in(folder_);
}

std::vector<KeptRun> RunArchive::list() const {
  std::vector<KeptRun> runs = described_runs(folder_);
  std::erase_if(runs, [](const KeptRun& run) { return !run.has_results() && !run.has_checkpoint(); });
  return runs;
}

void RunArchive::rename(const KeptRun& run, const std::string& name) {
  KeptRun latest = read_description(run.folder).value_or(run);
  latest.name = name;
  write_description(latest);
}

void RunArchive::remove(const KeptRun& run) {
  if (std::error_code error; fs::remove_all(run.folder, error) == static_cast<std::uintmax_t>(-1)) {
    throw RunError(fmt::format("{}: could not be deleted: {}", run.folder.string(), error.message()));
  }
}

void RunArchive::trim() const {
  const std::vector<KeptRun> runs = described_runs(folder_);
  double bytes = bytes_used();
  std::size_t count = runs.size();
  for (auto run = runs.rbegin(); run != runs.rend() && (bytes > budget_ || count > max_runs); ++run) {
    if (const FolderLock lock(run->folder / in_use_marker); run->name.empty() && !lock.is_refused()) {
      bytes -= bytes_in(run->folder);
      --count;
      remove(*run);
    }
  }
}

RunKeeper::RunKeeper(Run& run, fs::path previous, double checkpoint_interval)
    : run_(run), previous_(std::move(previous)), checkpoint_interval_(checkpoint_interval) {}

void RunKeeper::resume(const KeptRun& unfinished) {
  if (lock_.emplace(unfinished.folder / in_use_marker).is_refused()) {
    throw InputError({unfinished.folder}, "", "another window is working on this run");
  }
  checkpoints_.emplace(run_, unfinished.folder).resume();
  kept_ = unfinished;
  checkpointed_at_ = run_.seconds();
}

void RunKeeper::prepare(const RunArchive& archive) {
  if (const std::optional<KeptRun> stored =
          kept_.folder.empty() ? std::nullopt : read_description(kept_.folder)) {
    kept_.name = stored->name;
    return;
  }
  const Scene& scene = run_.scene();
  const std::vector<KeptRun> runs = archive.list();
  auto earlier = std::ranges::find(runs, previous_, &KeptRun::folder);
  earlier = earlier != runs.end() ? earlier : std::ranges::find(runs, scene.source, &KeptRun::source);

  prepare_folder(archive.folder());
  std::string folder = archive.folder() / "run-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) {
    throw WriteError(archive.folder(), std::generic_category().message(errno));
  }
  prepare_folder(fs::path(folder) / in_use_marker);
  lock_.emplace(fs::path(folder) / in_use_marker);
  checkpoints_.reset();
  kept_ = {.folder = folder,
           .number = earlier != runs.end() ? earlier->number + 1 : 1,
           .source = scene.source,
           .title = scene.title.empty() ? fs::path(scene.source).filename().string() : scene.title,
           .changes = earlier != runs.end() ? changes_since(*earlier, scene) : "",
           .time = std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count(),
           .backend = run_.queue().backend()};
  describe();
}

void RunKeeper::describe() {
  kept_.fraction = run_.progress().finished() ? 1 : run_.progress().fraction();
  write_description(kept_);
}

void RunKeeper::keep_results(const RunArchive& archive) {
  constexpr std::string_view without_fields = "its fields were too large to keep";
  prepare(archive);
  Results results = run_.simulation().results();
  if (slim_down(results, 0.5 * archive.budget()) && !kept_.changes.ends_with(without_fields)) {
    kept_.changes += fmt::format("{}{}", kept_.changes.empty() ? "" : "; ", without_fields);
  }
  const Snapshot frame = run_.snapshot();
  OutputSet(plan_for_run(kept_.folder, run_))
      .write([&](FileBatch& files) { add_run_files(files, run_, results, frame, {}); },
             OutputSet::Rescue::none);
  describe();
  if (run_.progress().finished() && checkpoints_) {
    checkpoints_->remove();
  }
  archive.trim();
}

bool RunKeeper::keep_checkpoint(const RunArchive& archive, bool now) {
  constexpr double short_run_seconds = 10;
  const double unsaved = run_.seconds() - checkpointed_at_;
  if (!run_.simulation().has_checkpoints() || run_.progress().finished() ||
      unsaved <= (now ? std::min(short_run_seconds, checkpoint_interval_) : checkpoint_interval_)) {
    return false;
  }
  checkpointed_at_ = run_.seconds();
  if (const double bytes = run_.scene().type().footprint(run_.scene()).working_bytes;
      bytes > archive.budget()) {
    throw RunError(fmt::format("a checkpoint may take {}, and kept runs have a budget of {}",
                               with_prefix(bytes, "B"), with_prefix(archive.budget(), "B")));
  }
  prepare(archive);
  write_atomically(kept_.folder / unfinished_scene_file, scene_to_toml(run_.scene()));
  (checkpoints_ ? *checkpoints_ : checkpoints_.emplace(run_, kept_.folder)).save();
  describe();
  archive.trim();
  return true;
}

}  // namespace warpglass
