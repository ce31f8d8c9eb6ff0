#pragma once

#include <QRect>
#include <QString>

#include "compute/core/graphics/frame.hpp"

class QPainter;

namespace warpglass {

// Overlays for a frame, in the viewport and in exported pictures. Sizes follow the painter's font.

/// The largest of 1, 2 or 5 times a power of ten that is no more than `longest`.
double roundLength(double longest);

int colorBarWidth(int lineHeight);

/// A labelled colour bar along the right edge of `area`.
void paintColorBar(QPainter& painter, const QRect& area, const ColorBar& bar);

/// Plain text on a dark plate, in a corner of `area`.
void paintLabel(QPainter& painter, const QRect& area, Qt::Alignment corner, const QString& text);

}  // namespace warpglass
