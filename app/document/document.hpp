#pragma once

#include <QObject>
#include <QUndoStack>
#include <filesystem>
#include <functional>
#include <optional>

#include "app/document/start.hpp"
#include "compute/core/capabilities/navigation.hpp"
#include "compute/core/simulation.hpp"

namespace warpglass {

struct ItemTransform;

/// The scene being edited, its file and its undo history. The draft holds whatever the user entered; only
/// a draft that is valid, and fits in memory, goes on to the simulation.
class Document : public QObject {
  Q_OBJECT

 public:
  /// The scene must be valid.
  Document(const Scene& scene, std::optional<Backend> backend, QObject* parent = nullptr);
  ~Document() override;

  const Scene& draft() const { return draft_; }
  const Scene& lastGood() const { return lastGood_; }
  const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }
  QUndoStack& history() { return history_; }

  /// The file that Save writes. There is none for an example, or a scene from a picture or another program's
  /// file.
  const std::optional<SceneFile>& file() const { return file_; }
  QString path() const { return file_ ? QString::fromStdString(file_->path) : QString(); }
  QString displayName() const;

  /// The last good scene, whose source is its file even if that has been chosen since it was opened.
  Scene namedScene() const;

  /// Whether closing would lose work. Navigating an example does not count, unless its simulation is for
  /// finding locations.
  bool isModified() const;

  /// Whether anything has changed, navigation included.
  bool differsFromSaved() const { return draft_ != saved_; }

  /// Throws InputError, and changes nothing, if the scene is wrong or does not fit in memory.
  void requireRunnable(const Scene& scene) const;

  /// Takes a scene that `requireRunnable` has passed, and clears the undo history.
  void replace(const Scene& scene, Start start = Start::now);

  /// As `replace`, for a recovered scene that differs from its file.
  void recover(const Scene& scene);

  /// Saves the scene, and keeps its file's comments and layout. Another program's format gets a copy, which
  /// does not become the document's file. Throws InputError while the draft is invalid, and RunError if the
  /// file cannot be written.
  void save(const std::filesystem::path& path);

  enum class Keep : std::uint8_t { file, window, both };

  /// Takes the file as another program has left it, which must hold a runnable scene. This can be undone.
  void reload(const SceneFile& onDisk, Keep keep);

  std::optional<Backend> backend() const { return backend_; }

  /// Throws InputError, and changes nothing, if the scene does not fit in that back end's memory.
  void setBackend(std::optional<Backend> backend);

  /// Sets a value, a variable, the title or the description. Edits with `continues` merge into one undo step,
  /// until `finishEdit`.
  void edit(const std::string& path, const Value& value, bool continues = false);
  void finishEdit() { ++editSerial_; }

  // Items have paths such as "object.2". Those that are returned are empty if the edit was refused.
  /// Adds an item to a list. If `key` is not empty, it gets that `choice`.
  std::string addItem(const std::string& section, const std::string& key = {},
                      const std::string& choice = {});
  std::string duplicateItem(const std::string& item);
  void removeItem(const std::string& item);
  void transformItem(const std::string& item, const ItemTransform& transform);
  void showAll();

  void addVariable();
  void renameVariable(const std::string& from, const std::string& to);
  void removeVariable(const std::string& name);

  /// Takes the sections that a running simulation has changed, as a cloth does when a vertex is pinned.
  void takeEdit(const Scene& before, const Scene& after);
  void resizePicture(QSize size);

  /// Takes another scene of the same simulation, as one undo step.
  void goTo(Scene after, const QString& text);

  /// Applies a gesture. Returns false if the simulation leaves it to the viewport.
  bool navigate(const Gesture& gesture);
  /// Brings the whole scene into view, if the simulation has a camera.
  void fitView();

 signals:
  void changed();
  void replaced(warpglass::Start start);

  /// Emitted when there is a new `lastGood`. `restart` is true if it must not be applied live.
  void accepted(bool restart, warpglass::Start start);
  /// An edit could not be made at all, as when a list is full.
  void refused(const QString& reason);

 private:
  class Change;

  void perform(const QString& text, const std::function<void(Scene&)>& change, bool continues = false);
  void record(const QString& text, Scene after, bool continues);
  void setDraft(const Scene& scene);
  void adoptFile(const SceneFile* file);

  Scene draft_;
  Scene lastGood_;
  std::optional<Scene> saved_;
  std::vector<Diagnostic> diagnostics_;
  std::optional<Backend> backend_;
  std::optional<SceneFile> file_;
  QUndoStack history_;
  int editSerial_ = 0;
  bool editedInForm_ = false;
};

}  // namespace warpglass
