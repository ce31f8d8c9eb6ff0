#pragma once

#include <QLockFile>
#include <QObject>
#include <QThreadPool>
#include <QTimer>

namespace warpglass {

class Document;

/// Crash recovery: keeps a copy of the unsaved scene on disk, and offers those that a killed program left
/// behind.
class Recovery : public QObject {
  Q_OBJECT

 public:
  explicit Recovery(Document& document, QString folder = defaultFolder());

  /// Removes this program's copy, unless `keep` was called.
  ~Recovery() override;

  static QString defaultFolder();

  /// Asks about the newest copy whose program is gone, if there is one. It does not wait for the answer.
  void offer(QWidget* window);

  /// Keeps the copy, because the program is ending without having asked the user.
  void keep();

 private:
  void store();
  void restore(const QString& copy, QWidget* window);

  Document& document_;
  QString folder_;
  QString copy_;
  QLockFile lock_;  ///< Held while the copy's program runs.
  QTimer timer_;
  QThreadPool writer_;
  bool kept_ = false;
  bool warned_ = false;  ///< Used only by the writer thread.
};

}  // namespace warpglass
