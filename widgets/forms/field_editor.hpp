#pragma once

#include <QWidget>

#include "compute/core/scene/parameter.hpp"

class QCheckBox;
class QComboBox;
class QHBoxLayout;
class QLabel;
class QLineEdit;
class QSlider;
class QTimer;
class QToolButton;

namespace warpglass {

class CodeEditor;
class GradientEditor;

/// The controls for one parameter, and a place for its error. Numbers are edited as text, so that they
/// keep every digit and any exponent.
class FieldEditor : public QWidget {
  Q_OBJECT

 public:
  explicit FieldEditor(const Parameter& parameter, QWidget* parent = nullptr);

  const Parameter& parameter() const { return parameter_; }

  /// `text` is the value as it is shown. `names` are what a reference may name, besides its built-in choices.
  void setValue(const Value& value, const QString& text, const QStringList& names);
  /// Shows an error under the field or, with none, what its expression comes to.
  void setNote(const QString& evaluated, const QString& error);
  QString error() const { return error_; }

  /// Applies text that was typed but not yet entered.
  void commit();

 signals:
  /// `continues` is true while a slider is being dragged.
  void edited(const warpglass::Value& value, bool continues);
  /// A line of text was entered.
  void typed(const std::string& text);
  void editFinished();

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void addCheckBox(QHBoxLayout* row);
  void addComboBox(QHBoxLayout* row);
  void addLineEdit(QHBoxLayout* row);
  void addCodeEditor(QHBoxLayout* row);
  void addSlider(QHBoxLayout* row);
  void addColorButton(QHBoxLayout* row);
  void addBrowseButton(QHBoxLayout* row);
  void chooseColor();

  const Parameter& parameter_;
  Value value_;
  QCheckBox* checkBox_ = nullptr;
  QComboBox* comboBox_ = nullptr;
  QLineEdit* lineEdit_ = nullptr;
  CodeEditor* codeEditor_ = nullptr;
  GradientEditor* gradientEditor_ = nullptr;
  QTimer* typingPause_ = nullptr;
  QSlider* slider_ = nullptr;
  QToolButton* colorButton_ = nullptr;
  QLabel* note_;
  QString error_;
};

}  // namespace warpglass
