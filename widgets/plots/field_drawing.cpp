#include "widgets/plots/field_drawing.hpp"

#include <qcustomplot.h>

#include <algorithm>

#include "widgets/viewport/annotations.hpp"

namespace warpglass {
namespace {

/// For signed values on white: blue below zero, and red above.
const std::vector<Rgba>& lightDivergingMap() {
  static const auto colors = gradient(
      {{0.36F, 0.13F, 258}, {0.68F, 0.12F, 240}, {0.985F, 0, 0}, {0.68F, 0.15F, 42}, {0.38F, 0.14F, 22}},
      color_map_size);
  return colors;
}

QCPRange within(QCPRange automatic, AxisLimits limits) {
  const QCPRange range(std::isfinite(limits.first) ? limits.first : automatic.lower,
                       std::isfinite(limits.second) ? limits.second : automatic.upper);
  return QCPRange::validRange(range) ? range : automatic;
}

/// Maps a field's values to colours.
class FieldColoring {
 public:
  FieldColoring(const FieldMap& field, const FieldOptions& options)
      : label_(QString::fromStdString(field.label)) {
    constexpr double decadesShown = 3;
    double lowest = 0;
    double peak = 0;
    for (const double value : field.values) {
      lowest = std::isfinite(value) ? std::min(lowest, value) : lowest;
      peak = std::isfinite(value) ? std::max(peak, std::abs(value)) : peak;
    }
    peak = peak > 0 ? peak : 1;
    const bool isSigned = lowest < 0 && !options.inDecibels;
    range_ = {isSigned ? -peak : 0, peak};
    if (options.inDecibels) {
      const QString unit = QString::fromStdString(unit_in_label(field.label));
      decibelsInDecade_ = unit.startsWith('W') ? 10 : 20;
      const double top = std::ceil(decibelsInDecade_ * std::log10(peak));
      range_ = {top - decadesShown * decibelsInDecade_, top};
      label_ = unit.isEmpty() ? label_ + " (dB)" : label_.chopped(unit.size() + 1) + "dB re 1 " + unit + ")";
    }
    range_ = within(range_, options.colors);

    const std::vector<Rgba>& colors = isSigned ? lightDivergingMap() : sequential_color_map();
    for (std::size_t i = 0; i < colors.size(); i += 5) {
      gradient_.setColorStopAt(static_cast<double>(i) / (color_map_size - 1),
                               QColor(colors[i].r, colors[i].g, colors[i].b));
    }
  }

  QRgb colorOf(double value) {
    const double shown = decibelsInDecade_ > 0 ? decibelsInDecade_ * std::log10(std::abs(value)) : value;
    return std::isnan(shown) ? qRgb(200, 200, 200)
                             : gradient_.color(std::clamp(shown, range_.lower, range_.upper), range_);
  }

  void describeOn(QCPColorScale& bar) const {
    bar.setGradient(gradient_);
    bar.setDataRange(range_);
    bar.setLabel(label_);
  }

