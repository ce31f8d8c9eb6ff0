#pragma once

#include <QListWidget>

namespace warpglass {

/// The examples, with thumbnails, under a heading for each simulation.
class Gallery : public QListWidget {
  Q_OBJECT

 public:
  explicit Gallery(QWidget* parent = nullptr);

  void addHeading(const QString& text);
  void addExample(const QString& name, const QString& title, const QString& description);

  /// Highlights an example, or none if the name is not one.
  void markOpen(const QString& name);
  QListWidgetItem* itemOf(const QString& name) const;

  QSize sizeHint() const override;

 signals:
  void picked(const QString& name);

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void pick(const QListWidgetItem* item);
};

}  // namespace warpglass
