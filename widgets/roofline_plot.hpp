#pragma once

#include <optional>

#include "compute/core/roofline.hpp"
#include "widgets/plot_panel.hpp"

namespace warpglass {

/// Each stage as a dot under the device's roofs. The legend gives its share of the limit that binds it, also
/// for a stage with no arithmetic, which has no dot.
class RooflinePlot : public PlotPanel {
  Q_OBJECT

 public:
  explicit RooflinePlot(QWidget* parent = nullptr);

  /// The baseline's stages are drawn as rings. A stage takes the colour of its place in `order`.
  void display(Limits limits, std::vector<StageTiming> stages, std::vector<StageTiming> baseline,
               std::vector<std::string> order);

  /// `stage,milliseconds,bytes,flops,limit,share`, for a mean frame.
  std::string toCsv() const;

 private:
  void populate(const QPalette& colors) override;
  void addRoofs(const RooflineRange& range, const QPalette& colors);

  std::optional<Limits> limits_;
  std::vector<StageTiming> stages_;
  std::vector<StageTiming> baseline_;
  std::vector<std::string> order_;
};

}  // namespace warpglass
