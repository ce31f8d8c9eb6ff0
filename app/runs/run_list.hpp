#pragma once

#include <QWidget>

#include "app/runs/run_library.hpp"

class QDoubleSpinBox;
class QLabel;
class QListWidget;

namespace warpglass {

/// The library as a list. A click shows a run's results, and a tick lays its curves over the plot.
class RunList : public QWidget {
  Q_OBJECT

 public:
  explicit RunList(RunLibrary& library, QWidget* parent = nullptr);

  /// Selects an item, as a click does.
  void select(const std::string& path);

 signals:
  void shown();
  void sceneRequested(const std::string& path);
  void resumeRequested(const std::string& path);
  void failed(const QString& message);

 private:
  void createActions();
  void display();
  void enableActions();
  std::string currentPath() const;
  void askForName();
  void removeCurrent();

  RunLibrary& library_;
  QListWidget* list_;
  QLabel* used_;
  QDoubleSpinBox* budget_;
  QAction* scene_ = nullptr;
  QAction* resume_ = nullptr;
  QAction* name_ = nullptr;
  QAction* remove_ = nullptr;
};

}  // namespace warpglass
