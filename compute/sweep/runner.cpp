#include "compute/sweep/runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>
#include <utility>

#include "compute/core/capabilities/backend_hints.hpp"
#include "compute/core/capabilities/file_support.hpp"
#include "compute/io/results/checkpoint.hpp"
#include "compute/io/results/checksum.hpp"
#include "compute/io/results/run_files.hpp"
#include "compute/io/scene/scene_text.hpp"
#include "compute/sweep/files.hpp"

namespace warpglass::sweep {
namespace {

/// A run's folder: its values, and a checksum of all that decides its results, so that a changed scene is run
/// again.
std::string folder_name(const Plan& plan, std::size_t run, std::optional<Backend> backend, const Scene& scene,
                        const InputFiles& files) {
  constexpr std::size_t longest_label = 40;
  std::string label = "run";
  for (std::size_t axis = 0; axis < plan.axes().size(); ++axis) {
    label += "_" + plan.value(axis, run);
  }
  std::erase_if(label, [](char letter) {
    return std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-")
               .find(letter) == std::string_view::npos;
  });
  std::string inputs =
      fmt::format("{} {} {} {}", scene_to_toml(scene, scene.folder), plan.describe(run),
                  checksum_of_inputs(scene, files), backend ? backend_name(*backend) : "auto");
  for (const Correction& correction : file_support_of(scene.type()).corrections(scene)) {
    inputs += correction.text;
  }
  return fmt::format("{}_{:016x}", label.substr(0, longest_label), checksum_of_text(inputs));
}

/// One run of the sweep. An error before it writes fails this run alone, and not the sweep.
class Attempt {
 public:
  Attempt(const Plan& plan, std::size_t run, const std::filesystem::path& folder, const Options& options)
      : run_(std::make_unique<Run>(plan.scene(run), options.backend)) {
    if (folder_name(plan, run, options.backend, run_->scene(), run_->inputs()) != folder.filename()) {
      throw RunError("a file that it reads has changed since the sweep began");
    }
    OutputPlan outputs = plan_for_run(folder, *run_);
    outputs.files.push_back({metrics_file});
    outputs_.emplace(std::move(outputs));

    checkpoints_.emplace(*run_, folder);
    if (options.fresh || !checkpoints_->exists()) {
      checkpoints_->start_over(true);
      return;
    }
    try {
      checkpoints_->resume();
    } catch (const InputError& error) {
      const auto kept = folder / "checkpoint-unused.bin";
      std::filesystem::rename(checkpoints_->file(), kept);
      notes_.push_back(fmt::format("it starts again, and its checkpoint is kept as {}: {}", kept.string(),
                                   error.diagnostics().front().cause));
      run_.reset();
      run_ = std::make_unique<Run>(plan.scene(run), options.backend);
      checkpoints_.emplace(*run_, folder);
    }
  }

  void compute(const ProgressReport& report) {
    try {
      run_->advance_to(all_steps, timings_, [&](double fraction) {
        report(fraction);
        checkpoints_->save_if_due();
      });
    } catch (const Cancelled&) {
      if (checkpoints_->worth_saving()) {
        checkpoints_->save();
      }
      throw;
    }
    const FrameLayout layout = run_->simulation().layout();
    frame_ = run_->snapshot(layout.width, layout.height, timings_);
    results_ = run_->results(timings_);
  }

  void write() {
    std::vector<Metric> metrics = cost_metrics(*run_, timings_);
    std::ranges::move(result_metrics(results_), std::back_inserter(metrics));
    std::ranges::move(plot_metrics(run_->simulation()), std::back_inserter(metrics));
    std::ranges::move(run_->warnings(), std::back_inserter(notes_));
    outputs_->write(
        [&](FileBatch& files) {
          add_run_files(files, *run_, results_, frame_, timings_);
          files.add(metrics_file).write(figures_json(metrics, notes_));
        },
        OutputSet::Rescue::rewrite);
    checkpoints_->remove();
  }

 private:
  std::unique_ptr<Run> run_;
  std::optional<OutputSet> outputs_;
  std::optional<Checkpoints> checkpoints_;
  std::vector<std::string> notes_;
  std::vector<FrameTiming> timings_;
  Snapshot frame_;
  Results results_;
};

/// Runs that share a device slow each other, so a sweep that plots their cost takes one at a time.
int most_jobs(const Options& options) {
  constexpr int max_automatic_jobs = 8;
  const bool plots_cost =
      options.plotted == "seconds" || options.plotted == "rate" || options.plotted.starts_with("stage.");
  const bool on_gpu = gpu_info().usable && options.backend != Backend::cpu;
  return options.jobs > 0 ? options.jobs : (on_gpu && !plots_cost ? max_automatic_jobs : 1);
}

class Runner {
 public:
  Runner(const Plan& plan, const Options& options, const ProgressReport& report)
      : options_(options),
        ranks_(*options.ranks),
        report_(report),
        outcome_(plan),
        jobs_(most_jobs(options)) {}

