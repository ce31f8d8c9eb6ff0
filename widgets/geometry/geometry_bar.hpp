#pragma once

#include <QToolBar>

class QComboBox;
class QSlider;

namespace warpglass {

class GeometryView;

/// The geometry view's tools, standard views, cutting plane and layers. Its keys work while that view has the
/// focus.
class GeometryBar : public QToolBar {
  Q_OBJECT

 public:
  explicit GeometryBar(GeometryView& view, QWidget* parent = nullptr);

  /// Follows a new geometry, whose size sets the cutting plane's range.
  void followGeometry();

  QAction* fieldAction() const { return field_; }
  QAction* resultsAction() const { return results_; }

 private:
  QAction* addKeyed(const QString& name, const QString& text, const QKeySequence& key);
  void addTools();
  void addViews();
  void addLayers();
  void addCut();
  void applyCut();

  GeometryView& view_;
  QAction* grid_ = nullptr;
  QAction* field_ = nullptr;
  QAction* results_ = nullptr;
  QComboBox* cutAxis_;
  QSlider* cutPosition_;
};

}  // namespace warpglass
