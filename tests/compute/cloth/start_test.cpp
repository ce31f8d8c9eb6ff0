#include <fmt/format.h>

#include <random>

#include "compute/core/design/located_error.hpp"
#include "compute/core/text.hpp"
#include "tests/support/cloths.hpp"
#include "tests/support/files.hpp"

namespace warpglass::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

/// A sheet 0.5 mm thick, exactly on a table at y = 0.5.
constexpr auto sheet_on_table = R"(
time.duration = 0.2
material = [{name = "c", bending_rigidity = [8e-6, 8e-6]}]
body = [{origin = [-0.2, 0.5, -0.2], size = [0.4, 0.4], vertices = [9, 9], material = "c"}]
collider = [{shape = "box", center = [0, 0.25, 0], size = [1, 0.5, 1]}]
)";

Scene on_table(const Overrides& changes) {
  return scene_of("cloth", sheet_on_table, changes);
}

/// A body and a collider, each from an OBJ file's text.
Scene of_meshes(const ScratchFolder& folder, const std::string& body, const std::string& collider,
                double duration) {
  Scene scene = scene_of("cloth", R"(
material = [{name = "c", bending_rigidity = [8e-6, 8e-6]}]
body = [{shape = "mesh", file = "", material = "c"}]
collider = [{shape = "mesh", file = ""}])");
  scene.set("time.duration", duration);
  scene.set("body.0.file", folder.write("body.obj", body));
  scene.set("collider.0.file", folder.write("collider.obj", collider));
  return scene;
}

Bounds<double> extent_of(const std::vector<Vec3d>& places) {
  Bounds<double> box;
  for (const Vec3d place : places) {
    box = box.with(place);
  }
  return box;
}

/// A tube about y that faces outward, from `top` down, with a radius for each depth.
std::string tube_obj(double top, double height, int rows, const std::function<double(double)>& radius) {
  constexpr int sectors = 24;
  return grid_obj(rows, sectors, [&](double row, double sector) {
    const double depth = height * row / rows;
    return Vec3d{radius(depth) * std::cos(2 * pi * sector / sectors), top - depth,
                 radius(depth) * std::sin(2 * pi * sector / sectors)};
  });
}

BACKEND_SUITE(Starts);

TEST_P(Starts, OnOrJustInsideATableRestThereWithNoStrain) {
  for (const double height : {0.5, 0.4999, 0.500001}) {
    for (const char* shape : {"size = [0.4, 0.4], vertices = [9, 9]",
                              "shape = 'block', vertices = [3, 2, 2], size = [0.1, 0.02, 0.02]"}) {
      const Scene scene =
          on_table({fmt::format("body.0={{origin = [-0.2, {}, -0.2], {}, material = 'c'}}", height, shape)});
      const Outcome outcome = watch_for_intersections(scene, GetParam());
      EXPECT_NEAR(extent_of(outcome.vectors("/positions")).low.y, 0.50025, 1e-4) << height << shape;
      EXPECT_LT(outcome.dataset("/history/elastic_energy")[0], 1e-12) << height << shape;

      const double lift =
          Outcome{warpglass::Run(scene, GetParam()).simulation().results()}.vectors("/positions")[0].y -
          height;
      EXPECT_LT(lift, 0.0005);
      EXPECT_THAT(outcome.warnings, ElementsAre(AllOf(HasSubstr("touching or crossing collider.0"),
                                                      HasSubstr(with_prefix(lift, "m")))));
    }
  }
}

TEST_P(Starts, ASheetThatOverhangsATableOrLiesUnderABlockIsLiftedWhole) {
  for (const Overrides& changes :
       {Overrides{"body.0={origin = [-0.7, 0.499, -0.7], size = [1.4, 1.4], vertices = [14, 14]}"},
        Overrides{
            "body.1={shape = 'block', origin = [0, 0.5, 0], size = [0.1, 0.1, 0.1], vertices = [3, 3, 3], "
            "material = 'c'}",
            "body.2={origin = [-0.1, 0.6, -0.1], size = [0.3, 0.3], vertices = [6, 6], material = 'c'}"}}) {
    const Outcome outcome = watch_for_intersections(on_table(changes), GetParam());
    EXPECT_LT(outcome.dataset("/history/elastic_energy")[0], 1e-10) << changes[0];
    EXPECT_NEAR(outcome.vectors("/positions")[49].y, 0.50025, 0.002) << changes[0];
  }
}

TEST_P(Starts, SheetsInOnePlaneAreStackedInTheirOrder) {
  const Overrides three{
      "body.1={origin = [-0.2, 0.5, -0.2], size = [0.4, 0.4], vertices = [9, 9], material = 'c'}",
      "body.2={origin = [-0.11, 0.5, -0.13], size = [0.2, 0.3], vertices = [4, 6], material = 'c'}"};
  const auto places = watch_for_intersections(on_table(three), GetParam()).vectors("/positions");
  EXPECT_NEAR(places[40].y, 0.50025, 1e-4);
  EXPECT_NEAR(places[81 + 40].y, 0.50075, 1.5e-4);
  EXPECT_NEAR(places.back().y, 0.50125, 2e-4);
}

