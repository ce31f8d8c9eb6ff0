#pragma once

#include <QMenu>

namespace warpglass {

class Document;
class ParameterForm;

/// Undo, redo and the outliner's commands. It connects the form's edits to the document.
class EditMenu : public QMenu {
  Q_OBJECT

 public:
  EditMenu(Document& document, ParameterForm& form, QWidget* window);

  QList<QAction*> historyActions() const { return actions().first(2); }

 private:
  void connectOutliner(Document& document, ParameterForm& form);
};

}  // namespace warpglass
