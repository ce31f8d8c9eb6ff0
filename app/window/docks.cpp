#include "app/window/docks.hpp"

#include <QDockWidget>
#include <QScreen>
#include <QSettings>

namespace warpglass {
namespace {

/// The setting that holds the layout. Qt gives a dock that a layout does not know a column of its own, so a
/// new set of docks needs a new name.
constexpr const char* layoutSetting = "layoutWithRuns";

}  // namespace

Docks::Docks(QMainWindow& window, const Contents& contents) : window_(window) {
  const auto add = [&](const char* name, const QString& title, QWidget* content) {
    auto* holder = new QDockWidget(title, &window);
    holder->setObjectName(name);
    holder->setWidget(content);
  };
  add("examplesDock", QObject::tr("Examples"), contents.examples);
  add("runsDock", QObject::tr("Runs"), contents.runs);
  add("parametersDock", QObject::tr("Parameters"), contents.parameters);
  add("timingsDock", QObject::tr("Timings"), contents.timings);
  add("rooflineDock", QObject::tr("Roofline"), contents.roofline);
  add("keyFiguresDock", QObject::tr("Key Figures"), contents.keyFigures);
  add("resultsDock", QObject::tr("Plots"), contents.results);
  add("findingsDock", QObject::tr("Findings"), contents.findings);
  window.setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
}

QDockWidget* Docks::dock(const char* name) const {
  return window_.findChild<QDockWidget*>(name);
}

void Docks::raise(const char* name) const {
  dock(name)->raise();
}

void Docks::reset() {
  struct Group {
    Qt::DockWidgetArea area;
    std::vector<const char*> tabs;
  };
  const std::array groups{Group{Qt::LeftDockWidgetArea, {"examplesDock", "runsDock"}},
                          Group{Qt::RightDockWidgetArea, {"parametersDock"}},
                          Group{Qt::BottomDockWidgetArea, {"timingsDock", "rooflineDock", "keyFiguresDock"}},
                          Group{Qt::BottomDockWidgetArea, {"resultsDock", "findingsDock"}}};
  for (QDockWidget* each : window_.findChildren<QDockWidget*>()) {
    each->setFloating(false);
    window_.removeDockWidget(each);
  }
  for (const Group& group : groups) {
    for (const char* name : group.tabs) {
      name == group.tabs.front() ? window_.addDockWidget(group.area, dock(name))
                                 : window_.tabifyDockWidget(dock(group.tabs.front()), dock(name));
      dock(name)->show();
    }
    raise(group.tabs.front());
  }

  const int left = dock("examplesDock")->widget()->sizeHint().width();
  const int right = dock("parametersDock")->widget()->sizeHint().width();
  const int bottom = window_.width() - right;
  window_.resizeDocks({dock("examplesDock"), dock("parametersDock")}, {left, right}, Qt::Horizontal);
  window_.resizeDocks({dock("timingsDock"), dock("resultsDock")}, {bottom * 9 / 20, bottom * 11 / 20},
                      Qt::Horizontal);
  window_.resizeDocks({dock("timingsDock"), dock("resultsDock")}, QList<int>(2, window_.height() * 3 / 10),
                      Qt::Vertical);
}

void Docks::restore() {
  const QSettings settings;
  if (!window_.restoreGeometry(settings.value("geometry").toByteArray())) {
    // On a small screen only the window manager knows how much room its title bar leaves.
    constexpr QSize preferred(1600, 960);
    const QSize room = 0.94 * window_.screen()->availableSize();
    window_.resize(preferred.boundedTo(room));
    window_.setWindowState(window_.size() == preferred ? Qt::WindowNoState : Qt::WindowMaximized);
  }
  reset();
  window_.restoreState(settings.value(layoutSetting).toByteArray());
}

void Docks::save(const QByteArray& layout) const {
  QSettings settings;
  settings.setValue("geometry", window_.saveGeometry());
  settings.setValue(layoutSetting, layout);
}

}  // namespace warpglass
