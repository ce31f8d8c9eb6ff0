// Turns the launches of a user's kernel into what the report shows.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compute/lab/kernel/kernel_bench.hpp"

namespace warpglass::lab {
namespace {

/// A heat map with block widths across. Down go the block heights or, if those do not vary, the macros.
HeatMap map_shapes(const KernelFile& file, const std::vector<VariantResult>& variants) {
  std::set<std::int64_t> widths;
  std::set<std::int64_t> heights;
  std::vector<std::string> settings;
  for (std::size_t i = file.written_index(); i < variants.size(); ++i) {
    const Launch& launch = file.launches[i];
    widths.insert(launch.block[0]);
    heights.insert(launch.block[1]);
    if (std::find(settings.begin(), settings.end(), launch.macros) == settings.end()) {
      settings.push_back(launch.macros);
    }
  }
  const bool by_macros = heights.size() == 1 && settings.size() > 1;
  HeatMap map{.title = settings.size() > 1 && !by_macros
                           ? "Time by launch shape, with the best macros for each"
                           : "Time by launch shape",
              .column_label = "Block width",
              .row_label = by_macros ? "Macros" : "Block height"};
  const auto as_text = [](std::int64_t side) { return std::to_string(side); };
  std::transform(widths.begin(), widths.end(), std::back_inserter(map.columns), as_text);
  std::transform(heights.begin(), heights.end(), std::back_inserter(map.rows), as_text);
  map.rows = by_macros ? settings : map.rows;
  map.milliseconds.resize(map.rows.size() * map.columns.size());

  for (std::size_t i = file.written_index(); i < variants.size(); ++i) {
    const Launch& launch = file.launches[i];
    const auto row =
        std::find(map.rows.begin(), map.rows.end(), by_macros ? launch.macros : as_text(launch.block[1])) -
        map.rows.begin();
    double& cell =
        map.milliseconds[row * widths.size() + std::distance(widths.begin(), widths.find(launch.block[0]))];
    if (variants[i].matches == true && variants[i].ran() && (cell == 0 || variants[i].time.median < cell)) {
      cell = variants[i].time.median;
    }
  }
  return map;
}

void describe_search(const KernelFile& file, Case& into) {
  const VariantResult& written = into.variants[file.written_index()];
  const VariantResult* best = &written;
  std::vector<const VariantResult*> rejected;
  for (std::size_t i = file.written_index() + 1; i < into.variants.size(); ++i) {
    const VariantResult& variant = into.variants[i];
    if (variant.matches != true || !variant.ran()) {
      rejected.push_back(&variant);
    } else if (compare(variant.time, written.time) < 0 && variant.time.median < best->time.median) {
      best = &variant;
    }
  }
  const std::size_t tried = into.variants.size() - file.written_index();
  into.findings.push_back(
      best == &written ? fmt::format("Of {} launches, none is clearly faster than the one as written.", tried)
                       : fmt::format("Of {} launches, {} is the fastest: {}, which is {} than as written.",
                                     tried, best->short_name, duration_text(best->time.median),
                                     verdict(best->time, written.time)));
  if (!rejected.empty()) {
    const VariantResult& first = *rejected.front();
    into.findings.push_back(fmt::format("{} of them failed or gave wrong results. The first is {}: {}.",
                                        rejected.size(), first.short_name,
                                        first.ran() ? first.check : first.skipped));
  }
  into.heat_maps.push_back(map_shapes(file, into.variants));
}

}  // namespace

VariantResult describe_launch(const KernelFile& file, std::size_t launch) {
  const Launch& planned = file.launches.at(launch);
  return {.short_name = planned.name,
          .follows = launch > file.written_index() ? as_written : "",
          .change = fmt::format("{} in {} blocks of {}{}{}.", file.source_of(planned).name,
                                fmt::join(planned.grid, "×"), fmt::join(planned.block, "×"),
                                planned.macros.empty() ? "" : ", with ", planned.macros),
          .backend = "cuda"};
}

void conclude_kernel_case(const KernelFile& file, Case& into) {
  into.question = file.title;
  const VariantResult& written = into.variants.at(file.written_index());
  if (!file.inferred.empty()) {
    into.findings.push_back(file.inferred);
  }
  if (written.matches == false) {
    into.findings.push_back(fmt::format("The result is wrong: {}.", written.check));
  }
  for (const Finding& finding : written.findings) {
    into.findings.push_back(finding.text);
  }
  if (file.reference && written.ran() && into.variants.front().ran()) {
    into.findings.push_back("As written, it is " +
                            comparison_text(written.time, into.variants.front().time, "the reference") + ".");
  }
  if (written.ran() && into.variants.size() > file.written_index() + 1) {
    describe_search(file, into);
  }
}

}  // namespace warpglass::lab
