#pragma once

#include <QStringList>

#include "app/export/figure_dialog.hpp"
#include "app/runs/run_library.hpp"

namespace warpglass {

class KeyFigureTable;
class ResultPlot;
class StoredPage;
class Worker;

/// Fills the result plot, the key figures and the stored fields: from the running simulation or a stored run,
/// with the overlaid ones.
class ResultPresenter : public QObject {
  Q_OBJECT

 public:
  ResultPresenter(RunLibrary& library, Worker& worker, StoredPage& page, QObject* parent);

  ResultPlot& plot() const { return *plot_; }
  KeyFigureTable& table() const { return *table_; }

  /// Goes back to the first plot, as for a new scene.
  void reset();

  /// Whether the plot is the running simulation's.
  bool isLive() const { return !isEditing_ && library_.chosen().empty(); }

  /// All that a figure can be made of, the plot on show first. Throws InputError.
  std::vector<FigureSubject> figureSubjects() const;

 signals:
  void failed(const QString& message);

 private:
  void showPlot();
  void showStored();

  RunLibrary& library_;
  Worker& worker_;
  StoredPage& page_;
  ResultPlot* plot_;
  KeyFigureTable* table_;

  bool isEditing_ = false;
  int chosen_ = 0;
  QStringList liveTitles_;
  int liveIndex_ = 0;
  Plot livePlot_;
};

}  // namespace warpglass