  Outcome run() {
    const std::vector<std::size_t> mine = take_share();
    publish();
    try {
      attempt_all(mine);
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

  /// The runs for this rank. The first rank alone decides which are missing, so that all agree.
  std::vector<std::size_t> take_share() {
    std::vector<std::size_t> missing;
    const Plan& plan = outcome_.plan();
    options_.setting_up(true);
    for (std::size_t run = 0; run < plan.size(); ++run) {
      report_(0);
      const InputLog log;
      const Scene scene = plan.scene(run);
      outcome_.rows()[run].folder = folder_name(plan, run, options_.backend, scene, log.files());
      jobs_ = jobs_ > 1 && options_.jobs == 0
                  ? std::min(jobs_, backend_hints_of(scene.type()).concurrent_runs(scene))
                  : jobs_;
    }
    options_.setting_up(false);
    if (ranks_.is_first()) {
      outputs_.emplace(
          OutputPlan{JobKind::sweep, options_.folder, {{"sweep.csv"}, {"plot.svg"}}, plan.base().source});
      if (!options_.fresh) {
        require_same_sweep(outputs_->plan(), plan);
      }
      keep_earlier_table(options_.folder, outcome_);
    }
    for (std::size_t run = 0; ranks_.is_first() && run < outcome_.rows().size(); ++run) {
      if (options_.fresh) {
        forget_metrics(folder_of(run));
      }
      recall_metrics(folder_of(run), outcome_, run);
      if (!outcome_.rows()[run].finished) {
        missing.push_back(run);
      }
    }
    missing = ranks_.joined(missing);

    // Ranks take runs in a snake order, since the cost often rises along the list.
    std::vector<std::size_t> mine;
    for (int turn = 0; turn < std::ssize(missing); ++turn) {
      const int place = turn % (2 * ranks_.count());
      if (std::min(place, 2 * ranks_.count() - 1 - place) == ranks_.index()) {
        mine.push_back(missing[turn]);
      }
    }
    return mine;
  }

  /// Each job takes the next run that is left. The first fault stops the others at their next report.
  void attempt_all(const std::vector<std::size_t>& runs) {
    std::atomic<std::size_t> next = 0;
    std::exception_ptr fault;
    double done = 0;
    const auto job = [&] {
      try {
        for (std::size_t turn = next++; turn < runs.size(); turn = next++) {
          double counted = 0;
          const auto report = [&](double part) {
            const std::lock_guard lock(mutex_);
            if (fault) {
              throw Cancelled();
            }
            done += part - std::exchange(counted, part);
            report_(done / static_cast<double>(runs.size()));
            if (is_publication_due()) {
              publish_if_possible();
            }
          };
          const std::string error = attempt(runs[turn], report);
          const std::lock_guard lock(mutex_);
          done += 1 - counted;
          record(runs[turn], error);
        }
      } catch (...) {
        const std::lock_guard lock(mutex_);
        fault = fault ? fault : std::current_exception();
      }
    };
    {
      std::vector<std::jthread> others;
      while (std::ssize(others) + 1 < std::min<std::ptrdiff_t>(jobs_, std::ssize(runs))) {
        others.emplace_back(job);
      }
      job();
    }
    if (fault) {
      std::rethrow_exception(fault);
    }
  }

  /// Returns why the run failed, or nothing. With other jobs under way, a set-up is no time to exit.
  std::string attempt(std::size_t run, const ProgressReport& report) {
    report(0);
    prepare_folder(folder_of(run));
    std::unique_ptr<Attempt> attempt;
    std::string error;
    const auto setting_up = [&](bool begins) { jobs_ == 1 ? options_.setting_up(begins) : void(); };
    try {
      setting_up(true);
      attempt = std::make_unique<Attempt>(outcome_.plan(), run, folder_of(run), options_);
      setting_up(false);
      attempt->compute(report);
    } catch (const InputError& fault) {
      error = fault.what();
    } catch (const RunError& fault) {
      error = fault.what();
    }
    setting_up(false);
    if (error.empty()) {
      attempt->write();
    } else {
      std::error_code unless_empty;
      std::filesystem::remove(folder_of(run), unless_empty);
    }
    return error;
  }

  void record(std::size_t run, const std::string& error) {
    outcome_.rows()[run].error = error;
    if (error.empty()) {
      recall_metrics(folder_of(run), outcome_, run);
    }
    has_unpublished_run_ = true;
    if (is_publication_due()) {
      publish();
    }
  }

  /// The other ranks' metrics come through the folder, and their errors in a message.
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
        recall_metrics(folder_of(run), outcome_, run);
        row.error = row.finished ? "" : "its rank wrote to a folder that the first rank cannot see";
      }
    }
  }

  /// A short table is written after each run, since an interrupt during the next one's set-up exits at once.
  /// One of thousands of runs is slow to write, so writing it gets at most a tenth of the time.
  bool is_publication_due() const {
    constexpr std::size_t max_short_table = 100;
    return has_unpublished_run_ && (outcome_.rows().size() <= max_short_table ||
                                    since_published_.seconds() > 10 * publishing_seconds_);
  }

  void publish() {
    has_unpublished_run_ = false;
    if (ranks_.is_first()) {
      const Stopwatch clock;
      outputs_->write(
          [&](FileBatch& files) { add_sweep_files(files, outcome_, options_.plotted, ranks_.count()); },
          OutputSet::Rescue::none);
      if (options_.observe) {
        options_.observe(outcome_);
      }
      publishing_seconds_ = clock.seconds();
    }
    since_published_.restart();
  }

  /// Ignores a failure to write, so that it does not hide the error that is to be reported.
  bool publish_if_possible() {
    try {
      publish();
      return true;
    } catch (const std::runtime_error&) {
      return false;
    }
  }

  const Options& options_;
  Ranks& ranks_;
  const ProgressReport& report_;
  Outcome outcome_;
  int jobs_;
  std::mutex mutex_;                  ///< Held by a job while it reports, or changes the outcome.
  std::optional<OutputSet> outputs_;  ///< Only the first rank has it.
  Stopwatch since_published_;
  double publishing_seconds_ = 0;
  bool has_unpublished_run_ = false;
};

}  // namespace

Outcome run_sweep(const Plan& plan, const Options& options, const ProgressReport& report) {
  return Runner(plan, options, report).run();
}

}  // namespace warpglass::sweep
