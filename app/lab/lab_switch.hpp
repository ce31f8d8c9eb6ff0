#pragma once

#include <QStackedWidget>

class QMainWindow;
class QToolBar;

namespace warpglass {

class FileMenu;
class LabView;
class ProfileView;
class Worker;

/// The window's central widget: the simulation, the lab or the profiler. While either of those is shown the
/// simulation pauses, and its docks, toolbar and menus are hidden.
class LabSwitch : public QStackedWidget {
  Q_OBJECT

 public:
  LabSwitch(QMainWindow& window, QWidget* simulation, Worker& worker, FileMenu& fileMenu);

  /// The actions that are checked while the lab and the profiler are shown.
  QList<QAction*> pageActions() const { return {action_, profilerAction_}; }
  void showSimulation();

  void addTo(QToolBar& toolBar);
  void hideInLab(const QList<QAction*>& actions) { simulationActions_ += actions; }
  void openKernel(const QString& fileOrExample);
  void openProgram(const QString& path);

  /// Offers to save an edited kernel. Returns false if the user would rather keep it open.
  bool mayDiscard();

  /// The docks as they are, or as they were before the lab was opened.
  QByteArray simulationLayout() const;

 private:
  QWidget* chosenPage();
  void showChosenPage();
  void putSimulationAway(bool away);

  QMainWindow& window_;
  Worker& worker_;
  FileMenu& fileMenu_;
  QAction* action_;
  QAction* profilerAction_;
  LabView* lab_ = nullptr;  ///< Made when it is first shown, as is the profiler.
  ProfileView* profiler_ = nullptr;
  QList<QAction*> simulationActions_;
  QList<QWidget*> putAway_;
  QByteArray layout_;
};

}  // namespace warpglass
