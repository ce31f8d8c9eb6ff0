#include "app/export/export_jobs.hpp"

#include <fmt/format.h>

#include <QImage>
#include <QPainter>

#include "app/export/video_encoder.hpp"
#include "compute/core/capabilities/file_support.hpp"
#include "compute/core/capabilities/playback.hpp"
#include "compute/core/capabilities/still_image.hpp"
#include "compute/core/scene/validation.hpp"
#include "compute/core/text.hpp"
#include "compute/io/data/hdf5.hpp"
#include "compute/io/image/exr.hpp"
#include "compute/io/image/png.hpp"
#include "compute/io/mesh/animation.hpp"
#include "compute/io/results/run_files.hpp"
#include "compute/io/scene/scene_text.hpp"
#include "widgets/viewport/annotations.hpp"

namespace warpglass {
namespace {

QFont annotationFont(QSize size) {
  QFont font;
  font.setPixelSize(std::max(9, std::min(size.width(), size.height()) / 44));
  return font;
}

/// The picture to export. The colour bar goes beside it, inside the size that was asked for, so that it hides
/// nothing.
Image picture(const Run& run, const ExportOptions& options) {
  const QSize size = options.size;
  Snapshot frame = run.snapshot(size.width(), size.height());
  if (!options.annotate || !frame.notes.color_bar) {
    return std::move(frame.image);
  }
  const QFont font = annotationFont(size);
  const int barWidth = colorBarWidth(QFontMetrics(font).height());
  if (size.width() < 2 * barWidth) {
    return std::move(frame.image);
  }

  const auto canvas = [](Image& image) {
    return QImage(reinterpret_cast<uchar*>(image.pixels.data()), image.width, image.height,
                  QImage::Format_RGBX8888);
  };
  QImage whole = canvas(frame.image);
  if (run.scene().type().still_image == nullptr) {
    Image narrower = run.snapshot(size.width() - barWidth, size.height()).image;
    whole.fill(Qt::black);
    QPainter(&whole).drawImage(0, 0, canvas(narrower));
  }
  QPainter painter(&whole);
  painter.setFont(font);
  paintColorBar(painter, whole.rect(), *frame.notes.color_bar);
  paintLabel(painter, whole.rect().adjusted(0, 0, -barWidth, 0), Qt::AlignLeft | Qt::AlignTop,
             QString::fromStdString(frame.notes.caption));
  painter.end();
  return std::move(frame.image);
}

Scene resized(Scene scene, QSize size) {
  if (const StillImage* image = scene.type().still_image) {
    image->resize(scene, size.width(), size.height());
  }
  scene.source.clear();  // a refusal is about the export's size, not about the scene's file
  return scene;
}

void advanceQuietly(Run& run, std::int64_t step, const ProgressReport& report) {
  run.advance_to(step, [&](double fraction) {
    run.queue().take_frames();
    report(fraction);
  });
}

/// An untimed queue for work that is not part of the displayed run.
std::unique_ptr<Queue> queueBeside(const Run& shown, const ExportOptions& options) {
  std::unique_ptr<Queue> queue = Queue::create(shown.queue().backend());
  queue->set_timing(Queue::Timing::off);
  queue->share_among(*options.ranks);
  return queue;
}

void filmStillPicture(Run& run, const ExportOptions& options, const ProgressReport& report,
                      const FrameSink& sink) {
  const Scene scene = run.scene();
  const auto sceneOf = [&](int frame) {
    Scene moved = scene;
    scene.type().still_image->animate(moved, options.frames > 1 ? frame / (options.frames - 1.0) : 1);
    return moved;
  };
  const auto make = [&](int frame) {
    report(1.0 * frame / options.frames);
    run.apply(sceneOf(frame));
    advanceQuietly(run, all_steps, [&](double part) { report((frame + part) / options.frames); });
    return picture(run, options);
  };
  render_round_robin(*options.ranks, options.frames, 1, make,
                     [&](int frame, const Image& image) { sink(image, sceneOf(frame)); });
}

void filmSteps(Run& run, const ExportOptions& options, const ProgressReport& report, const FrameSink& sink) {
  const std::int64_t frames = std::min<std::int64_t>(options.frames, run.progress().total_steps);
  for (std::int64_t frame = 0; frame < frames; ++frame) {
    report(static_cast<double>(frame) / static_cast<double>(frames));
    // A run that chooses its own length revises its total as it goes.
    advanceQuietly(run, frame + 1 < frames ? run.progress().total_steps * (frame + 1) / frames : all_steps,
                   report);
    sink(picture(run, options), run.scene());
  }
}

/// Renders a video's frames in a run of its own, so that the displayed run is left as it is.
void film(const Run& shown, const ExportOptions& options, const ProgressReport& report,
          const FrameSink& sink) {
  const Scene scene = resized(shown.scene(), options.size);
  if (renders_own_video(scene.type())) {
    validate(scene);
    scene.type().still_image->render_video(scene, *queueBeside(shown, options), options.frames, sink, report);
  } else {
    Run run(scene, shown.queue().backend());
    (scene.type().still_image != nullptr ? filmStillPicture : filmSteps)(run, options, report, sink);
  }
  report(1);
}

/// The run to export a frame from: the displayed one or, for another size, a new one in `again`.
Run& finishedAtSize(Run& run, std::optional<Run>& again, QSize size, const ProgressReport& report) {
  const Scene scene = resized(run.scene(), size);
  Run& chosen = scene != run.scene() ? again.emplace(scene, run.queue().backend()) : run;
  if (scene.type().still_image != nullptr) {
    advanceQuietly(chosen, all_steps, report);
  }
  return chosen;
}

/// The prefix of an export's companion files.
std::string stemOf(const std::filesystem::path& path) {
  return path.stem().string() + "-";
}

}  // namespace

std::string formatOf(const std::filesystem::path& path) {
  return lower_case(path.extension().string()).erase(0, 1);
}

OutputPlan planExport(ExportLayout layout, const std::filesystem::path& path, const Scene& scene) {
  OutputPlan plan = plan_for_file(path);
  plan.source = scene.source;
  plan.inputs = files_read_by(scene);
  if (layout == ExportLayout::sequence) {
    plan.files = {{stemOf(path), ".png"}};
  } else if (layout == ExportLayout::animation) {
    plan.files = animation_files(formatOf(path), path.stem());
  } else if (layout == ExportLayout::data) {
    for (const FilePattern& companion : file_support_of(scene.type()).result_files(scene).companions) {
      plan.files.push_back({stemOf(path) + companion.name, companion.ending});
    }
  }
  return plan;
}

void exportFrame(FileBatch& files, Run& run, const ExportOptions& options, const ProgressReport& report) {
  const AtomicFile& file = files.add(options.path.filename());
  const Scene scene = resized(run.scene(), options.size);
  if (renders_in_bands(scene.type()) && (scene != run.scene() || options.ranks->count() > 1)) {
    validate(scene);
    write_png_in_bands(
        file, options.size.width(), options.size.height(), scene_to_toml(scene), [&](const BandSink& sink) {
          scene.type().still_image->render_in_bands(scene, *queueBeside(run, options), sink, report);
        });
  } else {
    std::optional<Run> again;
    const Run& finished = finishedAtSize(run, again, options.size, report);
    write_png(file, picture(finished, options), scene_to_toml(finished.scene()));
  }
  report(1);
}

void exportLinearImage(FileBatch& files, Run& run, const ExportOptions& options,
                       const ProgressReport& report) {
  const AtomicFile& file = files.add(options.path.filename());
  std::optional<Run> again;
  const Results results = finishedAtSize(run, again, options.size, report).simulation().results();
  if (results.images.empty()) {
    throw InputError({options.path}, "", "this simulation makes no picture of light");
  }
  write_exr(file, results.images.front(), results.datasets);
  report(1);
}

void exportData(FileBatch& files, Run& run, const ExportOptions& options, const ProgressReport& report) {
  const AtomicFile& file = files.add(options.path.filename());
  if (run.scene().type().still_image != nullptr) {
    advanceQuietly(run, 1, report);  // until then, part of the picture belongs to an earlier view
  }
  const Results results = run.simulation().results();
  write_hdf5(file, results, scene_to_toml(run.scene()));
  add_companions(files, stemOf(options.path), results, true);
  report(1);
}

void exportAnimation(FileBatch& files, Run& run, const ExportOptions& options, const ProgressReport& report) {
  auto* replayable = run.capability<Replayable>();
  if (replayable == nullptr) {
    throw InputError({options.path}, "", "this simulation has no moving mesh");
  }
  const std::vector<StreamedResult> results =
      replayable->animation(formatOf(options.path), options.path.stem());
  for (std::size_t i = 0; i < results.size(); ++i) {
    files.add(results[i].file_name).stream(results[i].write);
    report(static_cast<double>(i + 1) / static_cast<double>(results.size()));
  }
}

void exportSequence(FileBatch& files, Run& run, const ExportOptions& options, const ProgressReport& report) {
  int number = 0;
  film(run, options, report, [&](const Image& image, const Scene& scene) {
    write_png(files.add(fmt::format("{}{:04}.png", stemOf(options.path), ++number)), image,
              scene_to_toml(scene));
  });
}

void exportVideo(FileBatch& files, Run& run, const ExportOptions& options, const ProgressReport& report) {
  const AtomicFile& file = files.add(options.path.filename());
  VideoEncoder encoder(file, options.size, options.framesPerSecond);
  film(run, options, report, [&](const Image& image, const Scene& /*scene*/) { encoder.add(image); });
  encoder.finish([&] { report(1); });
}

void helpWithPoster(Run& run, const ExportOptions& options, const ProgressReport& report) {
  run.scene().type().still_image->render_in_bands(resized(run.scene(), options.size),
                                                  *queueBeside(run, options), {}, report);
}

void helpWithVideo(Run& run, const ExportOptions& options, const ProgressReport& report) {
  film(run, options, report, {});
}

}  // namespace warpglass
