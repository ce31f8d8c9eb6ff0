#include "compute/io/results/ownership.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "compute/io/results/unrecorded.hpp"

namespace warpglass {
namespace {

namespace fs = std::filesystem;

const char* job_noun(JobKind kind) {
  return kind == JobKind::run ? "run" : (kind == JobKind::sweep ? "sweep" : "export");
}

bool is_unchanged_file_of(const Manifest& manifest, const fs::path& file) {
  const auto found = manifest.files.find(file.filename());
  return found != manifest.files.end() && found->second.matches(file);
}

class OwnershipCheck {
 public:
  OwnershipCheck(const OutputPlan& plan, bool asks_user)
      : plan_(plan), asks_user_(asks_user), results_(read_results_manifest(plan.folder)) {
    for (const InputFile& input : plan.inputs) {
      inputs_.push_back(stamp_of(input.path));
    }
    if (plan.kind == JobKind::exported) {
      earlier_ = read_export_manifests(plan.folder)[plan.files.front().text()];
    } else if (results_) {
      earlier_ = *std::exchange(results_, std::nullopt);
      require_same_job();
    }
  }

  std::set<std::string> run(const std::set<std::string>& more_names) const {
    std::set<std::string> names;
    std::error_code error;
    for (const auto& entry : fs::directory_iterator(plan_.folder.empty() ? "." : plan_.folder, error)) {
      const std::string name = entry.path().filename();
      const fs::path file = plan_.folder / name;
      if (more_names.contains(name) || matches_any(plan_.files, name)) {
        require_writable(file);
        require_replaceable(file);
        names.insert(name);
      } else if (is_unchanged_file_of(earlier_, file) && !is_input(file) && !is_source(file)) {
        require_writable(file);
        names.insert(name);
      }
    }
    return names;
  }

 private:
  [[noreturn]] void refuse(const fs::path& path, const std::string& cause) const {
    throw InputError({path.string()}, "", cause);
  }

  void require_same_job() const {
    if (earlier_.kind != plan_.kind) {
      refuse(plan_.folder,
             fmt::format("this folder holds the results of a {}; choose another", job_noun(earlier_.kind)));
    }
    if (plan_.needs_same_source && !earlier_.source.empty() && earlier_.source != recorded_source(plan_)) {
      const fs::path other = plan_.folder / earlier_.source;
      refuse(plan_.folder,
             fmt::format("this folder holds the results of another scene, {}. Choose a folder with --out",
                         stamp_of(other).exists() ? other.lexically_normal().string() : earlier_.source));
    }
  }

  bool is_input(const fs::path& file) const {
    const FileStamp stamp = stamp_of(file);
    return std::any_of(inputs_.begin(), inputs_.end(),
                       [&](const FileStamp& input) { return input.is_same_file(stamp); });
  }

  bool is_source(const fs::path& file) const { return stamp_of(file).is_same_file(stamp_of(plan_.source)); }

  void require_replaceable(const fs::path& file) const {
    const std::string name = file.filename();
    const bool is_export = plan_.kind == JobKind::exported;
    const char* choice = is_export ? "choose another name" : "choose another folder";
    const bool is_own = is_unchanged_file_of(earlier_, file) ||
                        (name == summary_file && !is_export && !earlier_.files.empty());

    // A run may repeat the scene.toml or the frame.png of its own results.
    if (is_input(file) || (is_source(file) && (is_export || !is_own))) {
      refuse(file,
             fmt::format("the {} reads this file, and would replace it; {}", job_noun(plan_.kind), choice));
    }
    if (results_ && (name == summary_file || results_->files.contains(name))) {
      refuse(file, fmt::format("this belongs to the results of a {}; {}", job_noun(results_->kind), choice));
    }
    const bool is_approved = asks_user_ || (plan_.approved && plan_.approved->contains(name));
    if (is_own || is_approved || stamp_of(file).bytes == 0 ||
        (is_export && !earlier_.files.contains(name) && is_unrecorded_export(file))) {
      return;
    }
    refuse(file, fmt::format("{}, so it is not replaced. Move it away, or {}",
                             earlier_.files.contains(name)
                                 ? "this file has changed since Warpglass wrote it"
                                 : fmt::format("no earlier {} wrote this file", job_noun(plan_.kind)),
                             choice));
  }

  const OutputPlan& plan_;
  bool asks_user_;
  std::optional<Manifest> results_;  ///< The manifest of a run or a sweep in an export's folder.
  Manifest earlier_;
  std::vector<FileStamp> inputs_;
};

}  // namespace

std::string recorded_source(const OutputPlan& plan) {
  std::error_code error;
  if (!fs::is_regular_file(plan.source, error)) {
    return plan.source;
  }
  const fs::path source = fs::proximate(plan.source, fs::absolute(plan.folder / ""), error);
  if (plan.kind == JobKind::run && (source == "scene.toml" || source == "frame.png")) {
    return read_results_manifest(plan.folder).value_or(Manifest{}).source;
  }
  return source;
}

std::set<std::string> replaceable_files(const OutputPlan& plan, const std::set<std::string>& more_names) {
  return OwnershipCheck(plan, false).run(more_names);
}

std::set<std::string> files_at_stake(const OutputPlan& plan) {
  return OwnershipCheck(plan, true).run({});
}

}  // namespace warpglass
