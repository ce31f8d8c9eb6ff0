#pragma once

#include <QMenu>

#include "app/export/export_dialog.hpp"

class QProgressDialog;

namespace warpglass {

class Document;
class PlotPanel;
class ResultPlot;
class RooflinePlot;
class TimingPlot;
class Worker;

/// Every export: its menu item, its dialog, and its progress.
class ExportMenu : public QMenu {
  Q_OBJECT

 public:
  ExportMenu(const Document& document, Worker& worker, TimingPlot& timings, ResultPlot& results,
             QWidget* window);

  QAction* frameAction() const { return frameAction_; }

  /// Adds the roofline's export. The plot must already be in its dock.
  void addRoofline(RooflinePlot& roofline);

  /// Adds the export of figures. `openDialog` is called once the run on show has been kept, if `isLive` says
  /// that it is still the worker's.
  void addFigure(const std::function<bool()>& isLive, const std::function<void()>& openDialog);

 signals:
  void exported(const QString& path);
  void failed(const QString& message);

 private:
  using Export = std::function<void(const ExportOptions&)>;

  QAction* addExport(const QString& text, const char* name, const ExportDialog::Kind& kind,
                     const Export& perform);
  void ask(const QString& suffix, const ExportDialog::Kind& kind, const Export& perform);
  Export onWorker(ExportJob job);
  Export ofPlot(PlotPanel& panel, const std::function<std::string()>& csv);

  void write(const ExportOptions& options, const std::string& bytes);

  const Document& document_;
  Worker& worker_;
  QAction* frameAction_;
  QProgressDialog* progress_ = nullptr;
  QString pendingPath_;
  QSize frameSize_;
};

}  // namespace warpglass
