#include "app/design/new_scene_dialog.hpp"

#include <QDialogButtonBox>
#include <QHeaderView>
#include <QPushButton>
#include <QTreeWidget>
#include <QVBoxLayout>

#include "compute/core/simulation.hpp"
#include "compute/io/scene/scene_file.hpp"

namespace warpglass {

NewSceneDialog::NewSceneDialog(QWidget* parent) : QDialog(parent), templates_(template_scenes()) {
  setWindowTitle(tr("New scene"));
  setAttribute(Qt::WA_DeleteOnClose);
  auto* tree = new QTreeWidget;
  tree->setAccessibleName(tr("Templates"));
  tree->setColumnCount(2);
  tree->setHeaderHidden(true);
  tree->setRootIsDecorated(false);
  tree->header()->setSectionResizeMode(0, QHeaderView::ResizeToContents);

  QFont bold = font();
  bold.setBold(true);
  QTreeWidgetItem* heading = nullptr;
  for (std::size_t index = 0; index < templates_.size(); ++index) {
    const Scene& scene = templates_[index];
    if (index == 0 || &scene.type() != &templates_[index - 1].type()) {
      heading = new QTreeWidgetItem(tree, {QString::fromStdString(scene.type().label)});
      heading->setFlags(Qt::ItemIsEnabled);
      heading->setFont(0, bold);
    }
    auto* row = new QTreeWidgetItem(
        heading, {QString::fromStdString(scene.title), QString::fromStdString(scene.description)});
    row->setData(0, Qt::UserRole, static_cast<int>(index));
    row->setForeground(1, palette().placeholderText());
  }
  tree->expandAll();
  tree->setItemsExpandable(false);

  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  QPushButton* create = buttons->addButton(tr("C&reate"), QDialogButtonBox::AcceptRole);
  create->setDefault(true);
  connect(tree, &QTreeWidget::currentItemChanged, this, [this, create](const QTreeWidgetItem* row) {
    create->setEnabled(row != nullptr && row->parent() != nullptr);
    chosen_ = create->isEnabled() ? row->data(0, Qt::UserRole).toInt() : 0;
  });
  connect(tree, &QTreeWidget::itemDoubleClicked, create, &QPushButton::click);
  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  tree->setCurrentItem(tree->topLevelItem(0)->child(0));

  auto* column = new QVBoxLayout(this);
  column->addWidget(tree);
  column->addWidget(buttons);
  resize(110 * fontMetrics().horizontalAdvance('0'), 23 * fontMetrics().height());
}

}  // namespace warpglass
