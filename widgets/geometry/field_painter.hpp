#pragma once

#include <QOpenGLExtraFunctions>
#include <QOpenGLVertexArrayObject>

#include "widgets/geometry/gl_space.hpp"
#include "widgets/viewport/frame_exchange.hpp"

namespace warpglass {

/// Draws a frame's slices or its volume in space, from the texture that the simulation drew into. It lives
/// with one GL context current.
class FieldPainter : private QOpenGLExtraFunctions {
 public:
  FieldPainter();
  FieldPainter(const FieldPainter&) = delete;
  FieldPainter& operator=(const FieldPainter&) = delete;
  ~FieldPainter();

  void paint(const SharedFrame& frame, const GlSpace& space, const OrbitCamera& camera,
             const std::optional<CuttingPlane>& cut);

 private:
  void paintSlices(const std::vector<PlacedSlice>& slices, const GlSpace& space, const OrbitCamera& camera);
  void paintVolume(const PlacedVolume& volume, const GlSpace& space, const OrbitCamera& camera,
                   const std::optional<CuttingPlane>& cut);

  QOpenGLShaderProgram sliceProgram_;
  QOpenGLShaderProgram volumeProgram_;
  QOpenGLVertexArrayObject noVertices_;
  GLuint linearSampler_ = 0;
};

}  // namespace warpglass
