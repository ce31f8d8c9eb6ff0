#pragma once

#include <QTableWidget>

#include "app/runs/comparison.hpp"

namespace warpglass {

/// The numbers that people quote, with a column for each run. Ctrl+C copies the table.
class KeyFigureTable : public QTableWidget {
  Q_OBJECT

 public:
  explicit KeyFigureTable(QWidget* parent = nullptr);

  /// The last run comes first. Throws InputError.
  void display(const std::vector<CurveSource>& sources);

  /// The table with tabs between its cells.
  QString plainText() const;
};

}  // namespace warpglass
