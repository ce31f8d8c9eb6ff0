#pragma once

#include <QWidget>

#include "app/lab/lab_session.hpp"

class QLabel;
class QListWidget;
class QListWidgetItem;
class QToolBar;

namespace warpglass {

class Banner;
class CaseView;
class KernelEditor;

/// The lab: its cases and the user's kernels in a list, the chosen one's results, and the actions on them.
class LabView : public QWidget {
  Q_OBJECT

 public:
  /// `leave` is the first action in its toolbar.
  explicit LabView(QAction* leave, QWidget* parent = nullptr);

  LabSession& session() { return session_; }

  /// Opens a kernel's file, or an editable copy of an example. It runs nothing.
  void openKernel(const QString& fileOrExample);

  /// Offers to save an edited kernel. Returns false if the user would rather keep it open.
  bool mayDiscard();

 signals:
  void openRequested();

 protected:
  void hideEvent(QHideEvent* event) override;

 private:
  QToolBar* createToolBar(QAction* leave);
  void addBaselineActions(QToolBar& toolBar);
  void addExportActions(QToolBar& toolBar);
  void fillList();
  void choose(QListWidgetItem* item);
  void measure(const QStringList& targets);
  void measureChosen();
  void stop();
  void showResults();
  void showState(const QString& doing = {});
  void report(const QString& errors);
  bool isKernelChosen() const;

  LabSession session_;
  QListWidget* list_;
  QListWidgetItem* chosen_ = nullptr;
  bool choosing_ = false;
  KernelEditor* editor_;
  CaseView* caseView_;
  Banner* banner_;
  QLabel* state_;
  QAction* stop_ = nullptr;
  QAction* cold_ = nullptr;
  QAction* quick_ = nullptr;
  QAction* save_ = nullptr;
  QAction* pin_ = nullptr;
  QList<QAction*> exports_;

  /// Whether the user has measured the open kernel, so that a save by another program measures it again.
  bool followsSaves_ = false;
};

}  // namespace warpglass
