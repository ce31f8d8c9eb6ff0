#pragma once

#include <QOpenGLWidget>
#include <memory>

#include "widgets/geometry/gl_space.hpp"
#include "widgets/geometry/handles.hpp"

namespace warpglass {

class FrameExchange;

/// A scene's shapes in 3D, with a running simulation's field among them. A click selects, and handles edit.
class GeometryView : public QOpenGLWidget {
  Q_OBJECT

 public:
  enum class Tool : std::uint8_t { move, turn, size, ruler };

  explicit GeometryView(FrameExchange& frames, QWidget* parent = nullptr);
  ~GeometryView() override;

  /// Keeps the camera as it is, unless it has only been fitted so far.
  void display(SceneGeometry geometry);
  const SceneGeometry& sceneGeometry() const { return geometry_; }
  /// Results such as a radiation pattern, which cannot be selected.
  void setResultShapes(std::vector<SceneShape> shapes);
  void setFieldShown(bool shown);

  void select(std::string item, Freedom freedom);
  /// The selection's handles for the current tool, if it has any.
  std::optional<Handles> handles() const;

  void setTool(Tool tool);
  /// Nothing turns snapping off. With 0, the step follows the zoom.
  void setSnapStep(std::optional<double> metres) { snapStep_ = metres; }
  void setCut(std::optional<CuttingPlane> cut);
  void setGridShown(bool shown);

  const OrbitCamera& camera() const { return camera_; }
  /// Frames the scene, and goes on doing so until the user pans or zooms.
  void fit();
  void lookFrom(OrbitCamera::Angles angles);

  /// What the ruler or a drag measures.
  QString reading() const;

  QSize minimumSizeHint() const override { return {320, 200}; }

 signals:
  /// The item is empty for a click on nothing.
  void picked(const std::string& item);
  void transformed(const std::string& item, const warpglass::ItemTransform& transform);
  void captionChanged(const QString& caption);

 protected:
  void initializeGL() override;
  void paintGL() override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  struct Painters;
  struct Drag {
    Handles handles;
    ItemTransform transform;
  };

  void redraw();
  void releasePainters();
  void loadShapes();
  void paintField();
  void paintOverlay(QPainter& painter) const;
  PickRay rayAt(QPointF position) const;
  void click(QPointF position);
  double snapStep(Qt::KeyboardModifiers modifiers) const;

  FrameExchange& frames_;
  std::unique_ptr<Painters> painters_;
  QWidget* overlay_;

  SceneGeometry geometry_;
  std::vector<SceneShape> resultShapes_;
  GlSpace space_;
  bool shapesAreLoaded_ = false;
  bool showsField_ = false;
  std::optional<ColorBar> colorBar_;

  OrbitCamera camera_;
  bool isFitted_ = true;
  std::optional<CuttingPlane> cut_;
  bool showsGrid_ = false;

  std::string selection_;
  Bounds<double> selectionBounds_;
  Freedom freedom_;
  Tool tool_ = Tool::move;
  std::optional<double> snapStep_ = 0;
  std::optional<int> hoveredAxis_;
  std::optional<Drag> drag_;
  std::vector<Vec3d> rulerEnds_;

  QPointF pressedAt_;
  QPointF lastMouse_;
  QPointF lastClick_;
  bool hasMoved_ = false;
};

}  // namespace warpglass
