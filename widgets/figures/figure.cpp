#include "widgets/figures/figure.hpp"

#include <qcustomplot.h>

#include "widgets/figures/figure_style.hpp"
#include "widgets/plots/field_drawing.hpp"
#include "widgets/plots/round_plots.hpp"
#include "widgets/plots/vector_file.hpp"
#include "widgets/theme.hpp"

namespace warpglass {
namespace {

constexpr double inchInMetres = 0.0254;
/// QCustomPlot lays out in whole pixels, so a figure is laid out at this resolution whatever its file's.
constexpr int layoutDpi = 288;
constexpr double layoutPixelsInPoint = layoutDpi / 72.0;

AxisLimits limitsAt(const Entry& entry, const char* key) {
  const auto end = [&](int index) {
    return entry.numbers(key)[index] == automaticLimit ? qQNaN() : entry.numbers(key)[index];
  };
  return {end(0), end(1)};
}

PlotLook paperLook(const Scene& style) {
  const Entry figure = style.entry("figure");
  // An SVG needs a real family's name.
  QFont font(figure.text("font").empty() ? QFontInfo(QFont("Sans Serif")).family()
                                         : QString::fromStdString(figure.text("font")));
  font.setPixelSize(qRound(layoutPixelsInPoint * figure.number("font_size")));
  font.setHintingPreference(QFont::PreferNoHinting);
  QPalette colors = themePalette(Theme::light);
  colors.setColor(QPalette::Text, Qt::black);
  return {colors,
          font,
          layoutDpi / 96.0,
          layoutPixelsInPoint * style.entry("lines").number("width"),
          style.entry("lines").flag("grid"),
          true};
}

/// Gives the axes a top and a right side.
void closeBox(QCustomPlot& canvas, const PlotLook& look) {
  for (QCPAxis* axis : {canvas.xAxis2, canvas.yAxis2}) {
    axis->setVisible(canvas.xAxis->visible());
    axis->setTicks(false);
    axis->setTickLabels(false);
  }
  const int line = QFontMetrics(look.font).height();
  canvas.axisRect()->setMinimumMargins({line / 3, line * 2 / 3, line, line / 3});
}

void placeLegend(QCustomPlot& canvas, const std::string& place, const PlotLook& look, int width) {
  QCPLegend& legend = *canvas.legend;
  legend.setVisible(place != "none" && legend.itemCount() > 0);
  legend.setIconSize(look.scaled(22), look.scaled(10));
  legend.setIconTextPadding(look.scaled(4));
  legend.setRowSpacing(0);
  legend.setColumnSpacing(look.scaled(10));
  legend.setMargins({look.scaled(4), look.scaled(2), look.scaled(4), look.scaled(2)});
  if (place != "below") {
    legend.setBorderPen(look.gridPen());
    legend.setBrush(QColor(255, 255, 255, 230));
    canvas.axisRect()->insetLayout()->setMargins(QMargins(1, 1, 1, 1) * look.scaled(6));
    canvas.axisRect()->insetLayout()->setInsetAlignment(
        0, (place.starts_with("top") ? Qt::AlignTop : Qt::AlignBottom) |
               (place.ends_with("left") ? Qt::AlignLeft : Qt::AlignRight));
    return;
  }
  if (!legend.visible()) {
    return;
  }

  int widest = 1;
  for (int i = 0; i < legend.itemCount(); ++i) {
    widest = std::max(widest, static_cast<QCPLayoutElement*>(legend.item(i))->minimumOuterSizeHint().width() +
                                  legend.columnSpacing());
  }
  auto* row = new QCPLayoutGrid;
  canvas.plotLayout()->addElement(1, 0, row);
  canvas.plotLayout()->setRowStretchFactor(1, 0.001);
  row->addElement(0, 0, new QCPLayoutElement(&canvas));
  row->addElement(0, 1, &legend);
  row->addElement(0, 2, new QCPLayoutElement(&canvas));
  row->setColumnStretchFactor(1, 0.001);
  row->setColumnSpacing(0);
  legend.setBorderPen(Qt::NoPen);
  legend.setWrap(std::max(1, width / widest));
  legend.setFillOrder(QCPLayoutGrid::foColumnsFirst);
}

void drawPlotFigure(QCustomPlot& canvas, Plot plot, const Scene& style, const PlotLook& look, QSize size) {
  const std::array<QColor, 8> namedColors{QColor(),       seriesColor(0), seriesColor(1), seriesColor(2),
                                          seriesColor(3), seriesColor(4), seriesColor(8), Qt::black};
  const Entry figure = style.entry("figure");
  CurveOptions options{limitsAt(figure, "x_limits"), limitsAt(figure, "y_limits"),
                       style.entry("lines").choice<MarkerKind>("marker")};
  for (const Entry& curve : style.entries("curve")) {
    options.styles.push_back(
        {namedColors.at(curve.choice<std::size_t>("color")), curve.choice<CurveStyle::Line>("line")});
    if (curve.index() < plot.series.size() && !curve.text("label").empty()) {
      plot.series[curve.index()].name = curve.text("label");
    }
  }
  if (RoundPlot::suits(plot)) {
    QObject::connect(&canvas, &QCustomPlot::afterLayout, [&canvas] { RoundPlot::fit(canvas); });
  }
  drawCurves(canvas, plot, options, look);
  placeLegend(canvas, style.entry("lines").text("legend"), look, size.width());
}

void drawFieldFigure(QCustomPlot& canvas, const FieldMap& map, const Scene& style, const PlotLook& look) {
  const Entry figure = style.entry("figure");
  const Entry field = style.entry("field");
  drawField(canvas, map,
            {limitsAt(figure, "x_limits"), limitsAt(figure, "y_limits"), limitsAt(field, "limits"),
             field.text("scale") == "db", field.flag("scale_bar")},
            look);
}

void addTitle(QCustomPlot& canvas, const std::string& text, const PlotLook& look) {
  canvas.plotLayout()->setRowSpacing(0);
  if (!text.empty()) {
    auto* title = new QCPTextElement(&canvas, QString::fromStdString(text), look.font);
    title->setMargins({0, look.scaled(3), 0, 0});
    canvas.plotLayout()->insertRow(0);
    canvas.plotLayout()->addElement(0, 0, title);
  }
}

}  // namespace

QSizeF Figure::size() const {
  return QSizeF(style_.entry("figure").number("width"), style_.entry("figure").number("height")) /
         inchInMetres;
}

void Figure::paint(QPaintDevice& device, double dpi) const {
  const Entry figure = style_.entry("figure");
  const PlotLook look = paperLook(style_);
  const QSize pixels = (layoutDpi * size()).toSize();
  const auto* field = std::get_if<FieldMap>(&content_);

  QCustomPlot canvas;
  stylePlot(canvas, look);
  canvas.setAntialiasedElements(QCP::aeAll);
  field != nullptr ? drawFieldFigure(canvas, *field, style_, look)
                   : drawPlotFigure(canvas, std::get<Plot>(content_), style_, look, pixels);
  for (const auto& [axis, key] : {std::pair{canvas.xAxis, "x_label"}, {canvas.yAxis, "y_label"}}) {
    axis->setLabel(figure.text(key).empty() ? axis->label() : QString::fromStdString(figure.text(key)));
  }
  closeBox(canvas, look);
  addTitle(canvas, figure.text("title").empty() && field != nullptr ? field->caption : figure.text("title"),
           look);
  if (field != nullptr && field->is_to_scale) {
    keepToScale(canvas, pixels);
  }

  QCPPainter painter(&device);
  painter.setModes(QCPPainter::pmVectorized | QCPPainter::pmNoCaching | QCPPainter::pmNonCosmetic);
  painter.setRenderHint(QPainter::SmoothPixmapTransform);
  painter.scale(dpi / layoutDpi, dpi / layoutDpi);
  canvas.toPainter(&painter, pixels.width(), pixels.height());
}

QImage Figure::image(double dpi) const {
  QImage picture((dpi * size()).toSize(), QImage::Format_RGB32);
  picture.fill(Qt::white);
  paint(picture, dpi);
  picture.setDotsPerMeterX(qRound(dpi / inchInMetres));
  picture.setDotsPerMeterY(qRound(dpi / inchInMetres));
  return picture;
}

QByteArray Figure::file(const std::string& format) const {
  QBuffer bytes;
  bytes.open(QIODevice::WriteOnly);
  if (format == "png") {
    image(style_.entry("figure").number("dpi")).save(&bytes, "PNG");
  } else {
    paintVectors(bytes, format == "pdf", (layoutDpi * size()).toSize(), layoutDpi,
                 [this](QPaintDevice& device) { paint(device, layoutDpi); });
  }
  return bytes.data();
}

}  // namespace warpglass
