#pragma once

// The toolbars of the pages that take the simulation's place.

#include <QToolBar>

namespace warpglass {

/// `leave` is its first action.
inline QToolBar* createPageToolBar(QAction* leave) {
  auto* toolBar = new QToolBar;
  toolBar->setIconSize({20, 20});
  toolBar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  toolBar->addAction(leave);
  toolBar->addSeparator();
  return toolBar;
}

inline QAction* addTool(QToolBar& toolBar, const QString& name, const QString& text, const QString& help,
                        const QKeySequence& keys = {}) {
  QAction* action = toolBar.addAction(text);
  action->setObjectName(name);
  action->setShortcut(keys);
  action->setToolTip(keys.isEmpty() ? help : help + " (" + keys.toString(QKeySequence::NativeText) + ")");
  return action;
}

}  // namespace warpglass
