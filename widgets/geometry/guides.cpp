#include "widgets/geometry/guides.hpp"

#include <QPainter>
#include <algorithm>

#include "compute/core/units/quantity.hpp"
#include "widgets/viewport/annotations.hpp"

namespace warpglass {
namespace {

constexpr QColor guideInk(228, 232, 240);
constexpr QColor selectionInk(255, 204, 64);

QString lengthText(double metres) {
  return QString::fromStdString(units::quantity_text(metres, "m", 5));
}

}  // namespace

QColor axisColor(int axis) {
  return std::array{QColor(240, 90, 85), QColor(110, 205, 95), QColor(90, 150, 250)}.at(axis);
}

void paintTriad(QPainter& painter, const OrbitCamera& camera) {
  const double size = 1.8 * painter.fontMetrics().height();
  const QPointF origin(1.6 * size, camera.screen().height() - 1.6 * size);
  for (int axis = 0; axis < 3; ++axis) {
    const QPointF step = size * camera.metresPerPixel() * camera.projectVector(unit_vector<double>(axis));
    painter.setPen(QPen(axisColor(axis), 2));
    painter.drawLine(origin, origin + step);
    if (step.manhattanLength() > 0.2 * size) {
      painter.drawText(QRectF(origin + 1.3 * step - QPointF(size, size), 2 * QSizeF(size, size)),
                       Qt::AlignCenter, QChar("xyz"[axis]));
    }
  }
}

void paintScale(QPainter& painter, const OrbitCamera& camera) {
  const double line = painter.fontMetrics().height();
  const double metres = roundLength(8 * line * camera.metresPerPixel());
  const QRectF bar(6.5 * line, camera.screen().height() - line, metres / camera.metresPerPixel(), 0.3 * line);
  painter.setPen(QPen(guideInk, 1.5));
  painter.drawPolyline(QPolygonF{bar.topLeft(), bar.bottomLeft(), bar.bottomRight(), bar.topRight()});
  painter.drawText(bar.adjusted(-3 * line, -line, 3 * line, 0), Qt::AlignHCenter | Qt::AlignTop,
                   lengthText(metres));
}

void paintGridLines(QPainter& painter, const OrbitCamera& camera, const SceneGeometry& geometry,
                    const std::optional<CuttingPlane>& cut) {
  constexpr double leastGapPixels = 1.5;
  const auto& lines = geometry.grid_lines;
  const Vec3d facing = absolute(camera.toEye());
  const int normal =
      cut ? cut->axis : (facing.z >= std::max(facing.x, facing.y) ? 2 : (facing.y >= facing.x ? 1 : 0));

  QList<QLineF> segments;
  for (int across = 0; across < 3 && !lines[0].empty(); ++across) {
    const int along = 3 - normal - across;
    double drawn = -std::numeric_limits<double>::infinity();
    for (const double position : across == normal ? std::vector<double>() : lines.at(across)) {
      if (position - drawn >= leastGapPixels * camera.metresPerPixel()) {
        const Vec3d base =
            position * unit_vector<double>(across) +
            (cut ? cut->position : geometry.bounds.center()[normal]) * unit_vector<double>(normal);
        segments.append({camera.project(base + lines.at(along).front() * unit_vector<double>(along)),
                         camera.project(base + lines.at(along).back() * unit_vector<double>(along))});
        drawn = position;
      }
    }
  }
  painter.setPen(QPen(QColor(190, 205, 235, 85), 0));
  painter.drawLines(segments);
}

void paintBox(QPainter& painter, const OrbitCamera& camera, const Bounds<double>& box,
              const Affine<double>& map) {
  const ShapeMesh& cube = *unit_cube_edges();
  const auto corner = [&](std::uint32_t index) {
    return camera.project(map.point(box.low + box.size() * cube.vertices[index].position.as<double>()));
  };
  painter.setPen(QPen(selectionInk, 1));
  for (std::size_t i = 0; i < cube.lines.size(); i += 2) {
    painter.drawLine(corner(cube.lines[i]), corner(cube.lines[i + 1]));
  }
}

void paintRuler(QPainter& painter, const OrbitCamera& camera, const std::vector<Vec3d>& ends) {
  QPolygonF points;
  painter.setPen(QPen(guideInk, 1.5));
  painter.setBrush(selectionInk);
  for (const Vec3d end : ends) {
    points.append(camera.project(end));
    painter.drawEllipse(points.back(), 3.5, 3.5);
  }
  painter.drawPolyline(points);
}

QString rulerText(Vec3d from, Vec3d to) {
  const double distance = length(to - from);
  QStringList parts;
  for (int axis = 0; axis < 3; ++axis) {
    if (const double part = std::abs(to[axis] - from[axis]); part > 1e-6 * distance) {
      parts.append(QString("Δ%1 %2").arg(QChar("xyz"[axis]), lengthText(part)));
    }
  }
  return lengthText(distance) + (parts.isEmpty() ? "" : "  (" + parts.join(", ") + ")");
}

}  // namespace warpglass