 private:
  QString label_;
  QCPRange range_;
  QCPColorGradient gradient_;
  double decibelsInDecade_ = 0;
};

/// For each of `count` equal pixels across a range, the cell that holds its centre.
std::vector<std::size_t> cellsUnderPixels(const std::vector<double>& edges, QCPRange range, int count) {
  std::vector<std::size_t> cells(count);
  for (int i = 0; i < count; ++i) {
    cells[i] =
        std::upper_bound(edges.begin() + 1, edges.end() - 1, range.lower + range.size() * (i + 0.5) / count) -
        edges.begin() - 1;
  }
  return cells;
}

/// Each cell keeps its own colour, since smoothing would show detail that was never computed.
void addFieldPicture(QCustomPlot& canvas, const FieldMap& field, FieldColoring& coloring,
                     const PlotLook& look) {
  const int side = look.isForPaper ? 1600 : 800;
  const QCPRange x = QCPRange(field.x.front(), field.x.back())
                         .bounded(canvas.xAxis->range().lower, canvas.xAxis->range().upper);
  const QCPRange y = QCPRange(field.y.front(), field.y.back())
                         .bounded(canvas.yAxis->range().lower, canvas.yAxis->range().upper);
  const std::vector<std::size_t> columns = cellsUnderPixels(field.x, x, side);
  const std::vector<std::size_t> rows = cellsUnderPixels(field.y, y, side);

  QImage picture(side, side, QImage::Format_RGB32);
  for (int row = 0; row < side; ++row) {
    auto* line = reinterpret_cast<QRgb*>(picture.scanLine(field.y_points_down ? row : side - 1 - row));
    for (int column = 0; column < side; ++column) {
      line[column] = coloring.colorOf(field.values[rows[row] * (field.x.size() - 1) + columns[column]]);
    }
  }
  auto* item = new QCPItemPixmap(&canvas);
  item->setPixmap(QPixmap::fromImage(picture));
  item->setScaled(true, Qt::IgnoreAspectRatio);
  item->topLeft->setCoords(x.lower, field.y_points_down ? y.lower : y.upper);
  item->bottomRight->setCoords(x.upper, field.y_points_down ? y.upper : y.lower);
}

void addScaleBar(QCustomPlot& canvas, const std::string& unit, const PlotLook& look) {
  const double length = roundLength(canvas.xAxis->range().size() / 3.5);
  auto* label = new QCPItemText(&canvas);
  label->position->setType(QCPItemPosition::ptAxisRectRatio);
  label->position->setCoords(0.04, 0.93);
  label->setPositionAlignment(Qt::AlignLeft | Qt::AlignBottom);
  label->setText(QString("%1 %2").arg(length).arg(unit.c_str()));
  label->setFont(look.font);
  label->setColor(Qt::black);
  label->setBrush(QColor(255, 255, 255, 220));
  label->setPadding({look.scaled(2), 0, look.scaled(2), 0});
  // A dark line on a light one shows on any colour.
  for (const QPen& pen : {QPen(Qt::white, 4 * look.unit, Qt::SolidLine, Qt::FlatCap),
                          QPen(Qt::black, 2 * look.unit, Qt::SolidLine, Qt::FlatCap)}) {
    auto* bar = new QCPItemLine(&canvas);
    bar->setPen(pen);
    for (QCPItemPosition* end : {bar->start, bar->end}) {
      end->setType(QCPItemPosition::ptAxisRectRatio);
      end->setCoords(0.04 + (end == bar->end ? length / canvas.xAxis->range().size() : 0), 0.95);
    }
  }
}

}  // namespace

void drawField(QCustomPlot& canvas, const FieldMap& field, const FieldOptions& options,
               const PlotLook& look) {
  canvas.xAxis->setLabel(QString::fromStdString(field.x_label));
  canvas.yAxis->setLabel(QString::fromStdString(field.y_label));
  canvas.yAxis->setRangeReversed(field.y_points_down);
  canvas.xAxis->setRange(within({field.x.front(), field.x.back()}, options.x));
  canvas.yAxis->setRange(within({field.y.front(), field.y.back()}, options.y));
  for (QCPAxis* axis : {canvas.xAxis, canvas.yAxis}) {
    axis->grid()->setVisible(false);
    axis->setTickLength(0, look.scaled(3));
  }

  FieldColoring coloring(field, options);
  addFieldPicture(canvas, field, coloring, look);
  if (const std::string unit = unit_in_label(field.x_label);
      options.hasScaleBar && field.is_to_scale && !unit.empty()) {
    addScaleBar(canvas, unit, look);
  }

  auto* bar = new QCPColorScale(&canvas);
  canvas.plotLayout()->addElement(0, 1, bar);
  canvas.plotLayout()->setColumnSpacing(0);
  bar->setBarWidth(look.scaled(11));
  coloring.describeOn(*bar);
  styleAxis(*bar->axis(), look);
  bar->axis()->grid()->setVisible(false);
  auto* margins = new QCPMarginGroup(&canvas);
  canvas.axisRect()->setMarginGroup(QCP::msTop | QCP::msBottom, margins);
  bar->setMarginGroup(QCP::msTop | QCP::msBottom, margins);
}

void keepToScale(QCustomPlot& canvas, QSize size) {
  QCPLayoutGrid& layout = *canvas.plotLayout();
  canvas.setViewport({{}, size});
  layout.setMargins({});
  for (const auto phase :
       {QCPLayoutElement::upPreparation, QCPLayoutElement::upMargins, QCPLayoutElement::upLayout}) {
    layout.update(phase);
  }
  const QSizeF room = canvas.axisRect()->size();
  const QSize spare =
      (0.5 *
       (room -
        QSizeF(canvas.xAxis->range().size(), canvas.yAxis->range().size()).scaled(room, Qt::KeepAspectRatio)))
          .toSize();
  layout.setMargins({spare.width(), spare.height(), spare.width(), spare.height()});
}

}  // namespace warpglass
