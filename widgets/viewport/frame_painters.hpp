#pragma once

#include <QOpenGLExtraFunctions>
#include <QOpenGLFramebufferObject>
#include <QOpenGLShaderProgram>
#include <QOpenGLVertexArrayObject>
#include <memory>

#include "widgets/viewport/frame_exchange.hpp"

namespace warpglass {

// Painters of pictures and meshes. Each is created, used and destroyed with one GL context current. Sizes are
// in device pixels.

class PicturePainter : private QOpenGLExtraFunctions {
 public:
  PicturePainter();
  void paint(const SharedFrame& frame, const QRectF& area, QSize viewport);

 private:
  QOpenGLShaderProgram program_;
  QOpenGLVertexArrayObject noVertices_;
};

class MeshPainter : private QOpenGLExtraFunctions {
 public:
  MeshPainter();
  MeshPainter(const MeshPainter&) = delete;
  MeshPainter& operator=(const MeshPainter&) = delete;
  ~MeshPainter();

  void paint(const SharedFrame& frame, QSize viewport, GLuint framebuffer);

 private:
  void bindMesh(const SharedFrame& frame);
  void drawTriangles(const SharedFrame& frame, QSize size, GLuint framebuffer);

  QOpenGLShaderProgram litProgram_;
  QOpenGLShaderProgram shadowProgram_;
  QOpenGLVertexArrayObject vertexArray_;
  std::unique_ptr<QOpenGLFramebufferObject> multisampled_;
  GLuint shadowTexture_ = 0;
  GLuint shadowFramebuffer_ = 0;
};

}  // namespace warpglass
