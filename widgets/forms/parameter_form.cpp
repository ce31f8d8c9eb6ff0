#include "widgets/forms/parameter_form.hpp"

#include <QTimer>
#include <QVBoxLayout>

#include "compute/core/simulation.hpp"
#include "compute/core/text.hpp"
#include "widgets/forms/field_editor.hpp"
#include "widgets/forms/section_form.hpp"

namespace warpglass {

ParameterForm::ParameterForm(QWidget* parent) : QScrollArea(parent) {
  setWidgetResizable(true);
  setFrameShape(QFrame::NoFrame);
}

void ParameterForm::rebuild(const SimulationType& type) {
  int labelWidth = 0;
  for (const Section& section : type.sections) {
    for (const Parameter& parameter : section.parameters) {
      labelWidth =
          std::max(labelWidth, fontMetrics().horizontalAdvance(QString::fromStdString(parameter.label)) + 2);
    }
  }

  // An old field that loses the focus must not edit the new scene.
  for (SectionForm* old : sections_) {
    old->disconnect(this);
  }
  sections_.clear();

  auto* page = new QWidget;
  auto* column = new QVBoxLayout(page);
  column->setContentsMargins(10, 4, 10, 8);
  column->setSpacing(4);
  for (const Section& section : type.sections) {
    auto* form = new SectionForm(section, labelWidth);
    connect(form, &SectionForm::edited, this, &ParameterForm::edited);
    connect(form, &SectionForm::editFinished, this, &ParameterForm::editFinished);
    connect(form, &SectionForm::addRequested, this, [this, &section] { emit addRequested(section.key); });
    connect(form, &SectionForm::removeRequested, this,
            [this, &section](std::size_t index) { emit removeRequested(section.key, index); });
    column->addWidget(form);
    sections_.push_back(form);
  }
  column->addStretch(1);
  setWidget(page);
}

void ParameterForm::display(const Scene& scene, const std::vector<Diagnostic>& diagnostics) {
  if (!scene_ || &scene_->type() != &scene.type()) {
    rebuild(scene.type());
  }
  scene_ = scene;
  for (SectionForm* section : sections_) {
    section->display(*scene_, diagnostics);
  }

  const std::string firstDiagnostic = diagnostics.empty() ? "" : diagnostics.front().key;
  if (std::exchange(revealedDiagnostic_, firstDiagnostic) != firstDiagnostic) {
    reveal(firstDiagnostic);
  }
}

FieldEditor* ParameterForm::reveal(const std::string& path) {
  for (SectionForm* section : sections_) {
    if (FieldEditor* editor = section->reveal(path)) {
      // Scroll once the layout has made room for an error under the field.
      QTimer::singleShot(0, editor,
                         [this, editor] { ensureWidgetVisible(editor, 0, 3 * fontMetrics().height()); });
      return editor;
    }
  }
  return nullptr;
}

void ParameterForm::select(const std::string& item) {
  commit();
  const auto firstField = [](const Entry& entry) {
    return entry.path(entry.section().parameters.front().key);
  };
  for (const Section& section : scene_->type().sections) {
    // The scene may have changed since the item was picked.
    const auto index = item.starts_with(section.key + ".") ? parse_number(item.substr(section.key.size() + 1))
                                                           : std::nullopt;
    if (!index || *index >= static_cast<double>(scene_->count(section.key))) {
      continue;
    }
    const Entry entry = scene_->entry(section.key, static_cast<std::size_t>(*index));
    for (const Parameter& parameter : section.parameters) {
      if (const auto other =
              parameter.type == Type::reference ? entry.referent(parameter.key) : std::nullopt) {
        reveal(firstField(*other));
      }
    }
    reveal(firstField(entry));
  }
}

void ParameterForm::commit() {
  for (FieldEditor* editor : findChildren<FieldEditor*>()) {
    editor->commit();
  }
}

QSize ParameterForm::sizeHint() const {
  return {fontMetrics().horizontalAdvance('0') * 44, 400};
}

}  // namespace warpglass
