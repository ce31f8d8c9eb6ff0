#include "compute/sweep/runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "compute/io/atomic_file.hpp"
#include "compute/io/checkpoint.hpp"
#include "compute/io/run_files.hpp"
#include "compute/io/scene_text.hpp"
#include "compute/sweep/files.hpp"

namespace warpglass::sweep {
namespace {

/// By the files that a run reads. Most runs read the same ones, which may be gigabytes.
using FileChecksums = std::map<std::vector<std::string>, std::uint64_t>;

/// Its values for people, and a checksum of all that decides its results, so that a changed scene is run
/// again.
std::string folder_name(const Plan& plan, std::size_t run, std::optional<Backend> backend,
                        FileChecksums& checksums) {
  constexpr std::size_t longest_label = 40;
  std::string label = "run";
  for (std::size_t axis = 0; axis < plan.axes().size(); ++axis) {
    label += "_" + plan.value(axis, run);
  }
  std::erase_if(label, [](char letter) {
    return std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-")
               .find(letter) == std::string_view::npos;
  });
  const Scene scene = plan.scene(run);
  const auto [of_files, is_new] = checksums.try_emplace(files_read_by(scene));
  if (is_new) {
    of_files->second = checksum_of_files(scene);
  }
  const std::string inputs =
      fmt::format("{} {} {} {}", scene_to_toml(scene, scene.folder), plan.describe(run), of_files->second,
                  backend ? backend_name(*backend) : "auto");
  return fmt::format("{}_{:016x}", label.substr(0, longest_label), checksum_of_text(inputs));
}

/// One run of the sweep. Its faults are its own until it comes to write.
class Attempt {
 public:
  Attempt(const Scene& scene, std::filesystem::path folder, const Options& options)
      : folder_(std::move(folder)), run_(std::make_unique<Run>(scene, options.backend)) {
    const Checkpoints earlier(*run_, folder_);
    try {
      if (earlier.exists() && !options.fresh) {
        load_checkpoint(*run_, earlier.file());
      }
    } catch (const InputError&) {
      run_.reset();
      run_ = std::make_unique<Run>(scene, options.backend);
    }
  }

  void compute(const ProgressReport& report) {
    Checkpoints checkpoints(*run_, folder_);
    try {
      run_->advance_to(all_steps, timings_, [&](double fraction) {
        report(fraction);
        checkpoints.save_if_due();
      });
    } catch (const Cancelled&) {
      if (checkpoints.worth_saving()) {
        save_checkpoint(*run_, checkpoints.file());
      }
      throw;
    }
    const FrameLayout layout = run_->simulation().layout();
    frame_ = run_->snapshot(layout.width, layout.height, timings_);
    results_ = run_->simulation().results();
  }

  void write() const {
    write_run_files(folder_, *run_, results_, frame_, timings_);
    std::vector<Figure> figures = cost_figures(*run_, timings_);
    std::ranges::move(result_figures(results_), std::back_inserter(figures));
    std::ranges::move(plot_figures(run_->simulation()), std::back_inserter(figures));
    save_figures(folder_, figures, run_->warnings());
    Checkpoints(*run_, folder_).remove();
  }

 private:
  std::filesystem::path folder_;
  std::unique_ptr<Run> run_;
  std::vector<FrameTiming> timings_;
  Snapshot frame_;
  Results results_;
};

class Runner {
 public:
  Runner(const Plan& plan, const Options& options, const ProgressReport& report)
      : options_(options), ranks_(*options.ranks), report_(report), outcome_(plan) {}

  Outcome run() {
    const std::vector<std::size_t> mine = take_share();
    publish();
    try {
      for (std::size_t done = 0; done < mine.size(); ++done) {
        attempt(mine[done], [&](double part) {
          report_((static_cast<double>(done) + part) / static_cast<double>(mine.size()));
        });
        // A table of thousands of runs takes a while to write.
        if (since_published_.seconds() > 10 * publishing_seconds_) {
          publish();
        }
      }
    } catch (const Cancelled&) {
      publish();
      throw;
    } catch (const RunError&) {
      publish_if_possible();
      throw;
    }
    gather(mine);
    publish();
    return std::move(outcome_);
  }

