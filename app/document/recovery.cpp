#include "app/document/recovery.hpp"

#include <QDateTime>
#include <QDir>
#include <QMessageBox>
#include <QPushButton>
#include <QUrl>
#include <QUuid>

#include "app/cli/terminal.hpp"
#include "app/document/document.hpp"
#include "compute/core/files/atomic_file.hpp"
#include "compute/core/files/user_folders.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "compute/io/scene/scene_text.hpp"
#include "compute/io/text_file.hpp"

namespace warpglass {
namespace {

constexpr int storeMilliseconds = 250;

/// A recovery copy is a scene whose first line names the file or example that it came from.
constexpr std::string_view sourceMark = "# From: ";

QString lockOf(const QString& copy) {
  return copy + ".lock";
}

QString sourceOf(const QString& copy) {
  QFile file(copy);
  const QByteArray line = file.open(QIODevice::ReadOnly) ? file.readLine(1 << 16).trimmed() : QByteArray();
  return line.startsWith(sourceMark.data()) ? QUrl::fromPercentEncoding(line.mid(std::ssize(sourceMark)))
                                            : "recovered";
}

/// The scene's own file, unless that has been edited since the copy was made. Save then asks where to write.
std::shared_ptr<SceneFile> fileToSaveInto(const Scene& scene, const QDateTime& copied) {
  try {
    const Scene original = load_scene(scene.source);
    const bool isOlder = QFileInfo(QString::fromStdString(scene.source)).lastModified() <= copied;
    return isOlder && &original.type() == &scene.type() ? original.file : nullptr;
  } catch (const InputError&) {
    return nullptr;
  }
}

QMessageBox* plainBox(QMessageBox::Icon icon, const QString& text, QWidget* window) {
  auto* box = new QMessageBox(icon, Recovery::tr("Unsaved scene"), text, QMessageBox::NoButton, window);
  box->setTextFormat(Qt::PlainText);
  box->setAttribute(Qt::WA_DeleteOnClose);
  return box;
}

}  // namespace

Recovery::Recovery(Document& document, QString folder)
    : document_(document),
      folder_(std::move(folder)),
      copy_(QDir(folder_).filePath(QUuid::createUuid().toString(QUuid::Id128) + ".toml")),
      lock_(lockOf(copy_)) {
  writer_.setMaxThreadCount(1);
  timer_.setSingleShot(true);
  timer_.setInterval(storeMilliseconds);
  connect(&timer_, &QTimer::timeout, this, &Recovery::store);
  connect(&document, &Document::changed, this, [this] {
    if (!timer_.isActive()) {
      timer_.start();
    }
  });
}

Recovery::~Recovery() {
  writer_.waitForDone();
  if (!kept_) {
    QFile::remove(copy_);
  }
}

QString Recovery::defaultFolder() {
  return QString::fromStdString(state_folder() / "unsaved");
}

void Recovery::keep() {
  kept_ = true;
  store();
}

void Recovery::store() {
  writer_.clear();
  if (!document_.differsFromSaved()) {
    writer_.start([copy = copy_] { QFile::remove(copy); });
    return;
  }
  if (!lock_.isLocked() && QDir().mkpath(folder_)) {
    lock_.tryLock();
  }
  const Scene scene = document_.namedScene();
  const QString source = QString::fromStdString(scene.source);
  const std::string text = std::string(sourceMark) + QUrl::toPercentEncoding(source, "/ ").toStdString() +
                           "\n" + scene_to_toml(scene);
  // Write on another thread, because a write waits for the disk.
  writer_.start([this, text] {
    try {
      write_atomically(copy_.toStdString(), text);
    } catch (const RunError& error) {
      if (!std::exchange(warned_, true)) {
        printWarning(std::string("unsaved changes would not survive a crash: ") + error.what());
      }
    }
  });
}

void Recovery::offer(QWidget* window) {
  for (const QFileInfo& file : QDir(folder_).entryInfoList({"*.toml"}, QDir::Files, QDir::Time)) {
    const QString copy = file.absoluteFilePath();
    auto lock = std::make_shared<QLockFile>(lockOf(copy));
    lock->setStaleLockTime(0);  // only the owner's death frees the lock, however old it is
    if (!lock->tryLock()) {
      continue;
    }
    QMessageBox* box =
        plainBox(QMessageBox::Question,
                 tr("Warpglass ended with unsaved changes to %1, last made on %2. Restore them?")
                     .arg(QFileInfo(sourceOf(copy)).fileName(),
                          QLocale().toString(file.lastModified(), QLocale::ShortFormat)),
                 window);
    box->setObjectName("recovery");
    QPushButton* yes = box->addButton(tr("&Restore"), QMessageBox::AcceptRole);
    const QPushButton* no = box->addButton(tr("&Discard"), QMessageBox::DestructiveRole);
    box->setEscapeButton(box->addButton(tr("Ask &Next Time"), QMessageBox::RejectRole));
    box->setDefaultButton(yes);
    connect(box, &QMessageBox::buttonClicked, this, [=, this, held = lock](const QAbstractButton* button) {
      if (button == yes) {
        restore(copy, window);
      } else if (button == no && QFile::remove(copy)) {
        offer(window);
      }
      held->unlock();
    });
    box->open();
    return;
  }
}

void Recovery::restore(const QString& copy, QWidget* window) {
  try {
    const std::string path = copy.toStdString();
    Scene scene = parse_scene(read_text_file(path, "a scene", largest_scene_bytes), path);
    document_.requireRunnable(scene);
    scene.source = sourceOf(copy).toStdString();
    scene.folder = std::filesystem::path(scene.source).parent_path().string();
    scene.file = fileToSaveInto(scene, QFileInfo(copy).lastModified());
    document_.recover(scene);
    store();
    writer_.waitForDone();
    if (QFile::exists(copy_)) {
      QFile::remove(copy);
    }
  } catch (const std::exception& error) {
    plainBox(QMessageBox::Warning,
             tr("The scene could not be restored, and its file is kept.\n\n%1").arg(error.what()), window)
        ->open();
  }
}

}  // namespace warpglass
