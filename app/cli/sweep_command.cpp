#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "app/cli/commands.hpp"
#include "app/cli/mpi_ranks.hpp"
#include "app/cli/terminal.hpp"
#include "compute/sweep/runner.hpp"

namespace warpglass {
namespace {

void printSweepTable(const sweep::Outcome& outcome, const std::vector<std::string>& names) {
  const sweep::Plan& plan = outcome.plan();
  std::vector<std::string> lines(plan.size() + 1);
  const auto addColumn = [&](const std::string& title, const std::function<std::string(std::size_t)>& cell) {
    std::size_t width = title.size();
    for (std::size_t run = 0; run < plan.size(); ++run) {
      width = std::max(width, cell(run).size());
    }
    for (std::size_t line = 0; line < lines.size(); ++line) {
      lines[line] += fmt::format("{:>{}}", line == 0 ? title : cell(line - 1), width + 2);
    }
  };
  for (std::size_t axis = 0; axis < plan.axes().size(); ++axis) {
    addColumn(plan.axes()[axis].key, [&](std::size_t run) { return plan.value(axis, run); });
  }
  for (const std::string& name : names) {
    const std::vector<double>& values = outcome.column(name).values;
    addColumn(name, [&](std::size_t run) {
      return std::isnan(values[run]) ? "-" : fmt::format("{:.7g}", values[run]);
    });
  }
  fmt::print("{}\n", fmt::join(lines, "\n"));
  bool explained = false;
  for (const std::string& name : names) {
    for (const auto& study : outcome.studies(outcome.column(name))) {
      if (study.fit || !std::exchange(explained, true)) {
        fmt::print("{}\n", outcome.describe(study, outcome.column(name)));
      }
    }
  }
}

void printTroubles(const sweep::Outcome& outcome) {
  for (std::size_t run = 0; run < outcome.rows().size(); ++run) {
    const sweep::Outcome::Row& row = outcome.rows()[run];
    for (const std::string& warning : row.warnings) {
      printWarning(outcome.plan().describe(run) + ": " + warning);
    }
    if (!row.error.empty()) {
      printNote("failed: " + outcome.plan().describe(run) + ": " + row.error);
    }
  }
}

sweep::Outcome sweepOnTerminal(const sweep::Plan& plan, const sweep::Options& options) {
  try {
    ProgressLine progress;
    return sweep::run_sweep(plan, options, [&](double fraction) {
      throwIfInterrupted();
      progress.show(fraction);
    });
  } catch (const Cancelled&) {
    printNote("The finished runs are kept. The same command goes on from there.");
    throw;
  }
}

}  // namespace

void sweepCommand(const SweepOptions& options) {
  Ranks& ranks = launchedRanks();
  exitOnInterrupt();
  const sweep::Plan plan(options.load(), options.axes);
  options.noteMissingGpu();
  const std::string folder = options.folder.empty()
                                 ? std::filesystem::path(options.scene).stem().string() + "-sweep"
                                 : options.folder;

  const sweep::Outcome outcome = sweepOnTerminal(
      plan, {.folder = folder,
             .backend = options.backend,
             .fresh = options.fresh,
             .plotted = options.shown.empty() ? "" : options.shown.front(),
             .jobs = options.jobs,
             .ranks = &ranks,
             .setting_up = [](bool begins) { begins ? exitOnInterrupt() : deferInterrupts(); }});
  if (!ranks.is_first()) {
    return;
  }
  printTroubles(outcome);
  if (outcome.finished() > 0) {
    constexpr std::size_t defaultResults = 3;
    printSweepTable(outcome, options.shown.empty() ? outcome.notable_names(defaultResults) : options.shown);
    fmt::print("All {} metrics are in {}\n", outcome.columns().size(),
               (std::filesystem::path(folder) / "sweep.csv").string());
  }
  if (outcome.finished() < plan.size()) {
    throw RunError(fmt::format("{} of the {} runs failed.", plan.size() - outcome.finished(), plan.size()));
  }
}

}  // namespace warpglass
