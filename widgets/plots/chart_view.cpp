#include "widgets/plots/chart_view.hpp"

#include <QApplication>
#include <QKeyEvent>
#include <QPainter>
#include <QSvgRenderer>

namespace warpglass {

ChartView::ChartView(QWidget* parent) : QWidget(parent), renderer_(new QSvgRenderer(this)) {
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void ChartView::setChart(Draw draw, int rows, double rowHeight) {
  draw_ = std::move(draw);
  rows_ = rows;
  rowHeight_ = rowHeight;
  current_ = std::clamp(current_, 0, std::max(0, rows - 1));
  setFocusPolicy(rows > 0 ? Qt::StrongFocus : Qt::NoFocus);
  redraw();
}

void ChartView::setCurrentRow(int row) {
  if (row >= 0 && row < rows_ && row != current_) {
    current_ = row;
    update();
    emit currentRowChanged(row);
  }
}

void ChartView::redraw() {
  constexpr int narrowest = 320;
  if (draw_) {
    renderer_->load(QByteArray::fromStdString(draw_(std::max(width(), narrowest), QApplication::palette())));
  }
  setFixedHeight(draw_ ? renderer_->defaultSize().height() : 0);
  update();
}

void ChartView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), QApplication::palette().base());
  if (rows_ > 0) {
    QColor highlight = QApplication::palette().color(QPalette::Highlight);
    highlight.setAlpha(hasFocus() ? 80 : 45);
    painter.fillRect(QRectF(0, current_ * rowHeight_, width(), rowHeight_), highlight);
  }
  renderer_->render(&painter, QRectF({}, renderer_->defaultSize()));
}

void ChartView::resizeEvent(QResizeEvent* event) {
  if (event->size().width() != event->oldSize().width()) {
    redraw();
  }
}

void ChartView::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange || event->type() == QEvent::StyleChange) {
    redraw();
  }
}

void ChartView::mousePressEvent(QMouseEvent* event) {
  if (rows_ > 0) {
    setCurrentRow(static_cast<int>(event->position().y() / rowHeight_));
  }
}

void ChartView::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Up || event->key() == Qt::Key_Down) {
    setCurrentRow(current_ + (event->key() == Qt::Key_Up ? -1 : 1));
  } else {
    event->ignore();
  }
}

}  // namespace warpglass
