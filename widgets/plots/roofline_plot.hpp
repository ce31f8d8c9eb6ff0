#pragma once

#include <optional>

#include "compute/core/timing/roofline.hpp"
#include "widgets/plots/plot_panel.hpp"
#include "widgets/plots/stage_colors.hpp"

namespace warpglass {

/// The roofline chart, with a dot for each stage. The legend gives each stage's fraction of the limit that
/// bounds it, also for a stage with no flops, which has no dot.
class RooflinePlot : public PlotPanel {
  Q_OBJECT

 public:
  explicit RooflinePlot(QWidget* parent = nullptr);

  /// The baseline's stages are drawn as rings.
  void display(Limits limits, std::vector<StageTiming> stages, std::vector<StageTiming> baseline,
               StageColors colors);

  /// `stage,milliseconds,bytes,flops,limit,share`, for a mean frame.
  std::string toCsv() const;

 private:
  void populate(const PlotLook& look) override;
  void addRoofs(const RooflineRange& range, const QPalette& colors);

  std::optional<Limits> limits_;
  std::vector<StageTiming> stages_;
  std::vector<StageTiming> baseline_;
  StageColors colors_;
};

}  // namespace warpglass
