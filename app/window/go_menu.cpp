#include "app/window/go_menu.hpp"

#include <QInputDialog>
#include <QProgressDialog>
#include <QSettings>

#include "app/document/document.hpp"
#include "app/worker/worker.hpp"
#include "compute/io/scene/scene_text.hpp"

namespace warpglass {
namespace {

constexpr int commandTicks = 1000;

QVariantMap savedBookmarks() {
  return QSettings().value("bookmarks").toMap();
}

}  // namespace

GoMenu::GoMenu(Document& document, Worker& worker, QWidget* window)
    : QMenu(tr("&Go"), window), document_(document), worker_(worker), places_(document) {
  QAction* back = addAction(tr("&Back"), QKeySequence::Back, &places_, &ViewHistory::goBack);
  QAction* forward = addAction(tr("&Forward"), QKeySequence::Forward, &places_, &ViewHistory::goForward);
  back->setObjectName("go.back");
  forward->setObjectName("go.forward");
  addSeparator();
  afterCommands_ = addSeparator();
  QAction* mark = addAction(tr("&Add a Bookmark…"), tr("Ctrl+D"), this, &GoMenu::askToBookmark);
  mark->setObjectName("go.bookmark");
  bookmarks_ = addMenu(tr("B&ookmarks"));
  bookmarks_->setObjectName("bookmarks");
  removals_ = addMenu(tr("&Remove a Bookmark"));
  removals_->setObjectName("bookmarkRemovals");

  const auto refresh = [this, back, forward, mark] {
    back->setEnabled(places_.canGoBack());
    forward->setEnabled(places_.canGoForward());
    mark->setEnabled(!navigation_of(document_.draft().type()).view_sections.empty());
    listCommands();
  };
  connect(&places_, &ViewHistory::changed, this, refresh);
  refresh();
  listBookmarks();

  connect(&worker, &Worker::jobFinished, this, &GoMenu::finishCommand);
  connect(&worker, &Worker::jobProgressed, this, [this](double fraction) {
    if (progress_ != nullptr && !progress_->wasCanceled()) {
      progress_->setValue(qRound(commandTicks * fraction));
    }
  });
}

void GoMenu::listCommands() {
  const SimulationType& type = document_.draft().type();
  if (std::exchange(listedType_, &type) == &type) {
    return;
  }
  qDeleteAll(std::exchange(commands_, {}));
  for (const SceneCommand& command : navigation_of(type).commands) {
    auto* action = new QAction(QString::fromStdString(command.label), this);
    action->setObjectName(QString::fromStdString("go." + command.name));
    action->setShortcut(QString::fromStdString(command.shortcut));
    connect(action, &QAction::triggered, this, [this, &command] { perform(command); });
    commands_.append(action);
  }
  insertActions(afterCommands_, commands_);
}

void GoMenu::perform(const SceneCommand& command) {
  if (worker_.hasJob() || !document_.diagnostics().empty()) {
    return;
  }
  places_.keepCurrent();
  progress_ = new QProgressDialog(tr("Searching…"), tr("Cancel"), 0, commandTicks, parentWidget());
  progress_->setAutoReset(false);
  progress_->setMinimumDuration(300);
  progress_->setValue(0);
  connect(progress_, &QProgressDialog::canceled, &worker_, &Worker::cancelJob);

  outcome_ = std::make_shared<Scene>(document_.lastGood());
  worker_.send(command::RunJob{
      [&command, scene = outcome_, at = cursor_.value_or(PicturePoint{})](
          Run& /*run*/, const ProgressReport& report) { command.perform(*scene, at, report); }});
}

void GoMenu::finishCommand(bool completed, const QString& error) {
  if (progress_ == nullptr) {
    return;
  }
  progress_->hide();
  std::exchange(progress_, nullptr)->deleteLater();
  if (completed && &outcome_->type() == &document_.draft().type()) {
    places_.goTo(*outcome_);
  } else if (!error.isEmpty()) {
    emit failed(error);
  }
}

void GoMenu::askToBookmark() {
  auto* dialog = new QInputDialog(parentWidget());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(tr("Add a bookmark"));
  dialog->setLabelText(tr("Its name:"));
  dialog->setTextValue(document_.displayName());
  connect(dialog, &QInputDialog::textValueSelected, this, [this](const QString& typed) {
    QVariantMap all = savedBookmarks();
    const QString wanted = typed.simplified().isEmpty() ? tr("Bookmark") : typed.simplified();
    QString name = wanted;
    for (int copy = 2; all.contains(name); ++copy) {
      name = wanted + " " + QString::number(copy);
    }
    all[name] = QString::fromStdString(scene_to_toml(document_.lastGood()));
    QSettings().setValue("bookmarks", all);
    listBookmarks();
  });
  dialog->open();
}

void GoMenu::listBookmarks() {
  bookmarks_->clear();
  removals_->clear();
  for (const QString& name : savedBookmarks().keys()) {
    const QString label = QString(name).replace('&', "&&");
    bookmarks_->addAction(label, this, [this, name] { openBookmark(name); });
    removals_->addAction(label, this, [this, name] {
      QVariantMap all = savedBookmarks();
      all.remove(name);
      QSettings().setValue("bookmarks", all);
      // Later, because it deletes the action that is being triggered.
      QMetaObject::invokeMethod(this, &GoMenu::listBookmarks, Qt::QueuedConnection);
    });
  }
  bookmarks_->setEnabled(!bookmarks_->isEmpty());
  removals_->setEnabled(!removals_->isEmpty());
}

void GoMenu::openBookmark(const QString& name) {
  try {
    const Scene scene = parse_scene(savedBookmarks().value(name).toString().toStdString(), "bookmark");
    document_.requireRunnable(scene);
    if (&scene.type() == &document_.draft().type()) {
      places_.keepCurrent();
      document_.goTo(scene, tr("visit to a bookmark"));
    } else {
      emit sceneChosen(scene);
    }
  } catch (const std::exception& error) {
    emit failed(error.what());
  }
}

}  // namespace warpglass
