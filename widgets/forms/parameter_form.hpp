#pragma once

#include <QSplitter>
#include <map>
#include <memory>

#include "compute/core/scene/scene.hpp"

class QLabel;
class QScrollArea;
class QVBoxLayout;

namespace warpglass {

class FieldEditor;
class Outliner;
class SectionForm;
class VariablesForm;

/// The outliner of any scene, and below it the selection's form. Both come from the simulation's
/// declarations.
class ParameterForm : public QSplitter {
  Q_OBJECT

 public:
  explicit ParameterForm(QWidget* parent = nullptr);

  Outliner& outliner() const { return *outliner_; }
  VariablesForm& variables() const { return *variables_; }

  /// Shows a scene, with each diagnostic under the field that it names.
  void display(const Scene& scene, const std::vector<Diagnostic>& diagnostics);

  /// Selects the item that has the field with a dotted path, and returns that field. Null if there is none.
  FieldEditor* reveal(const std::string& path);

  /// Applies text that was typed but not yet entered.
  void commit();

  QSize sizeHint() const override;

 signals:
  /// The path may also be "title", "description", or a variable's.
  void edited(const std::string& path, const warpglass::Value& value, bool continues);
  void editFinished();

 private:
  QWidget* createSceneForm();
  SectionForm& formOf(const Section& section);
  void showSelection();

  Outliner* outliner_;
  QScrollArea* scroller_;
  QVBoxLayout* page_;
  QLabel* heading_;
  QLabel* path_;
  FieldEditor* title_ = nullptr;
  FieldEditor* description_ = nullptr;
  QWidget* sceneForm_;
  VariablesForm* variables_;
  std::map<const Section*, SectionForm*> forms_;  ///< Each is made when it is first shown.

  std::unique_ptr<Scene> scene_;
  std::vector<Diagnostic> diagnostics_;
  bool isDisplaying_ = false;
};

}  // namespace warpglass
