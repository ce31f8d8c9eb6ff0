#include "widgets/geometry/shape_painter.hpp"

#include <algorithm>

namespace warpglass {
namespace {

ShapePainter::Layer layerOf(const SceneShape& shape) {
  using Layer = ShapePainter::Layer;
  constexpr int nearlyOpaque = 200;
  if (shape.role == SceneShape::Role::marker) {
    return Layer::marker;
  }
  return shape.color.a == 255 ? Layer::opaque
                              : (shape.color.a >= nearlyOpaque ? Layer::shell : Layer::translucent);
}

QMatrix4x4 matrixOf(const Affine<double>& map) {
  QMatrix4x4 matrix;
  int column = 0;
  for (const Vec3d vector : {map.x, map.y, map.z, map.shift}) {
    matrix.setColumn(column, {toQt(vector.as<float>()), column == 3 ? 1.0F : 0.0F});
    ++column;
  }
  return matrix;
}

template <class T>
int byteCount(const std::vector<T>& items) {
  return static_cast<int>(sizeof(T) * items.size());
}

}  // namespace

ShapePainter::ShapePainter() {
  initializeOpenGLFunctions();
  buildProgram(program_, "shape.vert", "shape.frag");
  vertexArray_.create();
  instances_.create();
}

void ShapePainter::upload(const SharedMesh& mesh) {
  MeshBuffers& buffers = meshes_[mesh];
  buffers.vertices.create();
  buffers.vertices.bind();
  buffers.vertices.allocate(mesh->vertices.data(), byteCount(mesh->vertices));
  buffers.indices.create();
  buffers.indices.bind();
  buffers.indices.allocate(byteCount(mesh->triangles) + byteCount(mesh->lines));
  buffers.indices.write(0, mesh->triangles.data(), byteCount(mesh->triangles));
  buffers.indices.write(byteCount(mesh->triangles), mesh->lines.data(), byteCount(mesh->lines));
}

void ShapePainter::load(const std::vector<const SceneShape*>& shapes, const GlSpace& space) {
  space_ = space;
  itemNumbers_.clear();
  std::map<std::pair<Layer, SharedMesh>, std::vector<Instance>> groups;
  for (const SceneShape* shape : shapes) {
    const int item =
        itemNumbers_.try_emplace(shape->item, static_cast<int>(itemNumbers_.size())).first->second;
    groups[{layerOf(*shape), shape->mesh}].push_back(
        {space.placing(shape->placement).as<float>(), shape->color, static_cast<float>(item)});
  }

  const QOpenGLVertexArrayObject::Binder binder(&vertexArray_);
  std::map<SharedMesh, MeshBuffers> earlier = std::exchange(meshes_, {});
  std::vector<Instance> all;
  batches_.clear();
  for (const auto& [key, instances] : groups) {
    const SharedMesh& mesh = key.second;
    meshes_.insert(earlier.extract(mesh));
    if (!meshes_.contains(mesh)) {
      upload(mesh);
    }
    batches_.push_back({key.first, mesh, static_cast<int>(all.size()), static_cast<int>(instances.size())});
    all.insert(all.end(), instances.begin(), instances.end());
  }
  instances_.bind();
  instances_.allocate(all.data(), byteCount(all));
  instances_.release();
}

void ShapePainter::draw(Layer layer, GLenum primitive) {
  program_.setUniformValue("is_line", primitive == GL_LINES ? 1 : 0);
  const auto attribute = [&](int index, GLenum type, int size, std::size_t offset, int stride, int divisor) {
    program_.enableAttributeArray(index);
    program_.setAttributeBuffer(index, type, static_cast<int>(offset), size, stride);
    glVertexAttribDivisor(index, divisor);
  };
  for (const Batch& batch : batches_) {
    const std::vector<std::uint32_t>& indices =
        primitive == GL_LINES ? batch.mesh->lines : batch.mesh->triangles;
    if (batch.layer != layer || indices.empty()) {
      continue;
    }
    MeshBuffers& buffers = meshes_.at(batch.mesh);
    buffers.indices.bind();
    buffers.vertices.bind();
    attribute(0, GL_FLOAT, 3, offsetof(MeshVertex, position), sizeof(MeshVertex), 0);
    attribute(1, GL_FLOAT, 3, offsetof(MeshVertex, normal), sizeof(MeshVertex), 0);
    attribute(2, GL_UNSIGNED_BYTE, 4, offsetof(MeshVertex, color), sizeof(MeshVertex), 0);

    instances_.bind();
    const std::size_t first = batch.first * sizeof(Instance);
    for (int column = 0; column < 4; ++column) {
      attribute(3 + column, GL_FLOAT, 3, first + column * sizeof(Vec3), sizeof(Instance), 1);
    }
    attribute(7, GL_UNSIGNED_BYTE, 4, first + offsetof(Instance, color), sizeof(Instance), 1);
    attribute(8, GL_FLOAT, 1, first + offsetof(Instance, item), sizeof(Instance), 1);

    const std::uintptr_t start = primitive == GL_LINES ? byteCount(batch.mesh->triangles) : 0;
    glDrawElementsInstanced(
        primitive, static_cast<GLsizei>(indices.size()), GL_UNSIGNED_INT,
        reinterpret_cast<const void*>(start),  // NOLINT(performance-no-int-to-ptr): it is an offset
        batch.count);
  }
  instances_.release();
}

void ShapePainter::paint(Layer layer, const View& view) {
  const QOpenGLVertexArrayObject::Binder binder(&vertexArray_);
  const OrbitCamera& camera = view.camera;
  const auto selected = view.selection.empty() ? itemNumbers_.end() : itemNumbers_.find(view.selection);
  program_.bind();
  program_.setUniformValue("to_clip", space_.toClip(camera));
  program_.setUniformValue("selected_item",
                           static_cast<float>(selected == itemNumbers_.end() ? -1 : selected->second));
  program_.setUniformValue("selection_map",
                           matrixOf(space_.placing(view.selectionMap * inverse(space_.placing({})))));
  program_.setUniformValue("to_eye", toQt(camera.toEye().as<float>()));
  program_.setUniformValue("to_light",
                           toQt(normalized(camera.toEye() + camera.up() - 0.5 * camera.right()).as<float>()));
  program_.setUniformValue("cut", space_.plane(layer == Layer::marker ? std::nullopt : view.cut));
  program_.setUniformValue("opacity", 1.0F);

  // Faces are set back, so that an edge or an opaque face in the same plane is seen.
  glEnable(GL_POLYGON_OFFSET_FILL);
  glPolygonOffset(layer == Layer::translucent ? 3 : 1, layer == Layer::translucent ? 24 : 8);
  glDepthMask(layer != Layer::translucent ? GL_TRUE : GL_FALSE);
  if (layer == Layer::shell) {
    glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    draw(layer, GL_TRIANGLES);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
  }
  draw(layer, GL_TRIANGLES);
  draw(layer, GL_LINES);
  if (layer == Layer::marker) {
    glDisable(GL_DEPTH_TEST);
    program_.setUniformValue("opacity", 0.4F);
    draw(layer, GL_TRIANGLES);
    glEnable(GL_DEPTH_TEST);
  }
  glDepthMask(GL_TRUE);
  glDisable(GL_POLYGON_OFFSET_FILL);
  program_.release();
}

}  // namespace warpglass
