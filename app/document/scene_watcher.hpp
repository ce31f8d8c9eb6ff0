#pragma once

#include <QObject>

#include "compute/core/files/input_files.hpp"

class QWidget;

namespace warpglass {

class Document;

/// Follows the document's file when another program changes it, and asks if the window has edits too.
class SceneWatcher : public QObject {
  Q_OBJECT

 public:
  SceneWatcher(Document& document, QWidget* window);

  /// Brings the document up to date with its file. Returns false if the file cannot be read, or the user
  /// would rather decide later.
  bool reconcile();

 signals:
  /// Emitted so that the form can apply what is being typed.
  void aboutToReload();
  void failed(const QString& message);

 private:
  void poll();

  Document& document_;
  QWidget* window_;
  FileStamp seen_;
  FileStamp handled_;
};

}  // namespace warpglass
