#include "widgets/plots/curve_drawing.hpp"

#include <qcustomplot.h>

#include <algorithm>

#include "widgets/plots/round_plots.hpp"
#include "widgets/theme.hpp"

namespace warpglass {
namespace {

/// A logarithmic axis has no place for zero, so the curve breaks there.
QVector<double> drawable(const std::vector<double>& values, bool logarithmic) {
  QVector<double> points(values.begin(), values.end());
  for (double& point : points) {
    point = std::isfinite(point) && (point > 0 || !logarithmic) ? point : qQNaN();
  }
  return points;
}

void setUpAxis(QCPAxis& axis, const std::string& label, bool logarithmic, const PlotLook& look) {
  axis.setLabel(QString::fromStdString(label));
  axis.setScaleType(logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
  axis.setTicker(QSharedPointer<QCPAxisTicker>(logarithmic ? new QCPAxisTickerLog : new QCPAxisTicker));
  axis.ticker()->setTickCount(look.isForPaper ? 5 : 4);
  axis.setRange(1, 10);
}

void limit(QCPAxis& axis, AxisLimits limits) {
  axis.setRange(std::isfinite(limits.first) ? limits.first : axis.range().lower,
                std::isfinite(limits.second) ? limits.second : axis.range().upper);
}

class CurveDrawing {
 public:
  CurveDrawing(QCustomPlot& canvas, const Plot& plot, const CurveOptions& options, const PlotLook& look)
      : canvas_(canvas), plot_(plot), options_(options), look_(look) {
    if (RoundPlot::suits(plot)) {
      round_.emplace(plot, options.y);
    }
  }

  void draw() {
    constexpr std::size_t maxNamedCurves = 10;
    canvas_.clearPlottables();
    canvas_.clearItems();
    canvas_.xAxis->setVisible(!round_ && !plot_.series.empty());
    canvas_.yAxis->setVisible(!round_ && !plot_.series.empty());
    setUpAxis(*canvas_.xAxis, plot_.x_label, plot_.log_x && !round_, look_);
    setUpAxis(*canvas_.yAxis, plot_.y_label, plot_.log_y && !round_, look_);
    if (isBarChart(plot_)) {
      drawBars();
      return;
    }

    for (std::size_t index = 0; index < plot_.series.size(); ++index) {
      if (styleOf(index).line != CurveStyle::Line::hidden) {
        QCPAbstractPlottable* curve = round_ ? addRoundCurve(index) : addGraph(index);
        const QString marked = addMarker(index);
        curve->setName(QString::fromStdString(plot_.series[index].name) + marked);
        if ((plot_.series.size() == 1 && marked.isEmpty()) || index >= maxNamedCurves) {
          curve->removeFromLegend();
        }
      }
    }
    round_ ? round_->drawGrid(canvas_, look_) : fitAxes();
  }

 private:
  CurveStyle styleOf(std::size_t index) const {
    CurveStyle style = index < options_.styles.size() ? options_.styles[index] : CurveStyle{};
    style.color = style.color.isValid() ? style.color : seriesColor(index);
    return style;
  }

  template <class Plottable>
  Plottable* styled(Plottable* curve, std::size_t index) const {
    constexpr std::size_t maxDottedSamples = 40;
    constexpr std::array pens{Qt::SolidLine, Qt::DashLine, Qt::DotLine, Qt::DashDotLine, Qt::NoPen};
    const CurveStyle style = styleOf(index);
    curve->setPen(QPen(style.color, look_.lineWidth, pens.at(static_cast<std::size_t>(style.line)),
                       Qt::FlatCap, Qt::RoundJoin));
    if (style.line == CurveStyle::Line::points ||
        (!look_.isForPaper && plot_.series[index].values.size() <= maxDottedSamples)) {
      curve->setScatterStyle(
          {QCPScatterStyle::ssCircle, QPen(style.color, 0.5 * look_.unit), style.color, 3.5 * look_.unit});
    }
    return curve;
  }

  QCPAbstractPlottable* addGraph(std::size_t index) {
    const Series& series = plot_.series[index];
    QCPGraph* graph = styled(canvas_.addGraph(), index);
    const QVector<double> keys = drawable(plot_.x_of(series), plot_.log_x);
    const QVector<double> values = drawable(series.values, plot_.log_y);
    QVector<QCPGraphData> points;
    for (qsizetype i = 0; i < std::min(keys.size(), values.size()); ++i) {
      if (!std::isnan(keys[i])) {
        points.append({keys[i], values[i]});
      }
    }
    graph->data()->set(points);
    return graph;
  }

  QCPAbstractPlottable* addRoundCurve(std::size_t index) {
    const Series& series = plot_.series[index];
    QCPCurve* curve = styled(new QCPCurve(canvas_.xAxis, canvas_.yAxis), index);
    for (std::size_t i = 0; i < series.values.size(); ++i) {
      const QPointF point = round_->place(series, i);
      if (const double x = plot_.x_of(series)[i];
          !(x < options_.x.first || x > options_.x.second) && std::isfinite(point.manhattanLength())) {
        curve->addData(point.x(), point.y());
      }
    }
    return curve;
  }

  /// Returns the marker's text for the legend, if the curve has one.
  QString addMarker(std::size_t index) {
    const Series& series = plot_.series[index];
    const std::optional<Marker> marker =
        find_marker(plot_, series, options_.marker, std::fmax(options_.x.first, -qInf()),
                    std::fmin(options_.x.second, qInf()));
    if (!marker) {
      return {};
    }
    const QColor color = styleOf(index).color;
    auto* line = new QCPCurve(canvas_.xAxis, canvas_.yAxis);
    line->removeFromLegend();
    line->setPen(round_ ? QPen(Qt::NoPen) : QPen(color, look_.unit));
    line->setScatterStyle({QCPScatterStyle::ssDiamond,
                           QPen(look_.colors.color(QPalette::Base), 0.7 * look_.unit), color,
                           8 * look_.unit});
    for (const CurvePoint point : marker->points) {
      const QPointF place = round_ ? round_->placeAt(series, point.x) : QPointF(point.x, point.y);
      line->addData(place.x(), place.y());
    }
    return (look_.isForPaper ? ": " : "\n") + QString::fromStdString(marker->text);
  }

  void fitAxes() {
    constexpr double maxDecades = 1e10;
    if (plot_.x.size() > 1) {
      canvas_.xAxis->setRange(std::ranges::min(plot_.x), std::ranges::max(plot_.x));
    }
    canvas_.xAxis->rescale();
    limit(*canvas_.xAxis, options_.x);

    bool isFirst = true;
    for (int i = 0; i < canvas_.graphCount(); ++i) {
      bool hasValues = false;
      canvas_.graph(i)->getValueRange(hasValues, QCP::sdBoth, canvas_.xAxis->range());
      canvas_.graph(i)->rescaleValueAxis(!isFirst, true);
      isFirst = isFirst && !hasValues;
    }
    QCPAxis& y = *canvas_.yAxis;
    plot_.log_y ? y.setRange(std::max(y.range().lower, y.range().upper / maxDecades) / 2, y.range().upper * 2)
                : y.scaleRange(1.1);
    limit(y, options_.y);
  }

  void drawBars() {
    const auto names = QSharedPointer<QCPAxisTickerText>::create();
    QCPRange range(0, 0);
    for (std::size_t index = 0; index < plot_.series.size(); ++index) {
      const double value = plot_.series[index].values.front();
      const auto place = static_cast<double>(index);
      names->addTick(place, QString::fromStdString(plot_.series[index].name));
      if (!std::isfinite(value) || styleOf(index).line == CurveStyle::Line::hidden) {
        continue;
      }
      auto* bar = new QCPBars(canvas_.xAxis, canvas_.yAxis);
      bar->addData(place, value);
      bar->setPen(Qt::NoPen);
      bar->setBrush(styleOf(index).color);
      bar->removeFromLegend();
      auto* label = new QCPItemText(&canvas_);
      label->position->setCoords(place, value);
      label->setPositionAlignment(Qt::AlignHCenter | (value < 0 ? Qt::AlignTop : Qt::AlignBottom));
      label->setText(QString::number(value, 'g', 3));
      label->setFont(look_.font);
      label->setColor(look_.colors.color(QPalette::Text));
      range.expand(1.2 * value);
    }
    canvas_.xAxis->setLabel(QString("%1 %2").arg(plot_.x.front()).arg(unit_in_label(plot_.x_label).c_str()));
    canvas_.xAxis->setTicker(names);
    canvas_.xAxis->setRange(-0.6, static_cast<double>(plot_.series.size()) - 0.4);
    canvas_.yAxis->setRange(range.size() > 0 ? range : QCPRange(0, 1));
    limit(*canvas_.yAxis, options_.y);
  }

  QCustomPlot& canvas_;
  const Plot& plot_;
  const CurveOptions& options_;
  const PlotLook& look_;
  std::optional<RoundPlot> round_;
};

}  // namespace

bool isBarChart(const Plot& plot) {
  return plot.x.size() == 1 && plot.x_label.starts_with("Frequency") && !plot.smith && !plot.log_y &&
         std::ranges::all_of(plot.series, [&](const Series& series) {
           return plot.x_of(series) == plot.x && series.values.size() == 1;
         });
}

void drawCurves(QCustomPlot& canvas, const Plot& plot, const CurveOptions& options, const PlotLook& look) {
  CurveDrawing(canvas, plot, options, look).draw();
}

}  // namespace warpglass
