// WARPGLASS_ACTIONS and WARPGLASS_SEED choose a longer or another walk: see scripts/sanitize.

#include <malloc.h>

#include <QApplication>
#include <QCheckBox>
#include <QComboBox>
#include <QDockWidget>
#include <QLineEdit>
#include <QListWidget>
#include <QProgressDialog>
#include <QPushButton>
#include <QSpinBox>
#include <QTest>
#include <QTimer>
#include <random>
#include <thread>

#include "app/design/new_scene_dialog.hpp"
#include "app/export/export_dialog.hpp"
#include "app/export/figure_dialog.hpp"
#include "app/sweep/sweep_dialog.hpp"
#include "app/window/file_menu.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "tests/window/user.hpp"
#include "widgets/forms/field_editor.hpp"
#include "widgets/forms/parameter_form.hpp"
#include "widgets/plots/timing_plot.hpp"

namespace warpglass::test {
namespace {

int actionCount() {
  return qEnvironmentVariableIsSet("WARPGLASS_ACTIONS") ? qEnvironmentVariableIntValue("WARPGLASS_ACTIONS")
                                                        : 300;
}

/// One of each simulation, small enough to start at once.
std::vector<Scene> smallScenes() {
  const Overrides small{"image.width=96", "image.height=64"};
  return {example("julia", small),
          example("cavity", {"grid.cell=0.006", "time.duration=2e-9"}),
          example("drape", {"body.0.vertices=[9, 9]", "time.duration=0.1"}),
          example("marbles", {small[0], small[1], "render.samples=4"}),
          example("burning-ship", small),
          example("tissue", {"grid.cell=0.008", "time.duration=2e-9"}),
          example("mandelbulb", {"image.width=32", "image.height=24", "render.samples=2"})};
}

class Dice {
 public:
  int below(std::int64_t count) { return static_cast<int>(random_() % count); }

  template <class List>
  auto among(const List& list) {
    return list[below(std::ssize(list))];
  }

  const char* among(std::initializer_list<const char*> list) { return among(std::vector(list)); }

 private:
  std::mt19937 random_{static_cast<unsigned>(qEnvironmentVariableIntValue("WARPGLASS_SEED"))};
};

class Monkey {
 public:
  Monkey() : user_(smallScenes().front()) {
    for (const Scene& scene : smallScenes()) {
      files_.push_back(user_.folder() / (std::to_string(files_.size()) + ".toml"));
      save_scene(scene, files_.back());
    }
    QObject::connect(&answerer_, &QTimer::timeout, [] {
      if (auto* question = qobject_cast<QMessageBox*>(QApplication::activeModalWidget())) {
        question
            ->button(question->button(QMessageBox::Discard) != nullptr ? QMessageBox::Discard
                                                                       : QMessageBox::Yes)
            ->click();
      }
    });
    answerer_.start(5);
  }

  User& user() { return user_; }

  void act() {
    constexpr std::array actions{
        &Monkey::switchScene, &Monkey::edit,     &Monkey::edit,       &Monkey::edit,       &Monkey::undo,
        &Monkey::command,     &Monkey::navigate, &Monkey::changeList, &Monkey::rearrange,  &Monkey::startJob,
        &Monkey::cancel,      &Monkey::design,   &Monkey::design,     &Monkey::dragHandle, &Monkey::useRuns};
    (this->*dice_.among(actions))();
    QTest::qWait(0);
  }

  /// Waits until the worker is idle. Throws if it hangs.
  void settle() {
    cancel();
    user_.window().worker().cancelJob();
    waitUntil([this] { return !user_.window().worker().hasJob(); });
    user_.waitUntilObeyed();
  }

  void switchScene() {
    if (dice_.below(6) > 0) {
      return user_.find<FileMenu>().open(dice_.among(files_).c_str());
    }
    user_.trigger("new");
    if (auto* dialog = qobject_cast<NewSceneDialog*>(QApplication::activeModalWidget())) {
      dialog->accept();
    }
  }

 private:
  void triggerAny(const QString& pattern) {
    if (const auto actions = user_.window().findChildren<QAction*>(QRegularExpression(pattern));
        !actions.isEmpty()) {
      dice_.among(actions)->trigger();
    }
  }

  void design() {
    const Section section = dice_.among(user_.draft().type().sections);
    user_.select(dice_.below(5) == 0 ? "variables" : section.key + (section.is_list() ? ".0" : ""));
    triggerAny(dice_.among(
        {"^add\\.", "^item\\.", "^(tool|view|layer|snap)\\.", "^page\\.", "^(fit|resetLayout)$"}));
    if (dice_.below(4) == 0) {
      user_.find<QPushButton>("variables.add").click();
      user_.find<QComboBox>("cut.axis").setCurrentIndex(dice_.below(4));
    }
  }

