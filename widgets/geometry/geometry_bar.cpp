#include "widgets/geometry/geometry_bar.hpp"

#include <QActionGroup>
#include <QComboBox>
#include <QMenu>
#include <QSlider>
#include <QToolButton>

#include "compute/core/units/quantity.hpp"
#include "widgets/geometry/geometry_view.hpp"
#include "widgets/theme.hpp"

namespace warpglass {
namespace {

constexpr int cutTicks = 200;

QMenu* addMenuButton(QToolBar& bar, Glyph glyph, const QString& text) {
  auto* button = new QToolButton;
  button->setIcon(glyphIcon(glyph));
  button->setText(text);
  button->setToolTip(text);
  button->setPopupMode(QToolButton::InstantPopup);
  button->setMenu(new QMenu(button));
  bar.addWidget(button);
  return button->menu();
}

}  // namespace

GeometryBar::GeometryBar(GeometryView& view, QWidget* parent)
    : QToolBar(parent), view_(view), cutAxis_(new QComboBox), cutPosition_(new QSlider(Qt::Horizontal)) {
  setIconSize({18, 18});
  addTools();
  addSeparator();
  addViews();
  addLayers();
  addCut();
}

QAction* GeometryBar::addKeyed(const QString& name, const QString& text, const QKeySequence& key) {
  auto* action = new QAction(text, this);
  action->setObjectName(name);
  action->setShortcut(key);
  action->setShortcutContext(Qt::WidgetShortcut);
  action->setToolTip(tr("%1 (%2)").arg(text, key.toString(QKeySequence::NativeText)));
  view_.addAction(action);
  return action;
}

void GeometryBar::addTools() {
  using Tool = GeometryView::Tool;
  auto* tools = new QActionGroup(this);
  const auto addTool = [&](Tool tool, const char* name, const QString& text, Qt::Key key, Glyph glyph) {
    QAction* action = tools->addAction(addKeyed(name, text, key));
    action->setIcon(glyphIcon(glyph));
    action->setCheckable(true);
    action->setChecked(tool == Tool::move);
    connect(action, &QAction::triggered, this, [this, tool] { view_.setTool(tool); });
  };
  addTool(Tool::move, "tool.move", tr("Move"), Qt::Key_G, Glyph::move);
  addTool(Tool::turn, "tool.turn", tr("Turn"), Qt::Key_R, Glyph::turn);
  addTool(Tool::size, "tool.size", tr("Size"), Qt::Key_S, Glyph::size);
  addTool(Tool::ruler, "tool.ruler", tr("Ruler"), Qt::Key_M, Glyph::ruler);
  addActions(tools->actions());

  QMenu* menu = addMenuButton(*this, Glyph::snap, tr("Snapping. Ctrl turns it off or on during a drag."));
  auto* steps = new QActionGroup(this);
  const auto addStep = [&](const QString& text, std::optional<double> step) {
    QAction* action =
        steps->addAction(menu->addAction(text, this, [this, step] { view_.setSnapStep(step); }));
    action->setObjectName("snap." + text);
    action->setCheckable(true);
    action->setChecked(step == 0);
  };
  addStep(tr("Off"), std::nullopt);
  addStep(tr("A step that suits the zoom"), 0);
  for (const double step : {1e-6, 1e-5, 1e-4, 5e-4, 1e-3, 5e-3, 1e-2, 0.1, 1.0}) {
    addStep(QString::fromStdString(units::quantity_text(step, "m")), step);
  }
}

void GeometryBar::addViews() {
  QMenu* menu = addMenuButton(*this, Glyph::cube, tr("Standard views"));
  const auto addView = [&](const char* name, const QString& text, const QKeySequence& key,
                           OrbitCamera::Angles angles) {
    QAction* action = addKeyed(name, text, key);
    connect(action, &QAction::triggered, this, [this, angles] { view_.lookFrom(angles); });
    menu->addAction(action);
  };
  addView("view.front", tr("Front"), Qt::Key_1, {-90, 0});
  addView("view.back", tr("Back"), Qt::Key_2, {90, 0});
  addView("view.right", tr("Right"), Qt::Key_3, {0, 0});
  addView("view.left", tr("Left"), Qt::Key_4, {180, 0});
  addView("view.top", tr("Top"), Qt::Key_7, {-90, 90});
  addView("view.bottom", tr("Bottom"), Qt::Key_8, {-90, -90});
  addView("view.oblique", tr("Oblique"), Qt::Key_5, {});
}

void GeometryBar::addLayers() {
  QMenu* menu = addMenuButton(*this, Glyph::layers, tr("What is shown"));
  const auto addLayer = [&](const char* name, const QString& text, Qt::Key key, bool shown) {
    QAction* action = addKeyed(name, text, key);
    action->setCheckable(true);
    action->setChecked(shown);
    menu->addAction(action);
    return action;
  };
  grid_ = addLayer("layer.grid", tr("Grid Lines"), Qt::Key_L, false);
  field_ = addLayer("layer.field", tr("Field"), Qt::Key_F, true);
  results_ = addLayer("layer.results", tr("Radiation Pattern or Last Pose"), Qt::Key_P, true);
  connect(grid_, &QAction::toggled, &view_, &GeometryView::setGridShown);
}

void GeometryBar::addCut() {
  cutAxis_->setObjectName("cut.axis");
  cutAxis_->setAccessibleName(tr("Cutting plane"));
  cutAxis_->setToolTip(tr("Cuts away one side of a plane"));
  cutAxis_->addItems(
      {tr("No cut"), tr("Cut +x"), tr("Cut −x"), tr("Cut +y"), tr("Cut −y"), tr("Cut +z"), tr("Cut −z")});
  cutPosition_->setObjectName("cut.position");
  cutPosition_->setAccessibleName(tr("The cutting plane's position"));
  cutPosition_->setRange(0, cutTicks);
  cutPosition_->setValue(cutTicks / 2);
  cutPosition_->setFixedWidth(10 * fontMetrics().averageCharWidth());
  connect(cutAxis_, &QComboBox::currentIndexChanged, this, &GeometryBar::applyCut);
  connect(cutPosition_, &QSlider::valueChanged, this, &GeometryBar::applyCut);
  addWidget(cutAxis_);
  addWidget(cutPosition_);
}

void GeometryBar::followGeometry() {
  grid_->setEnabled(!view_.sceneGeometry().grid_lines[0].empty());
  applyCut();
}

void GeometryBar::applyCut() {
  const int choice = cutAxis_->currentIndex() - 1;
  cutPosition_->setEnabled(choice >= 0);
  if (choice < 0) {
    view_.setCut(std::nullopt);
    return;
  }
  const int axis = choice / 2;
  const Bounds<double>& box = view_.sceneGeometry().bounds;
  const double position = std::lerp(box.low[axis], box.high[axis], 1.0 * cutPosition_->value() / cutTicks);
  cutPosition_->setToolTip(
      QString("%1 = %2").arg(QChar("xyz"[axis]), units::quantity_text(position, "m", 4).c_str()));
  view_.setCut(CuttingPlane{axis, position, choice % 2 == 1});
}

}  // namespace warpglass