 private:
  std::filesystem::path folder_of(std::size_t run) const {
    return options_.folder / outcome_.rows()[run].folder;
  }

  /// The first rank alone decides what is left to do, so that all agree.
  std::vector<std::size_t> take_share() {
    std::vector<std::size_t> missing;
    FileChecksums checksums;
    for (std::size_t run = 0; run < outcome_.rows().size(); ++run) {
      report_(0);
      outcome_.rows()[run].folder = folder_name(outcome_.plan(), run, options_.backend, checksums);
    }
    prepare_folder(options_.folder);
    for (std::size_t run = 0; ranks_.is_first() && run < outcome_.rows().size(); ++run) {
      if (options_.fresh) {
        forget_figures(folder_of(run));
      }
      recall_figures(folder_of(run), outcome_, run);
      if (!outcome_.rows()[run].finished) {
        missing.push_back(run);
      }
    }
    missing = ranks_.joined(missing);

    // Turns go back and forth, since the runs' cost often rises along the list.
    std::vector<std::size_t> mine;
    for (int turn = 0; turn < std::ssize(missing); ++turn) {
      const int place = turn % (2 * ranks_.count());
      if (std::min(place, 2 * ranks_.count() - 1 - place) == ranks_.index()) {
        mine.push_back(missing[turn]);
      }
    }
    return mine;
  }

  void attempt(std::size_t run, const ProgressReport& report) {
    report(0);
    prepare_folder(folder_of(run));
    std::unique_ptr<Attempt> attempt;
    std::string& error = outcome_.rows()[run].error;
    try {
      attempt = std::make_unique<Attempt>(outcome_.plan().scene(run), folder_of(run), options_);
      attempt->compute(report);
    } catch (const InputError& fault) {
      error = fault.what();
    } catch (const RunError& fault) {
      error = fault.what();
    }
    if (error.empty()) {
      attempt->write();
      recall_figures(folder_of(run), outcome_, run);
    } else {
      std::error_code unless_empty;
      std::filesystem::remove(folder_of(run), unless_empty);
    }
  }

  /// The other ranks' figures come through the folder, and their errors in a message.
  void gather(const std::vector<std::size_t>& mine) {
    std::vector<char> errors;
    for (const std::size_t run : mine) {
      const std::string& error = outcome_.rows()[run].error;
      errors.insert(errors.end(), error.begin(), std::ranges::find(error, '\0'));
      errors.push_back('\0');
    }
    errors = ranks_.joined(errors);
    const char* next = errors.data();
    for (const std::size_t run : ranks_.joined(mine)) {
      Outcome::Row& row = outcome_.rows()[run];
      row.error = next;
      next += row.error.size() + 1;
      if (ranks_.is_first() && !row.finished && row.error.empty()) {
        recall_figures(folder_of(run), outcome_, run);
        row.error = row.finished ? "" : "its rank wrote to a folder that the first rank cannot see";
      }
    }
  }

  void publish() {
    if (ranks_.is_first()) {
      const Stopwatch clock;
      write_sweep_files(options_.folder, outcome_, options_.plotted, ranks_.count());
      if (options_.observe) {
        options_.observe(outcome_);
      }
      publishing_seconds_ = clock.seconds();
    }
    since_published_.restart();
  }

  /// The fault that stopped the sweep may stop this too, and it is the one to report.
  bool publish_if_possible() {
    try {
      publish();
      return true;
    } catch (const RunError&) {
      return false;
    }
  }

  const Options& options_;
  Ranks& ranks_;
  const ProgressReport& report_;
  Outcome outcome_;
  Stopwatch since_published_;
  double publishing_seconds_ = 0;
};

/// A sweep's summary.json must not take the place of a run's.
void protect_results(const std::filesystem::path& folder) {
  if (std::error_code error; std::filesystem::exists(folder / "summary.json", error) &&
                             !std::filesystem::exists(folder / "sweep.csv", error)) {
    throw InputError({folder.string()}, "", "this folder holds the results of a single run; choose another");
  }
}

}  // namespace

Outcome run_sweep(const Plan& plan, const Options& options, const ProgressReport& report) {
  protect_results(options.folder);
  return Runner(plan, options, report).run();
}

}  // namespace warpglass::sweep
