#pragma once

#include <QStatusBar>

class QLabel;
class QProgressBar;

namespace warpglass {

struct WorkerStatus;

/// The run's progress, device, display path and rate.
class StatusLine : public QStatusBar {
  Q_OBJECT

 public:
  explicit StatusLine(QWidget* parent = nullptr);

  void display(const WorkerStatus& status);

 private:
  QProgressBar* progress_;
  QLabel* state_;
  QLabel* rate_;
  QLabel* device_;
  QLabel* path_;
};

}  // namespace warpglass
