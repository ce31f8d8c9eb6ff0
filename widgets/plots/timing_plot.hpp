#pragma once

#include <vector>

#include "compute/core/timing/timeline.hpp"
#include "widgets/plots/plot_panel.hpp"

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

  /// The stages' names, in the order of their colours.
  const std::vector<std::string>& stagesSeen() const { return stagesSeen_; }

 private:
  void populate(const QPalette& colors) override;

  std::vector<FrameTiming> frames_;
  std::vector<std::string> stagesSeen_;  ///< Keeps each stage's colour and place in the stack.
};

}  // namespace warpglass
