// The document on its own, with no window and no display.

#include "app/document/document.hpp"

#include <QSignalSpy>

#include "compute/io/scene/scene_file.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

using ::testing::HasSubstr;

constexpr auto ball_scene = R"(format = 1
simulation = "raytracer"

[render]
samples = 4  # a draft

[[object]]
radius = 1.0
)";

class DocumentOfAFile : public ::testing::Test {
 protected:
  static double radius_in(const Scene& scene) { return scene.entry("object", 0).number("radius"); }

  ScratchFolder folder;
  std::string path = folder.write("ball.toml", ball_scene);
  Document document{load_scene(path), Backend::cpu};
};

TEST_F(DocumentOfAFile, AnEditIsAcceptedAndCanBeUndoneAndRedone) {
  const QSignalSpy accepted(&document, &Document::accepted);
  EXPECT_FALSE(document.isModified());
  document.edit("object.0.radius", 2.0);
  EXPECT_EQ(radius_in(document.lastGood()), 2);
  EXPECT_EQ(accepted.size(), 1);
  EXPECT_TRUE(document.isModified());

  document.history().undo();
  EXPECT_EQ(radius_in(document.lastGood()), 1);
  EXPECT_FALSE(document.isModified());
  document.history().redo();
  EXPECT_EQ(radius_in(document.lastGood()), 2);
}

TEST_F(DocumentOfAFile, AnInvalidDraftNeverReachesTheSimulationOrTheFile) {
  const QSignalSpy accepted(&document, &Document::accepted);
  document.edit("object.0.radius", -1.0);
  EXPECT_EQ(radius_in(document.draft()), -1);
  EXPECT_EQ(radius_in(document.lastGood()), 1);
  EXPECT_EQ(accepted.size(), 0);
  ASSERT_EQ(document.diagnostics().size(), 1);
  EXPECT_EQ(document.diagnostics().front().key, "object.0.radius");
  EXPECT_THROW(document.save(path), InputError);
  EXPECT_EQ(read_file(path), ball_scene);

  document.history().undo();
  EXPECT_TRUE(document.diagnostics().empty());
}

TEST_F(DocumentOfAFile, ASceneTooLargeForMemoryIsOnlyADraft) {
  document.edit("image.width", 1e6);
  document.edit("image.height", 1e6);
  EXPECT_FALSE(document.diagnostics().empty());
  EXPECT_LT(document.lastGood().entry("image").number("height"), 1e6);
}

TEST_F(DocumentOfAFile, ADragIsOneUndoStep) {
  for (const double radius : {1.1, 1.2, 1.3}) {
    document.edit("object.0.radius", radius, true);
  }
  document.finishEdit();
  document.edit("object.0.radius", 1.4, true);
  document.history().undo();
  EXPECT_EQ(radius_in(document.draft()), 1.3);
  document.history().undo();
  EXPECT_EQ(radius_in(document.draft()), 1);
}

TEST_F(DocumentOfAFile, AddingAndRemovingItemsCanBeUndone) {
  document.addItem("object");
  EXPECT_EQ(document.lastGood().entries("object").size(), 2);
  document.removeItem("object.0");
  EXPECT_EQ(document.lastGood().entries("object").size(), 1);
  document.history().undo();
  document.history().undo();
  EXPECT_FALSE(document.differsFromSaved());
}

TEST_F(DocumentOfAFile, SavingChangesOnlyTheEditedValue) {
  document.edit("object.0.radius", 2.5);
  document.save(path);
  std::string expected = ball_scene;
  expected.replace(expected.find("1.0"), 3, "2.5");
  EXPECT_EQ(read_file(path), expected);
  EXPECT_FALSE(document.isModified());
}

TEST_F(DocumentOfAFile, AnotherProgramsEditIsNoticedAndCanBeMerged) {
  document.edit("object.0.radius", 2.0);
  std::string theirs = ball_scene;
  theirs.replace(theirs.find("= 4"), 3, "= 64");
  EXPECT_FALSE(has_changed_on_disk(document.file().value_or(SceneFile{})));
  folder.write("ball.toml", theirs);
  EXPECT_TRUE(has_changed_on_disk(document.file().value_or(SceneFile{})));

  document.reload(read_scene_file(path), Document::Keep::both);
  EXPECT_EQ(radius_in(document.lastGood()), 2);
  EXPECT_EQ(document.lastGood().entry("render").integer("samples"), 64);
  document.save(path);
  EXPECT_THAT(read_file(path), ::testing::AllOf(HasSubstr("= 64  # a draft"), HasSubstr("radius = 2.0")));
}

TEST_F(DocumentOfAFile, ReplacingTheSceneClearsTheHistoryAndTheFile) {
  document.edit("object.0.radius", 2.0);
  const QSignalSpy replaced(&document, &Document::replaced);
  document.replace(example("cavity"));
  EXPECT_EQ(replaced.size(), 1);
  EXPECT_FALSE(document.history().canUndo());
  EXPECT_FALSE(document.file().has_value());
  EXPECT_FALSE(document.isModified());
}

}  // namespace
}  // namespace warpglass::test
