#include "widgets/forms/variables_form.hpp"

#include <QLineEdit>
#include <QPushButton>
#include <QToolButton>
#include <QVBoxLayout>
#include <algorithm>

#include "compute/core/scene/variables.hpp"
#include "compute/core/text.hpp"
#include "widgets/forms/field_editor.hpp"
#include "widgets/plain_text.hpp"
#include "widgets/theme.hpp"

namespace warpglass {
namespace {

std::string pathOfVariable(const std::string& name) {
  return std::string(variables_key) + "." + name;
}

}  // namespace

VariablesForm::VariablesForm(QWidget* parent) : QWidget(parent), column_(new QVBoxLayout) {
  QLabel* help = plainLabel(tr("Any number can use a variable, as in length / 2 + 1 mm."), "muted");
  help->setWordWrap(true);
  auto* add = new QPushButton(glyphIcon(Glyph::add), tr("Add a Variable"));
  add->setObjectName("variables.add");
  connect(add, &QPushButton::clicked, this, &VariablesForm::addRequested);

  auto* whole = new QVBoxLayout(this);
  whole->setContentsMargins({});
  whole->addWidget(help);
  whole->addWidget(add, 0, Qt::AlignLeft);
  whole->addLayout(column_);
  column_->setSpacing(4);
}

void VariablesForm::addRow() {
  static const Parameter expression{.label = "Expression", .type = Type::text, .initial = ""};
  const std::size_t index = rows_.size();
  const Row& row = rows_.emplace_back(Row{{}, new QLineEdit, new FieldEditor(expression)});
  row.name->setAccessibleName(tr("Variable's name"));
  row.name->setFixedWidth(15 * fontMetrics().averageCharWidth());
  auto* remove = new QToolButton;
  remove->setIcon(glyphIcon(Glyph::remove));
  remove->setToolTip(tr("Remove this variable"));
  remove->setAccessibleName(remove->toolTip());

  connect(row.name, &QLineEdit::editingFinished, this, [this, index] {
    const std::string from = rows_[index].variable;
    if (const std::string to = rows_[index].name->text().trimmed().toStdString();
        !from.empty() && to != from) {
      emit renamed(from, to);
      rows_[index].name->setText(
          QString::fromStdString(rows_[index].variable));  // the name may have been refused
    }
  });
  connect(row.expression, &FieldEditor::typed, this, [this, index](const std::string& text) {
    if (!rows_[index].variable.empty()) {
      emit edited(pathOfVariable(rows_[index].variable), std::string(trimmed(text)), false);
    }
  });
  connect(remove, &QToolButton::clicked, this,
          [this, index] { emit removeRequested(std::string(rows_[index].variable)); });

  auto* holder = new QWidget;
  auto* cells = new QHBoxLayout(holder);
  cells->setContentsMargins({});
  cells->setSpacing(4);
  cells->addWidget(row.name, 0, Qt::AlignTop);
  cells->addWidget(row.expression, 1);
  cells->addWidget(remove, 0, Qt::AlignTop);
  column_->addWidget(holder);
}

void VariablesForm::display(const Variables& variables, const std::vector<Diagnostic>& diagnostics) {
  const std::vector<Variable>& all = variables.all();
  while (rows_.size() < all.size()) {
    addRow();
  }
  for (std::size_t index = 0; index < rows_.size(); ++index) {
    Row& row = rows_[index];
    row.variable = index < all.size() ? all[index].name : "";
    row.name->parentWidget()->setVisible(index < all.size());
    if (index >= all.size()) {
      continue;
    }
    const Variable& variable = all[index];
    const units::Quantity value = variables.value(variable.name);
    const std::string evaluated = units::quantity_text(value.value, units::unit_text(value.dimension));
    const auto diagnostic = std::ranges::find(diagnostics, pathOfVariable(variable.name), &Diagnostic::key);
    row.name->setText(QString::fromStdString(variable.name));
    row.name->setCursorPosition(0);
    row.expression->setValue(variable.expression, QString::fromStdString(variable.expression), {});
    row.expression->setNote(
        evaluated == variable.expression || !variables.error(variable.name).empty() ? "" : evaluated.c_str(),
        diagnostic == diagnostics.end() ? "" : diagnostic->cause.c_str());
  }
}

FieldEditor* VariablesForm::editorOf(const std::string& name) const {
  const auto row = std::ranges::find(rows_, name, &Row::variable);
  return row == rows_.end() ? nullptr : row->expression;
}

void VariablesForm::focusLastName() {
  const auto last =
      std::find_if(rows_.rbegin(), rows_.rend(), [](const Row& row) { return !row.variable.empty(); });
  if (last != rows_.rend()) {
    last->name->setFocus();
    last->name->selectAll();
  }
}

}  // namespace warpglass
