#include "app/window/file_menu.hpp"

#include <QFileDialog>
#include <QSettings>

#include "app/design/new_scene_dialog.hpp"
#include "app/document/document.hpp"
#include "app/document/scene_watcher.hpp"
#include "app/profile/profile_view.hpp"
#include "app/window/ask_to_save.hpp"
#include "compute/core/capabilities/file_support.hpp"
#include "compute/core/simulation.hpp"
#include "compute/io/data/measurement.hpp"
#include "compute/io/results/stored_run.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "compute/lab/kernel/kernel_file.hpp"
#include "compute/sweep/files.hpp"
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
             "Scenes, kernels and frames (*.toml *.png%1);;%2Results and measurements (*.h5 summary.json "
             "*.csv *.s?p *.ts);;Profiles and programs to build (*.json *.cu "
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
      newAction_(addAction(glyphIcon(Glyph::blank), tr("&New…"), QKeySequence::New, this,
                           &FileMenu::chooseTemplate)),
      openAction_(addAction(glyphIcon(Glyph::open), tr("&Open…"), QKeySequence::Open, this,
                            &FileMenu::chooseAndOpen)),
      recentMenu_(addMenu(tr("Open &Recent"))),
      saveAction_(
          addAction(glyphIcon(Glyph::save), tr("&Save"), QKeySequence::Save, this, [this] { save(false); })) {
  newAction_->setObjectName("new");
  auto* results = new QAction(tr("Open Resul&ts Folder…"), this);
  connect(results, &QAction::triggered, this, &FileMenu::chooseResults);
  insertAction(recentMenu_->menuAction(), results);
  saveAction_->setObjectName("save");
  recentMenu_->setObjectName("recent");
  saveAsAction_ = addAction(tr("Save &As…"), tr("Ctrl+Shift+S"), this, [this] { save(true); });
  addSeparator();
  addAction(tr("Lay a &Measurement over the Plot…"), this, &FileMenu::chooseMeasurement);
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

void FileMenu::chooseTemplate() {
  auto* dialog = new NewSceneDialog(parentWidget());
  connect(dialog, &QDialog::accepted, this, [this, dialog] {
    const Scene scene = dialog->chosen();
    if (mayDiscard()) {
      document_.replace(scene, scene.type().still_image != nullptr ? Start::now : Start::never);
    }
  });
  dialog->open();
}

void FileMenu::chooseResults() {
  const QString path = QFileDialog::getExistingDirectory(
      parentWidget(), tr("Open a run's or a sweep's folder"), QFileInfo(recentFiles().value(0)).path());
  if (!path.isEmpty()) {
    open(path);
  }
}

void FileMenu::chooseMeasurement() {
  const QString path = QFileDialog::getOpenFileName(
      parentWidget(), tr("Lay a measurement over the plot"), {},
      tr("Touchstone and tables (*.s?p *.S?P *.ts *.csv *.tsv *.txt *.dat);;All files (*)"));
  if (!path.isEmpty()) {
    emit measurementChosen(path);
  }
}

bool FileMenu::passOn(const QString& path) {
  const std::string file = path.toStdString();
  if (sweep::is_stored_sweep(file)) {
    emit sweepChosen(path);
  } else if (is_stored_run(file)) {
    emit resultsChosen(path);
  } else if (is_measurement_file(file)) {
    emit measurementChosen(path);
  } else if (isProfilerFile(path)) {
    emit programChosen(path);
  } else if (lab::is_kernel_file(file)) {
    emit kernelChosen(path);
  } else {
    return false;
  }
  return true;
}

void FileMenu::open(const QString& source) {
  const QFileInfo file(source);
  if (file.isAbsolute() && passOn(source)) {
    remember(source);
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
