#pragma once

#include <QDialog>

#include "app/export/figure_subject.hpp"

class QComboBox;
class QLabel;
class QPushButton;
class QTabWidget;

namespace warpglass {

class FieldEditor;
class FieldView;
class SectionForm;

/// Sets a figure's size and looks beside a preview of it, and writes it.
class FigureDialog : public QDialog {
  Q_OBJECT

 public:
  /// There must be a subject. It opens on the one with this title, and applies the settings as --set would.
  /// `name` is the file's suggested name.
  FigureDialog(std::vector<FigureSubject> subjects, const QString& title,
               const std::vector<std::string>& settings, std::string name, QWidget* parent);

  /// Shows the field with a dotted path, such as "curve.1.label", and returns it.
  FieldEditor* reveal(const std::string& path);

 private:
  void createForms();
  void edit(const std::string& path, const Value& value);
  void changeSubject();
  void refresh();
  void showForms(const std::vector<Diagnostic>& diagnostics);
  void write();

  std::vector<FigureSubject> subjects_;
  std::string name_;
  Scene style_;
  std::optional<Figure> figure_;  ///< Nothing while the style is wrong.

  QComboBox* subject_;
  QTabWidget* tabs_;
  QComboBox* curve_;
  std::vector<SectionForm*> forms_;  ///< One for each section of the style.
  FieldView* preview_;
  QLabel* message_;
  QPushButton* export_;
};

}  // namespace warpglass
