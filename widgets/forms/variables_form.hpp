#pragma once

#include <QWidget>

#include "compute/core/scene/scene.hpp"

class QLineEdit;
class QVBoxLayout;

namespace warpglass {

class FieldEditor;

/// A row for each variable, with its name, its expression and its value.
class VariablesForm : public QWidget {
  Q_OBJECT

 public:
  explicit VariablesForm(QWidget* parent = nullptr);

  void display(const Variables& variables, const std::vector<Diagnostic>& diagnostics);

  /// Null if there is no such variable.
  FieldEditor* editorOf(const std::string& name) const;
  /// Starts the typing of the last variable's name.
  void focusLastName();

 signals:
  void edited(const std::string& path, const warpglass::Value& value, bool continues);
  void renamed(const std::string& from, const std::string& to);
  void removeRequested(const std::string& name);
  void addRequested();

 private:
  struct Row {
    std::string variable;
    QLineEdit* name;
    FieldEditor* expression;
  };

  void addRow();

  QVBoxLayout* column_;
  std::vector<Row> rows_;  ///< Those past the last variable are hidden, and have no name.
};

}  // namespace warpglass
