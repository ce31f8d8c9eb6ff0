#include "compute/lab/kernel/kernel_bench.hpp"

#include <map>

#include "compute/lab/kernel/device_arguments.hpp"
#include "compute/lab/kernel/loaded_kernel.hpp"
#include "compute/lab/measure/trial.hpp"

namespace warpglass::lab {
namespace {

/// The time allowed for compiling, filling and comparing, apart from the kernel's own limit.
constexpr double seconds_for_chores = 180;

class UserTrial final : public Trial {
 public:
  UserTrial(Queue& queue, DeviceArguments& arguments, const Stage& stage, LoadedKernel kernel,
            std::function<void()> before_each)
      : Trial(queue),
        arguments_(arguments),
        stage_(stage),
        kernel_(std::move(kernel)),
        before_each_(std::move(before_each)) {}

  void prepare() override {
    before_each_();
    arguments_.restore_inouts();
  }

  void frame() override {
    const auto scope = queue().measure(stage_);
    kernel_.launch(queue(), arguments_.pointers());
    queue().note_launch(kernel_.facts);
  }

 private:
  DeviceArguments& arguments_;
  Stage stage_;
  LoadedKernel kernel_;
  std::function<void()> before_each_;
};

class KernelBench {
 public:
  KernelBench(const KernelFile& file, Workbench& bench, const KernelListener& listener)
      : file_(file), bench_(bench), listener_(listener) {}

  void run(std::size_t first) {
    try {
      for (std::size_t index = 0; index <= file_.written_index(); ++index) {
        compiled(index);
      }
      listener_.expect(0, "filling the buffers", seconds_for_chores);
      arguments_.emplace(bench_.queue(Backend::cuda), file_);
    } catch (const Unavailable& reason) {
      skip_all(reason.what());
      return;
    }
    keep_expected_outputs();
    for (std::size_t index = first; index < file_.launches.size(); ++index) {
      listener_.deliver(measure_launch(index));
    }
  }

 private:
  const Compiled& compiled(std::size_t index) {
    const Launch& launch = file_.launches[index];
    const Key key{launch.is_reference, launch.options};
    if (!builds_.contains(key)) {
      listener_.expect(index, "compiling", seconds_for_chores);
      builds_.emplace(key, compile(file_.source_of(launch), launch.options));
    }
    return builds_.at(key);
  }

  /// Marks every launch as skipped. Without a GPU, the compiler's report still gives findings.
  void skip_all(const std::string& reason) {
    for (std::size_t index = 0; index <= file_.written_index(); ++index) {
      VariantResult variant = describe_launch(file_, index);
      variant.skipped = reason;
      if (!builds_.empty()) {
        StageTiming untimed = inspect(compiled(index));
        untimed.name = file_.source_of(file_.launches[index]).name;
        variant.findings = find_causes(untimed);
        variant.frame.stages = {untimed};
      }
      listener_.deliver({.variants = {variant}});
    }
  }

  std::unique_ptr<UserTrial> make_trial(std::size_t index) {
    const Launch& launch = file_.launches[index];
    const Compiled& build = compiled(index);
    const StageTiming facts = inspect(build);
    const Stage stage{file_.source_of(launch).name.c_str(), file_.bytes, file_.flops, false,
                      facts.double_share};

    // Rate-limit the messages to the parent process.
    constexpr double seconds_between_words = 0.1;
    const auto keep_in_touch = [this, index, since = std::optional<Stopwatch>()]() mutable {
      if (!since || since->seconds() > seconds_between_words) {
        since.emplace();
        listener_.expect(index, "running", file_.time_limit + seconds_between_words);
      }
    };
    return std::make_unique<UserTrial>(bench_.queue(Backend::cuda), *arguments_, stage,
                                       load_kernel(build, launch, facts.kernel, arguments_->constants()),
                                       keep_in_touch);
  }

  void run_from_the_start(std::size_t index) {
    const auto trial = make_trial(index);
    arguments_->restore_all();
    run_frame(*trial, bench_);
    listener_.expect(index, "checking", seconds_for_chores);
  }

  void keep_expected_outputs() {
    bench_.limits(Backend::cuda);  // measure now, while the watchdog's timeout is still long
    run_from_the_start(0);
    for (std::size_t i = 0; i < file_.arguments.size(); ++i) {
      if (file_.arguments[i].is_checked()) {
        const auto values = arguments_->read(i);
        expected_[i].assign(values.begin(), values.end());
      }
    }
  }

  void check(std::size_t index, VariantResult& variant) {
    std::optional<std::string> fault = arguments_->overrun();
    for (const auto& [i, expected] : expected_) {
      fault = fault ? fault : difference(file_.arguments[i], arguments_->read(i), expected, file_.tolerance);
    }
    const std::string against = index == 0 ? "an earlier run" : "“" + file_.launches[0].name + "”";
    variant.matches = !fault;
    variant.failed = fault && index <= file_.written_index();
    variant.check = fault ? "against " + against + ", " + *fault : "every output agrees with " + against;
  }

  Case measure_launch(std::size_t index) {
    const bool is_essential = index <= file_.written_index();
    Case part{.variants = {describe_launch(file_, index)}};
    VariantResult& variant = part.variants.front();
    try {
      run_from_the_start(index);
      check(index, variant);
      if (index == file_.written_index() && file_.pictured) {
        part.pictures.push_back(picture_of(file_.arguments[*file_.pictured],
                                           arguments_->read(*file_.pictured), file_.picture_width));
      }
      const auto trial = make_trial(index);
      const StoppingCriterion stopping = is_essential ? bench_.stopping() : bench_.stopping().shortened();
      const Measurement measurement = measure(*trial, bench_, stopping, index == file_.written_index());
      record(variant, *trial, measurement, bench_);
      variant.time = measurement.stages;
    } catch (const InputError& error) {
      variant.skipped = "it does not compile: " + error.diagnostics().front().text();
    } catch (const LaunchRefused& error) {
      variant.skipped = error.what();
      variant.failed = is_essential;
    }
    return part;
  }

  using Key = std::pair<bool, std::vector<std::string>>;

  const KernelFile& file_;
  Workbench& bench_;
  const KernelListener& listener_;
  std::map<Key, Compiled> builds_;
  std::optional<DeviceArguments> arguments_;
  std::map<std::size_t, Bytes> expected_;  ///< The expected outputs, by argument index.
};

}  // namespace

void bench_kernel(const KernelFile& file, std::size_t first, Workbench& bench,
                  const KernelListener& listener) {
  KernelBench(file, bench, listener).run(first);
}

}  // namespace warpglass::lab
