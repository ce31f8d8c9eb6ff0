#pragma once

#include <QWidget>

#include "compute/core/scene/parameter.hpp"

namespace warpglass {

class FieldEditor;

/// A field for each of the NamedValues in one parameter's text, such as a shader's uniforms.
class NamedValuesForm : public QWidget {
  Q_OBJECT

 public:
  explicit NamedValuesForm(int labelWidth, QWidget* parent = nullptr);

  void display(std::vector<Parameter> declared, const std::string& text);

 signals:
  /// Gives the parameter's whole new text.
  void edited(const std::string& text);

 private:
  void rebuild();

  int labelWidth_;
  std::string text_;
  /// The editors refer to these, and may outlive this form's use of them until Qt deletes them.
  std::shared_ptr<const std::vector<Parameter>> declared_;
  std::vector<FieldEditor*> editors_;
};

}  // namespace warpglass
