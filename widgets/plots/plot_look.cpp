#include "widgets/plots/plot_look.hpp"

#include <qcustomplot.h>

namespace warpglass {

void styleAxis(QCPAxis& axis, const PlotLook& look) {
  const QPen pen(look.ink(), look.isForPaper ? 0.8 * look.unit : look.unit, Qt::SolidLine, Qt::SquareCap);
  axis.setBasePen(pen);
  axis.setTickPen(pen);
  axis.setSubTickPen(Qt::NoPen);
  axis.setTickLength(look.scaled(4));
  axis.setTickLabelColor(look.ink());
  axis.setTickLabelFont(look.font);
  axis.setTickLabelPadding(look.scaled(4));
  axis.setLabelColor(look.colors.color(QPalette::Text));
  axis.setLabelFont(look.font);
  axis.setLabelPadding(look.scaled(3));
  axis.setPadding(look.scaled(4));
  axis.setNumberFormat("g");
  axis.grid()->setPen(look.hasGrid ? look.gridPen() : QPen(Qt::NoPen));
  axis.grid()->setZeroLinePen(Qt::NoPen);
}

void stylePlot(QCustomPlot& plot, const PlotLook& look) {
  plot.setLocale(QLocale::c());
  plot.setBackground(look.colors.color(QPalette::Base));
  plot.legend->setFont(look.font);
  plot.legend->setTextColor(look.colors.color(QPalette::Text));
  for (QCPAxis* axis : {plot.xAxis, plot.yAxis, plot.xAxis2, plot.yAxis2}) {
    styleAxis(*axis, look);
  }
}

}  // namespace warpglass
