#include "compute/io/results/output_set.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "compute/core/files/user_folders.hpp"
#include "compute/io/results/ownership.hpp"

namespace warpglass {
namespace {

namespace fs = std::filesystem;

/// An input that has changed since it was read gets a fingerprint that no file matches.
std::map<std::string, Fingerprint> fingerprints_of_inputs(const OutputPlan& plan) {
  std::map<std::string, Fingerprint> inputs;
  for (const InputFile& input : plan.inputs) {
    std::error_code error;
    inputs[fs::proximate(input.path, fs::absolute(plan.folder / ""), error)] =
        input.has_changed() ? Fingerprint{.bytes = 0, .checksum = 1} : Fingerprint::of(input.path);
  }
  return inputs;
}

/// The folders to rescue results to, in the order to try. The later ones are likely to be on other disks.
std::vector<fs::path> rescue_places(const fs::path& folder) {
  std::error_code error;
  return {folder, state_folder() / "rescued", fs::temp_directory_path(error)};
}

/// Returns an empty path if no folder can be made there.
fs::path make_rescue_folder(const fs::path& place) {
  std::error_code error;
  fs::create_directories(place, error);
  std::string name = place / "warpglass-rescued-XXXXXX";
  return mkdtemp(name.data()) == nullptr ? "" : name;
}

}  // namespace

OutputPlan plan_for_file(const fs::path& path) {
  return {.folder = path.parent_path(), .files = {{path.filename()}}};
}

AtomicFile& FileBatch::add(const std::string& name) {
  return files_.emplace_back(name, folder_ / name).second;
}

void FileBatch::flush() {
  for (auto& [name, file] : files_) {
    file.flush();
  }
}

OutputSet::OutputSet(OutputPlan plan) : plan_(std::move(plan)) {
  plan_.folder = plan_.folder.empty() ? "." : plan_.folder;
  if (plan_.kind != JobKind::exported) {
    prepare_folder(plan_.folder);
    if (lock_.emplace(plan_.folder).is_refused()) {
      throw InputError({plan_.folder.string()}, "",
                       "another run or sweep is writing to this folder; wait for it, or choose another");
    }
    plan_.files.push_back({summary_file});
  }
  replaceable_files(plan_);
  const AtomicFile can_be_written(plan_.folder / plan_.files.front().text());
  manifest_ = {plan_.kind, recorded_source(plan_), fingerprints_of_inputs(plan_)};
}

void OutputSet::write(const Fill& fill, Rescue rescue) {
  std::optional<FileBatch> batch(plan_.folder);
  bool is_complete = false;
  try {
    fill(*batch);
    is_complete = true;
    commit(*batch);
  } catch (const std::runtime_error& error) {
    const bool failed_to_write = is_complete || dynamic_cast<const WriteError*>(&error) != nullptr;
    if (rescue == Rescue::rewrite && failed_to_write) {
      batch.reset();  // the disk may be full
      rescue_files(error.what(), fill);
    }
    if (rescue == Rescue::copy && is_complete) {
      rescue_files(error.what(), [&](FileBatch& copies) {
        for (const auto& [name, file] : batch->files_) {
          std::ifstream original(file.contents(), std::ios::binary);
          copies.add(name).stream([&](std::ostream& copy) { copy << original.rdbuf(); });
        }
      });
    }
    throw;
  }
}

void OutputSet::write(std::string_view bytes, Rescue rescue) {
  write([&](FileBatch& files) { files.add(plan_.files.front().name).write(bytes); }, rescue);
}

void OutputSet::commit(FileBatch& batch) {
  Manifest manifest = manifest_;
  for (auto& [name, file] : batch.files_) {
    file.flush();
    manifest.files[name] = Fingerprint::of(file.temporary());
  }
  if (plan_.kind != JobKind::exported) {
    AtomicFile& summary = batch.add(summary_file);
    summary.write(with_manifest(batch.summary, manifest));
    summary.flush();
  }

  const auto replace = [&] {
    std::set<std::string> names;
    for (const auto& [name, file] : batch.files_) {
      names.insert(name);
    }
    std::set<std::string> left = replaceable_files(plan_, names);
    for (auto& [name, file] : batch.files_) {
      file.commit();
      left.erase(name);
    }
    for (const std::string& name : left) {
      if (std::error_code error; !fs::remove(plan_.folder / name, error) && error) {
        throw WriteError(plan_.folder / name, error.message());
      }
    }
  };

  // An export that asks each time needs a record only of its inputs and its companion files.
  const auto held = StagingArea::hold();
  if (plan_.kind != JobKind::exported ||
      (plan_.approved && plan_.inputs.empty() && plan_.files.size() == 1)) {
    replace();
    return;
  }
  update_export_manifests(plan_.folder, [&](ExportManifests& manifests) {
    replace();
    manifests[plan_.files.front().text()] = manifest;
  });
}

void OutputSet::rescue_files(const std::string& failure, const Fill& fill) const {
  for (const fs::path& place : rescue_places(plan_.folder)) {
    OutputPlan plan = plan_;
    plan.folder = make_rescue_folder(place);
    if (plan.folder.empty()) {
      continue;
    }
    try {
      OutputSet(plan).write(fill, Rescue::none);
    } catch (const WriteError&) {
      std::error_code ignored;
      fs::remove_all(plan.folder, ignored);
      continue;
    }
    throw RunError(fmt::format("{}\nThe results are in {} instead.", failure, plan.folder.string()));
  }
  throw RunError(failure);
}

}  // namespace warpglass
