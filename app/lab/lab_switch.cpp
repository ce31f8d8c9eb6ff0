#include "app/lab/lab_switch.hpp"

#include <QDockWidget>
#include <QMainWindow>
#include <QStatusBar>
#include <QToolBar>
#include <QToolButton>

#include "app/lab/lab_view.hpp"
#include "app/window/file_menu.hpp"
#include "app/worker/worker.hpp"
#include "widgets/theme.hpp"

namespace warpglass {

LabSwitch::LabSwitch(QMainWindow& window, QWidget* simulation, Worker& worker, FileMenu& fileMenu)
    : window_(window),
      worker_(worker),
      fileMenu_(fileMenu),
      action_(new QAction(glyphIcon(Glyph::lab), tr("La&b"), this)) {
  addWidget(simulation);
  action_->setObjectName("lab");
  action_->setCheckable(true);
  action_->setShortcut(tr("Ctrl+L"));
  action_->setToolTip(tr("Switch between the simulation and the lab (Ctrl+L)"));
  connect(action_, &QAction::toggled, this, &LabSwitch::showLab);
  connect(&fileMenu, &FileMenu::kernelChosen, this, &LabSwitch::openKernel);
}

void LabSwitch::addTo(QToolBar& toolBar) {
  toolBar.addAction(action_);
  static_cast<QToolButton*>(toolBar.widgetForAction(action_))
      ->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  putAway_.append(&toolBar);
}

void LabSwitch::showLab(bool shown) {
  if (lab_ == nullptr) {
    lab_ = new LabView(action_);
    connect(lab_, &LabView::openRequested, fileMenu_.openAction(), &QAction::trigger);
  }
  worker_.send(command::Hold{shown});
  fileMenu_.allowSaving(!shown);
  for (QAction* action : simulationActions_) {
    action->setVisible(!shown);
  }
  window_.statusBar()->setVisible(!shown);

  // A QStackedWidget is as wide as its widest page, so the lab is in it only while it is shown.
  if (shown) {
    layout_ = window_.saveState();
    for (QDockWidget* dock : window_.findChildren<QDockWidget*>()) {
      dock->hide();
    }
    for (QWidget* widget : putAway_) {
      widget->hide();
    }
    setCurrentIndex(addWidget(lab_));
  } else {
    removeWidget(lab_);
    window_.restoreState(layout_);
  }
}

void LabSwitch::openKernel(const QString& fileOrExample) {
  action_->setChecked(true);
  lab_->openKernel(fileOrExample);
}

bool LabSwitch::mayDiscard() {
  return lab_ == nullptr || lab_->mayDiscard();
}

QByteArray LabSwitch::simulationLayout() const {
  return action_->isChecked() ? layout_ : window_.saveState();
}

}  // namespace warpglass
