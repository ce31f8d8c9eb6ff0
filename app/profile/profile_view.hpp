#pragma once

#include <QWidget>
#include <optional>

#include "app/profile/profile_session.hpp"

class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QTabWidget;
class QToolBar;

namespace warpglass {

class Banner;
class ProfilePanes;
class TimelineView;
class TimingPlot;

/// Whether a file is a program, a Python script, a CUDA source or a saved profile.
bool isProfilerFile(const QString& path);

/// The profiler: a program's command line, its live timings and output, and its profile.
class ProfileView : public QWidget {
  Q_OBJECT

 public:
  /// `leave` is the first action in its toolbar.
  explicit ProfileView(QAction* leave, QWidget* parent = nullptr);

  ProfileSession& session() { return session_; }

  /// Shows a saved profile, or puts a program in the command line. It runs nothing.
  void open(const QString& path);

 protected:
  void hideEvent(QHideEvent* event) override;

 private:
  QToolBar* createToolBar(QAction* leave);
  void choose();
  void run();
  void save();
  void display(lab::profiler::Profile profile);
  void showState(const QString& text = {});

  ProfileSession session_;
  std::optional<lab::profiler::Profile> profile_;
  std::optional<lab::profiler::Profile> baseline_;
  QLineEdit* program_;
  QLineEdit* arguments_;
  Banner* banner_;
  QTabWidget* tabs_;
  TimelineView* timeline_;
  TimingPlot* timings_;
  QPlainTextEdit* output_;
  ProfilePanes* panes_;
  QLabel* state_;
  QAction* run_ = nullptr;
  QAction* stop_ = nullptr;
  QAction* save_ = nullptr;
  QAction* pin_ = nullptr;
  QAction* counters_ = nullptr;
};

}  // namespace warpglass
