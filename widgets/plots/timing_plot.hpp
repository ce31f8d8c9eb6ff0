#pragma once

#include <vector>

#include "compute/core/timing/timeline.hpp"
#include "widgets/plots/plot_panel.hpp"
#include "widgets/plots/stage_colors.hpp"

namespace warpglass {

/// The latest frames as bars, stacked by stage, with each stage's median and 99th percentile.
class TimingPlot : public PlotPanel {
  Q_OBJECT

 public:
  static constexpr std::size_t framesKept = 120;

  explicit TimingPlot(QWidget* parent = nullptr);

  void append(FrameTiming frame);
  void clear();

  /// The frames that are shown, numbered in the order of arrival.
  const std::vector<FrameTiming>& frames() const { return frames_; }

  const StageColors& colors() const { return colors_; }
  void setColors(StageColors colors) { colors_ = std::move(colors); }

 private:
  void populate(const PlotLook& look) override;

  std::vector<FrameTiming> frames_;
  std::vector<std::string> stagesSeen_;  ///< Keeps each stage's place in the stack.
  StageColors colors_;
};

}  // namespace warpglass
