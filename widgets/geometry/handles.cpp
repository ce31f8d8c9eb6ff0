#include "widgets/geometry/handles.hpp"

#include <QLineF>
#include <QPainter>
#include <algorithm>

#include "compute/core/units/quantity.hpp"
#include "widgets/geometry/guides.hpp"
#include "widgets/viewport/annotations.hpp"

namespace warpglass {
namespace {

using TransformKind = ItemTransform::Kind;

constexpr double handlePixels = 72;
constexpr double grabPixels = 8;
constexpr double faceSnapPixels = 5;

double distanceToSegment(QPointF point, QPointF from, QPointF to) {
  const QPointF span = to - from;
  const double share = QPointF::dotProduct(point - from, span) / QPointF::dotProduct(span, span);
  return QLineF(point, from + (share > 0 ? std::min(share, 1.0) : 0) * span).length();
}

double snappedTo(double value, double step) {
  return step > 0 ? step * std::round(value / step) : value;
}

}  // namespace

QPolygonF Handles::path(int axis) const {
  constexpr int ringPoints = 48;
  constexpr double leastFacing = 0.15;
  const double reach = handlePixels * camera_.metresPerPixel();
  const Vec3d along = unit_vector<double>(axis);
  const double facing = std::abs(camera_.toEye()[axis]);

  QPolygonF points;
  if (kind_ == TransformKind::turn && facing > leastFacing) {
    for (int i = 0; i <= ringPoints; ++i) {
      const Vec3d spoke =
          euler_rotation(360.0 * i / ringPoints * along).vector(unit_vector<double>((axis + 1) % 3));
      points.append(camera_.project(item_.center() + 0.8 * reach * spoke));
    }
  } else if (kind_ != TransformKind::turn && 1 - square(facing) > square(leastFacing) &&
             (kind_ == TransformKind::move || item_.size()[axis] > 0)) {
    points = {camera_.project(item_.center() + 0.15 * reach * along),
              camera_.project(item_.center() + reach * along)};
  }
  return points;
}

std::optional<int> Handles::axisAt(QPointF position) const {
  std::optional<int> nearest;
  double least = grabPixels;
  for (int axis = 0; axis < 3; ++axis) {
    const QPolygonF points = path(axis);
    for (qsizetype i = 1; i < points.size(); ++i) {
      if (const double distance = distanceToSegment(position, points[i - 1], points[i]); distance < least) {
        least = distance;
        nearest = axis;
      }
    }
  }
  return nearest;
}

void Handles::paint(QPainter& painter, std::optional<int> active) const {
  for (int axis = 0; axis < 3; ++axis) {
    const QPolygonF points = path(axis);
    const QColor color = axis == active ? QColor(Qt::white) : axisColor(axis);
    for (const QPen& pen : {QPen(QColor(0, 0, 0, 130), 4.5), QPen(color, 2.5)}) {
      painter.setPen(pen);
      painter.drawPolyline(points);
    }
    if (points.size() != 2) {
      continue;
    }
    const QLineF line = QLineF(points.front(), points.back()).unitVector();
    const QPointF along(line.dx(), line.dy());
    const QPointF across(-along.y(), along.x());
    const QPointF tip = points.back();
    painter.setPen(Qt::NoPen);
    painter.setBrush(color);
    kind_ == TransformKind::move
        ? painter.drawPolygon(
              QPolygonF{tip + 10 * along, tip - 4 * along + 6 * across, tip - 4 * along - 6 * across})
        : painter.drawRect(QRectF(tip - QPointF(5, 5), QSizeF(10, 10)));
  }
}

void Handles::snapTo(const SceneGeometry& geometry, const std::string& item, int axis) {
  for (const SceneShape& shape : geometry.shapes) {
    if (shape.item != item && shape.role == SceneShape::Role::solid) {
      faces_.insert(faces_.end(), {shape.bounds.low[axis], shape.bounds.high[axis]});
    }
  }
}

std::optional<double> Handles::toFace(double first, double second) const {
  std::optional<double> best;
  for (const double face : faces_) {
    for (const double gap : {face - first, face - second}) {
      best = std::abs(gap) < std::abs(best.value_or(faceSnapPixels * camera_.metresPerPixel())) ? gap : best;
    }
  }
  return best;
}

ItemTransform Handles::dragged(int axis, QPointF from, QPointF to, double step) const {
  ItemTransform transform{kind_, axis, 0, item_.center()};
  if (kind_ == TransformKind::turn) {
    const QPointF middle = camera_.project(item_.center());
    const double degrees = std::remainder(QLineF(middle, from).angleTo(QLineF(middle, to)), 360);
    transform.amount = snappedTo(camera_.toEye()[axis] > 0 ? degrees : -degrees,
                                 turnsByRightAngles_ ? 90 : (step > 0 ? 15 : 0.1));
    return transform;
  }

  const QPointF metre = camera_.projectVector(unit_vector<double>(axis));
  const double moved = QPointF::dotProduct(to - from, metre) / QPointF::dotProduct(metre, metre);
  const double finest = roundLength(camera_.metresPerPixel());
  const double high = item_.high[axis] + moved;
  const auto gap =
      step > 0 ? toFace(kind_ == TransformKind::move ? item_.low[axis] + moved : high, high) : std::nullopt;
  if (kind_ == TransformKind::move) {
    transform.amount = gap ? moved + *gap : snappedTo(moved, step > 0 ? step : finest);
  } else {
    const double size = item_.size()[axis];
    const double wanted =
        gap ? size + 2 * (moved + *gap) : snappedTo(size + 2 * moved, step > 0 ? step : finest);
    transform.amount = (wanted > 0 ? wanted : std::min(std::max(step, finest), size)) / size;
  }
  return transform;
}

QString Handles::describe(const ItemTransform& transform) const {
  const QChar axis("xyz"[transform.axis]);
  const auto text = [](double value, const char* unit) {
    return QString::fromStdString(units::quantity_text(value, unit, 4));
  };
  if (kind_ == TransformKind::move) {
    return QObject::tr("%1 along %2").arg(text(transform.amount, "m"), axis);
  }
  return kind_ == TransformKind::turn
             ? QObject::tr("%1 about %2").arg(text(transform.amount, "°"), axis)
             : QObject::tr("%1 long in %2")
                   .arg(text(transform.amount * item_.size()[transform.axis], "m"), axis);
}

}  // namespace warpglass
