#pragma once

#include <QMessageBox>

namespace warpglass {

/// Returns Save, Discard or Cancel.
inline int askToSave(const QString& name, QWidget* parent) {
  QMessageBox question(QMessageBox::Warning, QObject::tr("Unsaved changes"),
                       QObject::tr("Save the changes to %1?").arg(name),
                       QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, parent);
  question.setTextFormat(Qt::PlainText);
  return question.exec();
}

}  // namespace warpglass
