#include "compute/raytracer/scene/layout.hpp"

#include <algorithm>

#include "compute/raytracer/scene/entries.hpp"
#include "compute/raytracer/scene/fields.hpp"
#include "compute/raytracer/scene/objects.hpp"

namespace warpglass::raytracer {
namespace {

/// Up to this count, testing every sphere costs less than a BVH would.
constexpr double max_loose_spheres = 16;

constexpr int byte_values = 256;

class LayoutMaker {
 public:
  LayoutMaker(const Scene& scene, const SceneStats& stats, Vec3d origin) : scene_(scene), stats_(stats) {
    layout_.origin = origin;
  }

  SceneLayout make() {
    for (const Entry& entry : scene_.entries("material")) {
      layout_.materials.push_back(read_material(entry));
    }
    default_material_ = static_cast<int>(layout_.materials.size());
    layout_.materials.emplace_back();

    const std::vector<Entry> objects = scene_.entries("object");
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
        stats_.spheres <= max_loose_spheres || scene_.entry("render").text("geometry") == "marched";
    layout_.loose_shapes = stay_loose ? static_cast<int>(layout_.shapes.size()) : planes;
    layout_.shape_colors.resize(layout_.shape_colors.empty() ? 0 : layout_.shapes.size(), {1, 1, 1});
    std::ranges::for_each(layout_.materials, [&](Material& material) { complete(material); });
    return std::move(layout_);
  }

 private:
  int material_of(const Entry& object, int otherwise) const {
    const auto named = object.referent("material");
    return named ? static_cast<int>(named->index()) : otherwise;
  }

  /// Fills in what follows from a material's other values.
  void complete(Material& material) {
    const MaterialLayers& layers = material.layers;
    material.has_layers = layers.specular != 1 || layers.specular_color != Vec3{1, 1, 1} ||
                          layers.clearcoat > 0 || layers.sheen_color != Vec3{} ||
                          layers.absorption != Vec3{} || std::ranges::max(material.layer_maps) >= 0;
    if (material.alpha > narrowest_alpha && !material.is_thin &&
        (material.kind == Material::Kind::glass || material.transmission > 0)) {
      std::vector<float>& iors = layout_.glass_iors;
      const float ior = tabulated_ior(material.ior);
      const auto known = std::ranges::find(iors, ior);
      material.glass_table = first_glass_table + static_cast<int>(known - iors.begin());
      if (known == iors.end()) {
        iors.push_back(ior);
      }
    }
  }

  template <class Add>
  void for_each_copy(const Entry& object, const Add& add) const {
    const Vec3i copies = copies_of(object);
    const Vec3d spacing = object.vector("spacing");
    for (int i = 0; i < copies.x * copies.y * copies.z; ++i) {
      add(shift_of_copy(copies, spacing, i) - layout_.origin);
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
        {field_of(scene_, object),
         {placement, object.real("scale"), object.real("bounds"), object.real("detail"),
          object.real("step_share"), object.integer("steps"), static_cast<int>(layout_.fields.size())},
         {placement.shift, material_of(object, default_material_), static_cast<int>(object.index())}});

    DistanceField& field = layout_.fields.back();
    if (max_component(layout_.materials[field.look.material].emission) > 0) {
      std::vector<FieldProxy> proxies = find_proxies(field.function, field.frame);
      field.look.proxies = {static_cast<int>(layout_.proxies.size()), static_cast<int>(proxies.size())};
      for (FieldProxy& proxy : proxies) {
        proxy.sphere.material = field.look.material;
        layout_.proxies.push_back(proxy);
      }
    }
  }

  int add_map(const Model& model, const TextureUse& use, bool is_srgb) {
    if (use.image < 0) {
      return -1;
    }
    layout_.maps.push_back({model.images[use.image].get(), use, is_srgb});
    return static_cast<int>(layout_.maps.size()) - 1;
  }

  Material convert(const Model& model, const ModelMaterial& from, double scale) {
    Material material{.kind = from.is_matt ? Material::Kind::diffuse : Material::Kind::pbr,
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
                      .opacity_map = add_map(model, from.opacity_map, false),
                      .layers = from.layers};
    material.layers.absorption = from.layers.absorption / static_cast<float>(scale);
    for (int map = 0; map < MaterialLayers::maps; ++map) {
      const bool is_color =
          map == MaterialLayers::specular_color_map || map == MaterialLayers::sheen_color_map;
      material.layer_maps.at(map) = add_map(model, from.layer_maps.at(map), is_color);
    }
    return material;
  }

  void add_model(const Entry& object) {
    const std::shared_ptr<const Model> model = model_of(scene_, object);
    const Affine<double> placement = placement_of(object);
    const bool absorbs = std::ranges::any_of(
        model->materials, [](const ModelMaterial& each) { return each.layers.absorption != Vec3{}; });
    const double scale = absorbs ? mean_scale(placement) : 1;
    const auto [first_material, is_new] =
        first_materials_.try_emplace({model.get(), scale}, layout_.materials.size());
    if (is_new) {
      layout_.models.push_back(model);
      for (const ModelMaterial& material : model->materials) {
        layout_.materials.push_back(convert(*model, material, scale));
      }
      for (const ModelMesh& mesh : model->meshes) {
        layout_.materials[first_material->second + mesh.material].has_vertex_alpha |=
            model->materials[mesh.material].blends &&
            std::ranges::any_of(mesh.extras, [](const VertexExtras& each) { return each.alpha < 1; });
      }
    }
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

  const Scene& scene_;
  const SceneStats& stats_;
  SceneLayout layout_;
  int default_material_ = 0;
  std::map<std::pair<const Model*, double>, int> first_materials_;  ///< By model and scale.
};

}  // namespace

const std::vector<float>& texture_levels() {
  static const std::vector<float> table = [] {
    std::vector<float> levels(std::size_t{2} * byte_values);
    for (int value = 0; value < byte_values; ++value) {
      levels[value] = static_cast<float>(value) / (byte_values - 1);
      levels[byte_values + value] = linear_from_srgb(levels[value]);
    }
    return levels;
  }();
  return table;
}

Texture MapUse::texture(const Rgba* pixels, const float* levels) const {
  return {pixels, image->width, image->height, levels + (is_srgb ? byte_values : 0), use};
}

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
  return LayoutMaker(scene, stats, origin).make();
}

}  // namespace warpglass::raytracer
