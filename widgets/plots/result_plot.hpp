#pragma once

#include "widgets/plots/curve_drawing.hpp"
#include "widgets/plots/plot_panel.hpp"

class QComboBox;
class QCPCurve;

namespace warpglass {

class ElidedLabel;

/// One of the simulation's plots, and a list to choose it from. It has a cursor and markers. Dragging and the
/// wheel pan and zoom it, and a double click fits it again.
class ResultPlot : public PlotPanel {
  Q_OBJECT

 public:
  explicit ResultPlot(QWidget* parent = nullptr);

  void display(const QStringList& titles, int chosen, Plot data);
  const Plot& data() const { return data_; }
  QString title() const;
  MarkerKind marker() const;

  /// Reads the curves at a position in the plotting area.
  void moveCursor(QPointF position);
  /// The values at the cursor.
  QString reading() const;

 signals:
  void chosen(int index);

 private:
  void populate(const PlotLook& look) override;
  void connectMouse();
  /// The x that a position points at, if any.
  std::optional<double> xAt(QPointF position) const;

  QComboBox* chooser_;
  QComboBox* marker_;
  ElidedLabel* reading_;
  QCPCurve* cursor_ = nullptr;
  QStringList titles_;
  Plot data_;
  bool fitToData_ = true;
};

}  // namespace warpglass
