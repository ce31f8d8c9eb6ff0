#pragma once

#include <QPlainTextEdit>

namespace warpglass {

/// A plain text editor with line numbers, dimmed comments, auto-indent, and marks on lines with errors.
class CodeEditor : public QPlainTextEdit {
  Q_OBJECT

 public:
  /// `commentStart` is such as "//".
  explicit CodeEditor(const QString& commentStart, QWidget* parent = nullptr);

  // Lines count from 1.
  void markLines(const QList<int>& lines);
  void goToLine(int line);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void placeGutter();
  void paintGutter();

  QWidget* gutter_;
};

}  // namespace warpglass
