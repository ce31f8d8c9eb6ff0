#pragma once

#include <QObject>
#include <QUndoStack>
#include <filesystem>
#include <functional>
#include <optional>

#include "compute/core/capabilities/navigation.hpp"
#include "compute/core/simulation.hpp"

namespace warpglass {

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
  const std::vector<Problem>& problems() const { return problems_; }
  QUndoStack& history() { return history_; }

  /// Where Save writes. Nothing for an example, or a scene that came from a picture or another program's
  /// file.
  const std::optional<SceneFile>& file() const { return file_; }
  QString path() const { return file_ ? QString::fromStdString(file_->path) : QString(); }
  QString displayName() const;

  /// The last good scene, whose source is its file even if that has been chosen since it was opened.
  Scene namedScene() const;

  /// Whether closing would lose work. Only looking around an example does not count, unless finding a place
  /// is what its simulation is for.
  bool isModified() const;

  /// The same, where looking around does count.
  bool differsFromSaved() const { return draft_ != saved_; }

  /// Throws InputError, and changes nothing, if the scene is wrong or does not fit in memory.
  void requireRunnable(const Scene& scene) const;

  /// Takes a scene that `requireRunnable` has passed, and forgets the history.
  void replace(const Scene& scene);

  /// The same for a scene that is not what its file holds.
  void recover(const Scene& scene);

  /// Throws InputError while the draft has problems, and RunError if the file cannot be written. Another
  /// program's format gets a copy, and does not become the document's file. A scene that has a file keeps its
  /// comments and layout.
  void save(const std::filesystem::path& path);

  enum class Keep : std::uint8_t { file, window, both };

  /// Takes its file as another program has left it, which must hold a runnable scene. That can be undone.
  void reload(const SceneFile& onDisk, Keep keep);

  std::optional<Backend> backend() const { return backend_; }

  /// Throws InputError, and changes nothing, if the scene does not fit there.
  void setBackend(std::optional<Backend> backend);

  /// Edits that `continue` become one undo step, until `finishEdit`.
  void edit(const std::string& path, const Value& value, bool continues = false);
  void finishEdit() { ++editSerial_; }
  void addItem(const std::string& section);
  void removeItem(const std::string& section, std::size_t index);
  void resizePicture(QSize size);

  /// Takes another scene of the same simulation, as one undo step.
  void goTo(Scene after, const QString& text);

  /// Returns false if the simulation leaves the gesture to the viewport.
  bool navigate(const Gesture& gesture);

 signals:
  void changed();
  void replaced();

  /// There is a new `lastGood`. `restart` is true if a running simulation must not just take it live.
  void accepted(bool restart);

 private:
  class Change;

  void record(const QString& text, Scene after, bool continues);
  void setDraft(const Scene& scene);
  void adoptFile(const SceneFile* file);

  Scene draft_;
  Scene lastGood_;
  std::optional<Scene> saved_;
  std::vector<Problem> problems_;
  std::optional<Backend> backend_;
  std::optional<SceneFile> file_;
  QUndoStack history_;
  int editSerial_ = 0;
  bool editedInForm_ = false;
};

}  // namespace warpglass
