#include "app/design/edit_menu.hpp"

#include "app/document/document.hpp"
#include "widgets/forms/outliner.hpp"
#include "widgets/forms/parameter_form.hpp"
#include "widgets/forms/variables_form.hpp"
#include "widgets/theme.hpp"

namespace warpglass {

EditMenu::EditMenu(Document& document, ParameterForm& form, QWidget* window) : QMenu(tr("E&dit"), window) {
  QAction* undo = document.history().createUndoAction(this, tr("&Undo"));
  QAction* redo = document.history().createRedoAction(this, tr("&Redo"));
  undo->setShortcuts(QKeySequence::Undo);
  redo->setShortcuts({tr("Ctrl+Shift+Z"), tr("Ctrl+Y")});
  undo->setIcon(glyphIcon(Glyph::undo));
  redo->setIcon(glyphIcon(Glyph::redo));
  addActions({undo, redo});
  addSeparator();
  addMenu(form.outliner().addMenu());
  addActions(form.outliner().itemActions());

  VariablesForm* variables = &form.variables();
  connect(&form, &ParameterForm::edited, &document, &Document::edit);
  connect(&form, &ParameterForm::editFinished, &document, &Document::finishEdit);
  connect(variables, &VariablesForm::renamed, &document, &Document::renameVariable);
  connect(variables, &VariablesForm::removeRequested, &document, [&](const std::string& name) {
    form.commit();
    document.removeVariable(name);
  });
  connect(variables, &VariablesForm::addRequested, &document, [&document, variables] {
    document.addVariable();
    variables->focusLastName();
  });
  connectOutliner(document, form);
}

/// What is being typed is applied first, while its item is still where the form has it.
void EditMenu::connectOutliner(Document& document, ParameterForm& form) {
  Outliner* outliner = &form.outliner();
  connect(outliner, &Outliner::addRequested, &document,
          [&, outliner](const std::string& section, const std::string& kind) {
            form.commit();
            const Parameter* parameter = kindParameter(document.draft().section(section));
            outliner->select(document.addItem(section, parameter != nullptr ? parameter->key : "", kind));
          });
  connect(outliner, &Outliner::duplicateRequested, &document, [&, outliner](const std::string& item) {
    form.commit();
    outliner->select(document.duplicateItem(item));
  });
  connect(outliner, &Outliner::removeRequested, &document, [&](const std::string& item) {
    form.commit();
    document.removeItem(item);
  });
  connect(outliner, &Outliner::hideRequested, &document,
          [&](const std::string& item, bool hidden) { document.edit(item + ".hidden", hidden); });
  connect(outliner, &Outliner::showAllRequested, &document, &Document::showAll);
}

}  // namespace warpglass
