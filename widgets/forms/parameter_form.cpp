#include "widgets/forms/parameter_form.hpp"

#include <QScopedValueRollback>
#include <QScrollArea>
#include <QTimer>
#include <QVBoxLayout>

#include "compute/core/design/transform.hpp"
#include "compute/core/scene/variables.hpp"
#include "widgets/forms/field_editor.hpp"
#include "widgets/forms/outliner.hpp"
#include "widgets/forms/section_form.hpp"
#include "widgets/forms/variables_form.hpp"
#include "widgets/plain_text.hpp"

namespace warpglass {

ParameterForm::ParameterForm(QWidget* parent)
    : QSplitter(Qt::Vertical, parent),
      outliner_(new Outliner),
      scroller_(new QScrollArea),
      page_(new QVBoxLayout(new QWidget)),
      heading_(plainLabel({}, "heading")),
      path_(plainLabel({}, "muted")),
      sceneForm_(createSceneForm()),
      variables_(new VariablesForm) {
  heading_->setMinimumWidth(1);
  path_->setToolTip(tr("Its key in messages and in --set, where lists count from 0"));
  auto* top = new QHBoxLayout;
  top->addWidget(heading_, 1);
  top->addWidget(path_);
  page_->setContentsMargins(10, 6, 10, 8);
  page_->addLayout(top);
  page_->addWidget(sceneForm_);
  page_->addWidget(variables_);
  page_->addStretch(1);
  scroller_->setWidgetResizable(true);
  scroller_->setFrameShape(QFrame::NoFrame);
  scroller_->setWidget(page_->parentWidget());

  addWidget(outliner_);
  addWidget(scroller_);
  setChildrenCollapsible(false);
  setSizes({470, 530});

  connect(variables_, &VariablesForm::edited, this, &ParameterForm::edited);
  connect(outliner_, &Outliner::selected, this, [this] {
    if (!isDisplaying_) {
      commit();  // to the item that the fields still show
      showSelection();
    }
  });
}

QWidget* ParameterForm::createSceneForm() {
  static const Parameter title{.key = "title", .label = "Title", .type = Type::text, .initial = ""};
  static const Parameter description{
      .key = "description", .label = "Description", .type = Type::text, .initial = ""};
  auto* form = new QWidget;
  auto* column = new QVBoxLayout(form);
  column->setContentsMargins({});
  title_ = new FieldEditor(title);
  description_ = new FieldEditor(description);
  for (FieldEditor* editor : {title_, description_}) {
    connect(editor, &FieldEditor::typed, this,
            [this, editor](const std::string& text) { emit edited(editor->parameter().key, text, false); });
    column->addWidget(labelledRow(editor, fontMetrics().horizontalAdvance(description.label.c_str()) + 2));
  }
  return form;
}

SectionForm& ParameterForm::formOf(const Section& section) {
  SectionForm*& form = forms_[&section];
  if (form == nullptr) {
    form = new SectionForm(section);
    connect(form, &SectionForm::edited, this, &ParameterForm::edited);
    connect(form, &SectionForm::editFinished, this, &ParameterForm::editFinished);
    page_->insertWidget(page_->count() - 1, form);
  }
  return *form;
}

void ParameterForm::display(const Scene& scene, const std::vector<Diagnostic>& diagnostics) {
  // The forms point into the old scene until they have been given the new one.
  const std::unique_ptr<Scene> old = std::exchange(scene_, std::make_unique<Scene>(scene));
  const QScopedValueRollback displaying(isDisplaying_, true);
  diagnostics_ = diagnostics;
  outliner_->display(*scene_, diagnostics);
  showSelection();
}

void ParameterForm::showSelection() {
  const std::string item = outliner_->selection();
  const std::optional<Entry> entry = item_at(*scene_, item);
  SectionForm* const shown = entry ? &formOf(entry->section()) : nullptr;
  for (const auto& [section, form] : forms_) {
    form->display(*scene_, form == shown ? entry : std::nullopt, diagnostics_);
    form->setVisible(form == shown);
  }

  heading_->setText(outliner_->selectionLabel());
  path_->setText(entry ? QString::fromStdString(item) : QString());
  title_->setValue(scene_->title, QString::fromStdString(scene_->title), {});
  description_->setValue(scene_->description, QString::fromStdString(scene_->description), {});
  sceneForm_->setVisible(item == sceneItem);
  variables_->display(scene_->variables(), diagnostics_);
  variables_->setVisible(item == variables_key && !entry);
}

FieldEditor* ParameterForm::reveal(const std::string& path) {
  FieldEditor* editor = nullptr;
  if (path == "title" || path == "description") {
    outliner_->select(sceneItem);
    editor = path == "title" ? title_ : description_;
  } else if (const auto name = variable_in(*scene_, path)) {
    outliner_->select(variables_key);
    editor = variables_->editorOf(*name);
  } else if (const std::optional<Entry> entry = item_at(*scene_, path)) {
    outliner_->select(entry->path());  // this may apply what was typed, and so replace the scene
    const auto [now, key] = scene_->locate(path);
    editor = formOf(now.section()).editorOf(now.parameter(key));
  }
  if (editor != nullptr) {
    // Scroll once the layout has made room for an error under the field.
    QTimer::singleShot(
        0, editor, [this, editor] { scroller_->ensureWidgetVisible(editor, 0, 3 * fontMetrics().height()); });
  }
  return editor;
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
