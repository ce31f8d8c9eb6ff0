#include "widgets/gallery.hpp"

#include <QKeyEvent>

#include "widgets/plain_text.hpp"

namespace warpglass {
namespace {

constexpr QSize thumbnailSize(80, 50);

}  // namespace

Gallery::Gallery(QWidget* parent) : QListWidget(parent) {
  setAccessibleName(tr("Examples"));
  setIconSize(thumbnailSize);
  setSpacing(2);
  setWordWrap(true);
  setFrameShape(QFrame::NoFrame);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setVerticalScrollMode(ScrollPerPixel);
  connect(this, &QListWidget::itemClicked, this, &Gallery::pick);
}

void Gallery::addHeading(const QString& text) {
  auto* item = new QListWidgetItem(text, this);
  QFont bold = font();
  bold.setBold(true);
  item->setFont(bold);
  item->setFlags(Qt::ItemIsEnabled);
  item->setTextAlignment(Qt::AlignBottom | Qt::AlignLeft);
  item->setSizeHint({0, fontMetrics().height() * 3 / 2});
}

void Gallery::addExample(const QString& name, const QString& title, const QString& description) {
  const QPixmap thumbnail(":/thumbnails/" + name + ".png");
  QIcon icon(thumbnail);
  icon.addPixmap(thumbnail, QIcon::Selected);  // or the selection would tint it
  auto* item = new QListWidgetItem(icon, title, this);
  item->setData(Qt::UserRole, name);
  item->setToolTip(plainToolTip(description));
}

QListWidgetItem* Gallery::itemOf(const QString& name) const {
  for (int row = 0; row < count() && !name.isEmpty(); ++row) {
    if (item(row)->data(Qt::UserRole) == name) {
      return item(row);
    }
  }
  return nullptr;
}

void Gallery::markOpen(const QString& name) {
  clearSelection();
  setCurrentItem(itemOf(name));
}

QSize Gallery::sizeHint() const {
  return {thumbnailSize.width() + 20 * fontMetrics().averageCharWidth(), 400};
}

void Gallery::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
    pick(currentItem());
  } else {
    QListWidget::keyPressEvent(event);
  }
}

void Gallery::pick(const QListWidgetItem* item) {
  if (item != nullptr && item->data(Qt::UserRole).isValid()) {
    emit picked(item->data(Qt::UserRole).toString());
  }
}

}  // namespace warpglass
