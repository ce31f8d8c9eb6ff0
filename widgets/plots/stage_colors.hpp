#pragma once

#include <QColor>
#include <QSettings>

#include "widgets/theme.hpp"

namespace warpglass {

/// Gives each stage the next free colour when it is first seen. With a group's name, the choices are kept in
/// the user's settings, so a stage has its colour in every run.
class StageColors {
 public:
  StageColors() = default;
  explicit StageColors(const QString& group)
      : key_("stageColors/" + group), stages_(QSettings().value(key_).toStringList()) {}

  QColor of(const std::string& stage) const {
    const QString name = QString::fromStdString(stage);
    if (!stages_.contains(name)) {
      stages_.append(name);
      if (!key_.isEmpty()) {
        QSettings().setValue(key_, stages_);
      }
    }
    return seriesColor(stages_.indexOf(name));
  }

 private:
  QString key_;
  mutable QStringList stages_;
};

}  // namespace warpglass
