#pragma once

#include <QLabel>
#include <QPainter>
#include <QStyle>

namespace warpglass {

// Qt takes text that looks like HTML for HTML. These keep users' text as text.

/// `role` picks a look from the theme's style sheet.
inline QLabel* plainLabel(const QString& text = {}, const char* role = "") {
  auto* label = new QLabel(text);
  label->setTextFormat(Qt::PlainText);
  label->setProperty("role", role);
  return label;
}

inline QString plainToolTip(const QString& text) {
  return "<p>" + text.toHtmlEscaped().replace('\n', "<br>") + "</p>";
}

/// One line that is cut short to fit, and never widens its window. Its tooltip has all of it.
class ElidedLabel : public QWidget {
 public:
  ElidedLabel() { setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed); }

  const QString& fullText() const { return text_; }
  void setFullText(const QString& text) {
    if (std::exchange(text_, text) != text) {
      setToolTip(text.isEmpty() ? text : plainToolTip(text));
      update();
    }
  }

  QSize sizeHint() const override { return {0, fontMetrics().height() + 2}; }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter(this).drawText(contentsRect(), Qt::AlignVCenter,
                            fontMetrics().elidedText(text_, Qt::ElideRight, contentsRect().width()));
  }

 private:
  QString text_;
};

/// Changes a property that the style sheet selects on.
inline void restyle(QWidget* widget, const char* property, const QVariant& value) {
  if (widget->property(property) != value) {
    widget->setProperty(property, value);
    widget->style()->unpolish(widget);
    widget->style()->polish(widget);
  }
}

}  // namespace warpglass
