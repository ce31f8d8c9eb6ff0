#include "app/window/main_window.hpp"

#include <QDockWidget>
#include <QDropEvent>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QToolBar>
#include <QVBoxLayout>

#include "app/export/export_menu.hpp"
#include "app/lab/lab_switch.hpp"
#include "app/lab/live_analysis.hpp"
#include "app/window/file_menu.hpp"
#include "app/window/go_menu.hpp"
#include "app/window/run_menu.hpp"
#include "app/window/scrub_bar.hpp"
#include "app/window/status_line.hpp"
#include "compute/core/capabilities/navigation.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "widgets/banner.hpp"
#include "widgets/forms/parameter_form.hpp"
#include "widgets/gallery.hpp"
#include "widgets/plots/result_plot.hpp"
#include "widgets/plots/roofline_plot.hpp"
#include "widgets/plots/timing_plot.hpp"
#include "widgets/theme.hpp"
#include "widgets/viewport/viewport.hpp"

namespace warpglass {
namespace {

constexpr int noticeMilliseconds = 6000;

Theme savedTheme() {
  return QSettings().value("theme") == "light" ? Theme::light : Theme::dark;
}

QString droppedFile(const QMimeData& data) {
  return data.urls().size() == 1 ? data.urls().front().toLocalFile() : QString();
}

}  // namespace

MainWindow::MainWindow(const Scene& scene, std::optional<Backend> backend, bool interop)
    : document_(scene, backend),
      worker_(std::make_unique<Worker>(frames_)),
      viewport_(
          new Viewport(frames_, [this](const Gesture& gesture) { return document_.navigate(gesture); })),
      gallery_(new Gallery),
      form_(new ParameterForm),
      timingPlot_(new TimingPlot),
      resultPlot_(new ResultPlot),
      analysis_(new LiveAnalysis(*worker_, *timingPlot_, this)),
      inputBanner_(new Banner(Banner::Severity::error)),
      runBanner_(new Banner(Banner::Severity::error)),
      warningBanner_(new Banner(Banner::Severity::warning)),
      fileMenu_(new FileMenu(document_, this)) {
  applyTheme(savedTheme());
  setAcceptDrops(true);
  createCenter();
  createDocks();
  fillGallery();
  connectDocument();
  connectWorker();
  createMenus(interop);
  restoreLayout();

  showDocument();
  worker_->send(command::Load{scene, backend, true});
  viewport_->setFocus();
}

MainWindow::~MainWindow() {
  // The widgets outlive the members, and a field that loses the focus still reports its edit.
  form_->disconnect();
  viewport_->disconnect();
  delete viewport_;
}

void MainWindow::createCenter() {
  inputBanner_->setObjectName("inputBanner");
  runBanner_->setObjectName("runBanner");
  warningBanner_->setObjectName("warningBanner");

  auto* center = new QWidget;
  auto* column = new QVBoxLayout(center);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  column->addWidget(inputBanner_);
  column->addWidget(runBanner_);
  column->addWidget(viewport_, 1);
  column->addWidget(new ScrubBar(*worker_));
  column->addWidget(warningBanner_);
  lab_ = new LabSwitch(*this, center, *worker_, *fileMenu_);
  setCentralWidget(lab_);
}

void MainWindow::createDocks() {
  const auto dock = [this](const char* name, const QString& title, QWidget* content,
                           Qt::DockWidgetArea area) {
    auto* holder = new QDockWidget(title, this);
    holder->setObjectName(name);
    holder->setWidget(content);
    addDockWidget(area, holder);
  };
  setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
  dock("examplesDock", tr("Examples"), gallery_, Qt::LeftDockWidgetArea);
  dock("parametersDock", tr("Parameters"), form_, Qt::RightDockWidgetArea);
  dock("timingsDock", tr("Timings"), timingPlot_, Qt::BottomDockWidgetArea);
  dock("resultsDock", tr("Results"), resultPlot_, Qt::BottomDockWidgetArea);
  dock("rooflineDock", tr("Roofline"), &analysis_->plot(), Qt::BottomDockWidgetArea);
  dock("findingsDock", tr("Findings"), &analysis_->findingsPanel(), Qt::BottomDockWidgetArea);
  tuckAnalysisAway();
}

void MainWindow::tuckAnalysisAway() {
  for (const auto& [front, back] :
       {std::pair{"timingsDock", "rooflineDock"}, {"resultsDock", "findingsDock"}}) {
    tabifyDockWidget(findChild<QDockWidget*>(front), findChild<QDockWidget*>(back));
    findChild<QDockWidget*>(front)->raise();
  }
}

void MainWindow::fillGallery() {
  std::vector<Scene> scenes;
  for (const Example& example : examples()) {
    scenes.push_back(load_example(example.name));
  }
  for (const SimulationType* type : simulation_types()) {
    gallery_->addHeading(QString::fromStdString(type->label));
    for (const Scene& scene : scenes) {
      if (&scene.type() == type) {
        gallery_->addExample(scene.source.c_str(), scene.title.c_str(), scene.description.c_str());
      }
    }
  }
  connect(gallery_, &Gallery::picked, this, [this](const QString& name) {
    fileMenu_->open(name);
    gallery_->markOpen(QString::fromStdString(document_.draft().source));
  });
}

void MainWindow::createMenus(bool interop) {
  auto* exportMenu = new ExportMenu(document_, *worker_, *timingPlot_, *resultPlot_, this);
  exportMenu->addRoofline(analysis_->plot());
  auto* runMenu = new RunMenu(document_, *worker_, interop, this);
  auto* goMenu = new GoMenu(document_, *worker_, this);
  const auto announce = [this](const QString& path) {
    showDocument();
    statusBar()->showMessage(tr("Wrote %1").arg(path), noticeMilliseconds);
  };
  connect(fileMenu_, &FileMenu::aboutToSave, form_, &ParameterForm::commit);
  connect(fileMenu_, &FileMenu::saved, this, announce);
  connect(exportMenu, &ExportMenu::exported, this, announce);
  connect(fileMenu_, &FileMenu::failed, this, &MainWindow::showError);
  connect(exportMenu, &ExportMenu::failed, this, &MainWindow::showError);
  connect(runMenu, &RunMenu::failed, this, &MainWindow::showError);
  connect(goMenu, &GoMenu::failed, this, &MainWindow::showError);
  connect(goMenu, &GoMenu::sceneChosen, this, [this](const Scene& scene) {
    if (fileMenu_->mayDiscard()) {
      document_.replace(scene);
    }
  });
  connect(viewport_, &Viewport::hovered, goMenu, &GoMenu::setCursorPoint);
  fileMenu_->addSeparator();
  fileMenu_->addAction(tr("&Quit"), tr("Ctrl+Q"), this, &QWidget::close);

  QAction* undo = document_.history().createUndoAction(this, tr("&Undo"));
  QAction* redo = document_.history().createRedoAction(this, tr("&Redo"));
  undo->setShortcuts(QKeySequence::Undo);
  redo->setShortcuts({tr("Ctrl+Shift+Z"), tr("Ctrl+Y")});
  undo->setIcon(glyphIcon(Glyph::undo));
  redo->setIcon(glyphIcon(Glyph::redo));

  menuBar()->addMenu(fileMenu_);
  QMenu* editMenu = menuBar()->addMenu(tr("E&dit"));
  editMenu->addActions({undo, redo});
  createViewMenu();
  menuBar()->addMenu(goMenu);
  menuBar()->addMenu(runMenu);
  menuBar()->addMenu(exportMenu);
  lab_->hideInLab(
      {editMenu->menuAction(), goMenu->menuAction(), runMenu->menuAction(), exportMenu->menuAction()});
  menuBar()
      ->addMenu(tr("&Help"))
      ->addAction(tr("&Controls and Version"), QKeySequence::HelpContents, this, [this] {
        QMessageBox::about(
            this, tr("About Warpglass"),
            tr("<h3>Warpglass %1</h3><p>GPU simulations that you can check and time.</p>"
               "<p><b>Drag</b>, or the arrow keys: pan a picture, or orbit a 3D scene.<br>"
               "<b>Shift-drag</b> or right-drag: pan a 3D scene.<br>"
               "<b>Click</b>: select an object of the ray tracer.<br>"
               "<b>Drag</b> a cloth to pull it, and <b>click</b> it to pin or free a vertex.<br>"
               "<b>Wheel</b>, or + and −: zoom.<br>"
               "<b>Shift-wheel</b>, or Page Up and Down: move a slice, or turn a fractal.</p>"
               "<p>Free software under the GNU GPL, version 3 or later.</p>")
                .arg(WARPGLASS_VERSION));
      });

  QToolBar* toolBar = addToolBar(tr("Toolbar"));
  toolBar->setObjectName("toolBar");
  toolBar->setMovable(false);
  toolBar->setIconSize({20, 20});
  toolBar->addActions(
      {fileMenu_->openAction(), fileMenu_->saveAction(), exportMenu->frameAction(), undo, redo});
  toolBar->addSeparator();
  runMenu->addTo(*toolBar);
  toolBar->addSeparator();
  lab_->addTo(*toolBar);
}

void MainWindow::createViewMenu() {
  QMenu* menu = menuBar()->addMenu(tr("&View"));
  menu->addActions(lab_->pageActions());
  menu->addSeparator();
  menu->addAction(tr("&Fit the Picture"), tr("Ctrl+0"), viewport_, &Viewport::resetView);
  QAction* match = menu->addAction(tr("&Match the Image Size to the Viewport"), tr("Ctrl+M"), this,
                                   [this] { document_.resizePicture(viewport_->sizeInDevicePixels()); });
  match->setObjectName("matchSize");
  const auto enableMatch = [this, match] {
    match->setEnabled(document_.draft().type().still_image != nullptr);
  };
  connect(&document_, &Document::changed, match, enableMatch);
  enableMatch();

  menu->addSeparator();
  for (const QDockWidget* dock : findChildren<QDockWidget*>()) {
    menu->addAction(dock->toggleViewAction());
  }
  menu->addAction(tr("&Reset the Layout"), this, [this] { restoreState(defaultLayout_); });
  lab_->hideInLab(menu->actions().mid(lab_->pageActions().size()));

  menu->addSeparator();
  QAction* light = menu->addAction(tr("&Light Theme"));
  light->setObjectName("lightTheme");
  light->setCheckable(true);
  light->setChecked(savedTheme() == Theme::light);
  connect(light, &QAction::toggled, this, [](bool checked) {
    QSettings().setValue("theme", checked ? "light" : "dark");
    applyTheme(savedTheme());
  });
}

void MainWindow::connectDocument() {
  connect(form_, &ParameterForm::edited, &document_, &Document::edit);
  connect(form_, &ParameterForm::editFinished, &document_, &Document::finishEdit);
  connect(form_, &ParameterForm::addRequested, &document_, &Document::addItem);
  connect(form_, &ParameterForm::removeRequested, &document_, &Document::removeItem);
  connect(viewport_, &Viewport::gestureFinished, &document_, &Document::finishEdit);
  connect(&document_, &Document::changed, this, &MainWindow::showDocument);
  connect(&document_, &Document::accepted, this, [this](bool restart) {
    worker_->send(command::Load{document_.lastGood(), document_.backend(), restart});
  });
  connect(&document_, &Document::replaced, this, [this] {
    lab_->showSimulation();
    viewport_->resetView();
    worker_->send(command::ChoosePlot{0});
    worker_->send(command::SetRunning{true});
  });
}

void MainWindow::connectWorker() {
  auto* statusLine = new StatusLine;
  setStatusBar(statusLine);

  Worker* worker = worker_.get();
  worker->sendOn<command::Inspect>(viewport_, &Viewport::hovered);
  worker->sendOn<command::Pick>(viewport_, &Viewport::clicked);
  worker->sendOn<command::Grab>(viewport_, &Viewport::grabbed);
  worker->sendOn<command::DragTo>(viewport_, &Viewport::draggedTo);
  worker->sendOn<command::Release>(viewport_, &Viewport::released);
  connect(worker, &Worker::statusChanged, viewport_,
          [this](const WorkerStatus& status) { viewport_->offerGrabs(status.draggable); });
  connect(worker, &Worker::grabAnswered, viewport_, &Viewport::answerGrab);
  connect(worker, &Worker::picked, this, [this, statusLine](const QString& item) {
    QDockWidget* dock = findChild<QDockWidget*>("parametersDock");
    dock->show();
    dock->raise();
    form_->select(item.toStdString());
    statusLine->showMessage(tr("Selected %1").arg(item), noticeMilliseconds);
  });
  worker->sendOn<command::ChoosePlot>(resultPlot_, &ResultPlot::chosen);
  connect(worker, &Worker::inspected, viewport_, &Viewport::setReading);
  connect(worker, &Worker::previewed, viewport_, &Viewport::setPreview);
  connect(worker, &Worker::plotted, resultPlot_, &ResultPlot::display);
  connect(worker, &Worker::runReplaced, timingPlot_, &TimingPlot::clear);
  connect(worker, &Worker::frameShown, viewport_, [this](const FrameTiming& timing) {
    timingPlot_->append(timing);
    viewport_->update();
  });
  connect(worker, &Worker::statusChanged, this, [this, statusLine](const WorkerStatus& status) {
    statusLine->display(status);
    runBanner_->setMessage(status.error);
    warningBanner_->setMessage(status.warnings.join('\n'));
  });
}

void MainWindow::restoreLayout() {
  const QSettings settings;
  if (!restoreGeometry(settings.value("geometry").toByteArray())) {
    // On a small screen only the window manager knows how much room its title bar leaves.
    constexpr QSize preferred(1600, 960);
    const QSize room = 0.94 * screen()->availableSize();
    resize(preferred.boundedTo(room));
    setWindowState(size() == preferred ? Qt::WindowNoState : Qt::WindowMaximized);
  }
  defaultLayout_ = saveState();
  if (restoreState(settings.value("layout").toByteArray()) && !settings.contains("layoutHasAnalysis")) {
    tuckAnalysisAway();  // Qt gives a dock that a layout does not know a column of its own
  }
}

void MainWindow::showDocument() {
  const std::vector<Diagnostic>& diagnostics = document_.diagnostics();
  form_->display(document_.draft(), diagnostics);
  gallery_->markOpen(QString::fromStdString(document_.draft().source));
  inputBanner_->setMessage(
      diagnostics.empty() ? ""
                          : tr("The last good scene stays in use. %1").arg(InputError(diagnostics).what()));
  setWindowTitle(document_.displayName().replace("[*]", "[*][*]") + "[*]");
  setWindowModified(document_.isModified());
}

void MainWindow::openKernel(const QString& fileOrExample) {
  lab_->openKernel(fileOrExample);
}

void MainWindow::openProgram(const QString& path) {
  lab_->openProgram(path);
}

void MainWindow::showError(const QString& message) {
  lab_->showSimulation();
  inputBanner_->setMessage(message);
  inputBanner_->show();  // even if the same message was dismissed
}

bool MainWindow::event(QEvent* event) {
  // Space runs and pauses, unless the focus is on a control that uses Space.
  if (event->type() == QEvent::ShortcutOverride && static_cast<QKeyEvent*>(event)->key() == Qt::Key_Space) {
    const QWidget* focus = focusWidget();
    event->setAccepted(focus != nullptr &&
                       (focus->inherits("QAbstractButton") || focus->inherits("QComboBox")));
    return true;
  }
  return QMainWindow::event(event);
}

void MainWindow::closeEvent(QCloseEvent* event) {
  event->setAccepted(lab_->mayDiscard() && fileMenu_->mayDiscard());
  QSettings settings;
  settings.setValue("geometry", saveGeometry());
  settings.setValue("layout", lab_->simulationLayout());
  settings.setValue("layoutHasAnalysis", true);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!droppedFile(*event->mimeData()).isEmpty()) {
    event->setDropAction(Qt::CopyAction);  // a move would have the file manager delete the file
    event->accept();
  }
}

void MainWindow::dropEvent(QDropEvent* event) {
  event->setDropAction(Qt::CopyAction);
  event->accept();
  // Defer it, so that a question about unsaved changes does not block the drag's source.
  QMetaObject::invokeMethod(
      this, [this, path = droppedFile(*event->mimeData())] { fileMenu_->open(path); }, Qt::QueuedConnection);
}

}  // namespace warpglass
