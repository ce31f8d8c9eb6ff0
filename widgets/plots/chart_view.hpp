#pragma once

#include <QWidget>
#include <functional>

class QSvgRenderer;

namespace warpglass {

/// Shows an SVG chart, which is regenerated for each width and palette. If it has rows, the mouse and the
/// arrow keys choose one.
class ChartView : public QWidget {
  Q_OBJECT

 public:
  using Draw = std::function<std::string(int width, const QPalette& colors)>;

  explicit ChartView(QWidget* parent = nullptr);

  /// Its rows, if it has any, start at its top.
  void setChart(Draw draw, int rows = 0, double rowHeight = 0);

  int currentRow() const { return current_; }
  void setCurrentRow(int row);

 signals:
  void currentRowChanged(int row);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void changeEvent(QEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void redraw();

  Draw draw_;
  QSvgRenderer* renderer_;
  int rows_ = 0;
  double rowHeight_ = 0;
  int current_ = 0;
};

}  // namespace warpglass
