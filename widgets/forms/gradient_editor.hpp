#pragma once

#include <QWidget>

#include "compute/core/scene/parameter.hpp"

namespace warpglass {

/// A cyclic gradient as a strip, with a handle for each stop. A click on the strip adds a stop, a drag moves
/// one, a double click chooses its colour and a right click removes it. The keys do the same.
class GradientEditor : public QWidget {
  Q_OBJECT

 public:
  explicit GradientEditor(QWidget* parent = nullptr);

  /// Takes stops as `cyclic_gradient` does.
  void setStops(const Numbers& stops);

  /// Where a position of the cycle is, along the widget.
  double xOf(double position) const;

  QSize sizeHint() const override;

 signals:
  /// `continues` is true during a drag.
  void edited(const warpglass::Numbers& stops, bool continues);
  void editFinished();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  std::size_t count() const;
  double positionOf(std::size_t stop) const;
  QColor colorOf(std::size_t stop) const;
  double positionAt(double x) const;
  bool chooseStopAt(double x);

  void addStop(double position);
  void moveChosen(double position, bool continues);
  void removeChosen();
  void recolorChosen();

  Numbers stops_;
  std::size_t chosen_ = 0;
};

}  // namespace warpglass
