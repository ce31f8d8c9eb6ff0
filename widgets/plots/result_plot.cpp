#include "widgets/plots/result_plot.hpp"

#include <qcustomplot.h>

#include <QComboBox>

#include "widgets/plain_text.hpp"
#include "widgets/plots/round_plots.hpp"

namespace warpglass {

ResultPlot::ResultPlot(QWidget* parent)
    : PlotPanel(parent), chooser_(new QComboBox), marker_(new QComboBox), reading_(new ElidedLabel) {
  setAccessibleName(tr("Result plot"));
  chooser_->setAccessibleName(tr("Result to plot"));
  chooser_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  marker_->setObjectName("marker");
  marker_->setAccessibleName(tr("Marker"));
  marker_->setToolTip(tr("Marks each curve, within the part that is in view"));
  marker_->addItems({tr("No marker"), tr("Minimum"), tr("Peak"), tr("Bandwidth")});
  reading_->setContentsMargins(6, 0, 0, 0);

  auto* row = new QHBoxLayout;
  row->addWidget(chooser_, 1);
  row->addWidget(marker_);
  static_cast<QVBoxLayout*>(layout())->insertLayout(0, row);
  layout()->addWidget(reading_);
  connect(chooser_, &QComboBox::activated, this, &ResultPlot::chosen);
  connect(marker_, &QComboBox::currentIndexChanged, this, &ResultPlot::redrawSoon);
  connect(&plot(), &QCustomPlot::afterLayout, this, [this] {
    if (RoundPlot::suits(data_)) {
      RoundPlot::fit(plot());
    }
  });
  connectMouse();
}

void ResultPlot::connectMouse() {
  plot().setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
  chooser_->setToolTip(
      tr("In the plot, drag to pan, turn the wheel or Shift-drag a box to zoom, and double-click to fit."));
  const auto keepView = [this] {
    fitToData_ = false;
    redrawSoon();  // the markers follow the view
  };
  connect(&plot(), &QCustomPlot::mouseWheel, this, keepView);
  connect(&plot(), &QCustomPlot::mousePress, this, [this](const QMouseEvent* event) {
    plot().setSelectionRectMode(event->modifiers().testFlag(Qt::ShiftModifier) ? QCP::srmZoom : QCP::srmNone);
  });
  connect(&plot(), &QCustomPlot::mouseMove, this, [this, keepView](const QMouseEvent* event) {
    event->buttons() == Qt::NoButton ? moveCursor(event->position()) : keepView();
  });
  connect(&plot(), &QCustomPlot::mouseRelease, this, &ResultPlot::redrawSoon);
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
  if (data.x_label != data_.x_label || data.y_label != data_.y_label) {
    fitToData_ = true;
    reading_->setFullText({});
  }
  data_ = std::move(data);
  redrawSoon();
}

QString ResultPlot::title() const {
  return chooser_->currentText();
}

MarkerKind ResultPlot::marker() const {
  return static_cast<MarkerKind>(marker_->currentIndex());
}

QString ResultPlot::reading() const {
  return reading_->fullText();
}

void ResultPlot::populate(const PlotLook& look) {
  CurveOptions options{.marker = marker()};
  if (!fitToData_ && !RoundPlot::suits(data_)) {
    options.x = {plot().xAxis->range().lower, plot().xAxis->range().upper};
    options.y = {plot().yAxis->range().lower, plot().yAxis->range().upper};
  }
  drawCurves(plot(), data_, options, look);

  cursor_ = new QCPCurve(plot().xAxis, plot().yAxis);
  cursor_->removeFromLegend();
  cursor_->setLayer("overlay");
  cursor_->setPen(RoundPlot::suits(data_) ? QPen(Qt::NoPen) : QPen(look.ink(), 1, Qt::DashLine));
  cursor_->setScatterStyle({RoundPlot::suits(data_) ? QCPScatterStyle::ssCircle : QCPScatterStyle::ssNone,
                            look.colors.color(QPalette::Text), 9});
}

std::optional<double> ResultPlot::xAt(QPointF position) const {
  const QPointF place(plot().xAxis->pixelToCoord(position.x()), plot().yAxis->pixelToCoord(position.y()));
  if (!plot().axisRect()->rect().contains(position.toPoint()) || data_.series.empty() || isBarChart(data_)) {
    return std::nullopt;
  }
  if (!data_.smith) {
    return data_.polar ? std::round(std::fmod(qRadiansToDegrees(std::atan2(place.x(), place.y())) + 360, 360))
                       : place.x();
  }
  std::optional<double> nearest;
  double least = qInf();
  for (const Series& series : data_.series) {
    for (std::size_t i = 0; i < series.values.size(); ++i) {
      if (const double distance = QLineF(place, {series.values[i], series.imaginary[i]}).length();
          distance < least) {
        least = distance;
        nearest = data_.x_of(series)[i];
      }
    }
  }
  return nearest;
}

void ResultPlot::moveCursor(QPointF position) {
  const std::optional<double> x = xAt(position);
  reading_->setFullText(x ? QString::fromStdString(reading_at(data_, *x)) : QString());
  if (cursor_ == nullptr) {
    return;
  }
  cursor_->data()->clear();
  if (x && RoundPlot::suits(data_)) {
    const RoundPlot round(data_);
    for (const Series& series : data_.series) {
      const QPointF place = round.placeAt(series, *x);
      cursor_->addData(place.x(), place.y());
    }
  } else if (x) {
    cursor_->addData({*x, *x}, {plot().yAxis->range().lower, plot().yAxis->range().upper});
  }
  cursor_->layer()->replot();
}

}  // namespace warpglass
