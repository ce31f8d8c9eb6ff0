#include "app/runs/key_figure_table.hpp"

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <ranges>

#include "compute/io/data/csv.hpp"

namespace warpglass {

KeyFigureTable::KeyFigureTable(QWidget* parent) : QTableWidget(parent) {
  setAccessibleName(tr("Key figures"));
  setEditTriggers(NoEditTriggers);
  setTabKeyNavigation(false);
  setFrameShape(QFrame::NoFrame);
  setHorizontalScrollMode(ScrollPerPixel);
  horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
  verticalHeader()->setMinimumSectionSize(1);
  verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 5);
  setContextMenuPolicy(Qt::ActionsContextMenu);
  addAction(tr("&Copy the Table"), QKeySequence::Copy, this, [this] {
    QApplication::clipboard()->setText(plainText());
  })->setShortcutContext(Qt::WidgetShortcut);
}

void KeyFigureTable::display(const std::vector<CurveSource>& sources) {
  setRowCount(0);
  setColumnCount(0);
  QStringList names;
  for (const CurveSource& source : std::views::reverse(sources)) {
    const std::vector<KeyFigure> figures = source.run ? source.run->key_figures() : std::vector<KeyFigure>();
    if (figures.empty()) {
      continue;
    }
    const int column = columnCount();
    insertColumn(column);
    setHorizontalHeaderItem(column, new QTableWidgetItem(QString::fromStdString(source.label)));
    for (const KeyFigure& figure : figures) {
      const QString name = QString::fromStdString(figure.name);
      if (!names.contains(name)) {
        names.append(name);
        insertRow(rowCount());
      }
      setItem(static_cast<int>(names.indexOf(name)), column,
              new QTableWidgetItem(QString::fromStdString(figure.text)));
    }
  }
  setVerticalHeaderLabels(names);
}

QString KeyFigureTable::plainText() const {
  const auto heading = [](const QTableWidgetItem* item) {
    return QString::fromStdString(csv_field(item->text().toStdString()));
  };
  QString text;
  for (int row = -1; row < rowCount(); ++row) {
    text += row < 0 ? "" : heading(verticalHeaderItem(row));
    for (int column = 0; column < columnCount(); ++column) {
      const QTableWidgetItem* cell = item(row, column);
      text +=
          '\t' + (row < 0 ? heading(horizontalHeaderItem(column)) : (cell != nullptr ? cell->text() : ""));
    }
    text += '\n';
  }
  return text;
}

}  // namespace warpglass