TEST_P(Starts, APinnedSheetOnAnOpenSurfaceGoesAboveItWhicheverWayThatFaces) {
  const ScratchFolder folder;
  for (const char* face : {"f 1 2 3 4\n", "f 4 3 2 1\n"}) {
    Scene scene =
        on_table({"collider.0={shape = 'mesh', file = ''}", "pin.0={shape = 'vertices', vertices = [0]}"});
    scene.set("collider.0.file",
              folder.write(face[2] + std::string(".obj"),
                           std::string("v -1 .5 -1\nv -1 .5 1\nv 1 .5 1\nv 1 .5 -1\n") + face));
    const Bounds<double> box = extent_of(watch_for_intersections(scene, GetParam()).vectors("/positions"));
    EXPECT_GT(box.low.y, 0.5) << face;
    EXPECT_LT(box.high.y, 0.501) << face;
  }
}

TEST_P(Starts, ATightSkirtStretchesOverOpenHipsAndHolds) {
  const ScratchFolder folder;
  const Scene scene =
      of_meshes(folder, tube_obj(1, 0.3, 6, [](double depth) { return 0.139 + 0.53 * depth; }),
                tube_obj(1.1, 0.2, 2, [](double depth) { return 0.1 + 0.4 * depth; }), 0.4);
  const auto places = finish(scene, GetParam()).vectors("/positions");
  EXPECT_GT(extent_of(places).high.y, 0.98);
  EXPECT_GT(std::hypot(places[0].x, places[0].z), 0.1 + 0.4 * (1.1 - places[0].y));
}

TEST_P(Starts, WavyLayersOfOneMeshThatCrossArePartedWithTheUpperOnTop) {
  const ScratchFolder folder;
  std::mt19937 random(5);
  for (int trial = 0; trial < 4; ++trial) {
    // The upper half of a folded strip dips up to 1 mm through the lower one.
    const double x = std::uniform_real_distribution(0.05, 0.12)(random);
    const double z = std::uniform_real_distribution(0.0, 0.15)(random);
    const auto fold = [&](double column, double row) {
      const double along = 0.01 * (20.5 - std::abs(column - 20.5));
      const double dip = 0.003 * std::exp(-(square(along - x) + square(0.01 * row - z)) / square(0.03));
      return Vec3d{along, column < 20.5 ? 0.6 : 0.602 - dip, 0.01 * row};
    };
    Scene scene = on_table({"body.0={shape = 'mesh', file = '', material = 'c'}", "time.duration=0.02"});
    scene.set("body.0.file", folder.write(fmt::format("{}.obj", trial), grid_obj(41, 15, fold)));
    const Outcome outcome = watch_for_intersections(scene, GetParam());
    EXPECT_THAT(outcome.warnings, ::testing::Contains(HasSubstr("touching or crossing itself")));
    const auto places = outcome.vectors("/positions");
    for (std::size_t i = 0; i < places.size(); i += i % 42 == 20 ? 22 : 1) {
      EXPECT_LT(places[i].y, places[i + 41 - 2 * (i % 42)].y) << trial;
    }
    // Less than its weight would gain by falling its own thickness.
    EXPECT_LT(outcome.dataset("/history/elastic_energy")[0], 0.2 * 0.41 * 0.15 * 9.81 * 0.0005) << trial;
  }
}

TEST(StartsThatAreTangled, AreRefusedWithTheirPlace) {
  const auto start = [](const Overrides& changes) {
    return [=] { finish(on_table(changes), Backend::cpu); };
  };
  for (const char* collider :
       {"collider.0.size=[1, 1.5, 1]",
        "collider.0={shape = 'cylinder', center = [0, 0.5, 0], radius = 1, height = 1}"}) {
    EXPECT_THAT(start({collider}), ThrowsMessage<LocatedError>(AllOf(
                                       HasSubstr("body.0.shape: it starts 500 mm inside collider.0, near"),
                                       HasSubstr("hollow"))));
  }
  EXPECT_THAT(
      start({"body.0.origin=[-0.2, 0.8, -0.2]",
             "body.1={origin = [0.01, 0.6, -0.19], size = [0.4, 0.4], vertices = [9, 9], rotate = [0, 0, "
             "90], material = 'c'}"}),
      ThrowsMessage<LocatedError>(AllOf(HasSubstr("cannot be untangled near"),
                                        HasSubstr("of body.0 crosses face"), HasSubstr("of body.1"))));
}

TEST(StartsInside, AHollowColliderOrAnOpenBowlStayThere) {
  const Outcome drum =
      finish(on_table({"collider.0={shape = 'box', center = [0, 0.9, 0], size = [1, 1, 1], hollow = true}",
                       "time.duration=0.4"}),
             Backend::cpu);
  EXPECT_NEAR(extent_of(drum.vectors("/positions")).low.y, 0.40025, 1e-4);
  EXPECT_THAT(drum.warnings, IsEmpty());

  // A cone that narrows downward, lined with cloth.
  const ScratchFolder folder;
  const Scene scene =
      of_meshes(folder, tube_obj(0.95, 0.1, 4, [](double depth) { return 0.224 - 1.5 * depth; }),
                tube_obj(1, 0.2, 2, [](double depth) { return 0.301 - 1.5 * depth; }), 0.02);
  EXPECT_THAT(finish(scene, Backend::cpu).warnings, IsEmpty());
}

}  // namespace
}  // namespace warpglass::test
