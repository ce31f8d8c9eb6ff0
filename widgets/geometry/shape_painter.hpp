#pragma once

#include <QOpenGLBuffer>
#include <QOpenGLExtraFunctions>
#include <QOpenGLVertexArrayObject>
#include <map>

#include "widgets/geometry/gl_space.hpp"

namespace warpglass {

/// Draws shapes with one instanced call for each mesh and layer. It lives with one GL context current.
class ShapePainter : private QOpenGLExtraFunctions {
 public:
  /// In the order of drawing.
  enum class Layer : std::uint8_t {
    opaque,
    translucent,
    shell,  ///< Nearly opaque, so only its nearest surface is blended.
    marker,
  };

  struct View {
    const OrbitCamera& camera;
    std::optional<CuttingPlane> cut;
    std::string selection;
    Affine<double> selectionMap;
  };

  ShapePainter();

  /// Uploads the shapes, and the meshes that it does not have yet.
  void load(const std::vector<const SceneShape*>& shapes, const GlSpace& space);
  void paint(Layer layer, const View& view);

 private:
  struct Instance {
    Affine<float> placement;
    Rgba color;
    float item;
  };
  struct MeshBuffers {
    QOpenGLBuffer vertices;
    QOpenGLBuffer indices{QOpenGLBuffer::IndexBuffer};  ///< The triangles', and then the lines'.
  };
  struct Batch {
    Layer layer;
    SharedMesh mesh;
    int first;
    int count;
  };

  void upload(const SharedMesh& mesh);
  void draw(Layer layer, GLenum primitive);

  QOpenGLShaderProgram program_;
  QOpenGLVertexArrayObject vertexArray_;
  QOpenGLBuffer instances_;
  std::map<SharedMesh, MeshBuffers> meshes_;
  std::vector<Batch> batches_;
  std::map<std::string, int> itemNumbers_;
  GlSpace space_;
};

}  // namespace warpglass
