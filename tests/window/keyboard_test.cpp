#include <QApplication>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QMenuBar>
#include <QTest>
#include <set>

#include "app/export/export_dialog.hpp"
#include "app/sweep/sweep_dialog.hpp"
#include "tests/window/user.hpp"
#include "widgets/forms/field_editor.hpp"
#include "widgets/forms/parameter_form.hpp"
#include "widgets/gallery.hpp"
#include "widgets/plots/result_plot.hpp"

namespace warpglass::test {
namespace {

void pressKey(Qt::Key key, Qt::KeyboardModifiers modifiers = Qt::NoModifier) {
  QTest::keyClick(QApplication::focusWindow(), key, modifiers);
}

void typeText(const QString& text) {
  pressKey(Qt::Key_A, Qt::ControlModifier);
  QTest::keyClicks(QApplication::focusWidget(), text);
}

bool tabTo(const QWidget* target) {
  for (int presses = 0; presses < 1000; ++presses) {
    if (const QWidget* focus = QApplication::focusWidget(); focus == target || target->isAncestorOf(focus)) {
      return true;
    }
    pressKey(Qt::Key_Tab);
  }
  return false;
}

/// With no window manager, the focus has to be asked for.
template <class Dialog>
Dialog& opened(User& user) {
  auto& dialog = user.find<Dialog>();
  dialog.activateWindow();
  waitUntil([&] { return QApplication::focusWindow() == dialog.windowHandle(); });
  return dialog;
}

TEST(Keyboard, TabReachesEveryFieldInTheFormsOrder) {
  for (const char* name : {"julia", "cavity", "flag", "mandelbulb"}) {
    User user(example(name));
    user.window().worker().send(command::Hold{true});
    auto& form = user.find<ParameterForm>();
    QList<FieldEditor*> editors = form.findChildren<FieldEditor*>();
    editors.removeIf([](const FieldEditor* editor) { return !editor->isVisible(); });
    std::ranges::sort(editors, {},
                      [&](const FieldEditor* editor) { return editor->mapTo(&form, QPoint()).y(); });

    ASSERT_TRUE(tabTo(editors.front()));
    QList<FieldEditor*> visited;
    for (int presses = 0; presses < 1000 && form.isAncestorOf(QApplication::focusWidget()); ++presses) {
      for (FieldEditor* editor : editors) {
        if (editor->isAncestorOf(QApplication::focusWidget()) && !visited.contains(editor)) {
          visited.append(editor);
        }
      }
      pressKey(Qt::Key_Tab);
    }
    EXPECT_EQ(visited, editors) << name;
    EXPECT_TRUE(tabTo(&user.viewport())) << name;
  }
}

TEST(Keyboard, NoTwoItemsOfAMenuShareALetter) {
  User user(example("julia", {"image.width=8"}));
  QList<QWidget*> menus{user.window().menuBar()};
  for (const QAction* action : user.window().menuBar()->actions()) {
    menus.append(action->menu());
  }
  for (const QWidget* menu : menus) {
    std::set<QKeySequence> letters;
    for (const QAction* action : menu->actions()) {
      const QKeySequence letter = QKeySequence::mnemonic(action->text());
      EXPECT_TRUE(letter.isEmpty() || letters.insert(letter).second) << action->text().toStdString();
    }
  }
}

TEST(Keyboard, AnExampleIsPickedEditedSweptAndExportedWithNoMouse) {
  User user(example("julia", {"image.width=8"}));
  auto& gallery = user.find<Gallery>();
  ASSERT_TRUE(tabTo(&gallery));
  for (int presses = 0; presses < gallery.count() && gallery.currentItem() != gallery.itemOf("cavity");
       ++presses) {
    pressKey(Qt::Key_Down);
  }
  pressKey(Qt::Key_Return);
  ASSERT_EQ(user.draft().source, "cavity");
  ASSERT_TRUE(tabTo(user.find<ParameterForm>().reveal("grid.size")));
  typeText("0.128, 0.08, 0.04");
  pressKey(Qt::Key_Return);

  pressKey(Qt::Key_F9);
  auto& sweep = opened<SweepDialog>(user);
  sweep.findChild<QComboBox*>("sweep.key0")->setCompleter(nullptr);  // its list needs a window manager
  typeText("grid.cell");
  pressKey(Qt::Key_Tab);
  typeText("0.008, 0.004, 0.002");
  ASSERT_TRUE(tabTo(sweep.findChild<QLineEdit*>("sweep.folder")));
  sweep.findChild<QLineEdit*>("sweep.folder")->setText((user.folder() / "my sweep").c_str());
  pressKey(Qt::Key_Return);
  ASSERT_TRUE(sweep.isSweeping());
  waitUntil([&] { return !sweep.isSweeping(); });
  EXPECT_THAT(user.find<QLabel>("sweep.message").text().toStdString(), ::testing::StartsWith("3 of 3 runs"));
  EXPECT_EQ(read_lines(user.folder() / "my sweep/sweep.csv").size(), 4);
  EXPECT_THAT(sweep.findChild<ResultPlot*>("sweep.metric")->data().x,
              ::testing::ElementsAre(0.002, 0.004, 0.008));
  EXPECT_THAT(user.find<QLabel>("sweep.convergence").text().toStdString(), ::testing::HasSubstr("grid.cell"));
  if (const QString shots = qEnvironmentVariable("WARPGLASS_SCREENSHOTS"); !shots.isEmpty()) {
    QTest::qWait(300);
    sweep.grab().save(shots + "/sweep.png");
  }

  pressKey(Qt::Key_E, Qt::AltModifier);
  waitUntil([&] { return sweep.findChild<ExportDialog*>() != nullptr; });
  EXPECT_EQ(read_lines(user.finishExport("plot.csv")).size(), 4);
}

}  // namespace
}  // namespace warpglass::test
