#include "widgets/viewport/frame_painters.hpp"

#include <QMatrix4x4>
#include <algorithm>
#include <cstddef>

#include "compute/core/graphics/mesh_lighting.hpp"
#include "widgets/viewport/gl_helpers.hpp"

namespace warpglass {
namespace {

namespace light = mesh_lighting;

QMatrix4x4 cameraMatrix(const MeshView& view, QSize viewport) {
  const Camera& camera = view.camera;
  const float distance = length(view.center - camera.position);
  const float nearest = light::nearest_share * distance;
  const float top = nearest * camera.tan_half_fov;
  const float right = top * static_cast<float>(viewport.width()) / static_cast<float>(viewport.height());
  QMatrix4x4 matrix;
  matrix.frustum(-right, right, -top, top, nearest, distance + 10 * view.radius);
  matrix.lookAt(toQt(camera.position), toQt(camera.position + camera.forward), toQt(camera.up));
  return matrix;
}

QMatrix4x4 sunMatrix(const MeshView& view) {
  const float reach = light::shadow_reach * view.radius;
  QMatrix4x4 matrix;
  matrix.ortho(-reach, reach, -reach, reach, -4 * reach, 4 * reach);
  matrix.lookAt(toQt(view.center), toQt(view.center - light::to_sun), {1, 0, 0});
  return matrix;
}

}  // namespace

PicturePainter::PicturePainter() {
  initializeOpenGLFunctions();
  buildProgram(program_, "picture.vert", "picture.frag");
  noVertices_.create();
}

void PicturePainter::paint(const SharedFrame& frame, const QRectF& area, QSize viewport) {
  const double texelsPerPixel = frame.layout.width / area.width();
  const QOpenGLVertexArrayObject::Binder binder(&noVertices_);
  program_.bind();
  program_.setUniformValue("top_left", QPointF(area.left(), viewport.height() - area.top()));
  program_.setUniformValue("size", area.size());
  program_.setUniformValue("taps", std::clamp(static_cast<int>(std::ceil(texelsPerPixel)), 2, 6));
  // At a fractional scale factor, Qt's own viewport can be a pixel short of its framebuffer.
  glViewport(0, 0, viewport.width(), viewport.height());
  glActiveTexture(GL_TEXTURE0);
  glBindTexture(GL_TEXTURE_2D, frame.texture);
  glDrawArrays(GL_TRIANGLES, 0, 3);
  glBindTexture(GL_TEXTURE_2D, 0);
  program_.release();
}

MeshPainter::MeshPainter() {
  initializeOpenGLFunctions();
  buildProgram(litProgram_, "mesh.vert", "mesh.frag");
  buildProgram(shadowProgram_, "mesh.vert", "shadow.frag");
  vertexArray_.create();

  glGenTextures(1, &shadowTexture_);
  glBindTexture(GL_TEXTURE_2D, shadowTexture_);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, light::shadow_map_size, light::shadow_map_size, 0,
               GL_DEPTH_COMPONENT, GL_UNSIGNED_INT, nullptr);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
  glBindTexture(GL_TEXTURE_2D, 0);

  const GLenum noColor = GL_NONE;
  glGenFramebuffers(1, &shadowFramebuffer_);
  glBindFramebuffer(GL_FRAMEBUFFER, shadowFramebuffer_);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, shadowTexture_, 0);
  glDrawBuffers(1, &noColor);
  glReadBuffer(GL_NONE);
}

MeshPainter::~MeshPainter() {
  glDeleteFramebuffers(1, &shadowFramebuffer_);
  glDeleteTextures(1, &shadowTexture_);
}

void MeshPainter::bindMesh(const SharedFrame& frame) {
  const auto attribute = [&](int index, GLenum type, int size, int offset) {
    litProgram_.enableAttributeArray(index);
    litProgram_.setAttributeBuffer(index, type, offset, size, sizeof(MeshVertex));
  };
  glBindBuffer(GL_ARRAY_BUFFER, frame.vertexBuffer);
  glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, frame.indexBuffer);
  attribute(0, GL_FLOAT, 3, offsetof(MeshVertex, position));
  attribute(1, GL_FLOAT, 3, offsetof(MeshVertex, normal));
  attribute(2, GL_UNSIGNED_BYTE, 4, offsetof(MeshVertex, color));
  glBindBuffer(GL_ARRAY_BUFFER, 0);
}

void MeshPainter::drawTriangles(const SharedFrame& frame, QSize size, GLuint framebuffer) {
  const Vec3 backdrop = unpack(encode_srgb(light::backdrop));
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glViewport(0, 0, size.width(), size.height());
  glClearColor(backdrop.x, backdrop.y, backdrop.z, 1);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  glDrawElements(GL_TRIANGLES, static_cast<GLsizei>(frame.layout.mesh->triangles.size()), GL_UNSIGNED_INT,
                 nullptr);
}

void MeshPainter::paint(const SharedFrame& frame, QSize viewport, GLuint framebuffer) {
  if (!multisampled_ || multisampled_->size() != viewport) {
    QOpenGLFramebufferObjectFormat format;
    format.setSamples(4);
    format.setAttachment(QOpenGLFramebufferObject::CombinedDepthStencil);
    multisampled_ = std::make_unique<QOpenGLFramebufferObject>(viewport, format);
  }
  const MeshView& view = frame.notes.view;
  const QOpenGLVertexArrayObject::Binder binder(&vertexArray_);
  bindMesh(frame);
  glEnable(GL_DEPTH_TEST);

  shadowProgram_.bind();
  shadowProgram_.setUniformValue("to_clip", sunMatrix(view));
  drawTriangles(frame, {light::shadow_map_size, light::shadow_map_size}, shadowFramebuffer_);

  const float texel = 2 * light::shadow_reach * view.radius / light::shadow_map_size;
  litProgram_.bind();
  litProgram_.setUniformValue("to_clip", cameraMatrix(view, viewport));
  litProgram_.setUniformValue("to_shadow_clip", sunMatrix(view));
  litProgram_.setUniformValue("shadow_lift", light::shadow_lift * texel);
  litProgram_.setUniformValue("eye", toQt(view.camera.position));
  litProgram_.setUniformValue("to_sun", toQt(light::to_sun));
  litProgram_.setUniformValue("sun", toQt(light::sun));
  litProgram_.setUniformValue("sky", toQt(light::sky));
  litProgram_.setUniformValue("ground", toQt(light::ground));
  litProgram_.setUniformValue("backdrop", toQt(light::backdrop));
  glActiveTexture(GL_TEXTURE0);
  glBindTexture(GL_TEXTURE_2D, shadowTexture_);
  drawTriangles(frame, viewport, multisampled_->handle());
  glBindTexture(GL_TEXTURE_2D, 0);
  litProgram_.release();
  glDisable(GL_DEPTH_TEST);

  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
  glBlitFramebuffer(0, 0, viewport.width(), viewport.height(), 0, 0, viewport.width(), viewport.height(),
                    GL_COLOR_BUFFER_BIT, GL_NEAREST);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
}

}  // namespace warpglass
