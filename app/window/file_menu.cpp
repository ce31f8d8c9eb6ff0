#include "app/window/file_menu.hpp"

#include <QFileDialog>
#include <QSettings>

#include "app/document/document.hpp"
#include "app/document/scene_watcher.hpp"
#include "app/profile/profile_view.hpp"
#include "app/window/ask_to_save.hpp"
#include "compute/core/capabilities/file_support.hpp"
#include "compute/core/simulation.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "compute/lab/kernel/kernel_file.hpp"
#include "widgets/theme.hpp"

namespace warpglass {
namespace {

constexpr int recentFilesKept = 10;

QStringList recentFiles() {
  return QSettings().value("recentFiles").toStringList();
}

QString openFilters() {
  QString patterns;
  QString imports;
  for (const SimulationType* type : simulation_types()) {
    for (const Importer& importer : file_support_of(*type).importers) {
      patterns += QString(" *") + importer.extension.c_str();
      imports += QString("%1 (*%2);;").arg(importer.label.c_str(), importer.extension.c_str());
    }
  }
  return FileMenu::tr(
             "Scenes, kernels and frames (*.toml *.png%1);;%2Profiles and programs to build (*.json *.cu "
             "*.py);;All files (*)")
      .arg(patterns, imports);
}

QString saveFilters(const SimulationType& type) {
  QString filters = FileMenu::tr("Scenes (*.toml)");
  for (const Importer& format : file_support_of(type).importers) {
    if (format.write != nullptr) {
      filters += QString(";;%1 (*%2)").arg(format.label.c_str(), format.extension.c_str());
    }
  }
  return filters;
}

QString nameWithoutFormat(const QString& path) {
  const Importer* format = importer_for(path.toStdString());
  const QFileInfo file(path);
  return format == nullptr ? file.completeBaseName() : file.fileName().chopped(std::ssize(format->extension));
}

}  // namespace

FileMenu::FileMenu(Document& document, QWidget* window)
    : QMenu(tr("&File"), window),
      document_(document),
      watcher_(new SceneWatcher(document, window)),
      openAction_(addAction(glyphIcon(Glyph::open), tr("&Open…"), QKeySequence::Open, this,
                            &FileMenu::chooseAndOpen)),
      recentMenu_(addMenu(tr("Open &Recent"))),
      saveAction_(
          addAction(glyphIcon(Glyph::save), tr("&Save"), QKeySequence::Save, this, [this] { save(false); })) {
  saveAction_->setObjectName("save");
  recentMenu_->setObjectName("recent");
  saveAsAction_ = addAction(tr("Save &As…"), tr("Ctrl+Shift+S"), this, [this] { save(true); });
  connect(watcher_, &SceneWatcher::aboutToReload, this, &FileMenu::aboutToSave);
  connect(watcher_, &SceneWatcher::failed, this, &FileMenu::failed);
  remember(document.path());
}

void FileMenu::allowSaving(bool allowed) {
  saveAction_->setEnabled(allowed);
  saveAsAction_->setEnabled(allowed);
}

void FileMenu::remember(const QString& path) {
  if (!path.isEmpty()) {
    QStringList files = recentFiles();
    files.removeAll(path);
    files.prepend(path);
    QSettings().setValue("recentFiles", files.mid(0, recentFilesKept));
  }
  listRecentFiles();
}

void FileMenu::listRecentFiles() {
  recentMenu_->clear();
  for (const QString& path : recentFiles()) {
    // Queued, because opening rebuilds this menu, and with it the action that is being triggered.
    connect(recentMenu_->addAction(QString(path).replace('&', "&&")), &QAction::triggered, this,
            [this, path] {
              QMetaObject::invokeMethod(this, [this, path] { open(path); }, Qt::QueuedConnection);
            });
  }
  recentMenu_->setEnabled(!recentMenu_->isEmpty());
}

void FileMenu::chooseAndOpen() {
  const QString path = QFileDialog::getOpenFileName(parentWidget(), tr("Open a scene or a kernel's file"),
                                                    QFileInfo(recentFiles().value(0)).path(), openFilters());
  if (!path.isEmpty()) {
    open(path);
  }
}

void FileMenu::open(const QString& source) {
  const QFileInfo file(source);
  if (file.isAbsolute() && isProfilerFile(source)) {
    remember(source);
    emit programChosen(source);
    return;
  }
  if (file.isAbsolute() && lab::is_kernel_file(source.toStdString())) {
    remember(source);
    emit kernelChosen(source);
    return;
  }
  const auto load = [&] {
    Scene scene = file.isAbsolute() ? load_scene(source.toStdString()) : load_example(source.toStdString());
    document_.requireRunnable(scene);
    return scene;
  };
  try {
    // Load before asking about unsaved work, so that a bad file asks nothing, and again after, since the
    // answer may save this file.
    load();
    if (mayDiscard()) {
      document_.replace(load());
      remember(file.isAbsolute() ? source : QString());
    }
  } catch (const std::exception& error) {
    emit failed(error.what());
  }
}

bool FileMenu::save(bool askWhere) {
  emit aboutToSave();
  if (!askWhere && !watcher_->reconcile()) {
    return false;
  }
  QString path = document_.path();
  std::filesystem::path target = document_.file() ? document_.file()->path : "";
  if (document_.diagnostics().empty() && (askWhere || path.isEmpty())) {
    const QString name = nameWithoutFormat(QString::fromStdString(document_.draft().source)) + ".toml";
    QFileDialog dialog(parentWidget(), tr("Save the scene"), path.isEmpty() ? name : path,
                       saveFilters(document_.draft().type()));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("toml");
    connect(&dialog, &QFileDialog::filterSelected, &dialog, [&dialog](const QString& filter) {
      const QString extension = filter.section('*', -1).chopped(1);
      dialog.setDefaultSuffix(extension);
      dialog.selectFile(nameWithoutFormat(dialog.selectedFiles().value(0)) + extension);
    });
    if (dialog.exec() != QDialog::Accepted) {
      return false;
    }
    path = dialog.selectedFiles().value(0);
    target = path.toStdString();
  }
  try {
    document_.save(target);
  } catch (const std::exception& error) {
    emit failed(error.what());
    return false;
  }
  remember(QFileInfo(path).absoluteFilePath());
  emit saved(QFileInfo(path).absoluteFilePath());
  return true;
}

bool FileMenu::mayDiscard() {
  emit aboutToSave();
  if (!document_.isModified()) {
    return true;
  }
  const int answer = askToSave(document_.displayName(), parentWidget());
  return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save(false));
}

}  // namespace warpglass
