#include "widgets/plots/field_view.hpp"

#include <qcustomplot.h>

namespace warpglass {

FieldView::FieldView(QWidget* parent) : QWidget(parent) {
  setAccessibleName(tr("Stored field"));
}

void FieldView::display(FieldMap field, bool inDecibels) {
  field_ = std::move(field);
  inDecibels_ = inDecibels;
  picture_ = {};
  update();
}

void FieldView::display(QImage picture) {
  field_.reset();
  picture_ = std::move(picture);
  update();
}

void FieldView::paintEvent(QPaintEvent* /*event*/) {
  const PlotLook look{.colors = QApplication::palette(), .font = font()};
  QCPPainter painter(this);
  painter.fillRect(rect(), look.colors.base());
  if (!field_) {
    QRect place({}, picture_.size().scaled(size(), Qt::KeepAspectRatio));
    place.moveCenter(rect().center());
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    painter.drawImage(place, picture_);
    return;
  }
  QCustomPlot canvas;
  stylePlot(canvas, look);
  drawField(canvas, *field_, {.inDecibels = inDecibels_}, look);
  if (field_->is_to_scale) {
    keepToScale(canvas, size());
  }
  canvas.toPainter(&painter, width(), height());
}

}  // namespace warpglass
