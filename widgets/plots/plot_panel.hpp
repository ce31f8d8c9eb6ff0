#pragma once

#include <QWidget>
#include <cstdint>

#include "widgets/plots/plot_look.hpp"

class QTimer;

namespace warpglass {

/// A themed QCustomPlot that redraws a few times a second at most, and exports itself.
class PlotPanel : public QWidget {
  Q_OBJECT

 public:
  enum class Format : std::uint8_t { png, pdf, svg };

  /// The plot as a file: dark on white whatever the theme, at a size that suits a paper.
  QByteArray exported(Format format);

  QSize sizeHint() const override { return {480, 210}; }
  QSize minimumSizeHint() const override { return {260, 140}; }

 protected:
  explicit PlotPanel(QWidget* parent);

  QCustomPlot& plot() const { return *plot_; }
  void redrawSoon();

  /// Puts the current data into the plot.
  virtual void populate(const PlotLook& look) = 0;

  void changeEvent(QEvent* event) override;
  void showEvent(QShowEvent* event) override;

 private:
  void prepare(const QPalette& colors);

  QCustomPlot* plot_;
  QTimer* timer_;
};

}  // namespace warpglass
