#include "app/sweep/sweep_table.hpp"

#include <cmath>

#include "widgets/plain_text.hpp"

namespace warpglass {

void SweepTable::display(std::shared_ptr<const sweep::Outcome> outcome) {
  constexpr std::size_t tellingResults = 6;
  beginResetModel();
  outcome_ = std::move(outcome);
  metrics_.clear();
  for (const std::string& name : outcome_->notable_names(tellingResults)) {
    metrics_.append(QString::fromStdString(name));
  }
  for (const Column& column : outcome_->columns()) {
    metrics_.append(QString::fromStdString(column.name));
  }
  metrics_.removeDuplicates();
  endResetModel();
}

int SweepTable::firstMetricColumn() const {
  return outcome_ ? static_cast<int>(outcome_->plan().axes().size()) + 1 : 0;
}

int SweepTable::rowCount(const QModelIndex& parent) const {
  return outcome_ && !parent.isValid() ? static_cast<int>(outcome_->rows().size()) : 0;
}

int SweepTable::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : firstMetricColumn() + static_cast<int>(metrics_.size());
}

QString SweepTable::cell(int run, int column) const {
  if (column >= firstMetricColumn()) {
    const double value = outcome_->column(metrics_[column - firstMetricColumn()].toStdString()).values[run];
    return std::isnan(value) ? QString() : QString::number(value, 'g', 7);
  }
  if (column < firstMetricColumn() - 1) {
    return QString::fromStdString(outcome_->plan().value(column, run));
  }
  const sweep::Outcome::Row& row = outcome_->rows()[run];
  if (!row.error.empty()) {
    return tr("failed: %1").arg(row.error.c_str());
  }
  QString state = row.finished ? tr("done") : QString();
  for (const std::string& warning : row.warnings) {
    state += tr("; warning: %1").arg(warning.c_str());
  }
  return state;
}

QVariant SweepTable::data(const QModelIndex& index, int role) const {
  if (role == Qt::DisplayRole) {
    return cell(index.row(), index.column());
  }
  const bool isState = index.column() == firstMetricColumn() - 1;
  if (role == Qt::TextAlignmentRole) {
    return static_cast<int>(Qt::AlignVCenter | (isState ? Qt::AlignLeft : Qt::AlignRight));
  }
  return role == Qt::ToolTipRole && isState ? plainToolTip(cell(index.row(), index.column())) : QVariant();
}

QVariant SweepTable::headerData(int section, Qt::Orientation orientation, int role) const {
  if (role != Qt::DisplayRole || orientation == Qt::Vertical || section < 0 || section >= columnCount({})) {
    return QAbstractTableModel::headerData(section, orientation, role);
  }
  if (section >= firstMetricColumn()) {
    return metrics_[section - firstMetricColumn()];
  }
  return section == firstMetricColumn() - 1 ? tr("State")
                                            : QString::fromStdString(outcome_->plan().axes()[section].key);
}

}  // namespace warpglass
