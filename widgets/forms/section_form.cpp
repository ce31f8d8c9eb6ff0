#include "widgets/forms/section_form.hpp"

#include <QVBoxLayout>
#include <algorithm>

#include "compute/core/scene/numeric_text.hpp"
#include "widgets/forms/field_editor.hpp"
#include "widgets/forms/named_values_form.hpp"
#include "widgets/plain_text.hpp"

namespace warpglass {

// Not a QFormLayout: in Qt 6.4, one with hidden rows writes past the end of its arrays.
QWidget* labelledRow(FieldEditor* editor, int labelWidth) {
  QLabel* label = plainLabel(QString::fromStdString(editor->parameter().label));
  label->setFixedSize(labelWidth, std::min(editor->sizeHint().height(), 2 * label->fontMetrics().height()));
  label->setBuddy(editor);
  label->setToolTip(editor->toolTip());

  auto* row = new QWidget;
  auto* cells = new QHBoxLayout(row);
  cells->setContentsMargins({});
  cells->addWidget(label, 0, Qt::AlignTop);
  cells->addWidget(editor, 1);
  return row;
}

SectionForm::SectionForm(const Section& section, QWidget* parent) : QWidget(parent), section_(section) {
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(4);
  int labelWidth = 0;
  for (const Parameter& parameter : section.parameters) {
    labelWidth =
        std::max(labelWidth, fontMetrics().horizontalAdvance(QString::fromStdString(parameter.label)) + 2);
  }
  for (const Parameter& parameter : section.parameters) {
    addField(parameter, labelWidth);
  }
}

void SectionForm::addField(const Parameter& parameter, int labelWidth) {
  auto* editor = new FieldEditor(parameter);
  const QString effect = section_.live || parameter.live ? tr("Applies at once.") : tr("Needs a new run.");
  editor->setToolTip(plainToolTip(tr("%1\n\n%2.%3 takes %4. %5")
                                      .arg(parameter.help.c_str(), section_.key.c_str(),
                                           parameter.key.c_str(), expectation(parameter).c_str(), effect)));

  const auto report = [this, &parameter](const Value& value, bool continues) {
    if (entry_) {
      emit edited(entry_->path(parameter.key), value, continues);
    }
  };
  connect(editor, &FieldEditor::editFinished, this, &SectionForm::editFinished);
  connect(editor, &FieldEditor::edited, this, report);
  connect(editor, &FieldEditor::typed, this, [this, &parameter, report](const std::string& text) {
    report(entry_ ? value_from_form(*entry_, parameter.key, text) : Value(), false);
  });
  layout()->addWidget(labelledRow(editor, labelWidth));
  editors_.push_back(editor);

  if (parameter.named_values != nullptr) {
    auto* form = new NamedValuesForm(labelWidth);
    connect(form, &NamedValuesForm::edited, this, [report](const std::string& text) { report(text, false); });
    layout()->addWidget(form);
    namedValues_.emplace_back(&parameter, form);
  }
}

void SectionForm::display(const Scene& scene, std::optional<Entry> entry,
                          const std::vector<Diagnostic>& diagnostics) {
  entry_ = entry;
  for (FieldEditor* editor : entry ? editors_ : std::vector<FieldEditor*>()) {
    const Parameter& parameter = editor->parameter();
    const std::string& key = parameter.key;
    const auto diagnostic = std::ranges::find(diagnostics, entry->path(key), &Diagnostic::key);
    const bool atFault = diagnostic != diagnostics.end() && &entry->parameter(key) == &parameter;
    if (!entry->applies(parameter) && !atFault) {
      editor->parentWidget()->hide();
      continue;
    }

    QStringList names;
    for (const Entry& item :
         parameter.type == Type::reference ? scene.entries(parameter.refers_to) : std::vector<Entry>()) {
      names.append(QString::fromStdString(form_text(item, "name")));
    }
    editor->setValue(entry->value(key), QString::fromStdString(form_text(*entry, key)), names);
    editor->setNote(QString::fromStdString(evaluated_text(*entry, key)),
                    atFault ? QString::fromStdString(diagnostic->cause) : QString());
    editor->parentWidget()->show();
  }
  for (const auto& [parameter, form] : namedValues_) {
    const bool applies = entry && entry->applies(*parameter) && !entry->error(parameter->key);
    form->display(applies ? parameter->named_values(*entry) : std::vector<Parameter>(),
                  applies ? entry->text(parameter->key) : "");
  }
}

FieldEditor* SectionForm::editorOf(const Parameter& parameter) const {
  return editors_.at(&parameter - section_.parameters.data());
}

}  // namespace warpglass
