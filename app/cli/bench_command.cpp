#include <fmt/format.h>

#include <filesystem>

#include "app/cli/commands.hpp"
#include "app/cli/kernel_process.hpp"
#include "app/cli/terminal.hpp"
#include "compute/core/text.hpp"
#include "compute/io/results/output_set.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "compute/lab/cases.hpp"
#include "compute/lab/cases/user_field.hpp"
#include "compute/lab/measure/scene_trial.hpp"
#include "compute/lab/report/html.hpp"
#include "compute/lab/report/json.hpp"
#include "compute/lab/report/text.hpp"
#include "compute/lab/report/trace.hpp"

namespace warpglass {
namespace {

using CaseJob = std::function<lab::Case(lab::Workbench&)>;

void requireKnown(const std::string& name) {
  std::vector<std::string> known = lab::kernel_examples();
  const std::vector<std::string> cases = lab::case_names();
  known.insert(known.begin(), cases.begin(), cases.end());
  if (std::error_code error; !is_example_scene(name) && !std::filesystem::exists(name, error) &&
                             name.find_first_of("./") == std::string::npos) {
    throw InputError({name}, "", "no such case, file or example. " + suggestion(name, known));
  }
}

/// One job for each kernel. Of a source's several kernels, one that cannot be measured spares the others.
void planKernels(const std::string& name, const BenchCommandOptions& options, std::vector<CaseJob>& jobs) {
  const std::vector<std::string> choices = lab::kernel_choices(name, options.overrides);
  if (options.backend == Backend::cpu || (options.backend && !gpu_info().usable)) {
    throw InputError(
        {name}, "--backend",
        "a kernel runs only on a GPU" + (gpu_info().usable ? "" : ", and " + gpu_info().why_not));
  }
  std::vector<Diagnostic> refusals;
  const std::size_t planned = jobs.size();
  for (const std::string& choice : choices) {
    BenchCommandOptions chosen = options;
    if (!choice.empty()) {
      chosen.overrides.push_back(choice);
    }
    try {
      const lab::KernelFile file = lab::load_kernel_file(name, chosen.overrides);
      std::for_each(file.warnings.begin(), file.warnings.end(), printWarning);
      jobs.emplace_back([file, chosen, isOneOfSeveral = choices.size() > 1](lab::Workbench& bench) {
        lab::Case measured = benchInChildProcess(file, chosen, bench);
        measured.name += isOneOfSeveral ? ": " + file.kernel.name : "";
        return measured;
      });
    } catch (const InputError& error) {
      // An error in the source itself is every kernel's.
      if (choices.size() == 1 || error.diagnostics().front().key != "kernel.name") {
        throw;
      }
      refusals.push_back({{name}, "", error.diagnostics().front().cause});
    }
  }
  if (jobs.size() == planned) {
    throw InputError(refusals);
  }
  for (const Diagnostic& refusal : refusals) {
    printWarning(refusal.text());
  }
}

/// Reads and validates a case, so that a mistake in the last one shows before the first is measured.
CaseJob planCase(const std::string& name, const BenchCommandOptions& options) {
  if (const lab::CaseType* type = lab::find_case_type(name)) {
    if (!options.overrides.empty() || options.backend) {
      throw InputError(
          {name}, "",
          "--set and --backend are for a kernel's file or a scene; a case runs as it is, on every back end");
    }
    return [type](lab::Workbench& bench) { return lab::run_case(*type, bench); };
  }
  requireKnown(name);
  const Scene scene = SceneOptions{name, options.overrides, options.backend}.load();
  return [scene, &options](lab::Workbench& bench) {
    lab::Case result = lab::bench_scene(scene, options.backend, bench);
    lab::compare_user_field(scene, bench, result);
    return result;
  };
}

std::vector<CaseJob> planCases(const BenchCommandOptions& options) {
  const std::vector<std::string> names = options.cases.empty() ? lab::case_names() : options.cases;
  std::vector<CaseJob> jobs;
  for (const std::string& name : names) {
    if (lab::find_case_type(name) == nullptr && lab::is_kernel_file(name)) {
      planKernels(name, options, jobs);
    } else {
      jobs.push_back(planCase(name, options));
    }
  }
  return jobs;
}

bool isSamePath(const std::string& a, const std::string& b) {
  const auto whole = [](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::current_path() / path);
  };
  return whole(a) == whole(b);
}

/// The output for a report file, or nothing if the path is empty.
std::optional<OutputSet> reportFile(const std::string& path, const InputFiles& inputs) {
  if (path.empty()) {
    return std::nullopt;
  }
  OutputPlan plan = plan_for_file(path);
  plan.inputs = inputs;
  return std::optional<OutputSet>(std::in_place, std::move(plan));
}

void requireSuccess(const lab::Report& report) {
  std::vector<std::string> failures;
  for (const lab::Case& each : report.cases) {
    for (const lab::VariantResult& variant : each.variants) {
      if (variant.failed) {
        failures.push_back(
            fmt::format("{}, {}: {}", each.name, variant.name(),
                        variant.ran() ? "the result is wrong: " + variant.check : variant.skipped));
      }
    }
  }
  if (!failures.empty()) {
    throw RunError(fmt::format("{}", fmt::join(failures, "\n")));
  }
}

}  // namespace

