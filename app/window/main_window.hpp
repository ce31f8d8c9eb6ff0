#pragma once

#include <QMainWindow>
#include <memory>

#include "app/document/document.hpp"
#include "app/worker/worker.hpp"
#include "widgets/viewport/frame_exchange.hpp"

namespace warpglass {

class Banner;
class FileMenu;
class Gallery;
class LabSwitch;
class LiveAnalysis;
class ParameterForm;
class ResultPlot;

class TimingPlot;
class Viewport;

/// Connects the document, the worker and the widgets. It keeps no state of its own.
class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  /// The scene must be valid.
  MainWindow(const Scene& scene, std::optional<Backend> backend, bool interop);
  ~MainWindow() override;

  Document& document() { return document_; }
  Worker& worker() { return *worker_; }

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
  void createDocks();
  void tuckAnalysisAway();
  void fillGallery();
  void createMenus(bool interop);
  void createViewMenu();
  void connectDocument();
  void connectWorker();
  void restoreLayout();
  void showDocument();
  void showError(const QString& message);

  FrameExchange frames_;
  Document document_;
  std::unique_ptr<Worker> worker_;

  Viewport* viewport_;
  Gallery* gallery_;
  ParameterForm* form_;
  TimingPlot* timingPlot_;
  ResultPlot* resultPlot_;
  LiveAnalysis* analysis_;
  LabSwitch* lab_ = nullptr;
  Banner* inputBanner_;
  Banner* runBanner_;
  Banner* warningBanner_;
  FileMenu* fileMenu_;
  QByteArray defaultLayout_;
};

}  // namespace warpglass
