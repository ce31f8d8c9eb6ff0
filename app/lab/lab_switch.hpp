#pragma once

#include <QStackedWidget>

class QMainWindow;
class QToolBar;

namespace warpglass {

class FileMenu;
class LabView;
class Worker;

/// The window's central widget: the simulation, or the lab. While the lab is shown the simulation pauses, and
/// its docks, toolbar and menus are hidden.
class LabSwitch : public QStackedWidget {
  Q_OBJECT

 public:
  LabSwitch(QMainWindow& window, QWidget* simulation, Worker& worker, FileMenu& fileMenu);

  /// The action that is checked while the lab is shown.
  QAction* action() const { return action_; }

  void addTo(QToolBar& toolBar);
  void hideInLab(const QList<QAction*>& actions) { simulationActions_ += actions; }
  void openKernel(const QString& fileOrExample);

  /// Offers to save an edited kernel. Returns false if the user would rather keep it open.
  bool mayDiscard();

  /// The docks as they are, or as they were before the lab was opened.
  QByteArray simulationLayout() const;

 private:
  void showLab(bool shown);

  QMainWindow& window_;
  Worker& worker_;
  FileMenu& fileMenu_;
  QAction* action_;
  LabView* lab_ = nullptr;  ///< Made when it is first shown.
  QList<QAction*> simulationActions_;
  QList<QWidget*> putAway_;
  QByteArray layout_;
};

}  // namespace warpglass
