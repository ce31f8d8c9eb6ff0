#pragma once

#include <QMenu>

class QComboBox;
class QToolBar;

namespace warpglass {

class Document;
class SweepDialog;
class Worker;
struct WorkerStatus;

/// Run, pause, step and reset, and the choice of back end and display path.
class RunMenu : public QMenu {
  Q_OBJECT

 public:
  RunMenu(Document& document, Worker& worker, bool interop, QWidget* window);

  void addTo(QToolBar& toolBar);
  /// Shows a stored sweep, and runs nothing.
  void openSweep(const QString& path);

 signals:
  /// Emitted so that the form can apply what is being typed.
  void aboutToRun();
  void failed(const QString& message);
  void resultsChosen(const QString& path);

 private:
  SweepDialog& sweepDialog();
  void createBackendChooser();
  void chooseBackend(int index);
  void follow(const WorkerStatus& status);

  Document& document_;
  Worker& worker_;
  QList<QAction*> transport_;
  QComboBox* backendChooser_;
  SweepDialog* sweepDialog_ = nullptr;
  bool advancing_ = false;
};

}  // namespace warpglass