void benchCommand(const BenchCommandOptions& options) {
  if (options.firstLaunch) {
    benchAsChildProcess(options);
    return;
  }
  exitOnInterrupt();
  const InputLog inputs;
  const std::vector<CaseJob> jobs = planCases(options);
  const lab::Report baseline = options.baseline.empty() ? lab::Report{} : lab::load_report(options.baseline);
  if (!options.htmlFile.empty() && isSamePath(options.htmlFile, options.traceFile)) {
    throw InputError({options.traceFile}, "--trace", "--html writes this file too; choose another name");
  }
  std::optional<OutputSet> html = reportFile(options.htmlFile, inputs.files());
  std::optional<OutputSet> trace = reportFile(options.traceFile, inputs.files());

  const ProgressLine progress;
  const auto announce = [&](const std::string& what) {
    options.forWindow ? fmt::print(stderr, "Measuring {}\n", what) : progress.show("Measuring " + what);
  };
  lab::Workbench bench({options.cold, options.quick, announce, options.counters && !options.quick});
  lab::Report report = lab::begin_report(bench);
  const bool printsText = !options.json && !options.forWindow;
  const auto print = [&](const std::string& text) {
    progress.show("");
    fmt::print("{}", text);
    std::fflush(stdout);
  };
  for (const Limits& limits : printsText ? report.limits : std::vector<Limits>{}) {
    print("Limits of " + lab::limits_text(limits));
  }
  int paired = 0;
  for (const CaseJob& job : jobs) {
    report.cases.push_back(job(bench));
    paired = lab::set_baseline(report, baseline);
    print(printsText ? lab::case_text(report.cases.back(), report) : "");
  }
  if (!printsText) {
    print(lab::report_to_json(report, options.forWindow ? lab::Detail::everything : lab::Detail::figures));
  }
  if (!bench.why_no_counters.empty()) {
    printNote("Hardware counters were not read, because " + bench.why_no_counters + ".");
  }
  const std::string doubt =
      paired > 0 ? lab::baseline_mismatch(baseline, report) : "it has a time for none of these variants";
  if (!options.baseline.empty() && !doubt.empty()) {
    fmt::print(stderr, "warning: {}: {}\n", options.baseline, doubt);
  }

  deferInterrupts();
  if (html) {
    html->write(lab::report_to_html(report), OutputSet::Rescue::rewrite);
  }
  if (trace) {
    trace->write(lab::chrome_trace(report), OutputSet::Rescue::rewrite);
  }
  throwIfInterrupted();
  requireSuccess(report);
}

}  // namespace warpglass
