#include "app/runs/run_list.hpp"

#include <QDateTime>
#include <QDoubleSpinBox>
#include <QInputDialog>
#include <QListWidget>
#include <QMessageBox>
#include <QToolBar>
#include <QVBoxLayout>

#include "app/runs/guarded.hpp"
#include "compute/core/text.hpp"
#include "widgets/plain_text.hpp"
#include "widgets/theme.hpp"

namespace warpglass {
namespace {

constexpr double gigabyte = 1e9;

QString descriptionOf(const RunLibrary::Item& item) {
  QStringList lines{QString::fromStdString(item.label)};
  if (!item.kept) {
    lines.append(item.measurement ? RunList::tr("measured") : RunList::tr("opened results"));
    return lines.join('\n');
  }
  lines.front() += " · " + QString::fromStdString(item.kept->title);
  lines.append(QString::fromStdString(item.kept->changes));
  if (item.kept->fraction < 1) {
    lines.append(RunList::tr("unfinished, at %1").arg(percent_text(item.kept->fraction).c_str()));
  }
  lines.removeAll({});
  return lines.join('\n');
}

}  // namespace

RunList::RunList(RunLibrary& library, QWidget* parent)
    : QWidget(parent),
      library_(library),
      list_(new QListWidget),
      used_(plainLabel({}, "muted")),
      budget_(new QDoubleSpinBox) {
  list_->setObjectName("runs");
  list_->setAccessibleName(tr("Kept runs"));
  list_->setWordWrap(true);
  list_->setSpacing(2);
  list_->setFrameShape(QFrame::NoFrame);
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  list_->setContextMenuPolicy(Qt::ActionsContextMenu);
  budget_->setObjectName("runs.budget");
  budget_->setAccessibleName(tr("Disk space for kept runs"));
  budget_->setToolTip(tr("Past this, the oldest runs are deleted. Those that you have named never are."));
  budget_->setDecimals(1);
  budget_->setRange(0.1, 10'000);
  budget_->setSuffix(tr(" GB"));
  budget_->setValue(library.archive().budget() / gigabyte);
  createActions();

  auto* bar = new QToolBar;
  bar->setIconSize({16, 16});
  bar->addActions(list_->actions());
  auto* footer = new QHBoxLayout;
  footer->setContentsMargins(6, 2, 2, 2);
  footer->addWidget(used_, 1);
  footer->addWidget(budget_);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(bar);
  column->addWidget(list_, 1);
  column->addLayout(footer);

  // Not at each step of the number, since a smaller budget deletes runs.
  connect(budget_, &QDoubleSpinBox::editingFinished, this,
          [this] { guarded(*this, [this] { library_.setBudget(gigabyte * budget_->value()); }); });
  connect(list_, &QListWidget::itemChanged, this, [this](const QListWidgetItem* row) {
    library_.setOverlaid(row->data(Qt::UserRole).toString().toStdString(), row->checkState() == Qt::Checked);
  });
  connect(list_, &QListWidget::itemSelectionChanged, this, [this] { select(currentPath()); });
  connect(&library, &RunLibrary::changed, this, &RunList::display);
  display();
}

void RunList::createActions() {
  const auto create = [this](const char* name, Glyph glyph, const QString& text, const QKeySequence& key,
                             const std::function<void()>& perform) {
    auto* action = new QAction(glyphIcon(glyph), text, this);
    action->setObjectName(name);
    action->setShortcut(key);
    action->setShortcutContext(Qt::WidgetShortcut);
    connect(action, &QAction::triggered, this, perform);
    list_->addAction(action);
    return action;
  };
  scene_ = create("runs.scene", Glyph::undo, tr("Go Back to Its Scene"), Qt::Key_Return,
                  [this] { emit sceneRequested(currentPath()); });
  resume_ = create("runs.resume", Glyph::run, tr("Go On from Its Checkpoint"), {},
                   [this] { emit resumeRequested(currentPath()); });
  name_ = create("runs.name", Glyph::label, tr("Name It…"), Qt::Key_F2, [this] { askForName(); });
  remove_ =
      create("runs.delete", Glyph::bin, tr("Delete It"), QKeySequence::Delete, [this] { removeCurrent(); });
}

std::string RunList::currentPath() const {
  const QList<QListWidgetItem*> rows = list_->selectedItems();
  return rows.isEmpty() ? "" : rows.front()->data(Qt::UserRole).toString().toStdString();
}

void RunList::select(const std::string& path) {
  {
    const QSignalBlocker quiet(list_);
    for (int row = 0; row < list_->count(); ++row) {
      list_->item(row)->setSelected(list_->item(row)->data(Qt::UserRole) == QString::fromStdString(path));
    }
  }
  library_.choose(path);
  if (!library_.chosen().empty()) {
    emit shown();
  }
}

/// The rows are reused, since this may be called from within one of the list's own signals.
void RunList::display() {
  const QSignalBlocker quiet(list_);
  const RunLibrary::Item* current = library_.find(currentPath());
  const std::string selected =
      current != nullptr && !current->hasResults() ? current->path : library_.chosen();
  const std::vector<RunLibrary::Item>& items = library_.items();
  while (list_->count() > std::ssize(items)) {
    delete list_->takeItem(list_->count() - 1);
  }
  for (int index = 0; index < std::ssize(items); ++index) {
    const RunLibrary::Item& item = items[index];
    QListWidgetItem* row = index < list_->count() ? list_->item(index) : new QListWidgetItem(list_);
    const QString time = item.kept
                             ? QLocale().toString(QDateTime::fromSecsSinceEpoch(qRound64(item.kept->time)),
                                                  QLocale::ShortFormat) +
                                   "\n"
                             : "";
    row->setText(descriptionOf(item));
    row->setToolTip(plainToolTip(time + QString::fromStdString(item.path)));
    row->setData(Qt::UserRole, QString::fromStdString(item.path));
    row->setCheckState(item.isOverlaid ? Qt::Checked : Qt::Unchecked);
    row->setSelected(item.path == selected);
  }
  used_->setText(tr("%1 of").arg(with_prefix(library_.bytesUsed(), "B").c_str()));
  enableActions();
}

void RunList::enableActions() {
  const RunLibrary::Item* item = library_.find(currentPath());
  scene_->setEnabled(item != nullptr && !item->measurement);
  resume_->setEnabled(item != nullptr && item->kept && item->kept->has_checkpoint());
  name_->setEnabled(item != nullptr);
  remove_->setEnabled(item != nullptr);
  remove_->setText(item != nullptr && !item->kept ? tr("Take It off the List") : tr("Delete It"));
}

void RunList::askForName() {
  auto* dialog = new QInputDialog(this);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(tr("Name the run"));
  dialog->setLabelText(tr("A run with a name is kept until you delete it."));
  dialog->setTextValue(QString::fromStdString(library_.find(currentPath())->label));
  connect(dialog, &QInputDialog::textValueSelected, this, [this, path = currentPath()](const QString& name) {
    guarded(*this, [&] { library_.rename(path, name.simplified().toStdString()); });
  });
  dialog->open();
}

void RunList::removeCurrent() {
  const RunLibrary::Item item = *library_.find(currentPath());
  QMessageBox question(QMessageBox::Question, tr("Delete the run"),
                       tr("Delete %1? This cannot be undone.").arg(item.label.c_str()),
                       QMessageBox::Yes | QMessageBox::No, this);
  question.setTextFormat(Qt::PlainText);
  if (!item.kept || question.exec() == QMessageBox::Yes) {
    guarded(*this, [&] { library_.remove(item.path); });
  }
}

}  // namespace warpglass
