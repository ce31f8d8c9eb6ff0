#pragma once

#include "compute/core/run/results.hpp"
#include "widgets/plots/plot_panel.hpp"

class QComboBox;

namespace warpglass {

/// One of the simulation's plots, and a list to choose it from. Dragging and the wheel pan and zoom it;
/// a double click fits it again.
class ResultPlot : public PlotPanel {
  Q_OBJECT

 public:
  explicit ResultPlot(QWidget* parent = nullptr);

  void display(const QStringList& titles, int chosen, Plot data);
  const Plot& data() const { return data_; }

 signals:
  void chosen(int index);

 private:
  void populate(const QPalette& colors) override;

  QComboBox* chooser_;
  QStringList titles_;
  Plot data_;
  bool fitToData_ = true;
};

}  // namespace warpglass
