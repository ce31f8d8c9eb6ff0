#include "widgets/banner.hpp"

#include <QHBoxLayout>
#include <QToolButton>

#include "widgets/plain_text.hpp"
#include "widgets/theme.hpp"

namespace warpglass {

Banner::Banner(Severity severity, QWidget* parent) : QFrame(parent), label_(plainLabel()) {
  setProperty("role", severity == Severity::error ? "error-banner" : "warning-banner");
  label_->setWordWrap(true);
  label_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  label_->setMinimumWidth(1);  // a long path must not widen the window

  auto* dismiss = new QToolButton;
  dismiss->setIcon(glyphIcon(Glyph::close));
  dismiss->setAutoRaise(true);
  dismiss->setToolTip(tr("Dismiss"));
  dismiss->setAccessibleName(dismiss->toolTip());
  connect(dismiss, &QToolButton::clicked, this, &QWidget::hide);

  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(10, 4, 4, 4);
  row->addWidget(label_, 1);
  row->addWidget(dismiss, 0, Qt::AlignTop);
  hide();
}

void Banner::setMessage(const QString& message) {
  if (message == message_) {
    return;
  }
  constexpr int maxLines = 3;
  const qsizetype more = message.count('\n') + 1 - maxLines;
  message_ = message;
  label_->setText(message.section('\n', 0, maxLines - 1) + (more > 0 ? tr("\nand %1 more").arg(more) : ""));
  label_->setToolTip(plainToolTip(message));
  setVisible(!message.isEmpty());
}

}  // namespace warpglass
