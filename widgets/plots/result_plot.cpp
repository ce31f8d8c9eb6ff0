#include "widgets/plots/result_plot.hpp"

#include <qcustomplot.h>

#include <QComboBox>

#include "widgets/plots/polar_plot.hpp"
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

void setUpAxis(QCPAxis& axis, const std::string& label, bool logarithmic) {
  axis.setLabel(QString::fromStdString(label));
  axis.setScaleType(logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
  axis.setTicker(QSharedPointer<QCPAxisTicker>(logarithmic ? new QCPAxisTickerLog : new QCPAxisTicker));
  axis.ticker()->setTickCount(4);
}

}  // namespace

ResultPlot::ResultPlot(QWidget* parent) : PlotPanel(parent), chooser_(new QComboBox) {
  setAccessibleName(tr("Result plot"));
  chooser_->setAccessibleName(tr("Result to plot"));
  chooser_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  static_cast<QVBoxLayout*>(layout())->insertWidget(0, chooser_);
  connect(chooser_, &QComboBox::activated, this, &ResultPlot::chosen);

  connect(&plot(), &QCustomPlot::afterLayout, this, [this] {
    if (data_.polar) {
      keepPolarPlotRound(plot());
    }
  });
  plot().setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
  plot().setToolTip(tr("Drag to pan, turn the wheel to zoom, and double-click to fit."));
  connect(&plot(), &QCustomPlot::mouseWheel, this, [this] { fitToData_ = false; });
  connect(&plot(), &QCustomPlot::mouseMove, this,
          [this](const QMouseEvent* event) { fitToData_ = fitToData_ && event->buttons() == Qt::NoButton; });
  connect(&plot(), &QCustomPlot::mouseDoubleClick, this, [this] {
    fitToData_ = true;
    redrawSoon();
  });
}

void ResultPlot::display(const QStringList& titles, int chosen, Plot data) {
  if (titles != titles_) {
    titles_ = titles;
    chooser_->clear();
    chooser_->addItems(titles);
  }
  if (!chooser_->view()->isVisible()) {
    chooser_->setCurrentIndex(chosen);
  }
  fitToData_ = fitToData_ || data.x_label != data_.x_label || data.y_label != data_.y_label;
  data_ = std::move(data);
  redrawSoon();
}

void ResultPlot::populate(const QPalette& colors) {
  constexpr std::size_t maxMarkedPoints = 40;
  constexpr std::size_t maxNamedSeries = 10;
  plot().clearPlottables();
  plot().clearItems();
  plot().xAxis->setVisible(!data_.polar);
  plot().yAxis->setVisible(!data_.polar);
  if (data_.polar) {
    drawPolarPlot(plot(), data_, colors);
    return;
  }
  setUpAxis(*plot().xAxis, data_.x_label, data_.log_x);
  setUpAxis(*plot().yAxis, data_.y_label, data_.log_y);

  const QVector<double> keys(data_.x.begin(), data_.x.end());
  for (std::size_t index = 0; index < data_.series.size(); ++index) {
    QCPGraph* graph = plot().addGraph();
    graph->setName(QString::fromStdString(data_.series[index].name));
    graph->setData(keys, drawable(data_.series[index].values, data_.log_y));
    graph->setPen(QPen(seriesColor(index), 1));
    if (data_.x.size() <= maxMarkedPoints) {
      graph->setScatterStyle({QCPScatterStyle::ssDisc, 4});
    }
    if (data_.series.size() == 1 || index >= maxNamedSeries) {
      graph->removeFromLegend();
    }
  }

  if (fitToData_) {
    plot().xAxis->setRange(1, 10);
    plot().yAxis->setRange(1, 10);
    plot().rescaleAxes();
    QCPAxis& y = *plot().yAxis;
    if (data_.log_y) {
      constexpr double maxDecades = 1e10;
      y.setRange(std::max(y.range().lower, y.range().upper / maxDecades) / 2, y.range().upper * 2);
    } else {
      y.scaleRange(1.1);
    }
  }
}

}  // namespace warpglass
