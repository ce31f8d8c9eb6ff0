#pragma once

#include <QWidget>
#include <vector>

#include "compute/core/math/vec.hpp"

namespace warpglass {

class Document;
class FrameExchange;
class GeometryBar;
class GeometryView;
class Outliner;
class RunLibrary;
class Worker;

/// The geometry view, kept in step with the document and the outliner. It works out shapes only while it is
/// visible.
class GeometryEditor : public QWidget {
  Q_OBJECT

 public:
  GeometryEditor(Document& document, Outliner& outliner, Worker& worker, FrameExchange& frames,
                 const RunLibrary& library);

  GeometryView& view() const { return *view_; }
  /// The bar is for the caller to place.
  GeometryBar& bar() const { return *bar_; }

 signals:
  /// A run was refused, and the view marks where.
  void errorMarked();

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  void showGeometry();
  void showSelection();
  void showResults();

  Document& document_;
  Outliner& outliner_;
  Worker& worker_;
  const RunLibrary& library_;
  GeometryView* view_;
  GeometryBar* bar_;
  std::vector<Vec3d> errorPoints_;
  bool isEditing_ = false;
  bool hasFrame_ = false;  ///< Whether the current run has shown a frame.
};

}  // namespace warpglass
