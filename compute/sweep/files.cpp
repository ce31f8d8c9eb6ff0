#include "compute/sweep/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "compute/charts/line_chart.hpp"
#include "compute/core/text.hpp"
#include "compute/io/data/csv.hpp"
#include "compute/io/results/ownership.hpp"
#include "compute/io/results/stored_run.hpp"
#include "compute/io/text_file.hpp"

namespace warpglass::sweep {
namespace {

using Json = nlohmann::ordered_json;

std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json convergence_json(const Outcome& outcome) {
  Json list = Json::array();
  for (const Column& column : outcome.columns()) {
    for (const Outcome::Study& study : outcome.studies(column)) {
      if (study.fit) {
        list.push_back({{"figure", column.name},
                        {"key", outcome.plan().axes()[study.axis].key},
                        {"with", outcome.plan().describe(study.first_run, study.axis)},
                        {"order", study.fit->order},
                        {"limit", study.fit->limit}});
      }
    }
  }
  return list;
}

Json sweep_json(const Outcome& outcome, int ranks) {
  Json varied = Json::object();
  for (const Axis& axis : outcome.plan().axes()) {
    varied[axis.key] = axis.values;
  }
  Json units = Json::object();
  for (const Column& column : outcome.columns()) {
    units[column.name] = column.units;
  }
  return {{"simulation", outcome.plan().base().type().name},
          {"ranks", ranks},
          {"vary", varied},
          {"runs", outcome.rows().size()},
          {"finished", outcome.finished()},
          {"units", units},
          {"convergence", convergence_json(outcome)}};
}

/// The runs' folders that a sweep.csv lists.
std::vector<std::string> run_folders_in(const std::string& table) {
  std::vector<std::string> folders;
  for (std::size_t at = table.find(",run_"); at != std::string::npos; at = table.find(",run_", at + 1)) {
    folders.push_back(table.substr(at + 1, table.find_first_of(",/", at + 1) - at - 1));
  }
  return folders;
}

}  // namespace

std::string figures_json(const std::vector<Metric>& metrics, const std::vector<std::string>& warnings) {
  Json list = Json::array();
  for (const Metric& metric : metrics) {
    if (std::isfinite(metric.value) && list.size() < max_metrics) {
      list.push_back({{"name", metric.name}, {"units", metric.units}, {"value", metric.value}});
    }
  }
  return json_text({{"format", 1}, {"warnings", warnings}, {"figures", list}});
}

void recall_metrics(const std::filesystem::path& folder, Outcome& outcome, std::size_t run) {
  try {
    const auto json = nlohmann::json::parse(std::ifstream(folder / metrics_file));
    std::vector<Metric> metrics;
    for (const auto& metric : json.at("figures")) {
      metrics.push_back({metric.at("name"), metric.at("units"), metric.at("value")});
    }
    outcome.rows().at(run).warnings = json.at("warnings").get<std::vector<std::string>>();
    outcome.record(run, metrics);
  } catch (const Json::exception&) {  // NOLINT(bugprone-empty-catch): the run is then done again
  }
}

void forget_metrics(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::remove(folder / metrics_file, error);
}

std::string to_csv(const Outcome& outcome) {
  const Plan& plan = outcome.plan();
  std::string text;
  for (const Axis& axis : plan.axes()) {
    text += csv_field(axis.key) + ",";
  }
  for (const Column& column : outcome.columns()) {
    text += csv_field(column.name) + ",";
  }
  text += "folder,error\n";
  for (std::size_t run = 0; run < plan.size(); ++run) {
    for (std::size_t axis = 0; axis < plan.axes().size(); ++axis) {
      const std::string& value = plan.value(axis, run);
      text += (is_decimal(value) ? value : csv_field(value)) + ",";
    }
    for (const Column& column : outcome.columns()) {
      text += std::isnan(column.values[run]) ? "," : fmt::format("{:.12g},", column.values[run]);
    }
    text += csv_field(outcome.rows()[run].folder) + "," + csv_field(outcome.rows()[run].error) + "\n";
  }
  return text;
}

void add_sweep_files(FileBatch& files, const Outcome& outcome, const std::string& plotted, int ranks) {
  files.add("sweep.csv").write(to_csv(outcome));
  if (outcome.finished() > 0) {
    const bool is_known = std::ranges::count(outcome.columns(), plotted, &Column::name) > 0;
    const Column& column = outcome.column(is_known ? plotted : outcome.notable_names(1).at(0));
    files.add("plot.svg").write(line_chart(outcome.plot(column), {}));
  }
  files.summary = json_text(sweep_json(outcome, ranks));
}

void require_same_sweep(const OutputPlan& outputs, const Plan& plan) {
  const auto earlier = read_results_manifest(outputs.folder);
  if (!earlier) {
    return;
  }
  const Json summary = Json::parse(std::ifstream(outputs.folder / summary_file));
  const Json varied = summary.value("vary", Json::object());
  std::set<std::string> earlier_keys;
  for (const auto& [key, values] : varied.items()) {
    earlier_keys.insert(key);
  }
  std::set<std::string> keys;
  for (const Axis& axis : plan.axes()) {
    keys.insert(axis.key);
  }
  const bool same_scene = summary["simulation"] == plan.base().type().name &&
                          (earlier->source.empty() || earlier->source == recorded_source(outputs));
  if (summary.value("finished", 0) > 0 && (!same_scene || keys != earlier_keys)) {
    throw InputError(
        {outputs.folder.string()}, "",
        fmt::format(
            "this folder holds another sweep, of {}{}. Choose another folder, or start afresh (--fresh)",
            fmt::join(earlier_keys, " and "), same_scene ? "" : " in another scene"));
  }
}

bool is_stored_sweep(const std::filesystem::path& path) {
  const std::filesystem::path folder = folder_of_sweep(path);
  return stamp_of(folder / "sweep.csv").exists() && stamp_of(folder / summary_file).exists();
}

std::filesystem::path folder_of_sweep(const std::filesystem::path& path) {
  return path.filename() == "sweep.csv" || path.filename() == summary_file ? path.parent_path() : path;
}

Outcome read_outcome(const std::filesystem::path& folder) {
  std::vector<std::string> axes;
  try {
    const Json summary = Json::parse(std::ifstream(folder / summary_file));
    for (const auto& [key, values] : summary.at("vary").items()) {
      axes.push_back(fmt::format("{}={}", key, fmt::join(values.get<std::vector<std::string>>(), ",")));
    }
  } catch (const Json::exception&) {
    throw InputError({folder / summary_file}, "", "this does not describe a sweep");
  }

  const std::vector<std::string> runs =
      run_folders_in(read_bytes(folder / "sweep.csv", "a table", std::string::npos));
  const auto finished =
      std::ranges::find_if(runs, [&](const std::string& run) { return is_stored_run(folder / run); });
  if (finished == runs.end()) {
    throw InputError({folder}, "", "none of this sweep's runs has results here");
  }
  Outcome outcome(Plan(StoredRun(folder / *finished).scene(), axes));
  if (runs.size() != outcome.rows().size()) {
    throw InputError(
        {folder / "sweep.csv"}, "",
        fmt::format("this lists {} runs, and the sweep has {}", runs.size(), outcome.rows().size()));
  }
  for (std::size_t run = 0; run < runs.size(); ++run) {
    outcome.rows()[run].folder = runs[run];
    recall_metrics(folder / runs[run], outcome, run);
  }
  return outcome;
}

void keep_earlier_table(const std::filesystem::path& folder, const Outcome& outcome) {
  if (!stamp_of(folder / "sweep.csv").exists()) {
    return;
  }
  std::set<std::string> planned;
  for (const Outcome::Row& row : outcome.rows()) {
    planned.insert(row.folder);
  }
  const std::string table = read_bytes(folder / "sweep.csv", "a table", std::string::npos);
  const bool loses_a_run = std::ranges::any_of(run_folders_in(table), [&](const std::string& run) {
    return !planned.contains(run) && stamp_of(folder / run / metrics_file).exists();
  });
  for (int number = 1; loses_a_run; ++number) {
    if (const auto copy = folder / fmt::format("sweep-earlier-{}.csv", number); !stamp_of(copy).exists()) {
      write_atomically(copy, table);
      return;
    }
  }
}

}  // namespace warpglass::sweep
