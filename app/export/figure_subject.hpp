#pragma once

#include "app/runs/comparison.hpp"
#include "widgets/figures/figure.hpp"

namespace warpglass {

/// A plot or a field that a figure can show.
struct FigureSubject {
  std::string title;
  /// The style says where a volume is sliced. Throws InputError.
  std::function<Figure::Content(const Scene& style)> read;
};

/// A run's plots, with the curves of `sources`, and then its fields.
std::vector<FigureSubject> subjectsOf(const std::shared_ptr<const StoredRun>& run,
                                      const std::vector<CurveSource>& sources);

/// Gives a style a [[curve]] for each of a plot's curves, and none for a field.
void matchCurves(Scene& style, const Figure::Content& content);

}  // namespace warpglass
