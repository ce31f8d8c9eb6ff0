#include "app/window/main_window.hpp"

#include <QDockWidget>
#include <QDropEvent>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QSettings>
#include <QToolBar>
#include <QVBoxLayout>

#include "app/design/edit_menu.hpp"
#include "app/design/geometry_editor.hpp"
#include "app/export/export_menu.hpp"
#include "app/lab/lab_switch.hpp"
#include "app/lab/live_analysis.hpp"
#include "app/runs/key_figure_table.hpp"
#include "app/runs/result_presenter.hpp"
#include "app/runs/run_commands.hpp"
#include "app/runs/run_list.hpp"
#include "app/runs/stored_page.hpp"
#include "app/window/file_menu.hpp"
#include "app/window/go_menu.hpp"
#include "app/window/run_menu.hpp"
#include "app/window/scrub_bar.hpp"
#include "app/window/status_line.hpp"
#include "app/window/view_tabs.hpp"
#include "compute/core/capabilities/navigation.hpp"
#include "compute/core/scene/variables.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "widgets/banner.hpp"
#include "widgets/figures/figure_style.hpp"
#include "widgets/forms/outliner.hpp"
#include "widgets/forms/parameter_form.hpp"
#include "widgets/forms/variables_form.hpp"
#include "widgets/gallery.hpp"
#include "widgets/geometry/geometry_view.hpp"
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

MainWindow::MainWindow(const Scene& scene, std::optional<Backend> backend, bool interop, Start start)
    : document_(scene, backend),
      worker_(std::make_unique<Worker>(frames_)),
      viewport_(
          new Viewport(frames_, [this](const Gesture& gesture) { return document_.navigate(gesture); })),
      gallery_(new Gallery),
      form_(new ParameterForm),
      timingPlot_(new TimingPlot),
      geometry_(new GeometryEditor(document_, form_->outliner(), *worker_, frames_, runs_)),
      storedPage_(new StoredPage),
      views_(new ViewTabs(geometry_, viewport_, storedPage_)),
      results_(new ResultPresenter(runs_, *worker_, *storedPage_, this)),
      runList_(new RunList(runs_)),
      analysis_(new LiveAnalysis(*worker_, *timingPlot_, this)),
      inputBanner_(new Banner(Banner::Severity::error)),
      runBanner_(new Banner(Banner::Severity::error)),
      warningBanner_(new Banner(Banner::Severity::warning)),
      fileMenu_(new FileMenu(document_, this)),
      runCommands_(new RunCommands(runs_, *runList_, document_, *worker_, *fileMenu_, this)),
      docks_(*this, {gallery_, runList_, form_, timingPlot_, &analysis_->plot(), &results_->table(),
                     &results_->plot(), &analysis_->findingsPanel()}) {
  applyTheme(savedTheme());
  setAcceptDrops(true);
  createCenter();
  fillGallery();
  connectDocument();
  connectWorker();
  connectRuns();
  createMenus(interop);
  docks_.restore();

  showDocument();
  worker_->send(command::Load{document_.namedScene(), backend, true, start});
  showNewScene(start);
  views_->focusPage();
}

MainWindow::~MainWindow() {
  // The widgets outlive the members, and a field that loses the focus still reports its edit.
  form_->disconnect();
  form_->variables().disconnect();
  viewport_->disconnect();
  delete runList_;
  delete viewport_;
  delete geometry_;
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
  column->addWidget(views_, 1);
  column->addWidget(new ScrubBar(*worker_));
  column->addWidget(warningBanner_);
  lab_ = new LabSwitch(*this, center, *worker_, *fileMenu_);
  setCentralWidget(lab_);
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
  auto* exportMenu = new ExportMenu(document_, *worker_, *timingPlot_, results_->plot(), this);
  exportMenu->addFigure([this] { return results_->isLive(); }, [this] { openFigureDialog(); });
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
  connect(runMenu, &RunMenu::aboutToRun, form_, &ParameterForm::commit);
  connect(runMenu, &RunMenu::resultsChosen, runCommands_, &RunCommands::openResults);
  connect(fileMenu_, &FileMenu::sweepChosen, runMenu, &RunMenu::openSweep);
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

  auto* editMenu = new EditMenu(document_, *form_, this);
  menuBar()->addMenu(fileMenu_);
  menuBar()->addMenu(editMenu);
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
               "<b>Click</b>: select an item of the geometry, or an object of the ray tracer.<br>"
               "<b>G</b>, <b>R</b>, <b>S</b> and <b>M</b> in the geometry: move, turn, size and measure.<br>"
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
      {fileMenu_->newAction(), fileMenu_->openAction(), fileMenu_->saveAction(), exportMenu->frameAction()});
  toolBar->addActions(editMenu->historyActions());
  toolBar->addSeparator();
  runMenu->addTo(*toolBar);
  toolBar->addSeparator();
  lab_->addTo(*toolBar);
}

