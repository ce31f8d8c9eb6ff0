#include "app/runs/run_commands.hpp"

#include "app/document/document.hpp"
#include "app/runs/guarded.hpp"
#include "app/runs/run_list.hpp"
#include "app/window/file_menu.hpp"
#include "app/worker/worker.hpp"
#include "compute/io/scene/scene_text.hpp"

namespace warpglass {
namespace {

Scene sceneOf(const RunLibrary::Item& item) {
  return item.kept ? item.kept->scene() : parse_scene(scene_to_toml(item.run->scene()), item.label);
}

}  // namespace

RunCommands::RunCommands(RunLibrary& library, RunList& list, Document& document, Worker& worker,
                         FileMenu& files, QObject* parent)
    : QObject(parent), library_(library), list_(list), document_(document), worker_(worker), files_(files) {
  const auto sendArchive = [this] { worker_.send(command::SetArchive{library_.archive()}); };
  sendArchive();
  connect(&library, &RunLibrary::budgetChanged, this, sendArchive);
  connect(&worker, &Worker::runStarted, &library, &RunLibrary::noteNewRun);
  connect(&worker, &Worker::runKept, this, [this](const QString& folder, const QString& source) {
    // A run that was put aside for another scene is not that scene's latest.
    const Scene scene = document_.namedScene();
    source == QString::fromStdString(scene.source) ||
            source == QString::fromStdString(document_.draft().source)
        ? library_.noteKept(folder.toStdString(), scene.type().still_image == nullptr)
        : library_.refresh();
  });
  connect(&document, &Document::replaced, &library, &RunLibrary::noteNewScene);
  connect(&files, &FileMenu::resultsChosen, this, &RunCommands::openResults);
  connect(&files, &FileMenu::measurementChosen, this, &RunCommands::openMeasurement);
  connect(&list, &RunList::sceneRequested, this, &RunCommands::goToScene);
  connect(&list, &RunList::resumeRequested, this, &RunCommands::resume);
  connect(&list, &RunList::failed, this, &RunCommands::failed);
}

void RunCommands::openResults(const QString& path) {
  guarded(*this, [&] {
    const RunLibrary::Item item = library_.openResults(path.toStdString());
    QString obstacle;
    try {
      const Scene scene = sceneOf(item);
      document_.requireRunnable(scene);
      // Unsaved work stays, and the results are shown beside it.
      if (!document_.isModified()) {
        document_.replace(scene, Start::never);
      }
    } catch (const std::runtime_error& error) {
      obstacle = error.what();
    }
    list_.select(item.path);
    if (!obstacle.isEmpty()) {
      emit failed(tr("These results are shown without their scene, which cannot run here. %1").arg(obstacle));
    }
  });
}

void RunCommands::openMeasurement(const QString& path) {
  guarded(*this, [&] { emit measurementOpened(*library_.openMeasurement(path.toStdString()).measurement); });
}

void RunCommands::goToScene(const std::string& path) {
  guarded(*this, [&] {
    const Scene scene = sceneOf(*library_.find(path));
    document_.requireRunnable(scene);
    if (&scene.type() == &document_.draft().type() &&
        (library_.isOfThisScene(path) || scene.source == document_.namedScene().source)) {
      document_.goTo(scene, tr("return to a run's scene"));
    } else if (files_.mayDiscard()) {
      document_.replace(scene, Start::never);
    }
    list_.select(path);
  });
}

void RunCommands::resume(const std::string& path) {
  guarded(*this, [&] {
    const KeptRun kept = *library_.find(path)->kept;
    const Scene scene = kept.scene();
    document_.requireRunnable(scene);
    if (scene.has_same_results(document_.draft()) || files_.mayDiscard()) {
      scene.has_same_results(document_.draft()) ? void() : document_.replace(scene, Start::never);
      worker_.send(command::Resume{kept});
    }
  });
}

}  // namespace warpglass
