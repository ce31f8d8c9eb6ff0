#pragma once

#include <QSplitter>
#include <vector>

class QFileSystemWatcher;
class QListWidget;
class QTabWidget;
class QTimer;

namespace warpglass {

class CodeEditor;

/// An editor of a kernel's file and its sources, a tab each, with their diagnostics. It runs nothing.
class KernelEditor : public QSplitter {
  Q_OBJECT

 public:
  explicit KernelEditor(QWidget* parent = nullptr);

  /// Throws InputError if the file cannot be read. One with mistakes opens, and they are shown.
  void open(const QString& path);
  QString path() const { return files_.empty() ? QString() : files_.front().path; }

  /// Writes each file that has been edited. Throws RunError.
  /// Returns false if the user would rather keep what another program wrote.
  bool save();

  /// Offers to save edits. Returns false if the user would rather keep them open.
  bool mayDiscard();

  /// Shows diagnostics, one a line. Those that start with "FILE:LINE:" are marked, and the first is brought
  /// into view.
  void showDiagnostics(const QString& diagnostics);

 signals:
  /// Emitted when another program has saved one of the files.
  void changedOnDisk();

 private:
  struct File {
    QString path;
    std::string onDisk;
    CodeEditor* editor;
  };

  void addFile(const QString& path);
  bool mayOverwrite(const File& file);
  void followSources();
  void reloadChanged();
  bool isModified() const;

  /// The tab and the line that a problem names, or -1 and 0.
  std::pair<int, int> locate(const QString& diagnostic) const;
  void reveal(const QString& diagnostic);

  std::vector<File> files_;
  QTabWidget* tabs_;
  QListWidget* diagnostics_;
  QFileSystemWatcher* watcher_;
  QTimer* settle_;
};

}  // namespace warpglass
