#include "widgets/viewport/annotations.hpp"

#include <QImage>
#include <QPainter>
#include <algorithm>

#include "compute/charts/svg.hpp"

namespace warpglass {
namespace {

constexpr QColor plate(14, 16, 21, 215);
constexpr QColor ink(228, 232, 240);

}  // namespace

double roundLength(double longest) {
  const double decade = std::pow(10.0, std::floor(std::log10(longest)));
  return decade * (longest >= 5 * decade ? 5 : (longest >= 2 * decade ? 2 : 1));
}

int colorBarWidth(int lineHeight) {
  return 13 * lineHeight / 2;
}

void paintColorBar(QPainter& painter, const QRect& area, const ColorBar& bar) {
  const int line = painter.fontMetrics().height();
  const int width = colorBarWidth(line);
  const int height = std::min(area.height() - 3 * line, 20 * line);
  const QRect strip(area.right() - width + 2 * line, area.center().y() - height / 2, line, height);

  painter.save();
  painter.fillRect(QRect(area.right() + 1 - width, area.top(), width, area.height()), plate);
  const QImage colors(reinterpret_cast<const uchar*>(bar.colors.data()), 1,
                      static_cast<int>(bar.colors.size()), QImage::Format_RGBA8888);
  painter.drawImage(strip, colors.mirrored());

  // A shared power of ten keeps the ticks short enough for the bar's width.
  const double size = std::max(std::abs(bar.low), std::abs(bar.high));
  const int power =
      size > 0 && (size < 0.5 || size >= 999) ? static_cast<int>(std::floor(std::log10(size))) : 0;
  const QString label = QString::fromStdString(bar.label) + (power != 0 ? QString(" × 1e%1").arg(power) : "");

  painter.setPen(ink);
  const Scale scale{bar.low, bar.high, 1.0 * strip.bottom(), 1.0 * strip.top(), false};
  for (const double tick :
       bar.high > bar.low && std::isfinite(size) ? scale.ticks(2 * line) : std::vector<double>()) {
    const int y = qRound(scale(tick));
    const double value = tick / std::pow(10.0, power);
    painter.drawLine(strip.right() + 1, y, strip.right() + line / 4, y);
    painter.drawText(QPoint(strip.right() + line / 2, y + line / 4), QString::number(value, 'g', 3));
  }
  painter.translate(strip.left() - line, strip.center().y());
  painter.rotate(-90);
  painter.drawText(QRect(-area.height() / 2, -line / 2, area.height(), line), Qt::AlignCenter, label);
  painter.restore();
}

void paintLabel(QPainter& painter, const QRect& area, Qt::Alignment corner, const QString& text) {
  if (text.isEmpty()) {
    return;
  }
  const int gap = painter.fontMetrics().height() / 3;
  const int flags = static_cast<int>(corner) | Qt::TextWordWrap;
  const QRect room = area.adjusted(3 * gap, 2 * gap, -3 * gap, -2 * gap);

  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(plate);
  painter.drawRoundedRect(
      painter.fontMetrics().boundingRect(room, flags, text).adjusted(-gap, -gap / 2, gap, gap / 2), gap, gap);
  painter.setPen(ink);
  painter.drawText(room, flags, text);
  painter.restore();
}

}  // namespace warpglass
