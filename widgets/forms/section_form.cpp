#include "widgets/forms/section_form.hpp"

#include <QBoxLayout>
#include <QListWidget>
#include <QToolButton>
#include <algorithm>

#include "widgets/forms/field_editor.hpp"
#include "widgets/plain_text.hpp"
#include "widgets/theme.hpp"

namespace warpglass {
namespace {

QString textOf(const Entry& entry, const std::string& key) {
  return QString::fromStdString(display_text(entry.parameter(key), entry.value(key)));
}

/// An item's index in `--set` paths, and the words that tell it from the others.
QString summaryOf(const Entry& item) {
  QStringList words;
  for (const char* key : {"name", "shape", "kind", "material"}) {
    if (item.section().find(key) != nullptr) {
      words.append(textOf(item, key));
    }
  }
  words.removeAll({});
  const QString fallback = QString::fromStdString(item.section().key);
  return QString("%1   %2").arg(item.index()).arg(words.isEmpty() ? fallback : words.join(", "));
}

QToolButton* glyphButton(Glyph glyph, const QString& toolTip, const QString& name) {
  auto* button = new QToolButton;
  button->setIcon(glyphIcon(glyph));
  button->setToolTip(toolTip);
  button->setAccessibleName(toolTip);
  button->setObjectName(name);
  return button;
}

}  // namespace

SectionForm::SectionForm(const Section& section, int labelWidth, QWidget* parent)
    : QWidget(parent), section_(section), heading_(new QToolButton), fields_(new QVBoxLayout) {
  auto* body = new QWidget;
  body->setLayout(fields_);
  fields_->setContentsMargins(0, 6, 0, 4);
  fields_->setSpacing(4);
  if (section.is_list()) {
    fields_->addWidget(createItemList());
  }
  for (const Parameter& parameter : section.parameters) {
    addField(parameter, labelWidth);
  }

  heading_->setText(QString::fromStdString(section.label));
  heading_->setProperty("role", "heading");
  heading_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  heading_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  heading_->setIconSize({10, 10});
  heading_->setCheckable(true);
  connect(heading_, &QToolButton::toggled, this, [this, body](bool open) {
    heading_->setArrowType(open ? Qt::DownArrow : Qt::RightArrow);
    body->setVisible(open);
  });

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  column->addWidget(heading_);
  column->addWidget(body);
  heading_->setChecked(true);
}

QWidget* SectionForm::createItemList() {
  const QString key = QString::fromStdString(section_.key);
  items_ = new QListWidget;
  items_->setAccessibleName(QString::fromStdString(section_.label));
  items_->setUniformItemSizes(true);
  items_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  addButton_ = glyphButton(Glyph::add, tr("Add %1").arg(key), key + ".add");
  removeButton_ = glyphButton(Glyph::remove, tr("Remove this %1").arg(key), key + ".remove");

  connect(items_, &QListWidget::currentRowChanged, this, &SectionForm::showFields);
  connect(removeButton_, &QToolButton::clicked, this, [this] { emit removeRequested(items_->currentRow()); });
  connect(addButton_, &QToolButton::clicked, this, [this] {
    emit addRequested();
    items_->setCurrentRow(items_->count() - 1);
  });

  auto* holder = new QWidget;
  auto* row = new QHBoxLayout(holder);
  row->setContentsMargins(0, 0, 0, 0);
  row->setSpacing(4);
  row->addWidget(items_, 1);
  for (QToolButton* button : {addButton_, removeButton_}) {
    button->setFocusPolicy(Qt::StrongFocus);  // a click enters the text being typed before the list changes
    row->addWidget(button, 0, Qt::AlignTop);
  }
  return holder;
}

void SectionForm::addField(const Parameter& parameter, int labelWidth) {
  auto* editor = new FieldEditor(parameter);
  QLabel* label = plainLabel(QString::fromStdString(parameter.label));
  label->setFixedSize(labelWidth, std::min(editor->sizeHint().height(), 2 * fontMetrics().height()));
  label->setBuddy(editor);

  const QString effect = section_.live || parameter.live ? tr("Applies at once.") : tr("Restarts the run.");
  const QString help = tr("%1\n\n%2.%3 takes %4. %5")
                           .arg(parameter.help.c_str(), section_.key.c_str(), parameter.key.c_str(),
                                expectation(parameter).c_str(), effect);
  label->setToolTip(plainToolTip(help));
  editor->setToolTip(label->toolTip());

  connect(editor, &FieldEditor::editFinished, this, &SectionForm::editFinished);
  connect(editor, &FieldEditor::edited, this, [this, &parameter](const Value& value, bool continues) {
    if (const auto entry = currentEntry()) {
      emit edited(entry->path(parameter.key), value, continues);
    }
  });
  // Not a QFormLayout: in Qt 6.4, one with hidden rows writes past the end of its arrays.
  auto* row = new QWidget;
  auto* cells = new QHBoxLayout(row);
  cells->setContentsMargins({});
  cells->addWidget(label, 0, Qt::AlignTop);
  cells->addWidget(editor, 1);
  fields_->addWidget(row);
  editors_.push_back(editor);
}

std::optional<Entry> SectionForm::currentEntry() const {
  const int index = items_ != nullptr ? items_->currentRow() : 0;
  if (scene_ == nullptr || index < 0 || std::cmp_greater_equal(index, scene_->count(section_.key))) {
    return std::nullopt;
  }
  return scene_->entry(section_.key, index);
}

void SectionForm::display(const Scene& scene, const std::vector<Diagnostic>& diagnostics) {
  scene_ = &scene;
  diagnostics_ = diagnostics;
  if (items_ != nullptr) {
    showItems();
  }
  showFields();
}

void SectionForm::showItems() {
  const QSignalBlocker quiet(items_);
  const std::vector<Entry> entries = scene_->entries(section_.key);
  const int count = static_cast<int>(entries.size());
  const int selected = std::min(std::max(items_->currentRow(), 0), count - 1);
  while (items_->count() > count) {
    delete items_->takeItem(items_->count() - 1);
  }
  for (int row = 0; row < count; ++row) {
    if (row == items_->count()) {
      items_->addItem(QString());
    }
    items_->item(row)->setText(summaryOf(entries[row]));
  }
  items_->setCurrentRow(selected);

  constexpr int maxRows = 5;
  const int rowsHeight = std::min(count, maxRows) * std::max(items_->sizeHintForRow(0), 0);
  items_->setFixedHeight(std::max(rowsHeight + 2 * items_->frameWidth(), addButton_->sizeHint().height()));
  addButton_->setEnabled(count < section_.max_items);
  removeButton_->setEnabled(count > 0);
}

void SectionForm::showFields() {
  const std::optional<Entry> entry = currentEntry();
  for (FieldEditor* editor : editors_) {
    const Parameter& parameter = editor->parameter();
    if (!entry) {
      editor->parentWidget()->hide();
      continue;
    }
    const std::string path = entry->path(parameter.key);
    const auto diagnostic = std::find_if(diagnostics_.begin(), diagnostics_.end(),
                                         [&](const Diagnostic& each) { return each.key == path; });
    const bool atFault = diagnostic != diagnostics_.end() && &entry->parameter(parameter.key) == &parameter;

    QStringList names;
    if (parameter.type == Type::reference) {
      for (const Entry& item : scene_->entries(parameter.refers_to)) {
        names.append(textOf(item, "name"));
      }
    }
    editor->setValue(entry->value(parameter.key), names);
    editor->setError(atFault ? QString::fromStdString(diagnostic->cause) : QString());
    editor->parentWidget()->setVisible(entry->applies(parameter) || atFault);
  }
}

FieldEditor* SectionForm::reveal(const std::string& path) {
  if (scene_ == nullptr || !path.starts_with(section_.key + ".")) {
    return nullptr;
  }
  const auto [entry, key] = scene_->locate(path);
  const Parameter* parameter = &entry.parameter(key);
  heading_->setChecked(true);
  if (items_ != nullptr) {
    items_->setCurrentRow(static_cast<int>(entry.index()));
  }
  return editors_.at(parameter - section_.parameters.data());
}

}  // namespace warpglass
