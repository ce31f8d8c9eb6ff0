#include "widgets/plots/roofline_plot.hpp"

#include <qcustomplot.h>

#include "compute/core/text.hpp"
#include "widgets/theme.hpp"

namespace warpglass {
namespace {

constexpr double giga = 1e9;

void addLabel(QCustomPlot& plot, const QString& text, QPointF at, Qt::Alignment corner, const QColor& color) {
  auto* label = new QCPItemText(&plot);
  label->setText(text);
  label->position->setCoords(at);
  label->setPositionAlignment(corner);
  label->setPadding({3, 0, 3, 0});
  label->setFont(plot.legend->font());
  label->setColor(color);
}

}  // namespace

RooflinePlot::RooflinePlot(QWidget* parent) : PlotPanel(parent) {
  setAccessibleName(tr("Roofline"));
  plot().xAxis->setLabel(tr("Flops a byte"));
  plot().yAxis->setLabel(tr("GFLOP/s"));
  for (QCPAxis* axis : {plot().xAxis, plot().yAxis}) {
    axis->setScaleType(QCPAxis::stLogarithmic);
    axis->setTicker(QSharedPointer<QCPAxisTickerLog>::create());
    axis->setRange(0.1, 1000);
  }
}

void RooflinePlot::display(Limits limits, std::vector<StageTiming> stages, std::vector<StageTiming> baseline,
                           StageColors colors) {
  colors_ = std::move(colors);
  limits_ = std::move(limits);
  stages_ = std::move(stages);
  baseline_ = std::move(baseline);
  redrawSoon();
}

std::string RooflinePlot::toCsv() const {
  std::string csv = "stage,milliseconds,bytes,flops,limit,share\n";
  for (const StageTiming& stage : stages_) {
    const RooflinePosition at = place(stage, *limits_);
    csv += stage.name + "," + exact_text(stage.milliseconds) + "," + exact_text(stage.bytes) + "," +
           exact_text(stage.flops) + "," + std::string(limit_name(at.limit)) + "," + exact_text(at.share) +
           "\n";
  }
  return csv;
}

void RooflinePlot::addRoofs(const RooflineRange& range, const QPalette& colors) {
  const QColor muted = colors.color(QPalette::PlaceholderText);
  for (const Roof& roof : roofs(*limits_)) {
    QCPGraph* line = plot().addGraph();
    line->setData(
        {range.min_intensity, roof.flop_rate / roof.bandwidth, range.max_intensity},
        {range.min_intensity * roof.bandwidth / giga, roof.flop_rate / giga, roof.flop_rate / giga});
    line->setPen(QPen(muted, 1.5, roof.is_main ? Qt::SolidLine : Qt::DashLine));
    line->removeFromLegend();
  }
  const double slope = 0.3 * limits_->double_rate / limits_->cache_bandwidth;
  addLabel(plot(), tr("float"), {range.max_intensity, limits_->float_rate / giga},
           Qt::AlignRight | Qt::AlignBottom, muted);
  addLabel(plot(), tr("double"), {range.max_intensity, limits_->double_rate / giga},
           Qt::AlignRight | Qt::AlignTop, muted);
  addLabel(plot(), tr("L2"), {slope, slope * limits_->cache_bandwidth / giga},
           Qt::AlignRight | Qt::AlignBottom, muted);
  addLabel(plot(), tr("memory"), {slope, slope * limits_->memory_bandwidth / giga},
           Qt::AlignLeft | Qt::AlignTop, muted);
}

void RooflinePlot::populate(const PlotLook& look) {
  const QPalette& colors = look.colors;
  plot().clearPlottables();
  plot().clearItems();
  if (!limits_) {
    return;
  }
  std::vector<StageTiming> all = stages_;
  all.insert(all.end(), baseline_.begin(), baseline_.end());
  const RooflineRange range = roofline_range(all, *limits_);
  plot().xAxis->setRange(range.min_intensity, range.max_intensity);
  plot().yAxis->setRange(range.min_rate / giga, range.max_rate / giga);
  addRoofs(range, colors);

  const auto addDot = [this](const StageTiming& stage, const QCPScatterStyle& style) {
    QCPGraph* dot = plot().addGraph();
    dot->setLineStyle(QCPGraph::lsNone);
    dot->setScatterStyle(style);
    if (stage.bytes > 0 && stage.flops > 0) {
      dot->addData(stage.flops / stage.bytes, 1e3 * stage.flops / stage.milliseconds / giga);
    }
    return dot;
  };
  for (const StageTiming& stage : stages_) {
    const QColor color = colors_.of(stage.name);
    addDot(stage, {QCPScatterStyle::ssDisc, color, 8})
        ->setName(QString::fromStdString(stage.name + "  " + place(stage, *limits_).text()));
    for (const StageTiming& old : baseline_) {
      if (old.name == stage.name) {
        addDot(old, {QCPScatterStyle::ssCircle, color, 12})->removeFromLegend();
      }
    }
  }
}

}  // namespace warpglass
