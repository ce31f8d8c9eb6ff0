#include "app/document/scene_watcher.hpp"

#include <QApplication>
#include <QMessageBox>
#include <QPushButton>
#include <QTimer>

#include "app/document/document.hpp"
#include "compute/io/scene/scene_file.hpp"

namespace warpglass {
namespace {

/// Polling also sees an edit from another machine, which inotify does not.
constexpr int pollFileMilliseconds = 200;

std::optional<Document::Keep> askWhichToKeep(const QString& name, QWidget* window) {
  QMessageBox question(
      QMessageBox::Question, SceneWatcher::tr("Changed on disk"),
      SceneWatcher::tr("Another program has changed %1, and the window has unsaved changes too.").arg(name),
      QMessageBox::NoButton, window);
  question.setObjectName("conflict");
  question.setTextFormat(Qt::PlainText);
  question.setInformativeText(
      SceneWatcher::tr("If you keep both, a value that both changed stays as it is here."));
  QPushButton* both = question.addButton(SceneWatcher::tr("Keep &Both"), QMessageBox::AcceptRole);
  const QPushButton* theirs =
      question.addButton(SceneWatcher::tr("Keep the &File's"), QMessageBox::DestructiveRole);
  const QPushButton* mine =
      question.addButton(SceneWatcher::tr("Keep the &Window's"), QMessageBox::DestructiveRole);
  question.addButton(QMessageBox::Cancel);
  question.setDefaultButton(both);
  question.exec();

  const QAbstractButton* answer = question.clickedButton();
  if (answer == both) {
    return Document::Keep::both;
  }
  if (answer == theirs || answer == mine) {
    return answer == mine ? Document::Keep::window : Document::Keep::file;
  }
  return std::nullopt;
}

}  // namespace

SceneWatcher::SceneWatcher(Document& document, QWidget* window)
    : QObject(window), document_(document), window_(window) {
  auto* timer = new QTimer(this);
  connect(timer, &QTimer::timeout, this, &SceneWatcher::poll);
  timer->start(pollFileMilliseconds);
}

/// A file that is still being written changes between two polls.
void SceneWatcher::poll() {
  const FileStamp now = document_.file() ? stamp_of(document_.file()->path) : FileStamp{};
  const bool hasSettled = std::exchange(seen_, now) == now;
  if (hasSettled && now != handled_ && QApplication::activeModalWidget() == nullptr) {
    reconcile();
  }
}

bool SceneWatcher::reconcile() {
  if (!document_.file()) {
    return true;
  }
  handled_ = stamp_of(document_.file()->path);
  try {
    if (!has_changed_on_disk(*document_.file())) {
      return true;
    }
    const SceneFile changed = read_scene_file(document_.file()->path);
    document_.requireRunnable(scene_in(changed));
    emit aboutToReload();
    const auto kept = document_.differsFromSaved() ? askWhichToKeep(document_.displayName(), window_)
                                                   : Document::Keep::file;
    if (kept) {
      document_.reload(changed, *kept);
    }
    return kept.has_value();
  } catch (const std::exception& error) {
    emit failed(
        tr("The scene's file has changed, and cannot be read as it is now. Correct it, or use Save As. %1")
            .arg(error.what()));
    return false;
  }
}

}  // namespace warpglass
