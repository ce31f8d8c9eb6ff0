#pragma once

#include <QMenu>

namespace warpglass {

class Document;
class SceneWatcher;

/// Opening and saving scenes, and the list of recent ones.
class FileMenu : public QMenu {
  Q_OBJECT

 public:
  FileMenu(Document& document, QWidget* window);

  QAction* newAction() const { return newAction_; }
  QAction* openAction() const { return openAction_; }
  QAction* saveAction() const { return saveAction_; }

  /// Opens a file, a results folder or an example. A bad one is reported, and leaves the document as it is.
  void open(const QString& source);

  void allowSaving(bool allowed);

  /// Offers to save unsaved work. Returns false if the user would rather keep it open.
  bool mayDiscard();

 signals:
  /// Emitted so that the form can apply what is being typed.
  void aboutToSave();
  void failed(const QString& message);
  void kernelChosen(const QString& path);
  void programChosen(const QString& path);
  void resultsChosen(const QString& path);
  void sweepChosen(const QString& path);
  void measurementChosen(const QString& path);
  void saved(const QString& path);

 private:
  void chooseTemplate();
  void chooseAndOpen();
  void chooseResults();
  void chooseMeasurement();
  /// Passes on a file that is not a scene. Returns false for any other.
  bool passOn(const QString& path);
  bool save(bool askWhere);
  void remember(const QString& path);
  void listRecentFiles();

  Document& document_;
  SceneWatcher* watcher_;
  QAction* newAction_;
  QAction* openAction_;
  QMenu* recentMenu_;
  QAction* saveAction_;
  QAction* saveAsAction_;
};

}  // namespace warpglass
