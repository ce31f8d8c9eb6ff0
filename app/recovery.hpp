#pragma once

#include <QLockFile>
#include <QObject>
#include <QThreadPool>
#include <QTimer>

namespace warpglass {

class Document;

/// Keeps a copy of the unsaved scene on disk, and offers those that a killed program left behind.
class Recovery : public QObject {
  Q_OBJECT

 public:
  explicit Recovery(Document& document, QString folder = usualFolder());

  /// Removes this program's copy, unless `keep` was called.
  ~Recovery() override;

  static QString usualFolder();

  /// Asks about the newest copy whose program is gone, if there is one. It does not wait for the answer.
  void offer(QWidget* window);

  /// The program is ending without having asked the user.
  void keep();

 private:
  void store();
  void restore(const QString& copy, QWidget* window);

  Document& document_;
  QString folder_;
  QString copy_;
  QLockFile lock_;  ///< Says that the copy's program still runs.
  QTimer timer_;
  QThreadPool writer_;
  bool kept_ = false;
  bool warned_ = false;  ///< For the writer alone.
};

}  // namespace warpglass
