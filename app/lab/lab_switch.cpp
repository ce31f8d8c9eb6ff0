#include "app/lab/lab_switch.hpp"

#include <QActionGroup>
#include <QDockWidget>
#include <QMainWindow>
#include <QStatusBar>
#include <QToolBar>
#include <QToolButton>

#include "app/lab/lab_view.hpp"
#include "app/profile/profile_view.hpp"
#include "app/window/file_menu.hpp"
#include "app/worker/worker.hpp"
#include "widgets/theme.hpp"

namespace warpglass {

LabSwitch::LabSwitch(QMainWindow& window, QWidget* simulation, Worker& worker, FileMenu& fileMenu)
    : window_(window),
      worker_(worker),
      fileMenu_(fileMenu),
      action_(new QAction(glyphIcon(Glyph::lab), tr("La&b"), this)),
      profilerAction_(new QAction(glyphIcon(Glyph::timeline), tr("&Profile"), this)) {
  addWidget(simulation);
  action_->setObjectName("lab");
  action_->setShortcut(tr("Ctrl+L"));
  action_->setToolTip(tr("Switch between the simulation and the lab (Ctrl+L)"));
  profilerAction_->setObjectName("profiler");
  profilerAction_->setShortcut(tr("Ctrl+Shift+L"));
  profilerAction_->setToolTip(
      tr("Switch between the simulation and the profiler of your own programs (Ctrl+Shift+L)"));
  auto* pages = new QActionGroup(this);
  pages->setExclusionPolicy(QActionGroup::ExclusionPolicy::ExclusiveOptional);
  for (QAction* action : pageActions()) {
    action->setCheckable(true);
    pages->addAction(action);
    connect(action, &QAction::toggled, this, &LabSwitch::showChosenPage);
  }
  connect(&fileMenu, &FileMenu::programChosen, this, &LabSwitch::openProgram);
  connect(&fileMenu, &FileMenu::kernelChosen, this, &LabSwitch::openKernel);
}

void LabSwitch::addTo(QToolBar& toolBar) {
  for (QAction* action : pageActions()) {
    toolBar.addAction(action);
    static_cast<QToolButton*>(toolBar.widgetForAction(action))
        ->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  }
  putAway_.append(&toolBar);
}

QWidget* LabSwitch::chosenPage() {
  if (action_->isChecked() && lab_ == nullptr) {
    lab_ = new LabView(action_);
    connect(lab_, &LabView::openRequested, fileMenu_.openAction(), &QAction::trigger);
  }
  if (profilerAction_->isChecked() && profiler_ == nullptr) {
    profiler_ = new ProfileView(profilerAction_);
  }
  return action_->isChecked() ? lab_
                              : (profilerAction_->isChecked() ? static_cast<QWidget*>(profiler_) : nullptr);
}

void LabSwitch::showChosenPage() {
  // A QStackedWidget is as wide as its widest page, so the others are in it only while they are shown.
  QWidget* const shown = widget(1);
  QWidget* const chosen = chosenPage();
  if (chosen == shown) {
    return;
  }
  if (shown != nullptr) {
    removeWidget(shown);
  }
  if (shown == nullptr || chosen == nullptr) {
    putSimulationAway(chosen != nullptr);
  }
  if (chosen != nullptr) {
    setCurrentIndex(addWidget(chosen));
  }
}

void LabSwitch::showSimulation() {
  action_->setChecked(false);
  profilerAction_->setChecked(false);
}

void LabSwitch::putSimulationAway(bool away) {
  worker_.send(command::Hold{away});
  fileMenu_.allowSaving(!away);
  for (QAction* action : simulationActions_) {
    action->setVisible(!away);
  }
  window_.statusBar()->setVisible(!away);

  if (away) {
    layout_ = window_.saveState();
    for (QDockWidget* dock : window_.findChildren<QDockWidget*>()) {
      dock->hide();
    }
    for (QWidget* widget : putAway_) {
      widget->hide();
    }
  } else {
    window_.restoreState(layout_);
  }
}

void LabSwitch::openKernel(const QString& fileOrExample) {
  action_->setChecked(true);
  lab_->openKernel(fileOrExample);
}

void LabSwitch::openProgram(const QString& path) {
  profilerAction_->setChecked(true);
  profiler_->open(path);
}

bool LabSwitch::mayDiscard() {
  return lab_ == nullptr || lab_->mayDiscard();
}

QByteArray LabSwitch::simulationLayout() const {
  return count() > 1 ? layout_ : window_.saveState();
}

}  // namespace warpglass
