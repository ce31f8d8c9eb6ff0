#include "app/lab/kernel_editor.hpp"

#include <QFileInfo>
#include <QFileSystemWatcher>
#include <QListWidget>
#include <QMessageBox>
#include <QTabWidget>
#include <QTimer>

#include "app/window/ask_to_save.hpp"
#include "compute/core/files/atomic_file.hpp"
#include "compute/io/text_file.hpp"
#include "compute/lab/kernel/kernel_file.hpp"
#include "widgets/forms/code_editor.hpp"

namespace warpglass {
namespace {

/// An editor that saves by renaming takes the file away for a moment.
constexpr int settleMilliseconds = 200;

std::string read(const QString& path) {
  return read_text_file(path.toStdString(), "a file to edit", lab::largest_source_bytes);
}

bool isUtf8(const std::string& bytes) {
  return QString::fromStdString(bytes).toStdString() == bytes;
}

QString decoded(const std::string& bytes) {
  return (isUtf8(bytes) ? QString::fromStdString(bytes)
                        : QString::fromLatin1(QByteArray::fromStdString(bytes)))
      .replace("\r\n", "\n");
}

/// The editor's text with the file's original line ends and, if that can hold it, its single-byte encoding.
std::string encoded(const CodeEditor& editor, const std::string& original) {
  const QString text = editor.document()->toRawText().replace(
      QChar::ParagraphSeparator, original.find("\r\n") != std::string::npos ? "\r\n" : "\n");
  const bool staysLatin = !isUtf8(original) && QString::fromLatin1(text.toLatin1()) == text;
  return (staysLatin ? text.toLatin1() : text.toUtf8()).toStdString();
}

}  // namespace

KernelEditor::KernelEditor(QWidget* parent)
    : QSplitter(Qt::Vertical, parent),
      tabs_(new QTabWidget),
      diagnostics_(new QListWidget),
      watcher_(new QFileSystemWatcher(this)),
      settle_(new QTimer(this)) {
  tabs_->setObjectName("kernelFiles");
  tabs_->setDocumentMode(true);
  diagnostics_->setObjectName("problems");
  diagnostics_->setAccessibleName(tr("Problems"));
  diagnostics_->setWordWrap(true);
  addWidget(tabs_);
  addWidget(diagnostics_);
  setSizes({800, 200});
  diagnostics_->hide();

  const auto revealItem = [this](const QListWidgetItem* item) {
    reveal(item->data(Qt::UserRole).toString());
  };
  connect(diagnostics_, &QListWidget::itemClicked, this, revealItem);
  connect(diagnostics_, &QListWidget::itemActivated, this, revealItem);
  settle_->setSingleShot(true);
  settle_->setInterval(settleMilliseconds);
  connect(watcher_, &QFileSystemWatcher::fileChanged, settle_, qOverload<>(&QTimer::start));
  connect(settle_, &QTimer::timeout, this, &KernelEditor::reloadChanged);
}

void KernelEditor::open(const QString& path) {
  read(path);  // before anything is closed
  for (const File& file : std::exchange(files_, {})) {
    watcher_->removePath(file.path);
    delete file.editor;
  }
  addFile(path);
  followSources();
  if (diagnostics_->count() == 0) {
    tabs_->setCurrentIndex(1);
  }
}

void KernelEditor::addFile(const QString& path) {
  std::string bytes = read(path);
  auto* editor = new CodeEditor(files_.empty() && !lab::is_cuda_source(path.toStdString()) ? "#" : "//");
  editor->setPlainText(decoded(bytes));
  files_.push_back({path, std::move(bytes), editor});
  watcher_->addPath(path);

  const QString name = QFileInfo(path).fileName().replace('&', "&&");
  const int index = tabs_->addTab(editor, name);
  tabs_->setTabToolTip(index, "<p>" + path.toHtmlEscaped() + "</p>");
  connect(editor, &CodeEditor::modificationChanged, this,
          [this, index, name](bool modified) { tabs_->setTabText(index, name + (modified ? "*" : "")); });
}

void KernelEditor::followSources() {
  try {
    for (const std::string& source : lab::kernel_source_paths(path().toStdString())) {
      const QString wanted = QString::fromStdString(source);
      if (std::none_of(files_.begin(), files_.end(),
                       [&](const File& open) { return QFileInfo(open.path) == QFileInfo(wanted); })) {
        addFile(wanted);
      }
    }
    showDiagnostics({});
  } catch (const InputError& error) {
    showDiagnostics(error.what());
  }
}

void KernelEditor::reloadChanged() {
  bool changed = false;
  QStringList conflicts;
  for (File& file : files_) {
    watcher_->addPath(file.path);  // a file that was replaced is no longer watched
    try {
      std::string bytes = read(file.path);
      if (bytes == file.onDisk) {
        continue;
      }
      if (file.editor->document()->isModified()) {
        conflicts.append(
            tr("%1 changed on disk. Your edits are kept here, and saving will ask which to keep.")
                .arg(file.path));
        continue;
      }
      const int line = file.editor->textCursor().blockNumber() + 1;
      file.editor->setPlainText(decoded(bytes));
      file.editor->goToLine(line);
      file.onDisk = std::move(bytes);
      changed = true;
    } catch (const InputError& error) {
      file.editor->document()->setModified(true);  // this may be the only copy now
      conflicts.append(error.what());
    }
  }
  if (!conflicts.isEmpty()) {
    showDiagnostics(conflicts.join('\n'));
  } else if (changed) {
    followSources();
    emit changedOnDisk();
  }
}

bool KernelEditor::mayOverwrite(const File& file) {
  if (!QFileInfo::exists(file.path) || read(file.path) == file.onDisk) {
    return true;
  }
  QMessageBox question(QMessageBox::Warning, tr("Changed on disk"),
                       tr("Another program has changed %1. Replace its changes with yours?").arg(file.path),
                       QMessageBox::Yes | QMessageBox::Cancel, this);
  question.setTextFormat(Qt::PlainText);
  question.setDefaultButton(QMessageBox::Cancel);
  return question.exec() == QMessageBox::Yes;
}

bool KernelEditor::save() {
  for (File& file : files_) {
    if (file.editor->document()->isModified()) {
      if (!mayOverwrite(file)) {
        return false;
      }
      std::string bytes = encoded(*file.editor, file.onDisk);
      write_atomically(file.path.toStdString(), bytes);
      file.onDisk = std::move(bytes);
      file.editor->document()->setModified(false);
    }
  }
  followSources();
  return true;
}

bool KernelEditor::isModified() const {
  return std::any_of(files_.begin(), files_.end(),
                     [](const File& file) { return file.editor->document()->isModified(); });
}

bool KernelEditor::mayDiscard() {
  if (!isModified()) {
    return true;
  }
  const auto answer = askToSave(QFileInfo(path()).completeBaseName(), this);
  try {
    return answer == QMessageBox::Save ? save() : answer == QMessageBox::Discard;
  } catch (const std::runtime_error& error) {
    showDiagnostics(error.what());
    return false;
  }
}

std::pair<int, int> KernelEditor::locate(const QString& diagnostic) const {
  for (int index = 0; index < std::ssize(files_); ++index) {
    if (const QString start = files_[index].path + ":"; diagnostic.startsWith(start)) {
      return {index, diagnostic.mid(start.size()).section(':', 0, 0).toInt()};
    }
  }
  return {-1, 0};
}

void KernelEditor::reveal(const QString& diagnostic) {
  if (const auto [index, line] = locate(diagnostic); line > 0) {
    tabs_->setCurrentIndex(index);
    files_[index].editor->goToLine(line);
    files_[index].editor->setFocus();
  }
}

void KernelEditor::showDiagnostics(const QString& diagnostics) {
  const QStringList lines = diagnostics.split('\n', Qt::SkipEmptyParts);
  std::vector<QList<int>> marked(files_.size());
  diagnostics_->clear();
  for (const QString& diagnostic : lines) {
    auto* item =
        new QListWidgetItem(QString(diagnostic).remove(QFileInfo(path()).path() + "/"), diagnostics_);
    item->setData(Qt::UserRole, diagnostic);
    if (const auto [index, line] = locate(diagnostic); line > 0) {
      marked[index].append(line);
    }
  }
  for (std::size_t index = 0; index < files_.size(); ++index) {
    files_[index].editor->markLines(marked[index]);
  }
  diagnostics_->setVisible(!lines.isEmpty());
  reveal(lines.value(0));
}

}  // namespace warpglass
