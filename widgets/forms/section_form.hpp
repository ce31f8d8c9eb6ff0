#pragma once

#include <QWidget>
#include <optional>
#include <vector>

#include "compute/core/scene/scene.hpp"

class QVBoxLayout;
class QListWidget;
class QToolButton;

namespace warpglass {

class FieldEditor;

/// One table of a scene under a heading that folds it away. A list shows its items, and the fields of the
/// selected one, so that a thousand objects cost no more widgets than one.
class SectionForm : public QWidget {
  Q_OBJECT

 public:
  SectionForm(const Section& section, int labelWidth, QWidget* parent = nullptr);

  /// The scene must stay alive until the next call.
  void display(const Scene& scene, const std::vector<Diagnostic>& diagnostics);

  /// Unfolds the section and selects the item that holds `path`. Null if the path is not in this section.
  FieldEditor* reveal(const std::string& path);

 signals:
  void edited(const std::string& path, const warpglass::Value& value, bool continues);
  void editFinished();
  void addRequested();
  void removeRequested(std::size_t index);

 private:
  QWidget* createItemList();
  void addField(const Parameter& parameter, int labelWidth);
  void showItems();
  void showFields();
  std::optional<Entry> currentEntry() const;

  const Section& section_;
  const Scene* scene_ = nullptr;
  std::vector<Diagnostic> diagnostics_;

  QToolButton* heading_;
  QListWidget* items_ = nullptr;
  QToolButton* addButton_ = nullptr;
  QToolButton* removeButton_ = nullptr;
  QVBoxLayout* fields_;
  std::vector<FieldEditor*> editors_;
};

}  // namespace warpglass
