#pragma once

#include <QDialog>

#include "app/export/export_jobs.hpp"

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QSpinBox;

namespace warpglass {

/// Asks where to write, and whatever else one kind of export needs.
class ExportDialog : public QDialog {
  Q_OBJECT

 public:
  struct Kind {
    QString title;
    QString note;
    QStringList extensions;
    bool hasSize = false;
    bool hasFrames = false;
    bool hasFrameRate = false;
    ExportLayout layout = ExportLayout::file;
  };

  /// `scene` is what the export is of, if anything. Its files are never replaced.
  ExportDialog(const Kind& kind, const ExportOptions& suggested, std::optional<Scene> scene, QWidget* parent);

  /// Opens a dialog in the folder of the last export, and calls `perform` if the user accepts. The suggested
  /// path is a name without folder or extension.
  static void ask(const Kind& kind, ExportOptions suggested, std::optional<Scene> scene, QWidget* parent,
                  const std::function<void(const ExportOptions&)>& perform);

  /// The path is absolute, and ends in one of the kind's extensions. The plan is made on accepting.
  ExportOptions options() const;

  void accept() override;

 private:
  void linkSides(QSize size);
  void addPathRow(QFormLayout* form, const QString& path);
  void browse();
  void followFormat();
  QString path() const;
  bool mayReplace(const std::set<std::string>& names);

  Kind kind_;
  std::optional<Scene> scene_;
  OutputPlan plan_;
  QLineEdit* path_;
  QComboBox* format_;
  QSpinBox* width_;
  QSpinBox* height_;
  QSpinBox* frames_;
  QSpinBox* frameRate_;
  QCheckBox* keepAspect_;
  QSpinBox* leadingSide_ = nullptr;
  QCheckBox* annotate_;
  QLabel* error_;
};

}  // namespace warpglass
