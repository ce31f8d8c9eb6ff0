#include "widgets/plots/plot_panel.hpp"

#include <qcustomplot.h>

#include <QBuffer>

#include "widgets/plots/vector_file.hpp"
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
  plot_->setMinimumSize(50, 50);  // an empty one cannot be painted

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
  const PlotLook look{.colors = colors, .font = small};
  stylePlot(*plot_, look);
  populate(look);
}

QByteArray PlotPanel::exported(Format format) {
  prepare(themePalette(Theme::light));
  QBuffer file;
  file.open(QIODevice::WriteOnly);

  if (format == Format::png) {
    plot_->toPixmap(exportSize.width(), exportSize.height(), 2).save(&file, "PNG");
  } else {
    // The file gets the screen's resolution, which the layout measured its fonts at.
    paintVectors(file, format == Format::pdf, exportSize, logicalDpiY(),
                 [this](QPaintDevice& device) { paintAsVectors(*plot_, device); });
  }

  prepare(QApplication::palette());
  plot_->replot();
  return file.data();
}

}  // namespace warpglass
