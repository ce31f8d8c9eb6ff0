#include "widgets/forms/outliner.hpp"

#include <QHeaderView>
#include <QMenu>
#include <QScopedValueRollback>
#include <QToolBar>
#include <QToolButton>
#include <QTreeView>
#include <QVBoxLayout>

#include "compute/core/design/transform.hpp"
#include "compute/core/simulation.hpp"
#include "widgets/theme.hpp"

namespace warpglass {

Outliner::Outliner(QWidget* parent)
    : QWidget(parent),
      model_(new OutlineModel(this)),
      tree_(new QTreeView),
      addMenu_(new QMenu(tr("&Add"), this)) {
  tree_->setAccessibleName(tr("Outliner"));
  tree_->setModel(model_);
  tree_->setHeaderHidden(true);
  tree_->setUniformRowHeights(true);
  tree_->setFrameShape(QFrame::NoFrame);
  tree_->setIndentation(14);
  tree_->header()->setSectionResizeMode(QHeaderView::Stretch);
  tree_->setContextMenuPolicy(Qt::ActionsContextMenu);
  connect(model_, &QAbstractItemModel::modelReset, tree_, &QTreeView::expandAll);
  connect(tree_->selectionModel(), &QItemSelectionModel::currentChanged, this,
          [this](const QModelIndex& current) {
            if (!isDisplaying_) {
              select(model_->itemAt(current));
            }
          });
  createActions();

  auto* add = new QToolButton;
  add->setIcon(glyphIcon(Glyph::add));
  add->setText(tr("Add"));
  add->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  add->setPopupMode(QToolButton::InstantPopup);
  add->setMenu(addMenu_);
  auto* bar = new QToolBar;
  bar->setIconSize({16, 16});
  bar->addWidget(add);
  bar->addActions({duplicate_, hide_, remove_});

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(bar);
  column->addWidget(tree_, 1);
}

void Outliner::createActions() {
  const auto create = [this](const char* name, const QString& text, const QKeySequence& key,
                             const std::function<void()>& perform) {
    auto* action = new QAction(text, this);
    action->setObjectName(name);
    action->setShortcut(key);
    action->setShortcutContext(Qt::WidgetShortcut);
    action->setToolTip(tr("%1 (%2)").arg(action->iconText(), key.toString(QKeySequence::NativeText)));
    connect(action, &QAction::triggered, this, perform);
    tree_->addAction(action);
    return action;
  };
  // The selection is copied, since the edit may change it.
  duplicate_ = create("item.duplicate", tr("Du&plicate"), tr("Shift+D"),
                      [this] { emit duplicateRequested(std::string(selection_)); });
  hide_ = create("item.hide", tr("&Hide or Show"), tr("H"),
                 [this] { emit hideRequested(std::string(selection_), !isSelectionHidden()); });
  showAll_ = create("item.showAll", tr("&Show All"), tr("Shift+H"), [this] { emit showAllRequested(); });
  remove_ = create("item.delete", tr("&Delete"), QKeySequence::Delete,
                   [this] { emit removeRequested(std::string(selection_)); });
  duplicate_->setIcon(glyphIcon(Glyph::duplicate));
  hide_->setIcon(glyphIcon(Glyph::eye));
  remove_->setIcon(glyphIcon(Glyph::bin));
}

void Outliner::listAdditions() {
  addMenu_->clear();
  qDeleteAll(addMenu_->findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
  for (const Section& section : type_->sections) {
    const auto addTo = [&](QMenu& menu, const QString& text, const std::string& kind) {
      QAction* action =
          menu.addAction(text, this, [this, &section, kind] { emit addRequested(section.key, kind); });
      action->setObjectName(QString::fromStdString("add." + section.key + (kind.empty() ? "" : "." + kind)));
    };
    if (const Parameter* kind = section.is_list() ? kindParameter(section) : nullptr) {
      QMenu* kinds = addMenu_->addMenu(choiceLabel(section.key));
      for (const std::string& choice : kind->choices) {
        addTo(*kinds, choiceLabel(choice), choice);
      }
    } else if (section.is_list()) {
      addTo(*addMenu_, choiceLabel(section.key), "");
    }
  }
  addMenu_->setEnabled(!addMenu_->isEmpty());
}

void Outliner::display(const Scene& scene, const std::vector<Diagnostic>& diagnostics) {
  scene_ = &scene;
  if (std::exchange(type_, &scene.type()) != type_) {
    listAdditions();
    selection_.clear();
  }
  {
    const QScopedValueRollback displaying(isDisplaying_, true);
    model_->display(scene, diagnostics);
  }

  std::string item = selection_;
  if (item.empty()) {
    item = type_->sections.empty() ? sceneItem : type_->sections.front().key;
  } else if (!model_->indexOf(item).isValid()) {
    const std::string list = item.substr(0, item.find('.'));
    item = scene.count(list) > 0 ? list + "." + std::to_string(scene.count(list) - 1) : list;
  }
  select(item);
}

void Outliner::select(const std::string& item) {
  const QModelIndex index = model_->indexOf(item);
  if (!index.isValid()) {
    return;
  }
  if (tree_->currentIndex().siblingAtColumn(0) != index) {
    const QScopedValueRollback displaying(isDisplaying_, true);
    tree_->setCurrentIndex(index);
  }
  const bool isNew = std::exchange(selection_, item) != item;
  enableActions();
  if (isNew) {
    emit selected(selection_);
  }
}

QString Outliner::selectionLabel() const {
  return model_->indexOf(selection_).data().toString();
}

bool Outliner::isSelectionHidden() const {
  const std::optional<Entry> item = item_at(*scene_, selection_);
  return item && item->given("hidden") && item->value("hidden") == Value(true);
}

void Outliner::enableActions() {
  const std::optional<Entry> item = item_at(*scene_, selection_);
  const bool isInList = item && item->section().is_list();
  duplicate_->setEnabled(isInList);
  remove_->setEnabled(isInList);
  hide_->setEnabled(isInList && item->section().find("hidden") != nullptr);
}

}  // namespace warpglass
