#include "compute/raytracer/scene/layout.hpp"

#include <algorithm>

#include "compute/raytracer/scene/entries.hpp"
#include "compute/raytracer/scene/objects.hpp"

namespace warpglass::raytracer {
namespace {

/// Up to this count, testing every sphere costs less than a BVH would.
constexpr double max_loose_spheres = 16;

class LayoutMaker {
 public:
  LayoutMaker(const SceneStats& stats, Vec3d origin) : stats_(stats) { layout_.origin = origin; }

  SceneLayout make(const Scene& scene) {
    for (const Entry& entry : scene.entries("material")) {
      layout_.materials.push_back(read_material(entry));
    }
    default_material_ = static_cast<int>(layout_.materials.size());
    layout_.materials.emplace_back();

    const std::vector<Entry> objects = scene.entries("object");
    for (const Entry& object : objects) {
      if (object.text("shape") == "plane") {
        add_plane(object);
      }
    }
    const auto planes = static_cast<int>(layout_.shapes.size());
    layout_.shapes.reserve(planes + static_cast<std::size_t>(stats_.spheres));
    layout_.parts.reserve(static_cast<std::size_t>(stats_.parts));
    for (const Entry& object : objects) {
      add_object(object);
    }
    const bool stay_loose =
        stats_.spheres <= max_loose_spheres || scene.entry("render").text("geometry") == "marched";
    layout_.loose_shapes = stay_loose ? static_cast<int>(layout_.shapes.size()) : planes;
    layout_.shape_colors.resize(layout_.shape_colors.empty() ? 0 : layout_.shapes.size(), {1, 1, 1});
    return std::move(layout_);
  }

 private:
  int material_of(const Entry& object, int otherwise) const {
    const auto named = object.referent("material");
    return named ? static_cast<int>(named->index()) : otherwise;
  }

  template <class Add>
  void for_each_copy(const Entry& object, const Add& add) const {
    const Vec3i copies = copies_of(object);
    const Vec3d spacing = object.given("copies") ? object.vector("spacing") : Vec3d{};
    for (int i = 0; i < copies.x * copies.y * copies.z; ++i) {
      add(spacing * Vec3i{i % copies.x, i / copies.x % copies.y, i / copies.x / copies.y}.as<double>() -
          layout_.origin);
    }
  }

  void add_shape(const Entry& object, const Shape& shape) {
    layout_.shapes.push_back(shape);
    layout_.shape_objects.push_back(static_cast<int>(object.index()));
  }

  /// Adds a plane. Its point slides to near the origin, by whole periods of its checker pattern.
  void add_plane(const Entry& object) {
    const int material = material_of(object, default_material_);
    const Vec3d normal = object.direction("normal");
    const Tangents across(normal);
    const double period = 2.0 * layout_.materials[material].checker_size;
    Vec3d point = object.vector("point") - layout_.origin;
    for (const Vec3d tangent : {across.first, across.second}) {
      point -=
          (period > 0 ? period * std::round(dot(point, tangent) / period) : dot(point, tangent)) * tangent;
    }
    add_shape(object, {point.as<float>(), 0, normal.as<float>(), material});
  }

  void add_object(const Entry& object) {
    const std::string& shape = object.text("shape");
    if (shape == "sphere") {
      const Vec3d center = object.vector("center");
      const Shape sphere{.radius = object.real("radius"), .material = material_of(object, default_material_)};
      for_each_copy(object, [&](Vec3d shift) {
        add_shape(object, {(center + shift).as<float>(), sphere.radius, {}, sphere.material});
      });
    } else if (shape == "mesh") {
      add_model(object);
    } else if (shape == "sdf") {
      add_field(object);
    }
  }

  void add_field(const Entry& object) {
    const auto placement = (Affine<double>::shifting(object.vector("translate") - layout_.origin) *
                            euler_rotation(object.vector("rotate")))
                               .as<float>();
    layout_.fields.push_back(
        {program_of(object),
         {placement, object.real("scale"), object.real("bounds"), object.real("detail"),
          object.real("step_share"), object.integer("steps"), static_cast<int>(layout_.fields.size())},
         {placement.shift, material_of(object, default_material_), static_cast<int>(object.index())}});
  }

