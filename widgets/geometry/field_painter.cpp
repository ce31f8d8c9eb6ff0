#include "widgets/geometry/field_painter.hpp"

#include <QRectF>
#include <algorithm>

namespace warpglass {
namespace {

/// A part of a slice that no other slice crosses.
struct Quadrant {
  const PlacedSlice* slice;
  QRectF shares;  ///< Its fractions along the slice's right and up.
  int nearness;   ///< The other slices that it is in front of, less those that it is behind.
};

/// Slices across different axes, cut along each other and sorted from back to front.
std::vector<Quadrant> quadrantsOf(const std::vector<PlacedSlice>& slices, Vec3d toEye) {
  std::vector<Quadrant> quadrants;
  for (const PlacedSlice& slice : slices) {
    const auto crossing = [&](Vec3d side) {
      const auto other = std::ranges::find_if(
          slices, [&](const PlacedSlice& each) { return dot(cross(each.right, each.up), side) != 0; });
      return other == slices.end()
                 ? 1
                 : std::clamp(dot(other->corner - slice.corner, side) / dot(side, side), 0.0, 1.0);
    };
    const QPointF middle(crossing(slice.right), crossing(slice.up));
    for (const int right : {-1, 1}) {
      for (const int up : {-1, 1}) {
        quadrants.push_back(
            {&slice, QRectF(middle, QPointF(0.5 + 0.5 * right, 0.5 + 0.5 * up)).normalized(),
             (dot(slice.right, toEye) > 0 ? right : -right) + (dot(slice.up, toEye) > 0 ? up : -up)});
      }
    }
  }
  std::ranges::sort(quadrants, {}, &Quadrant::nearness);
  return quadrants;
}

}  // namespace

FieldPainter::FieldPainter() {
  initializeOpenGLFunctions();
  buildProgram(sliceProgram_, "field.vert", "slice.frag");
  buildProgram(volumeProgram_, "field.vert", "volume.frag");
  noVertices_.create();
  glGenSamplers(1, &linearSampler_);
  glSamplerParameteri(linearSampler_, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glSamplerParameteri(linearSampler_, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
}

FieldPainter::~FieldPainter() {
  glDeleteSamplers(1, &linearSampler_);
}

void FieldPainter::paint(const SharedFrame& frame, const GlSpace& space, const OrbitCamera& camera,
                         const std::optional<CuttingPlane>& cut) {
  const QOpenGLVertexArrayObject::Binder binder(&noVertices_);
  glActiveTexture(GL_TEXTURE0);
  glBindTexture(GL_TEXTURE_2D, frame.texture);
  glBindSampler(0, linearSampler_);
  glDepthMask(GL_FALSE);
  if (frame.notes.volume) {
    paintVolume(*frame.notes.volume, space, camera, cut);
  }
  paintSlices(frame.notes.slices, space, camera);
  glDepthMask(GL_TRUE);
  glBindSampler(0, 0);
  glBindTexture(GL_TEXTURE_2D, 0);
}

void FieldPainter::paintSlices(const std::vector<PlacedSlice>& slices, const GlSpace& space,
                               const OrbitCamera& camera) {
  sliceProgram_.bind();
  sliceProgram_.setUniformValue("to_clip", space.toClip(camera));
  for (const Quadrant& quadrant : quadrantsOf(slices, camera.toEye())) {
    const PlacedSlice& slice = *quadrant.slice;
    const QRectF& shares = quadrant.shares;
    const QRectF area(slice.pixels.left, slice.pixels.top, slice.pixels.width, slice.pixels.height);
    const auto pixelAt = [&](QPointF share) {
      return QPointF(area.left() + share.x() * area.width(), area.bottom() - share.y() * area.height());
    };
    const auto setCorners = [&](const char* name, QPointF first, QPointF second) {
      sliceProgram_.setUniformValue(name, QVector4D(first.x(), first.y(), second.x(), second.y()));
    };
    sliceProgram_.setUniformValue(
        "corner", space.point(slice.corner + shares.left() * slice.right + shares.top() * slice.up));
    sliceProgram_.setUniformValue("right", space.vector(shares.width() * slice.right));
    sliceProgram_.setUniformValue("up", space.vector(shares.height() * slice.up));
    setCorners("pixels", pixelAt(shares.topLeft()), pixelAt(shares.bottomRight()));
    setCorners("limits", area.topLeft() + QPointF(0.5, 0.5), area.bottomRight() - QPointF(0.5, 0.5));
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
  }
  sliceProgram_.release();
}

/// Layers that face the eye are blended from back to front, so the depth test hides what is behind a solid.
void FieldPainter::paintVolume(const PlacedVolume& volume, const GlSpace& space, const OrbitCamera& camera,
                               const std::optional<CuttingPlane>& cut) {
  constexpr double opticalDepthAcross = 14;
  const Vec3d size = volume.high - volume.low;
  const auto span = [&](Vec3d axis) { return dot(size, absolute(axis)) * axis; };
  const int layers = max_component(volume.counts);
  const Vec3d step = span(camera.toEye()) / layers;

  volumeProgram_.bind();
  volumeProgram_.setUniformValue("to_clip", space.toClip(camera));
  volumeProgram_.setUniformValue(
      "corner", space.point(0.5 * (volume.low + volume.high - span(camera.right()) - span(camera.up()) -
                                   (layers - 1) * step)));
  volumeProgram_.setUniformValue("right", space.vector(span(camera.right())));
  volumeProgram_.setUniformValue("up", space.vector(span(camera.up())));
  volumeProgram_.setUniformValue("to_next_layer", space.vector(step));
  volumeProgram_.setUniformValue("low", space.point(volume.low));
  volumeProgram_.setUniformValue("high", space.point(volume.high));
  volumeProgram_.setUniformValue("counts", toQt(volume.counts.as<float>()));
  volumeProgram_.setUniformValue("tiles_in_row", static_cast<float>(volume.tiles_in_row));
  volumeProgram_.setUniformValue("thickness",
                                 static_cast<float>(opticalDepthAcross * length(step) / max_component(size)));
  volumeProgram_.setUniformValue("cut", space.plane(cut));
  glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, layers);
  volumeProgram_.release();
}

}  // namespace warpglass
