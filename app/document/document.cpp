#include "app/document/document.hpp"

#include <QFileInfo>

#include "compute/core/capabilities/file_support.hpp"
#include "compute/core/files/atomic_file.hpp"
#include "compute/core/run/memory_check.hpp"
#include "compute/core/scene/validation.hpp"
#include "compute/io/scene/scene_diff.hpp"
#include "compute/io/scene/scene_file.hpp"

namespace warpglass {

class Document::Change : public QUndoCommand {
 public:
  Change(Document& document, const QString& text, Scene after, int mergeId)
      : QUndoCommand(text),
        document_(document),
        before_(document.draft_),
        after_(std::move(after)),
        mergeId_(mergeId) {}

  void undo() override { document_.setDraft(before_); }
  void redo() override { document_.setDraft(after_); }
  int id() const override { return mergeId_; }

  bool mergeWith(const QUndoCommand* next) override {
    if (next->text() != text()) {
      return false;
    }
    after_ = static_cast<const Change*>(next)->after_;
    return true;
  }

 private:
  Document& document_;
  Scene before_;
  Scene after_;
  int mergeId_;
};

Document::Document(const Scene& scene, std::optional<Backend> backend, QObject* parent)
    : QObject(parent), draft_(scene), lastGood_(scene), saved_(scene), backend_(backend) {
  constexpr int undoSteps = 500;
  history_.setUndoLimit(undoSteps);
  adoptFile(scene.file.get());
}

Document::~Document() = default;

void Document::adoptFile(const SceneFile* file) {
  file_ = file != nullptr ? std::optional(*file) : std::nullopt;
}

QString Document::displayName() const {
  if (!file_ && !draft_.title.empty()) {
    return QString::fromStdString(draft_.title);
  }
  return QFileInfo(file_ ? path() : QString::fromStdString(draft_.source)).fileName();
}

Scene Document::namedScene() const {
  Scene scene = lastGood_;
  scene.source = file_ ? file_->path : scene.source;
  return scene;
}

bool Document::isModified() const {
  if (file_) {
    return differsFromSaved() || !stamp_of(file_->path).exists();
  }
  const bool viewIsWork =
      !navigation_of(draft_.type()).view_sections.empty() || !is_example_scene(draft_.source);
  return (editedInForm_ || viewIsWork) && differsFromSaved();
}

void Document::requireRunnable(const Scene& scene) const {
  validate(scene);
  require_memory(scene, backend_, Replacing::yes);
}

void Document::replace(const Scene& scene, Start start) {
  history_.clear();
  saved_ = draft_ = lastGood_ = scene;
  diagnostics_.clear();
  editedInForm_ = false;
  adoptFile(scene.file.get());
  emit changed();
  emit accepted(true, start);
  emit replaced(start);
}

void Document::recover(const Scene& scene) {
  replace(scene);
  saved_.reset();
  editedInForm_ = true;
  emit changed();
}

void Document::save(const std::filesystem::path& path) {
  if (!diagnostics_.empty()) {
    throw InputError(
        {}, "",
        "The scene was not saved, because it could not be opened again. Correct or undo this first: " +
            diagnostics_.front().text());
  }
  const Importer* format = importer_for(path);
  const bool isForeign = format != nullptr && format->write != nullptr;
  SceneFile written = file_ && !isForeign
                          ? updated_scene_file(*file_, draft_, path)
                          : SceneFile{std::filesystem::absolute(path), scene_file_bytes(draft_, path)};
  write_atomically(path, written.bytes);
  if (isForeign) {
    return;  // an export holds only part of the scene
  }
  file_ = std::move(written);
  saved_ = draft_;
  finishEdit();
  emit changed();
}

void Document::reload(const SceneFile& onDisk, Keep keep) {
  Scene theirs = scene_in(onDisk);
  if (&theirs.type() != &draft_.type()) {
    // The two cannot be merged. Edits that are kept are left without a file, so Save asks for one.
    theirs.file = std::make_shared<SceneFile>(onDisk);
    Scene mine = lastGood_;
    mine.file.reset();
    keep == Keep::file ? replace(theirs) : recover(mine);
    return;
  }
  Scene after = keep == Keep::window ? draft_ : theirs;
  if (keep == Keep::both) {
    const Scene mine = scene_in(updated_scene_file(*file_, lastGood_, file_->path));
    after = merge_scenes(scene_in(*file_), mine, theirs);
  }
  file_ = onDisk;
  saved_ = std::move(theirs);
  finishEdit();
  record(tr("reading of the changed file"), std::move(after), false);
  emit changed();
}

void Document::setBackend(std::optional<Backend> backend) {
  require_memory(lastGood_, backend, Replacing::yes);
  backend_ = backend;
  emit accepted(true, Start::ifQuick);
  setDraft(Scene(draft_));  // a draft that was too large may fit now
}

void Document::setDraft(const Scene& scene) {
  draft_ = scene;
  diagnostics_.clear();
  try {
    validate(draft_);
    if (!lastGood_.differs_only_live(draft_)) {
      require_memory(draft_, backend_, Replacing::yes);
    }
  } catch (const InputError& error) {
    diagnostics_ = error.diagnostics();
  } catch (const RunError& error) {
    diagnostics_ = {{.cause = error.what()}};
  }
  for (Diagnostic& diagnostic : diagnostics_) {
    diagnostic.place = {};  // a form's edit has no line in the file
  }

  const bool isNew = diagnostics_.empty() && draft_ != lastGood_;
  if (isNew) {
    lastGood_ = draft_;
  }
  emit changed();
  if (isNew) {
    emit accepted(false, Start::ifQuick);
  }
}

void Document::record(const QString& text, Scene after, bool continues) {
  if (after != draft_) {
    history_.push(new Change(*this, text, std::move(after), continues ? editSerial_ : -1));
  }
}

}  // namespace warpglass
