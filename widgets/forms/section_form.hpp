#pragma once

#include <QWidget>
#include <optional>

#include "compute/core/scene/scene.hpp"

namespace warpglass {

class FieldEditor;
class NamedValuesForm;

/// The fields of one table of a scene, or of one item of a list, so that a thousand objects cost no more
/// widgets than one.
class SectionForm : public QWidget {
  Q_OBJECT

 public:
  explicit SectionForm(const Section& section, QWidget* parent = nullptr);

  /// The scene must stay alive until the next call. With no entry of it, the fields edit nothing.
  void display(const Scene& scene, std::optional<Entry> entry, const std::vector<Diagnostic>& diagnostics);

  FieldEditor* editorOf(const Parameter& parameter) const;

 signals:
  void edited(const std::string& path, const warpglass::Value& value, bool continues);
  void editFinished();

 private:
  void addField(const Parameter& parameter, int labelWidth);

  const Section& section_;
  std::optional<Entry> entry_;
  std::vector<FieldEditor*> editors_;
  std::vector<std::pair<const Parameter*, NamedValuesForm*>> namedValues_;
};

/// A row with a label of a given width before a field.
QWidget* labelledRow(FieldEditor* editor, int labelWidth);

}  // namespace warpglass
