#pragma once

#include <QSplitter>
#include <vector>

class QFileSystemWatcher;
class QListWidget;
class QTabWidget;
class QTimer;

namespace warpglass {

class CodeEditor;

/// A kernel's file and its sources, a tab each, with the problems found in them. It runs nothing.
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

  /// One a line. Those that start with "FILE:LINE:" are marked, and the first is brought into view.
  void showProblems(const QString& problems);

 signals:
  /// Another program has saved one of the files.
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
  std::pair<int, int> locate(const QString& problem) const;
  void reveal(const QString& problem);

  std::vector<File> files_;
  QTabWidget* tabs_;
  QListWidget* problems_;
  QFileSystemWatcher* watcher_;
  QTimer* settle_;
};

}  // namespace warpglass