  void dragHandle() {
    user_.trigger("page.geometry");
    user_.clickAt(QRectF(user_.geometry().rect()).center());
    const std::optional<Handles> handles = user_.geometry().handles();
    if (const QPolygonF path = handles ? handles->path(dice_.below(3)) : QPolygonF(); !path.isEmpty()) {
      user_.drag(path.last(), path.last() + QPointF(dice_.below(60) - 30, dice_.below(60) - 30));
    }
  }

  void useRuns() {
    auto& list = user_.find<QListWidget>("runs");
    if (QListWidgetItem* row = list.item(dice_.below(list.count() + 1))) {
      row->setCheckState(dice_.below(2) == 0 ? Qt::Checked : Qt::Unchecked);
      list.setCurrentItem(row);
    }
    user_.find<QComboBox>("marker").setCurrentIndex(dice_.below(4));
    user_.trigger(dice_.among({"keep", "keep", "runs.scene", "runs.resume", "runs.delete", "export.figure"}));
    if (auto* dialog = qobject_cast<FigureDialog*>(QApplication::activeModalWidget())) {
      auto* subject = dialog->findChild<QComboBox*>("figure.subject");
      subject->setCurrentIndex(dice_.below(subject->count()));
      dialog->reject();
    }
  }

  void edit() {
    const Section section = dice_.among(user_.draft().type().sections);
    user_.select(section.key + (section.is_list() ? ".0" : ""));
    const auto editors = user_.window().findChildren<FieldEditor*>();
    const FieldEditor* editor = dice_.among(editors);
    if (auto* choices = editor->findChild<QComboBox*>()) {
      QTest::keyClick(choices, dice_.below(2) == 0 ? Qt::Key_Up : Qt::Key_Down);
    } else if (auto* box = editor->findChild<QCheckBox*>()) {
      box->click();
    } else if (auto* line = editor->findChild<QLineEdit*>()) {
      const QString near = QString::number(line->text().toDouble() * dice_.among(std::array{0.5, 2.0, -1.0}));
      line->setText(dice_.below(2) == 0
                        ? near
                        : dice_.among({"", "0", "1", "0, 0, 0", "0.01 0.01 0.02", "0,5", "1e999", "nan",
                                       "<b>ä", "1e30", "2 mm", "1 GHz + 1 s", "a / 2", "(1"}));
      line->setModified(true);
      QTest::keyClick(line, Qt::Key_Return);
    }
  }

  void undo() {
    QUndoStack& history = user_.window().document().history();
    dice_.below(3) == 0 ? history.redo() : history.undo();
  }

  void command() { user_.trigger(dice_.among({"run", "step", "reset", "repeat", "go.back", "go.forward"})); }

  void navigate() {
    const auto point = [this] { return QPointF(dice_.below(500), dice_.below(400)); };
    const QPointF from = point();
    dice_.below(2) == 0 ? user_.drag(from, point()) : user_.turnWheel(from, dice_.below(7) - 3);
  }

  void changeList() {
    Document& document = user_.window().document();
    const Section section = dice_.among(document.draft().type().sections);
    const auto count = static_cast<int>(document.draft().count(section.key));
    if (section.is_list() && count > 0 && dice_.below(2) == 0) {
      document.removeItem(section.key + "." + std::to_string(dice_.below(count)));
    } else if (count < section.max_items) {
      document.addItem(section.key);
    }
  }

  void rearrange() {
    QDockWidget* dock = dice_.among(user_.window().findChildren<QDockWidget*>());
    switch (dice_.below(3)) {
      case 0:
        return user_.window().resize(300 + dice_.below(900), 200 + dice_.below(600));
      case 1:
        return dock->setFloating(!dock->isFloating());
      default:
        return dock->toggleViewAction()->trigger();
    }
  }

  void startJob() {
    if (dice_.below(8) == 0) {
      return sweep();
    }
    user_.trigger(QString("export.") + dice_.among({"frame", "sequence", "data", "mesh", "radiance",
                                                    "timings", "results", "trace"}));
    if (auto* dialog = qobject_cast<ExportDialog*>(QApplication::activeModalWidget())) {
      for (QSpinBox* number : dialog->findChildren<QSpinBox*>()) {
        number->setValue(1 + dice_.below(40));
      }
      dialog->findChild<QLineEdit*>("path")->setText(
          (user_.folder() / ("export " + std::to_string(++exports_))).c_str());
      dice_.below(5) == 0 ? dialog->reject() : dialog->accept();
    }
  }

  void sweep() {
    user_.trigger("sweep");
    auto& key = user_.find<QComboBox>("sweep.key0");
    key.setCurrentIndex(dice_.below(key.count()));
    user_.find<QLineEdit>("sweep.values0").setText(dice_.among({"1,2", "0.5:1:2", "true,false"}));
    user_.find<QLineEdit>("sweep.folder").setText((user_.folder() / "sweep").c_str());
    user_.find<QPushButton>("sweep.start").click();
  }

  void cancel() {
    for (QProgressDialog* progress : user_.window().findChildren<QProgressDialog*>()) {
      progress->findChild<QPushButton*>()->click();
    }
    if (auto* dialog = user_.window().findChild<SweepDialog*>()) {
      dialog->reject();
    }
  }

