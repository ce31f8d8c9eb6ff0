#include "app/export/export_menu.hpp"

#include <QProgressDialog>

#include "app/document/document.hpp"
#include "app/export/plot_export.hpp"
#include "app/export/video_encoder.hpp"
#include "app/worker/worker.hpp"
#include "compute/io/data/csv.hpp"
#include "compute/lab/report/trace.hpp"
#include "widgets/plots/result_plot.hpp"
#include "widgets/plots/roofline_plot.hpp"
#include "widgets/plots/timing_plot.hpp"
#include "widgets/theme.hpp"

namespace warpglass {
namespace {

constexpr int progressTicks = 1000;

}  // namespace

ExportMenu::ExportMenu(const Document& document, Worker& worker, TimingPlot& timings, ResultPlot& results,
                       QWidget* window)
    : QMenu(tr("&Export"), window),
      document_(document),
      worker_(worker),
      frameAction_(addExport(tr("&Frame…"), "frame",
                             {tr("Export the frame"),
                              tr("The picture holds its scene: opening it opens the scene."),
                              {"png"},
                              true},
                             onWorker(exportFrame))) {
  frameAction_->setShortcut(tr("Ctrl+E"));
  frameAction_->setIcon(glyphIcon(Glyph::picture));
  frameAction_->setIconText(tr("Export frame"));

  QAction* linear = addExport(tr("Open&EXR…"), "radiance",
                              {tr("Export as OpenEXR"),
                               tr("The finished picture's numbers: a ray tracer's linear radiance, depth, "
                                  "normals and albedo, or a fractal's raw counts."),
                               {"exr"},
                               true},
                              onWorker(exportLinearImage));
  const auto enableLinear = [&document, linear] {
    linear->setEnabled(document.draft().type().still_image != nullptr);
  };
  connect(&document, &Document::changed, linear, enableLinear);
  enableLinear();

  const QString filmNote =
      tr("A simulation in time is run again from its start. A still picture becomes a zoom or a turntable.");
  addExport(tr("Frame &Sequence…"), "sequence",
            {tr("Export numbered frames"), filmNote, {"png"}, true, true, false, ExportLayout::sequence},
            onWorker(exportSequence));
  QAction* video = addExport(
      VideoEncoder::isInstalled() ? tr("&Video…") : tr("&Video (needs ffmpeg)"), "video",
      {tr("Export a video"), filmNote, {"mp4", "mkv", "webm"}, true, true, true}, onWorker(exportVideo));
  video->setEnabled(VideoEncoder::isInstalled());
  QAction* data = addExport(tr("&Data…"), "data",
                            {.title = tr("Export the data"),
                             .note = tr("The results so far, as HDF5, with their units."),
                             .extensions = {"h5", "hdf5"},
                             .layout = ExportLayout::data},
                            onWorker(exportData));
  QAction* animation =
      addExport(tr("&Mesh Animation…"), "mesh",
                {.title = tr("Export the moving mesh"),
                 .note = tr("The run so far. OBJ: a numbered file for each frame. PC2: a cache for "
                            "Blender, with the OBJ that it moves. "
                            "PVD: a series for ParaView, with velocity, strain and stress."),
                 .extensions = {"obj", "pc2", "pvd"},
                 .layout = ExportLayout::animation},
                onWorker(exportAnimation));
  animation->setEnabled(false);
  connect(&worker, &Worker::statusChanged, animation, [data, animation](const WorkerStatus& status) {
    data->setEnabled(!status.editing);
    animation->setEnabled(status.replayable);
  });

  addSeparator();

  addExport(tr("&Timing Plot…"), "timings", plotKind(tr("Export the timing plot")),
            ofPlot(timings, [&timings] { return to_csv(timings.frames()); }));
  addExport(tr("&Result Plot…"), "results", plotKind(tr("Export the result plot")),
            ofPlot(results, [&results] { return to_csv(results.data()); }));
  addExport(tr("Tr&ace…"), "trace",
            {tr("Export a trace"), tr("The timing plot's frames, as a Chrome trace for Perfetto."), {"json"}},
            [this, &timings](const ExportOptions& options) {
              write(options, lab::chrome_trace(document_.draft().type().name, timings.frames()));
            });

  connect(&worker, &Worker::statusChanged, this,
          [this](const WorkerStatus& status) { frameSize_ = status.frameSize; });
  connect(&worker, &Worker::jobProgressed, this, [this](double fraction) {
    if (progress_ != nullptr && !progress_->wasCanceled()) {
      progress_->setValue(qRound(progressTicks * fraction));
    }
  });
  connect(&worker, &Worker::jobFinished, this, [this](bool completed, const QString& error) {
    if (progress_ == nullptr) {
      return;  // the job was another menu's
    }
    progress_->hide();
    std::exchange(progress_, nullptr)->deleteLater();
    setEnabled(true);
    if (completed) {
      emit exported(pendingPath_);
    } else if (!error.isEmpty()) {
      emit failed(error);
    }
  });
}

QAction* ExportMenu::addExport(const QString& text, const char* name, const ExportDialog::Kind& kind,
                               const Export& perform) {
  QAction* action = addAction(text, this, [this, name, kind, perform] { ask(name, kind, perform); });
  action->setObjectName(QString("export.") + name);
  return action;
}

void ExportMenu::ask(const QString& suffix, const ExportDialog::Kind& kind, const Export& perform) {
  if (worker_.hasJob()) {
    return;
  }
  const Scene scene = document_.namedScene();
  const std::string name = std::filesystem::path(scene.source).stem().string() + "-" + suffix.toStdString();
  ExportDialog::ask(kind, {.path = name, .size = frameSize_.isValid() ? frameSize_ : QSize(1280, 720)}, scene,
                    parentWidget(), perform);
}

ExportMenu::Export ExportMenu::onWorker(ExportJob job) {
  return [this, job](const ExportOptions& options) {
    pendingPath_ = QString::fromStdString(options.plan.folder / options.plan.files.front().text());
    setEnabled(false);
    progress_ = new QProgressDialog(tr("Exporting…"), tr("Cancel"), 0, progressTicks, parentWidget());
    progress_->setWindowTitle(tr("Export"));
    progress_->setAutoReset(false);
    progress_->setMinimumDuration(300);
    progress_->setValue(0);
    connect(progress_, &QProgressDialog::canceled, &worker_, &Worker::cancelJob);
    worker_.send(command::RunJob{[job, options](Run& run, const ProgressReport& report) {
      OutputPlan plan = options.plan;
      plan.inputs = run.inputs();
      OutputSet(plan).write([&](FileBatch& files) { job(files, run, options, report); },
                            OutputSet::Rescue::none);
    }});
  };
}

ExportMenu::Export ExportMenu::ofPlot(PlotPanel& panel, const std::function<std::string()>& csv) {
  return [this, &panel, csv](const ExportOptions& options) {
    write(options, plotBytes(panel, csv, options.path));
  };
}

void ExportMenu::addRoofline(RooflinePlot& roofline) {
  addExport(tr("R&oofline…"), "roofline", plotKind(tr("Export the roofline")),
            ofPlot(roofline, [&roofline] { return roofline.toCsv(); }));

  // The roofline is updated only while it is visible, so show it first.
  connect(actions().back(), &QAction::triggered, roofline.parentWidget(), &QWidget::show);
  connect(actions().back(), &QAction::triggered, roofline.parentWidget(), &QWidget::raise);
}

void ExportMenu::addFigure(const std::function<bool()>& isLive, const std::function<void()>& openDialog) {
  auto* action = new QAction(tr("Fi&gure…"), this);
  action->setObjectName("export.figure");
  action->setShortcut(tr("Ctrl+Shift+E"));
  insertAction(frameAction_, action);
  connect(action, &QAction::triggered, this, [this, isLive, openDialog] {
    if (!isLive()) {
      openDialog();
    } else if (!worker_.hasJob()) {
      connect(&worker_, &Worker::keepAnswered, this, openDialog, Qt::SingleShotConnection);
      worker_.send(command::Keep{});
    }
  });
}

void ExportMenu::write(const ExportOptions& options, const std::string& bytes) {
  try {
    OutputSet(options.plan).write(bytes, OutputSet::Rescue::none);
    emit exported(QString::fromStdString(options.path));
  } catch (const std::runtime_error& error) {
    emit failed(error.what());
  }
}

}  // namespace warpglass
