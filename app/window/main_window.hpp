#pragma once

#include <QMainWindow>
#include <memory>

#include "app/document/document.hpp"
#include "app/runs/run_library.hpp"
#include "app/window/docks.hpp"
#include "app/worker/worker.hpp"
#include "widgets/viewport/frame_exchange.hpp"

namespace warpglass {

class Banner;
class FileMenu;
class Gallery;
class GeometryEditor;
class LabSwitch;
class LiveAnalysis;
class ParameterForm;
class ResultPresenter;
class RunCommands;
class RunList;
class StoredPage;

class TimingPlot;
class ViewTabs;
class Viewport;

/// Connects the document, the worker and the widgets.
class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  /// The scene must be valid.
  MainWindow(const Scene& scene, std::optional<Backend> backend, bool interop, Start start = Start::now);
  ~MainWindow() override;

  Document& document() { return document_; }
  Worker& worker() { return *worker_; }
  RunLibrary& runs() { return runs_; }

  /// Opens a file, a results folder or an example, as File ▸ Open does.
  void open(const QString& source);
  /// Shows the lab, with a kernel's file or example in its editor.
  void openKernel(const QString& fileOrExample);

  /// Shows the profiler, with a program ready to run or a saved profile.
  void openProgram(const QString& path);

 protected:
  bool event(QEvent* event) override;
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void createCenter();
  void fillGallery();
  void createMenus(bool interop);
  void createViewMenu();
  void connectDocument();
  void connectWorker();
  void connectRuns();
  void showNewScene(Start start);
  void openFigureDialog();
  void showDocument();
  void showError(const QString& message);

  FrameExchange frames_;
  Document document_;
  RunLibrary runs_;
  std::unique_ptr<Worker> worker_;

  Viewport* viewport_;
  Gallery* gallery_;
  ParameterForm* form_;
  TimingPlot* timingPlot_;
  GeometryEditor* geometry_;
  StoredPage* storedPage_;
  ViewTabs* views_;
  ResultPresenter* results_;
  RunList* runList_;
  LiveAnalysis* analysis_;
  LabSwitch* lab_ = nullptr;
  Banner* inputBanner_;
  Banner* runBanner_;
  Banner* warningBanner_;
  FileMenu* fileMenu_;
  RunCommands* runCommands_;
  Docks docks_;
  int sceneRevision_ = 0;  ///< An earlier status of the worker's is about another scene.
};

}  // namespace warpglass
