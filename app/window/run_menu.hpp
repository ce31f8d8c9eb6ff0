#pragma once

#include <QMenu>

class QComboBox;
class QToolBar;

namespace warpglass {

class Document;
class Worker;
struct WorkerStatus;

/// Run, pause, step and reset, and the choice of back end and display path.
class RunMenu : public QMenu {
  Q_OBJECT

 public:
  RunMenu(Document& document, Worker& worker, bool interop, QWidget* window);

  void addTo(QToolBar& toolBar);

 signals:
  void failed(const QString& message);

 private:
  void createBackendChooser();
  void chooseBackend(int index);
  void follow(const WorkerStatus& status);

  Document& document_;
  Worker& worker_;
  QList<QAction*> transport_;
  QComboBox* backendChooser_;
  bool advancing_ = false;
};

}  // namespace warpglass