  User user_;
  Dice dice_;
  QTimer answerer_;
  std::vector<std::string> files_;
  int exports_ = 0;
};

TEST(Survival, TheWindowOutlastsRandomActions) {
  Monkey monkey;
  for (int action = 1; action <= actionCount(); ++action) {
    monkey.act();
    if (action % 50 == 0) {
      monkey.settle();
    }
  }
  monkey.settle();
  const int shown = monkey.user().framesShown();
  monkey.user().window().document().replace(smallScenes().front());
  waitUntil([&] { return monkey.user().framesShown() > shown; });
  monkey.user().waitUntilObeyed();
  EXPECT_EQ(monkey.user().status().error, "");
  for (const auto& file : std::filesystem::recursive_directory_iterator(monkey.user().folder().path())) {
    EXPECT_FALSE(file.path().filename().string().starts_with(".warpglass-staging")) << file;
  }
}

// TSan cannot see the locks inside Qt and oneTBB, so this uses neither queued signals nor a second CPU
// thread.
TEST(Survival, TheWorkerTakesRequestsInAnyOrder) {
  limit_cpu_threads(1);
  const std::vector<Scene> scenes = smallScenes();
  FrameExchange frames;
  std::atomic<int> obeyed = 0;
  Worker worker(frames);
  QObject::connect(&worker, &Worker::statusChanged,
                   [&](const WorkerStatus& status) { obeyed = status.revision; });
  Dice dice;
  const auto point = [&] { return PicturePoint{dice.below(100) / 100.0, dice.below(100) / 100.0}; };
  const std::vector<std::function<void()>> requests{
      [&] { worker.send(command::Load{dice.among(scenes), Backend::cpu, dice.below(2) == 0}); },
      [&] { worker.send(command::SetRunning{dice.below(4) > 0}); },
      [&] { worker.send(command::Step{}); },
      [&] { worker.send(command::Keep{}); },
      [&] { worker.send(command::ShowInSpace{dice.below(2) == 0}); },
      [&] { worker.send(command::Reset{}); },
      [&] { worker.send(command::SetRepeating{dice.below(2) == 0}); },
      [&] { worker.send(command::Inspect{point()}); },
      [&] { worker.send(command::Pick{point()}); },
      [&] { worker.send(command::Grab{point()}); },
      [&] { worker.send(command::DragTo{point()}); },
      [&] { worker.send(command::Release{dice.below(2) == 0}); },
      [&] { worker.send(command::Review{dice.below(5)}); },
      [&] { worker.send(command::ChoosePlot{dice.below(4)}); },
      [&] { worker.send(command::Hold{dice.below(4) == 0}); },
      [&] {
        worker.send(command::RunJob{
            [](warpglass::Run& run, const ProgressReport& report) { run.advance_to(2, report); }});
      },
      [&] { worker.cancelJob(); }};
  std::size_t captions = 0;
  for (int action = 1; action <= actionCount(); ++action) {
    dice.among(requests)();
    std::this_thread::sleep_for(std::chrono::microseconds(dice.below(2000)));
    if (const SharedFrame* frame = frames.latest()) {
      captions += frame->notes.caption.size();
    }
    if (action % 20 == 0) {
      waitUntil([&] { return obeyed == worker.revision(); });
    }
  }
  EXPECT_GT(captions, 0);
}

TEST(Survival, SwitchingWithInteropLeavesDeviceMemoryFlat) {
  SKIP_WITHOUT_GPU();
  const std::vector<Scene> scenes = smallScenes();
  User user(scenes.front(), Backend::cuda);
  const auto freeAfter = [&](int switches) {
    for (int turn = 1; turn <= switches; ++turn) {
      user.window().document().replace(scenes[turn % 4]);
      user.waitUntilObeyed();
    }
    user.waitUntilIdle();
    return free_gpu_memory();
  };
  const double before = freeAfter(20);
  if (!user.status().interop) {
    GTEST_SKIP() << "the GPU does not draw this display";
  }
  const double after = freeAfter(500);
  RecordProperty("bytes_lost", std::to_string(before - after));
  EXPECT_LE(before - after, 2 << 20) << "which is one of the driver's pages";
  EXPECT_TRUE(user.status().interop);
}

TEST(Survival, AnHourOfFramesDoesNotGrowTheTimingPlot) {
  TimingPlot plot;
  plot.show();
  const auto heapAfter = [&](int frames) {
    for (int frame = 0; frame < frames; ++frame) {
      plot.append({.stages = {{.name = "step", .milliseconds = 1.0 + frame % 7},
                              {.name = "draw", .milliseconds = 1}}});
      if (frame % 10'000 == 0) {
        plot.exported(PlotPanel::Format::svg);
        QTest::qWait(1);
      }
    }
    return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd);
  };
  const double early = heapAfter(30'001);
  constexpr int frames = 60 * 3600;
  EXPECT_LT(heapAfter(frames) - early, frames) << "under a byte a frame";
}

}  // namespace
}  // namespace warpglass::test
