#pragma once

#include <QScrollArea>
#include <optional>
#include <vector>

#include "compute/core/scene/scene.hpp"

namespace warpglass {

class FieldEditor;
class SectionForm;

/// The form for any scene, generated from its simulation's declarations.
class ParameterForm : public QScrollArea {
  Q_OBJECT

 public:
  explicit ParameterForm(QWidget* parent = nullptr);

  /// Shows a scene, with each diagnostic under the field that it names.
  void display(const Scene& scene, const std::vector<Diagnostic>& diagnostics);

  /// Brings the field with a dotted path into view, and returns it.
  FieldEditor* reveal(const std::string& path);

  /// Shows the fields of a list's item, such as "object.2", and of the items that it refers to.
  void select(const std::string& item);

  /// Applies text that was typed but not yet entered.
  void commit();

  QSize sizeHint() const override;

 signals:
  void edited(const std::string& path, const warpglass::Value& value, bool continues);
  void editFinished();
  void addRequested(const std::string& section);
  void removeRequested(const std::string& section, std::size_t index);

 private:
  void rebuild(const SimulationType& type);

  std::optional<Scene> scene_;
  std::vector<SectionForm*> sections_;
  std::string revealedDiagnostic_;
};

}  // namespace warpglass
