#pragma once

#include <QLabel>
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

/// Changes a property that the style sheet selects on.
inline void restyle(QWidget* widget, const char* property, const QVariant& value) {
  if (widget->property(property) != value) {
    widget->setProperty(property, value);
    widget->style()->unpolish(widget);
    widget->style()->polish(widget);
  }
}

}  // namespace warpglass
