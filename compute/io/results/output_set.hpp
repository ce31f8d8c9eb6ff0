#pragma once

// The one owner of results: every run, sweep and export writes through an OutputSet.

#include <list>
#include <set>

#include "compute/core/files/atomic_file.hpp"
#include "compute/core/files/input_files.hpp"
#include "compute/core/run/results.hpp"
#include "compute/io/results/folder_lock.hpp"
#include "compute/io/results/manifest.hpp"

namespace warpglass {

/// What a job is going to write, and what it has read.
struct OutputPlan {
  JobKind kind = JobKind::exported;
  std::filesystem::path folder;
  std::vector<FilePattern> files;  ///< The first file identifies an export.
  std::string source;              ///< The scene's file or example.
  InputFiles inputs;

  /// Refuses a folder that holds another source's results.
  bool needs_same_source = false;

  /// For an export whose user has been asked: the files that it may replace, whoever wrote them.
  std::optional<std::set<std::string>> approved;
};

/// The plan of an export that is one file.
OutputPlan plan_for_file(const std::filesystem::path& path);

/// The names of the files that an export would replace or remove. Throws, as OutputSet's constructor does,
/// for a file that even the user's approval could not free.
std::set<std::string> files_at_stake(const OutputPlan& plan);

/// New files for a folder, which are hidden until all are complete.
class FileBatch {
 public:
  explicit FileBatch(std::filesystem::path folder) : folder_(std::move(folder)) {}

  const std::filesystem::path& folder() const { return folder_; }
  AtomicFile& add(const std::string& name);

  /// Returns once the files so far are on the disk.
  void flush();

  /// A run's or a sweep's summary.json, as a JSON object. The manifest is added to it.
  std::string summary;

 private:
  friend class OutputSet;

  std::filesystem::path folder_;
  std::list<std::pair<std::string, AtomicFile>> files_;
};

/// Puts a job's files in place of those that the same job wrote before, and of no others.
class OutputSet {
 public:
  using Fill = std::function<void(FileBatch&)>;

  /// What to do with files that cannot go into their folder.
  enum class Rescue : std::uint8_t {
    none,
    copy,     ///< If they were complete, copy them to another folder.
    rewrite,  ///< Fill a batch for another folder.
  };

  /// Checks the targets before the work starts. A run or a sweep also creates its folder, and locks it.
  /// Throws InputError if a file there must be kept, and WriteError if one cannot be written.
  explicit OutputSet(OutputPlan plan);

  const OutputPlan& plan() const { return plan_; }

  /// Checks again, puts all the new files in place, and removes the earlier ones that are left. A RunError
  /// says where the files are if they had to be rescued.
  void write(const Fill& fill, Rescue rescue);

  /// The same for an export that is one file.
  void write(std::string_view bytes, Rescue rescue);

 private:
  void commit(FileBatch& batch);
  [[noreturn]] void rescue_files(const std::string& failure, const Fill& fill) const;

  OutputPlan plan_;
  std::optional<FolderLock> lock_;
  Manifest manifest_;  ///< The job's manifest, without its output files.
};

}  // namespace warpglass
