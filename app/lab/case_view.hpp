#pragma once

#include <QWidget>

#include "compute/lab/report/report.hpp"

class QComboBox;
class QLabel;
class QSplitter;
class QTabWidget;
class QTextBrowser;

namespace warpglass {

class ChartView;

/// Shows one case: a comparison's bars and the picture above, and below them the findings beside the source
/// and the charts.
class CaseView : public QWidget {
  Q_OBJECT

 public:
  explicit CaseView(QWidget* parent = nullptr);

  /// A case with no variants shows its question alone. Only the report's limits are read.
  void display(lab::Case shown, const lab::Report& report);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  QWidget* createSourcePage();
  void showComparison();
  void showVariant();
  void showDiff();
  void showCharts();
  const lab::VariantResult& current() const;

  lab::Case case_;
  lab::Report limits_;
  std::vector<const lab::VariantResult*> variants_;

  QLabel* question_;
  QLabel* hint_;
  QWidget* results_;
  QComboBox* comparison_;
  ChartView* bars_;
  QLabel* thumbnail_;
  QSplitter* below_;
  QTextBrowser* findings_;
  QTabWidget* pages_;
  QComboBox* against_;
  QTextBrowser* diff_;
};

}  // namespace warpglass
