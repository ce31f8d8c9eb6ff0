#include "widgets/plots/polar_plot.hpp"

#include <qcustomplot.h>

#include "widgets/theme.hpp"

namespace warpglass {
namespace {

constexpr int polarRings = 4;
constexpr double decibelsInRing = 10;

QPointF polarPoint(double degrees, double radius) {
  return radius * QPointF(std::sin(qDegreesToRadians(degrees)), std::cos(qDegreesToRadians(degrees)));
}

QCPItemText* addPolarLabel(QCustomPlot& plot, QPointF at, const QString& text, const QPalette& colors) {
  auto* label = new QCPItemText(&plot);
  label->position->setCoords(at);
  label->setText(text);
  label->setFont(plot.legend->font());
  label->setColor(colors.color(QPalette::PlaceholderText));
  label->setClipToAxisRect(false);
  return label;
}

void drawPolarGrid(QCustomPlot& plot, double top, const QPalette& colors) {
  const QPen pen(colors.color(QPalette::Mid), 0);
  for (int ring = 1; ring <= polarRings; ++ring) {
    const double radius = 1.0 * ring / polarRings;
    auto* circle = new QCPItemEllipse(&plot);
    circle->topLeft->setCoords(-radius, radius);
    circle->bottomRight->setCoords(radius, -radius);
    circle->setPen(pen);
    circle->setLayer("grid");
    addPolarLabel(plot, polarPoint(15, radius - 0.08),
                  QString::number(top - decibelsInRing * (polarRings - ring)), colors);
  }
  for (int degrees = 0; degrees < 360; degrees += 45) {
    auto* spoke = new QCPItemLine(&plot);
    spoke->start->setCoords(0, 0);
    spoke->end->setCoords(polarPoint(degrees, 1));
    spoke->setPen(pen);
    spoke->setLayer("grid");
    addPolarLabel(plot, polarPoint(degrees, degrees % 180 == 0 ? 1.12 : 1.2), QString("%1°").arg(degrees),
                  colors);
  }
}

}  // namespace

void drawPolarPlot(QCustomPlot& plot, const Plot& data, const QPalette& colors) {
  double peak = -qInf();
  for (const Series& series : data.series) {
    for (const double value : series.values) {
      peak = std::isfinite(value) ? std::max(peak, value) : peak;
    }
  }
  const double top = std::isfinite(peak) ? 5 * std::ceil(peak / 5) : 0;
  plot.xAxis->setScaleType(QCPAxis::stLinear);
  plot.yAxis->setScaleType(QCPAxis::stLinear);
  drawPolarGrid(plot, top, colors);

  QCPItemText* title =
      addPolarLabel(plot, {}, QString::fromStdString(data.y_label + "\n" + data.x_label), colors);
  title->position->setType(QCPItemPosition::ptAxisRectRatio);
  title->position->setCoords(0, 0);
  title->setPositionAlignment(Qt::AlignLeft | Qt::AlignTop);
  title->setTextAlignment(Qt::AlignLeft);

  for (std::size_t index = 0; index < data.series.size(); ++index) {
    auto* curve = new QCPCurve(plot.xAxis, plot.yAxis);
    curve->setName(QString::fromStdString(data.series[index].name));
    curve->setPen(QPen(seriesColor(index), 1.5));
    for (std::size_t i = 0; i < data.x.size(); ++i) {
      const double share = 1 + (data.series[index].values[i] - top) / (polarRings * decibelsInRing);
      const QPointF point = polarPoint(data.x[i], clamped(share, 0.0, 1.0));
      curve->addData(point.x(), point.y());
    }
  }
}

void keepPolarPlotRound(QCustomPlot& plot) {
  constexpr double reach = 1.25;
  const QSizeF size = plot.axisRect()->size().expandedTo({1, 1});
  const QSizeF half = size * (reach / std::min(size.width(), size.height()));
  plot.xAxis->setRange(-half.width(), half.width());
  plot.yAxis->setRange(-half.height(), half.height());
}

}  // namespace warpglass
