#include "compute/io/mesh/gdsii.hpp"
#include "tests/support/files.hpp"
#include "tests/support/layouts.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

using ::testing::HasSubstr;

Outline layer_of(GdsWriter& layout, const GdsLayer& wanted = {.layer = 1}) {
  const ScratchFolder folder;
  return *read_gdsii(folder.write("a.gds", layout.bytes()), wanted);
}

TEST(GdsiiFiles, AReferenceReflectsBeforeItTurns) {
  GdsWriter layout(1);
  layout.cell("part").boundary(1, {1, 1, 4, 1, 4, 2, 1, 2}).boundary(2, {0, 0, 9, 0, 0, 9});
  layout.cell("top").reference("part", {100, 0}, true, 2, 90);
  const Outline outline = layer_of(layout);
  EXPECT_NEAR(outline.area(), 12, 1e-9);
  EXPECT_TRUE(outline.contains({103, 7, 0}));
  EXPECT_FALSE(outline.contains({97, 7, 0}));
}

TEST(GdsiiFiles, AnArrayStepsByItsCornersOverItsCounts) {
  GdsWriter layout(1e-9);
  layout.cell("part").boundary(1, {0, 0, 10, 0, 10, 10, 0, 10});
  layout.cell("top").array("part", 3, 2, {0, 0, 60, 0, 10, 100});
  const Outline outline = layer_of(layout);
  EXPECT_NEAR(outline.area(), 600e-18, 1e-24);
  EXPECT_TRUE(outline.contains({54e-9, 55e-9, 0}));
  EXPECT_FALSE(outline.contains({42e-9, 55e-9, 0}));
}

TEST(GdsiiFiles, APathsEndsAreFlushRoundOrSquare) {
  for (const auto& [type, ends] : {std::pair{0, 0.0}, {1, 25 * pi}, {2, 100.0}}) {
    GdsWriter layout(1);
    layout.cell("top").path(1, type, 10, {0, 0, 100, 0, 100, 50});
    EXPECT_NEAR(layer_of(layout).area(), 1500 + ends, 0.6) << type;
  }
}

TEST(GdsiiFiles, SayWhatIsWrong) {
  const auto message = [](GdsWriter layout, const GdsLayer& wanted = {.layer = 1}) -> std::string {
    try {
      layer_of(layout, wanted);
      return "accepted";
    } catch (const InputError& error) {
      return error.what();
    }
  };
  const GdsWriter plain = GdsWriter(1e-9).cell("a").boundary(1, {0, 0, 9, 0, 0, 9});
  EXPECT_THAT(message(plain, {.layer = 2}), HasSubstr("no area on layer [2, 0]. It uses [1, 0]"));
  EXPECT_THAT(message(GdsWriter(plain).cell("b")), HasSubstr("2 top cells"));
  EXPECT_EQ(message(GdsWriter(plain).cell("b"), {"a", 1}), "accepted");
  EXPECT_THAT(message(GdsWriter(plain).reference("lost", {0, 0})),
              HasSubstr("\"lost\" is placed, but is not in the file"));
  EXPECT_THAT(message(GdsWriter(plain).reference("a", {0, 0}), {"a", 1}), HasSubstr("contains itself"));
  EXPECT_THAT(message(GdsWriter(plain).cell("b").array("a", 30000, 30000, {0, 0, 9, 0, 0, 9})),
              HasSubstr("Name a smaller cell"));
}

}  // namespace
}  // namespace warpglass::test
