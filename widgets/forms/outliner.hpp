#pragma once

#include <QWidget>

#include "widgets/forms/outline_model.hpp"

class QMenu;
class QTreeView;

namespace warpglass {

/// A scene's items by name, with the commands that add, duplicate, hide and delete them.
class Outliner : public QWidget {
  Q_OBJECT

 public:
  explicit Outliner(QWidget* parent = nullptr);

  /// The scene must stay alive until the next call. If the selection is gone, its neighbour takes its place.
  void display(const Scene& scene, const std::vector<Diagnostic>& diagnostics);

  /// Does nothing if there is no such item.
  void select(const std::string& item);
  const std::string& selection() const { return selection_; }
  QString selectionLabel() const;

  QMenu* addMenu() const { return addMenu_; }
  /// The actions on the selection. Their keys work in the outliner, and in any widget that they are added to.
  QList<QAction*> itemActions() const { return {duplicate_, hide_, showAll_, remove_}; }

 signals:
  void selected(const std::string& item);
  /// `kind` is a choice of the list's `kindParameter`, or empty.
  void addRequested(const std::string& section, const std::string& kind);
  void duplicateRequested(const std::string& item);
  void hideRequested(const std::string& item, bool hidden);
  void showAllRequested();
  void removeRequested(const std::string& item);

 private:
  void createActions();
  void listAdditions();
  void enableActions();
  bool isSelectionHidden() const;

  const Scene* scene_ = nullptr;
  const SimulationType* type_ = nullptr;
  OutlineModel* model_;
  QTreeView* tree_;
  QMenu* addMenu_;
  QAction* duplicate_ = nullptr;
  QAction* hide_ = nullptr;
  QAction* showAll_ = nullptr;
  QAction* remove_ = nullptr;
  std::string selection_;
  bool isDisplaying_ = false;
};

}  // namespace warpglass
