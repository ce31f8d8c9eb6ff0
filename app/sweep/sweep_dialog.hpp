#pragma once

#include <QDialog>
#include <array>

#include "app/sweep/sweep_curves.hpp"
#include "app/sweep/sweep_table.hpp"

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QProgressBar;
class QTableView;

namespace warpglass {

class Document;
class ResultPlot;
class Worker;

/// `warpglass sweep` for the scene displayed. The sweep is a job of the worker.
class SweepDialog : public QDialog {
  Q_OBJECT

 public:
  SweepDialog(const Document& document, Worker& worker, QWidget* window);

  /// Offers the current scene's parameters, and comes to the front.
  void present();
  /// Shows a sweep from its folder, and runs nothing. Throws InputError.
  void showStored(const std::filesystem::path& path);
  bool isSweeping() const { return sweeping_; }

  /// Closing it stops the sweep.
  void reject() override;

 signals:
  /// The user has asked for a row's results.
  void runChosen(const QString& folder);

 private:
  struct AxisRow {
    QComboBox* key = nullptr;
    QLineEdit* values = nullptr;
  };

  QWidget* createSettings();
  void addFolderRow(QFormLayout& form);
  QLayout* createButtons();
  void start();
  void finish(bool completed, const QString& error);
  void setSweeping(bool sweeping);
  void showOutcome(std::shared_ptr<const sweep::Outcome> outcome);
  void showMetric(int index);
  void showCurves();
  void exportPlot();
  void exportCurves();

  const Document& document_;
  Worker& worker_;
  std::array<AxisRow, 3> axes_;
  QLineEdit* folder_;
  QCheckBox* fresh_;
  QWidget* settings_;
  QPushButton* startButton_;
  QPushButton* exportButton_;
  QPushButton* figureButton_;
  QProgressBar* progress_;
  QLabel* message_;
  SweepTable* table_;
  QTableView* view_;
  ResultPlot* plot_;
  ResultPlot* curvesPlot_;
  QLabel* convergence_;
  std::filesystem::path shownFolder_;
  SweepCurves curves_;
  std::vector<CurveSource> sources_;
  int chosenCurves_ = 0;
  QString chosenMetric_;
  QString suggestedFolder_;
  bool sweeping_ = false;
};

}  // namespace warpglass
