#pragma once

#include <QAbstractTableModel>
#include <memory>

#include "compute/sweep/outcome.hpp"

namespace warpglass {

/// A row for each run: its values, its status, and then its metrics, the most notable first.
class SweepTable : public QAbstractTableModel {
  Q_OBJECT

 public:
  using QAbstractTableModel::QAbstractTableModel;

  void display(std::shared_ptr<const sweep::Outcome> outcome);

  /// Null before the first sweep.
  const sweep::Outcome* outcome() const { return outcome_.get(); }
  const QStringList& metrics() const { return metrics_; }
  int firstMetricColumn() const;

  int rowCount(const QModelIndex& parent) const override;
  int columnCount(const QModelIndex& parent) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  QString cell(int run, int column) const;

  std::shared_ptr<const sweep::Outcome> outcome_;
  QStringList metrics_;
};

}  // namespace warpglass
