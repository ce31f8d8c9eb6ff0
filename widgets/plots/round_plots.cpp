#include "widgets/plots/round_plots.hpp"

#include <qcustomplot.h>

#include <complex>

#include "compute/core/math/curve.hpp"
#include "compute/core/math/host_device.hpp"

namespace warpglass {
namespace {

constexpr int polarRings = 4;

QPointF polarPoint(double degrees, double radius) {
  return radius * QPointF(std::sin(qDegreesToRadians(degrees)), std::cos(qDegreesToRadians(degrees)));
}

/// The reflection coefficient of a normalized impedance.
QPointF smithPoint(double resistance, double reactance) {
  const std::complex impedance(resistance, reactance);
  const std::complex reflection = (impedance - 1.0) / (impedance + 1.0);
  return {reflection.real(), reflection.imag()};
}

QCPItemText* addGridLabel(QCustomPlot& canvas, QPointF at, const QString& text, const PlotLook& look) {
  auto* label = new QCPItemText(&canvas);
  label->position->setCoords(at);
  label->setText(text);
  label->setFont(look.font);
  label->setColor(look.ink());
  label->setClipToAxisRect(false);
  return label;
}

/// Draws the line through `pointAt` of 0 to 1.
void addGridLine(QCustomPlot& canvas, const PlotLook& look, const std::function<QPointF(double)>& pointAt) {
  constexpr int segments = 96;
  auto* line = new QCPCurve(canvas.xAxis, canvas.yAxis);
  line->setPen(look.gridPen());
  line->setLayer("grid");
  line->removeFromLegend();
  for (int i = 0; i <= segments; ++i) {
    const QPointF point = pointAt(1.0 * i / segments);
    line->addData(point.x(), point.y());
  }
}

void drawSmithGrid(QCustomPlot& canvas, const PlotLook& look) {
  const auto toInfinity = [](double share) { return std::tan(M_PI_2 * share); };
  for (const double resistance : {0.0, 0.2, 0.5, 1.0, 2.0, 5.0}) {
    addGridLine(canvas, look, [&](double share) {
      return smithPoint(resistance, (1 + resistance) * toInfinity(2 * share - 1));
    });
  }
  for (const double reactance : {-5.0, -2.0, -1.0, -0.5, -0.2, 0.0, 0.2, 0.5, 1.0, 2.0, 5.0}) {
    addGridLine(canvas, look, [&](double share) { return smithPoint(toInfinity(share), reactance); });
  }
  for (const double value : {0.2, 0.5, 1.0, 2.0}) {
    addGridLabel(canvas, smithPoint(value, 0), QString::number(value), look)
        ->setPositionAlignment(Qt::AlignHCenter | Qt::AlignTop);
    addGridLabel(canvas, 1.15 * smithPoint(0, value), QString("j%1").arg(value), look);
    addGridLabel(canvas, 1.17 * smithPoint(0, -value), QString("−j%1").arg(value), look);
  }
}

}  // namespace

RoundPlot::RoundPlot(const Plot& plot, std::pair<double, double> decibels) : plot_(plot) {
  double peak = -qInf();
  for (const Series& series : plot.series) {
    for (const double value : series.values) {
      peak = std::isfinite(value) ? std::max(peak, value) : peak;
    }
  }
  top_ =
      std::isfinite(decibels.second) ? decibels.second : (std::isfinite(peak) ? 5 * std::ceil(peak / 5) : 0);
  bottom_ = decibels.first < top_ ? decibels.first : top_ - 10 * polarRings;
}

QPointF RoundPlot::polarPlace(double degrees, double value) const {
  return polarPoint(degrees, clamped((value - bottom_) / (top_ - bottom_), 0.0, 1.0));
}

QPointF RoundPlot::place(const Series& series, std::size_t index) const {
  return plot_.smith ? QPointF(series.values[index], series.imaginary[index])
                     : polarPlace(plot_.x_of(series)[index], series.values[index]);
}

QPointF RoundPlot::placeAt(const Series& series, double x) const {
  const auto at = [&](const std::vector<double>& values) {
    const Curve curve(plot_.x_of(series), values);
    return curve.is_empty() ? 0 : curve.at(x);
  };
  return plot_.smith ? QPointF(at(series.values), at(series.imaginary)) : polarPlace(x, at(series.values));
}

void RoundPlot::drawGrid(QCustomPlot& canvas, const PlotLook& look) const {
  const QString text =
      plot_.smith
          ? QString("%1\n%2 Ω").arg(plot_.y_label.c_str(), QString::number(plot_.reference_resistance))
          : QString::fromStdString(plot_.y_label + "\n" + plot_.x_label);
  QCPItemText* title = addGridLabel(canvas, {}, text, look);
  title->position->setType(QCPItemPosition::ptAxisRectRatio);
  title->position->setCoords(0, 0);
  title->setPositionAlignment(Qt::AlignLeft | Qt::AlignTop);
  title->setTextAlignment(Qt::AlignLeft);
  if (plot_.smith) {
    drawSmithGrid(canvas, look);
    return;
  }

  for (int ring = 1; ring <= polarRings; ++ring) {
    const double radius = 1.0 * ring / polarRings;
    addGridLine(canvas, look, [&](double share) { return polarPoint(360 * share, radius); });
    addGridLabel(canvas, polarPoint(15, radius - 0.08), QString::number(std::lerp(bottom_, top_, radius)),
                 look);
  }
  for (int degrees = 0; degrees < 360; degrees += 45) {
    addGridLine(canvas, look, [&](double share) { return polarPoint(degrees, share); });
    addGridLabel(canvas, polarPoint(degrees, degrees % 180 == 0 ? 1.12 : 1.2), QString("%1°").arg(degrees),
                 look);
  }
}

void RoundPlot::fit(QCustomPlot& canvas) {
  constexpr double reach = 1.25;
  const QSizeF size = canvas.axisRect()->size().expandedTo({1, 1});
  const QSizeF half = size * (reach / std::min(size.width(), size.height()));
  canvas.xAxis->setRange(-half.width(), half.width());
  canvas.yAxis->setRange(-half.height(), half.height());
}

}  // namespace warpglass
