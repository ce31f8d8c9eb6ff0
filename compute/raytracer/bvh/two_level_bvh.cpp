#include "compute/raytracer/bvh/two_level_bvh.hpp"

#include <map>

#include "compute/core/device/launch.hpp"

namespace warpglass::raytracer {
namespace {

BuiltTree build_shared(Queue& queue, const SceneData& scene_data, const ModelMesh& mesh, int owner) {
  const Buffer<MakePrimitives::Run> run(queue, std::vector{MakePrimitives::Run{0, owner}});
  const Buffer<Primitive> primitives(queue, mesh.triangles.size());
  launch(queue, {"build BVH"}, {primitives.count()},
         MakePrimitives{scene_data.instances, run.data(), 1, false, primitives.count(), nullptr, 0,
                        primitives.data()});
  return {queue, primitives, mesh.bounds};
}

}  // namespace

BuiltBvh::BuiltBvh(Queue& queue, const SceneLayout& layout, const SceneData& scene_data) {
  std::vector<MakePrimitives::Run> runs;
  std::vector<Primitive> boxes;
  std::vector<BvhInstance> placements;
  std::map<const ModelMesh*, Tree> trees;
  Bounds<float> bounds;
  int triangles = 0;
  for (int owner = 0; owner < std::ssize(layout.parts); ++owner) {
    const Part& part = layout.parts[owner];
    const Bounds<float> box = part.mesh->bounds.moved(part.to_world);
    bounds = bounds.with(box);
    if (!part.is_shared) {
      runs.push_back({triangles, owner});
      triangles += static_cast<int>(part.mesh->triangles.size());
      continue;
    }
    if (!trees.contains(part.mesh)) {
      trees[part.mesh] = shared_.emplace_back(build_shared(queue, scene_data, *part.mesh, owner)).tree();
    }
    const Bounds<float> padded =
        box.grown(0x1p-20F * max(box.reach(), max_component(absolute(part.to_world.shift))));
    boxes.push_back({.a = padded.low,
                     .index = static_cast<int>(placements.size()),
                     .b = padded.high,
                     .owner = owner,
                     .kind = Primitive::Kind::placement});
    placements.push_back({inverse(part.to_world.as<double>()).as<float>(), trees[part.mesh]});
  }
  const auto spheres = static_cast<int>(layout.shapes.size()) - layout.loose_shapes;
  for (const Shape& sphere : std::span(layout.shapes).subspan(layout.loose_shapes)) {
    bounds = bounds.with(sphere.point);
  }

  const Buffer<MakePrimitives::Run> device_runs(queue, runs);
  Buffer<Primitive> primitives(queue, boxes.size() + triangles + spheres);
  primitives.upload(boxes);
  launch(queue, {"build BVH"}, {triangles + spheres},
         MakePrimitives{scene_data.instances, device_runs.data(), device_runs.count(), true, triangles,
                        scene_data.loose.shapes, layout.loose_shapes, primitives.data() + boxes.size()});
  top_ = BuiltTree(queue, primitives, bounds);
  placements_ = Buffer<BvhInstance>(queue, placements);
  is_mixed_ = spheres > 0 || !placements.empty();
}

std::size_t BuiltBvh::primitives() const {
  std::size_t count = top_.primitives();
  for (const BuiltTree& tree : shared_) {
    count += tree.primitives();
  }
  return count;
}

}  // namespace warpglass::raytracer
