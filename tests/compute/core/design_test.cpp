#include "compute/core/capabilities/design.hpp"

#include <gmock/gmock.h>

#include "compute/core/design/picking.hpp"
#include "compute/io/scene/scene_file.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

using Transform = ItemTransform::Kind;

SceneGeometry geometry_of(const Scene& scene) {
  return design_of(scene.type()).geometry(scene, true);
}

void expect_box(const Bounds<double>& actual, const Bounds<double>& expected, const std::string& what) {
  const double tolerance = 1e-5 * (length(expected.size()) + length(expected.center()));
  EXPECT_LE(length(actual.low - expected.low) + length(actual.high - expected.high), tolerance) << what;
}

/// What the handles show during a drag is what the edited scene must then be.
TEST(Design, EveryItemOfTheExamplesEndsUpWhereItIsDragged) {
  int moved = 0;
  for (const char* name :
       {"antenna", "patch", "lens", "tissue", "drape", "flag", "stack", "marbles", "lamp-room"}) {
    const Scene scene = load_example(name);
    const SpatialKeys& keys = design_of(scene.type()).keys;
    const SceneGeometry geometry = geometry_of(scene);
    std::set<std::string> items;
    for (const SceneShape& shape : geometry.shapes) {
      const bool is_body = shape.item.starts_with("object") || shape.item.starts_with("body") ||
                           shape.item.starts_with("collider");
      if (is_body && shape.role == SceneShape::Role::solid && items.size() < 12) {
        items.insert(shape.item);
      }
    }
    for (const std::string& item : items) {
      const Bounds<double> box = geometry.bounds_of(item);
      const Freedom freedom = freedom_of(item_at(scene, item).value(), keys);
      for (const auto& [is_free, transform] :
           {std::pair{freedom.moves, ItemTransform{Transform::move, 0, 0.004, box.center()}},
            {freedom.turns, {Transform::turn, 2, 90, box.center()}}}) {
        Scene after = scene;
        if (is_free) {
          transform_item(after, item, keys, transform);
          expect_box(design_of(scene.type()).geometry(after, false).bounds_of(item),
                     box.moved(transform.map()), std::string(name) + " " + item);
          ++moved;
        }
      }
    }
  }
  EXPECT_GT(moved, 40);
}

TEST(Design, ARayMeetsItemsFromNearToFarAndNotBeyondTheCut) {
  const SceneGeometry geometry = geometry_of(scene_of("fdtd", R"(
    object = [{shape = "box", min = [-1, -1, 0], max = [1, 1, 1], material = "pec"},
              {shape = "sphere", center = [0, 0, 3], radius = 0.5, material = "pec"}]
    source = [{position = [2, 2, 2], band = [1e7, 2e7]}])"));
  const std::vector<PickHit> hits = pick_items(geometry, {{0.3, 0, 0}, {0, 0, -1}, 0.01, {}});
  ASSERT_EQ(hits.size(), 2);
  EXPECT_EQ(hits[0].item, "object.1");
  EXPECT_NEAR(hits[0].point.z, 3.4, 0.01);
  EXPECT_NEAR(hits[1].point.z, 1, 1e-6);
  EXPECT_EQ(pick_items(geometry, {{0.3, 0, 0}, {0, 0, -1}, 0.01, CuttingPlane{2, 2}}).size(), 1);
  EXPECT_TRUE(pick_items(geometry, {{1.5, 0, 0}, {0, 0, -1}, 0.01, {}}).empty());
}

TEST(Design, AHalfSpaceDoesNotDwarfTheScene) {
  const SceneGeometry geometry = geometry_of(scene_of("fdtd", R"(
    grid = {size = [0.1, 0.1, 0.1], cell = 0.005}
    object = [{shape = "box", min = [-1e3, -1e3, -1e3], max = [1e3, 1e3, 0], material = "pec"}]
    source = [{position = [0, 0, 0.02], band = [1e9, 2e9]}])"));
  EXPECT_LT(geometry.bounds.reach(), 0.1);
  EXPECT_EQ(geometry.bounds_of("object.0").high.z, 0);
}

TEST(Design, ANewMonitorListensInsideTheSourcesBand) {
  Scene scene = scene_of("fdtd", "source = [{position = [0, 0, 0], band = ['24 GHz', '28 GHz']}]");
  const std::string monitor = scene.append_filled("monitor");
  scene.edit(monitor + ".kind", "far_field");
  design_of(scene.type()).adapt_defaults(scene, scene.entry("monitor"), {"frequencies"});
  EXPECT_EQ(scene.get(monitor + ".frequencies"), Value(Numbers{26e9}));
}

}  // namespace
}  // namespace warpglass::test
