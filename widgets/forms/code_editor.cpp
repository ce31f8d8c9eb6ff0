#include "widgets/forms/code_editor.hpp"

#include <QApplication>
#include <QPainter>
#include <QSyntaxHighlighter>

namespace warpglass {
namespace {

constexpr int gutterPadding = 6;

class CommentHighlighter final : public QSyntaxHighlighter {
 public:
  CommentHighlighter(QTextDocument* document, QString start)
      : QSyntaxHighlighter(document), start_(std::move(start)) {}

 private:
  void highlightBlock(const QString& line) override {
    bool inQuotes = false;
    for (int i = 0; i < line.size(); ++i) {
      inQuotes ^= line[i] == '"';
      if (!inQuotes && QStringView(line).mid(i).startsWith(start_)) {
        setFormat(i, static_cast<int>(line.size()) - i, QColor(0x7f, 0x8a, 0x9c));  // legible on both themes
        return;
      }
    }
  }

  QString start_;
};

}  // namespace

CodeEditor::CodeEditor(const QString& commentStart, QWidget* parent)
    : QPlainTextEdit(parent), gutter_(new QWidget(this)) {
  QFont fixed("DejaVu Sans Mono", font().pointSize());
  fixed.setStyleHint(QFont::Monospace);
  setFont(fixed);
  setLineWrapMode(NoWrap);
  setTabStopDistance(4 * fontMetrics().horizontalAdvance(' '));
  new CommentHighlighter(document(), commentStart);

  gutter_->installEventFilter(this);
  connect(this, &QPlainTextEdit::blockCountChanged, this, &CodeEditor::placeGutter);
  connect(this, &QPlainTextEdit::updateRequest, gutter_, qOverload<>(&QWidget::update));
  placeGutter();
}

void CodeEditor::markLines(const QList<int>& lines) {
  QList<QTextEdit::ExtraSelection> marks;
  for (const int line : lines) {
    QTextEdit::ExtraSelection& mark = marks.emplace_back();
    mark.cursor = QTextCursor(document()->findBlockByNumber(std::min(line, blockCount()) - 1));
    mark.format.setBackground(QColor(230, 70, 60, 70));
    mark.format.setProperty(QTextFormat::FullWidthSelection, true);
  }
  setExtraSelections(marks);
}

void CodeEditor::goToLine(int line) {
  setTextCursor(QTextCursor(document()->findBlockByNumber(std::min(line, blockCount()) - 1)));
  centerCursor();
}

void CodeEditor::placeGutter() {
  const int width =
      fontMetrics().horizontalAdvance(QString::number(std::max(99, blockCount()))) + 2 * gutterPadding;
  setViewportMargins(width, 0, 0, 0);
  gutter_->setGeometry(contentsRect().left(), contentsRect().top(), width, contentsRect().height());
}

void CodeEditor::paintGutter() {
  QPainter painter(gutter_);
  painter.setFont(font());
  painter.setPen(QApplication::palette().color(QPalette::PlaceholderText));
  for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
    const QRectF line = blockBoundingGeometry(block).translated(contentOffset());
    if (line.top() > gutter_->height()) {
      break;
    }
    painter.drawText(QRectF(0, line.top(), gutter_->width() - gutterPadding, line.height()), Qt::AlignRight,
                     QString::number(block.blockNumber() + 1));
  }
}

bool CodeEditor::eventFilter(QObject* watched, QEvent* event) {
  if (watched == gutter_ && event->type() == QEvent::Paint) {
    paintGutter();
    return true;
  }
  return QPlainTextEdit::eventFilter(watched, event);
}

void CodeEditor::resizeEvent(QResizeEvent* event) {
  QPlainTextEdit::resizeEvent(event);
  placeGutter();
}

void CodeEditor::keyPressEvent(QKeyEvent* event) {
  if (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter) {
    QPlainTextEdit::keyPressEvent(event);
    return;
  }
  const QString line = textCursor().block().text().left(textCursor().positionInBlock());
  const auto indented =
      std::find_if(line.begin(), line.end(), [](QChar letter) { return !letter.isSpace(); });
  insertPlainText("\n" + line.left(indented - line.begin()));
  ensureCursorVisible();
}

}  // namespace warpglass