  int add_map(const Model& model, const TextureUse& use, bool is_srgb) {
    if (use.image < 0) {
      return -1;
    }
    layout_.maps.push_back({&model.images[use.image], use, is_srgb});
    return static_cast<int>(layout_.maps.size()) - 1;
  }

  Material convert(const Model& model, const ModelMaterial& from) {
    return {.kind = from.is_matt ? Material::Kind::diffuse : Material::Kind::pbr,
            .color = from.color,
            .emission = from.emission,
            .alpha = square(from.roughness),
            .ior = from.ior,
            .metallic = from.metallic,
            .transmission = from.transmission,
            .is_thin = !from.is_solid,
            .opacity = from.opacity,
            .opacity_cutoff = from.opacity_cutoff,
            .normal_scale = from.normal_scale,
            .color_map = add_map(model, from.color_map, true),
            .emission_map = add_map(model, from.emission_map, true),
            .metal_rough_map = add_map(model, from.metal_rough_map, false),
            .normal_map = add_map(model, from.normal_map, false),
            .opacity_map = add_map(model, from.opacity_map, false)};
  }

  void add_model(const Entry& object) {
    const std::shared_ptr<const Model> model = model_of(object);
    const auto [first_material, is_new] = first_materials_.try_emplace(model.get(), layout_.materials.size());
    if (is_new) {
      layout_.models.push_back(model);
      for (const ModelMaterial& material : model->materials) {
        layout_.materials.push_back(convert(*model, material));
      }
    }
    const Affine<double> placement = placement_of(object);
    for (const ModelPart& part : model->parts) {
      const ModelMesh& mesh = model->meshes[part.mesh];
      const int material = material_of(object, first_material->second + mesh.material);
      const bool is_shared =
          std::binary_search(stats_.shared_meshes.begin(), stats_.shared_meshes.end(), &mesh);
      for_each_copy(object, [&](Vec3d shift) {
        const Affine<double> to_world = Affine<double>::shifting(shift) * placement * part.placement;
        if (mesh.triangles.empty()) {
          add_points(object, mesh, to_world, material);
        } else {
          layout_.parts.push_back({&mesh, to_world.as<float>(), material, static_cast<int>(object.index()),
                                   is_shared, material > default_material_});
        }
      });
    }
  }

  /// Adds a point cloud as spheres. Points usually lie on a surface, so the automatic radius is about what
  /// would cover their box.
  void add_points(const Entry& object, const ModelMesh& mesh, const Affine<double>& to_world, int material) {
    const Vec3d size = mesh.bounds.as<double>().moved(to_world).size();
    const double automatic = 0.5 * length(size) / std::sqrt(static_cast<double>(mesh.vertices.size()) + 100);
    const auto radius = static_cast<float>(
        object.number("point_radius") > 0 ? object.number("point_radius") : (automatic > 0 ? automatic : 1));
    if (!mesh.colors.empty() && material > default_material_) {
      layout_.shape_colors.resize(layout_.shapes.size(), {1, 1, 1});
      layout_.shape_colors.insert(layout_.shape_colors.end(), mesh.colors.begin(), mesh.colors.end());
    }
    for (const ModelVertex& vertex : mesh.vertices) {
      add_shape(object, {to_world.point(vertex.position.as<double>()).as<float>(), radius, {}, material});
    }
  }

  const SceneStats& stats_;
  SceneLayout layout_;
  int default_material_ = 0;
  std::map<const Model*, int> first_materials_;
};

}  // namespace

bool SceneLayout::has_same_bvh(const SceneLayout& other) const {
  const auto same_sphere = [](const Shape& a, const Shape& b) {
    return a.point == b.point && a.radius == b.radius;
  };
  const auto same_part = [](const Part& a, const Part& b) {
    return a.mesh == b.mesh && a.to_world == b.to_world && a.is_shared == b.is_shared;
  };
  return (loose_shapes == other.loose_shapes || loose_shapes == std::ssize(shapes)) &&
         std::equal(shapes.begin() + loose_shapes, shapes.end(), other.shapes.begin() + other.loose_shapes,
                    other.shapes.end(), same_sphere) &&
         std::equal(parts.begin(), parts.end(), other.parts.begin(), other.parts.end(), same_part);
}

SceneLayout lay_out(const Scene& scene, const SceneStats& stats, Vec3d origin) {
  return LayoutMaker(stats, origin).make(scene);
}

}  // namespace warpglass::raytracer
