#pragma once

#include <QPdfWriter>
#include <QSvgGenerator>
#include <functional>

namespace warpglass {

/// Writes a PDF or an SVG file of one page, which `paint` fills. Its size is in pixels at `dpi`.
inline void paintVectors(QIODevice& file, bool isPdf, QSize size, int dpi,
                         const std::function<void(QPaintDevice&)>& paint) {
  if (isPdf) {
    QPdfWriter pdf(&file);
    pdf.setCreator("Warpglass");
    pdf.setResolution(dpi);
    pdf.setPageSize(QPageSize(QSizeF(size) / dpi, QPageSize::Inch, {}, QPageSize::ExactMatch));
    pdf.setPageMargins({});
    paint(pdf);
    return;
  }
  QSvgGenerator svg;
  svg.setOutputDevice(&file);
  svg.setTitle("Warpglass plot");
  svg.setDescription({});
  svg.setResolution(dpi);
  svg.setSize(size);
  svg.setViewBox(QRect({}, size));
  paint(svg);
}

}  // namespace warpglass