void MainWindow::createViewMenu() {
  QMenu* menu = menuBar()->addMenu(tr("&View"));
  menu->addActions(lab_->pageActions());
  menu->addSeparator();
  const auto addPage = [&](const char* name, const QString& text, const QString& key, ViewTabs::Page page) {
    menu->addAction(text, key, this,
                    [this, page] {
                      views_->showPage(page);
                      views_->focusPage();
                    })
        ->setObjectName(name);
  };
  addPage("page.geometry", tr("&Geometry"), tr("Ctrl+1"), ViewTabs::Page::geometry);
  addPage("page.picture", tr("Pi&cture"), tr("Ctrl+2"), ViewTabs::Page::picture);
  addPage("page.results", tr("Re&sults"), tr("Ctrl+3"), ViewTabs::Page::results);
  menu->addAction(tr("&Fit"), tr("Ctrl+0"), this,
                  [this] {
                    if (views_->page() == ViewTabs::Page::geometry) {
                      geometry_->view().fit();
                    } else {
                      viewport_->resetView();
                      document_.fitView();
                    }
                  })
      ->setObjectName("fit");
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
  menu->addAction(tr("&Reset the Layout"), this, [this] { docks_.reset(); })->setObjectName("resetLayout");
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
  connect(viewport_, &Viewport::gestureFinished, &document_, &Document::finishEdit);
  connect(&document_, &Document::changed, this, &MainWindow::showDocument);
  connect(&document_, &Document::refused, this, &MainWindow::showError);
  connect(&document_, &Document::accepted, this, [this](bool restart, Start start) {
    worker_->send(command::Load{document_.namedScene(), document_.backend(), restart, start});
  });
  connect(&document_, &Document::replaced, this, &MainWindow::showNewScene);
}

void MainWindow::showNewScene(Start start) {
  const Scene& scene = document_.draft();
  lab_->showSimulation();
  viewport_->resetView();
  results_->reset();
  timingPlot_->setColors(StageColors(QString::fromStdString(scene.type().name)));
  views_->showScene(scene, start == Start::never);
  sceneRevision_ = worker_->revision();
  if (start == Start::now) {
    worker_->send(command::SetRunning{true});
  } else {
    docks_.raise("runsDock");
    docks_.raise("keyFiguresDock");
  }
  if (!scene.variables().all().empty()) {
    form_->outliner().select(variables_key);
  }
}

void MainWindow::connectRuns() {
  connect(results_, &ResultPresenter::failed, this, &MainWindow::showError);
  connect(runCommands_, &RunCommands::failed, this, &MainWindow::showError);
  connect(&runs_, &RunLibrary::changed, views_,
          [this] { views_->setHasResults(runs_.subject() != nullptr); });
  connect(runList_, &RunList::shown, this, [this] {
    lab_->showSimulation();
    views_->showPage(ViewTabs::Page::results);
    docks_.raise("runsDock");
    docks_.raise("resultsDock");
  });
  connect(runCommands_, &RunCommands::measurementOpened, this, [this](const Measurement& measurement) {
    docks_.raise("runsDock");
    docks_.raise("resultsDock");
    if (measurement.curves_for(results_->plot().data()).empty()) {
      showError(
          tr("%1 has nothing in the units of the plot on show. It will be laid over any plot that it suits.")
              .arg(measurement.path().c_str()));
    }
  });
}

void MainWindow::openFigureDialog() {
  try {
    const std::vector<FigureSubject> subjects = results_->figureSubjects();
    if (subjects.empty()) {
      throw RunError("There is nothing to draw yet. Run the scene, or choose a kept run.");
    }
    std::vector<std::string> settings = storedPage_->figureSettings();
    settings.push_back("lines.marker=" + figureMarkerName(results_->plot().marker()));
    const QString title =
        views_->page() == ViewTabs::Page::results ? storedPage_->fieldTitle() : results_->plot().title();
    (new FigureDialog(subjects, title, settings,
                      std::filesystem::path(document_.namedScene().source).stem().string() + "-figure", this))
        ->open();
  } catch (const std::runtime_error& error) {
    showError(error.what());
  }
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
    form_->outliner().select(item.toStdString());
    statusLine->showMessage(tr("Selected %1").arg(form_->outliner().selectionLabel()), noticeMilliseconds);
  });
  connect(worker, &Worker::sceneEdited, &document_,
          [this](const std::shared_ptr<const Scene>& before, const std::shared_ptr<const Scene>& after) {
            document_.takeEdit(*before, *after);
          });
  connect(worker, &Worker::inspected, viewport_, &Viewport::setReading);
  connect(geometry_, &GeometryEditor::errorMarked, this,
          [this] { views_->showPage(ViewTabs::Page::geometry); });
  connect(worker, &Worker::previewed, viewport_, &Viewport::setPreview);
  connect(worker, &Worker::runReplaced, timingPlot_, &TimingPlot::clear);
  connect(worker, &Worker::frameShown, viewport_, [this](const FrameTiming& timing) {
    timingPlot_->append(timing);
    viewport_->update();
  });
  connect(worker, &Worker::statusChanged, this, [this, statusLine](const WorkerStatus& status) {
    statusLine->display(status);
    if (status.revision >= sceneRevision_) {
      views_->setEditing(status.editing, status.spatial);
    }
    runBanner_->setMessage(status.error);
    warningBanner_->setMessage(status.warnings.join('\n'));
  });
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

void MainWindow::open(const QString& source) {
  fileMenu_->open(source);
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
  docks_.save(lab_->simulationLayout());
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
