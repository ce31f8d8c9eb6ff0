#include "widgets/forms/named_values_form.hpp"

#include <QVBoxLayout>
#include <algorithm>

#include "compute/core/scene/named_values.hpp"
#include "widgets/forms/field_editor.hpp"
#include "widgets/forms/section_form.hpp"

namespace warpglass {

NamedValuesForm::NamedValuesForm(int labelWidth, QWidget* parent)
    : QWidget(parent), labelWidth_(labelWidth), declared_(std::make_shared<std::vector<Parameter>>()) {
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(4);
}

void NamedValuesForm::rebuild() {
  for (FieldEditor* editor : std::exchange(editors_, {})) {
    editor->parentWidget()->hide();
    editor->parentWidget()->deleteLater();
  }
  for (const Parameter& parameter : *declared_) {
    auto* editor = editors_.emplace_back(new FieldEditor(parameter));
    const auto report = [this, kept = declared_, &parameter](const std::string& value) {
      emit edited(with_named_value(text_, {parameter.key, value}));
    };
    connect(editor, &FieldEditor::typed, this, report);
    connect(editor, &FieldEditor::edited, this,
            [report, &parameter](const Value& value) { report(display_text(parameter, value)); });
    layout()->addWidget(labelledRow(editor, labelWidth_));
  }
}

void NamedValuesForm::display(std::vector<Parameter> declared, const std::string& text) {
  text_ = text;
  const auto isSame = [](const Parameter& a, const Parameter& b) {
    return a.key == b.key && a.type == b.type && a.initial == b.initial;
  };
  if (!std::ranges::equal(declared, *declared_, isSame)) {
    declared_ = std::make_shared<const std::vector<Parameter>>(std::move(declared));
    rebuild();
  }
  const NamedValues given = parse_named_values(text);
  for (FieldEditor* editor : editors_) {
    const Parameter& parameter = editor->parameter();
    const auto named = std::ranges::find(given, parameter.key, &NamedValue::name);
    const std::string shown =
        named != given.end() ? named->value : display_text(parameter, parameter.initial);
    editor->setValue(value_from_text(parameter, shown), QString::fromStdString(shown), {});
  }
  setVisible(!editors_.empty());
}

}  // namespace warpglass
