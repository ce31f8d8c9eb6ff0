#include "widgets/plots/plot_panel.hpp"

#include <qcustomplot.h>

#include <QBuffer>
#include <QPdfWriter>
#include <QSvgGenerator>

#include "widgets/theme.hpp"

namespace warpglass {
namespace {

constexpr QSize exportSize(800, 450);
constexpr int redrawMilliseconds = 100;

void paintAsVectors(QCustomPlot& plot, QPaintDevice& device) {
  QCPPainter painter;
  painter.begin(&device);
  painter.setModes(QCPPainter::pmVectorized | QCPPainter::pmNoCaching | QCPPainter::pmNonCosmetic);
  plot.toPainter(&painter, exportSize.width(), exportSize.height());
  painter.end();
}

}  // namespace

PlotPanel::PlotPanel(QWidget* parent) : QWidget(parent), plot_(new QCustomPlot), timer_(new QTimer(this)) {
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  column->addWidget(plot_, 1);

  // The legend gets a column of its own, so that it never hides data.
  auto* side = new QCPLayoutGrid;
  plot_->plotLayout()->addElement(0, 1, side);
  plot_->plotLayout()->setColumnSpacing(0);
  plot_->plotLayout()->setColumnStretchFactor(1, 0.001);
  side->setMargins({0, 6, 4, 0});
  side->setRowSpacing(0);
  side->addElement(0, 0, plot_->legend);
  side->addElement(1, 0, new QCPLayoutElement(plot_));
  side->setRowStretchFactor(0, 0.001);
  plot_->legend->setVisible(true);
  plot_->legend->setBorderPen(Qt::NoPen);
  plot_->legend->setBrush(Qt::NoBrush);
  plot_->legend->setIconSize(10, 10);
  plot_->legend->setIconTextPadding(5);
  plot_->legend->setRowSpacing(1);
  plot_->legend->setMargins({0, 0, 0, 0});
  plot_->setLocale(QLocale::c());

  timer_->setSingleShot(true);
  timer_->setInterval(redrawMilliseconds);
  connect(timer_, &QTimer::timeout, this, [this] {
    if (isVisible()) {
      prepare(QApplication::palette());
      plot_->setBufferDevicePixelRatio(devicePixelRatioF());
      plot_->replot();
    }
  });
}

void PlotPanel::redrawSoon() {
  if (!timer_->isActive()) {
    timer_->start();
  }
}

void PlotPanel::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange || event->type() == QEvent::StyleChange) {
    redrawSoon();
  }
}

void PlotPanel::showEvent(QShowEvent* /*event*/) {
  prepare(QApplication::palette());
  plot_->replot();
}

void PlotPanel::prepare(const QPalette& colors) {
  QFont small = font();
  small.setPointSizeF(0.9 * small.pointSizeF());
  const QColor text = colors.color(QPalette::Text);
  const QColor muted = colors.color(QPalette::PlaceholderText);

  plot_->setBackground(colors.color(QPalette::Base));
  plot_->legend->setFont(small);
  plot_->legend->setTextColor(text);
  for (QCPAxis* axis : {plot_->xAxis, plot_->yAxis}) {
    axis->setBasePen(muted);
    axis->setTickPen(muted);
    axis->setSubTickPen(Qt::NoPen);
    axis->setTickLabelColor(muted);
    axis->setTickLabelFont(small);
    axis->setLabelColor(text);
    axis->setLabelFont(small);
    axis->setNumberFormat("g");
    axis->grid()->setPen({colors.color(QPalette::Mid), 0, Qt::DotLine});
    axis->grid()->setZeroLinePen(colors.color(QPalette::Mid));
  }
  populate(colors);
}

QByteArray PlotPanel::exported(Format format) {
  prepare(themePalette(Theme::light));
  QBuffer file;
  file.open(QIODevice::WriteOnly);

  // The vector devices get the screen's resolution, which the layout measured its fonts at.
  if (format == Format::png) {
    plot_->toPixmap(exportSize.width(), exportSize.height(), 2).save(&file, "PNG");
  } else if (format == Format::pdf) {
    QPdfWriter pdf(&file);
    pdf.setCreator("Warpglass");
    pdf.setResolution(logicalDpiY());
    pdf.setPageSize(
        QPageSize(QSizeF(exportSize) / logicalDpiY(), QPageSize::Inch, {}, QPageSize::ExactMatch));
    pdf.setPageMargins({});
    paintAsVectors(*plot_, pdf);
  } else {
    QSvgGenerator svg;
    svg.setOutputDevice(&file);
    svg.setTitle("Warpglass plot");
    svg.setDescription({});
    svg.setResolution(logicalDpiY());
    svg.setSize(exportSize);
    svg.setViewBox(QRect({}, exportSize));
    paintAsVectors(*plot_, svg);
  }

  prepare(QApplication::palette());
  plot_->replot();
  return file.data();
}

}  // namespace warpglass
