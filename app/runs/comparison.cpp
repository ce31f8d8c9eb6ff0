#include "app/runs/comparison.hpp"

#include <algorithm>

namespace warpglass {
namespace {

/// A title without its monitor's name or its frequency: "Port feed: S11" gives "Port: S11".
std::string kindOfPlot(const std::string& title) {
  return title.substr(0, title.find(' ')) + title.substr(std::min(title.rfind(':'), title.size()));
}

const Plot* counterpart(const StoredRun& run, const std::string& title) {
  if (const Plot* same = run.plot(title)) {
    return same;
  }
  std::vector<std::string> titles = run.plot_titles();
  std::erase_if(titles, [&](const std::string& other) { return kindOfPlot(other) != kindOfPlot(title); });
  return titles.size() == 1 ? run.plot(titles.front()) : nullptr;
}

}  // namespace

Plot compared(const Plot& plot, const std::string& title, const std::vector<CurveSource>& sources) {
  Plot all = plot;
  all.series.clear();
  bool hasOthers = false;
  for (const CurveSource& source : sources) {
    const std::size_t before = all.series.size();
    const Plot* theirs = source.run ? counterpart(*source.run, title) : &plot;
    if (source.measurement) {
      overlay(all, source.measurement->curves_for(plot), source.label);
    } else if (theirs != nullptr && theirs->x_label == plot.x_label && theirs->y_label == plot.y_label) {
      overlay(all, theirs->series, source.label, theirs->x);
    }
    hasOthers = hasOthers || (all.series.size() > before && (source.measurement || theirs != &plot));
  }
  return hasOthers ? all : plot;
}

}  // namespace warpglass
