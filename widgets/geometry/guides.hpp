#pragma once

// What the geometry view paints over its shapes, to tell where they are and how large.

#include <QColor>
#include <QString>

#include "compute/core/design/picking.hpp"
#include "widgets/geometry/orbit_camera.hpp"

class QPainter;

namespace warpglass {

QColor axisColor(int axis);

/// The axes' directions, in the bottom left corner.
void paintTriad(QPainter& painter, const OrbitCamera& camera);

/// A bar of a round length, along the bottom edge.
void paintScale(QPainter& painter, const OrbitCamera& camera);

/// The grid's lines in the cutting plane or, with none, in the plane through the scene that most faces the
/// eye.
void paintGridLines(QPainter& painter, const OrbitCamera& camera, const SceneGeometry& geometry,
                    const std::optional<CuttingPlane>& cut);

void paintBox(QPainter& painter, const OrbitCamera& camera, const Bounds<double>& box,
              const Affine<double>& map);

void paintRuler(QPainter& painter, const OrbitCamera& camera, const std::vector<Vec3d>& ends);
/// The distance between two points, and its parts along the axes.
QString rulerText(Vec3d from, Vec3d to);

}  // namespace warpglass
