#include "app/design/geometry_editor.hpp"

#include <QVBoxLayout>

#include "app/document/document.hpp"
#include "app/runs/run_library.hpp"
#include "app/worker/worker.hpp"
#include "compute/core/capabilities/design.hpp"
#include "compute/core/design/located_error.hpp"
#include "widgets/forms/outliner.hpp"
#include "widgets/geometry/geometry_bar.hpp"
#include "widgets/geometry/geometry_view.hpp"

namespace warpglass {

GeometryEditor::GeometryEditor(Document& document, Outliner& outliner, Worker& worker, FrameExchange& frames,
                               const RunLibrary& library)
    : document_(document),
      outliner_(outliner),
      worker_(worker),
      library_(library),
      view_(new GeometryView(frames)),
      bar_(new GeometryBar(*view_)) {
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->addWidget(view_);
  setFocusProxy(view_);
  view_->addActions(outliner.itemActions());

  connect(&document, &Document::changed, this, &GeometryEditor::showGeometry);
  connect(&document, &Document::replaced, view_, [this] { view_->lookFrom({}); });
  connect(&outliner, &Outliner::selected, this, &GeometryEditor::showSelection);
  connect(view_, &GeometryView::picked, &outliner,
          [this](const std::string& item) { outliner_.select(item.empty() ? sceneItem : item); });
  connect(view_, &GeometryView::transformed, &document, &Document::transformItem);
  connect(&library, &RunLibrary::changed, this, &GeometryEditor::showResults);
  connect(bar_->resultsAction(), &QAction::toggled, this, &GeometryEditor::showResults);

  const auto showField = [this](bool hasFrame) {
    hasFrame_ = hasFrame;
    view_->setFieldShown(hasFrame && !isEditing_ && bar_->fieldAction()->isChecked());
  };
  connect(bar_->fieldAction(), &QAction::toggled, this, [this, showField] { showField(hasFrame_); });
  connect(&worker, &Worker::runReplaced, this, [showField] { showField(false); });
  connect(&worker, &Worker::frameShown, this, [showField] { showField(true); });
  connect(&worker, &Worker::statusChanged, this, [this, showField](const WorkerStatus& status) {
    if (std::exchange(isEditing_, status.editing) != status.editing) {
      showField(hasFrame_ && !isEditing_);
      showResults();
    }
    if (errorPoints_ != status.errorPoints) {
      errorPoints_ = status.errorPoints;
      showResults();
      if (!errorPoints_.empty()) {
        emit errorMarked();
      }
    }
  });
}

void GeometryEditor::showEvent(QShowEvent* /*event*/) {
  worker_.send(command::ShowInSpace{true});
  showGeometry();
}

void GeometryEditor::hideEvent(QHideEvent* /*event*/) {
  worker_.send(command::ShowInSpace{false});
}

void GeometryEditor::showGeometry() {
  const Scene& scene = document_.draft();
  const auto geometry = design_of(scene.type()).geometry;
  if (!isVisible() || geometry == nullptr) {
    return;
  }
  try {
    view_->display(geometry(scene, document_.diagnostics().empty()));
  } catch (const InputError&) {
    view_->display(geometry(scene, false));  // a file has changed since the scene was validated
  }
  bar_->followGeometry();
  showSelection();
  showResults();
}

void GeometryEditor::showSelection() {
  const Scene& scene = document_.draft();
  const std::optional<Entry> item = item_at(scene, outliner_.selection());
  view_->select(outliner_.selection(), item ? freedom_of(*item, design_of(scene.type()).keys) : Freedom{});
}

/// The last run's results would hide a scene that is being edited, unless the user has asked for them.
void GeometryEditor::showResults() {
  if (!isVisible()) {
    return;
  }
  const RunLibrary::Item* subject = library_.subject();
  std::vector<SceneShape> shapes;
  try {
    const bool isWanted = subject != nullptr && bar_->resultsAction()->isChecked() &&
                          (!isEditing_ || !library_.chosen().empty());
    if (const auto run = isWanted ? subject->source().run : nullptr;
        run && &run->scene().type() == &document_.draft().type()) {
      shapes = run->shapes(view_->sceneGeometry().bounds);
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the plots report a run that cannot be read
  }
  std::ranges::move(error_markers(errorPoints_, view_->sceneGeometry().bounds), std::back_inserter(shapes));
  view_->setResultShapes(std::move(shapes));
}

}  // namespace warpglass
