#include "compute/raytracer/scene/design.hpp"

#include "compute/core/design/geometry_builder.hpp"
#include "compute/raytracer/scene/entries.hpp"
#include "compute/raytracer/scene/objects.hpp"

namespace warpglass::raytracer {
namespace {

std::optional<Rgba> color_of_material(const Entry& object) {
  const std::optional<Entry> material = object.referent("material");
  if (!material || material->error("color")) {
    return std::nullopt;
  }
  const bool glows =
      material->given("emission") && !material->error("emission") && length(material->vector("emission")) > 0;
  Rgba color = glows ? light_color : encode_srgb(material->vector("color").as<float>());
  color.a = material->value("kind") == Value("glass") ? 110 : 255;
  return color;
}

ShapeMesh shape_mesh_of(const ModelMesh& source) {
  ShapeMesh mesh;
  for (const ModelVertex& vertex : source.vertices) {
    mesh.add_vertex(vertex.position.as<double>(), vertex.normal.as<double>());
  }
  for (const Vec3i triangle : source.triangles) {
    const auto corners = triangle.as<std::uint32_t>();
    mesh.triangles.insert(mesh.triangles.end(), {corners.x, corners.y, corners.z});
  }
  return mesh;
}

/// A cloud of points is drawn as its box.
void draw_model(const Entry& object, const std::shared_ptr<const Model>& model, Vec3d shift,
                GeometryBuilder& builder) {
  for (const ModelPart& part : model->parts) {
    const ModelMesh& mesh = model->meshes[part.mesh];
    const Affine<double> placement = Affine<double>::shifting(shift) * placement_of(object) * part.placement;
    const Rgba color = color_of_material(object).value_or(encode_srgb(model->materials[mesh.material].color));
    if (mesh.triangles.empty()) {
      builder.box(mesh.bounds.as<double>().moved(placement), {color.r, color.g, color.b, 70});
    } else {
      builder.mesh(cached_mesh(model, part.mesh, [&] { return shape_mesh_of(mesh); }), placement, color);
    }
  }
}

void draw_object(const Scene& scene, const Entry& object, GeometryBuilder& builder) {
  const std::string& shape = object.text("shape");
  const Rgba color = color_of_material(object).value_or(Rgba{215, 215, 215});
  const Rgba faint{color.r, color.g, color.b, 70};
  if (shape == "plane") {
    builder.plane(object.vector("point"), object.direction("normal"), faint);
    return;
  }
  if (shape == "sdf") {
    // A distance field has no mesh, so its bounding sphere stands for it.
    const double radius = object.number("bounds") > 0 ? object.number("bounds") : 1;
    builder.mesh(unit_sphere(), placement_of(object) * Affine<double>::scaling({radius, radius, radius}),
                 faint);
    return;
  }

  const std::shared_ptr<const Model> model = shape == "mesh" ? model_of(scene, object) : nullptr;
  const Vec3i copies = copies_of(object);
  for (int i = 0; i < 1.0 * copies.x * copies.y * copies.z && !builder.is_full(); ++i) {
    const Vec3d shift = shift_of_copy(copies, object.vector("spacing"), i);
    model ? draw_model(object, model, shift, builder)
          : builder.sphere(object.vector("center") + shift, object.number("radius"), color);
  }
}

void draw_objects(const Scene& scene, GeometryBuilder& builder) {
  builder.for_each("object", [&](const Entry& object) { draw_object(scene, object, builder); });
}

SceneGeometry geometry(const Scene& scene, bool is_valid) {
  const Vec3d up = scene.entry("camera").error("up") ? Vec3d{} : absolute(scene.entry("camera").vector("up"));
  GeometryBuilder builder(scene, up.z > up.y ? 2 : 1);
  draw_objects(scene, builder);
  builder.for_each("light", [&](const Entry& light) {
    light.text("kind") == "sun" ? builder.incoming(-light.vector("toward"), {}, light_color)
                                : builder.dot(light.vector("position"), light_color);
  });
  builder.for_each("camera", [&](const Entry& camera) {
    const Entry image = scene.entry("image");
    builder.camera(read_camera(camera), is_valid ? image.number("width") / image.number("height") : 1,
                   {90, 200, 255});
  });
  return std::move(builder).finish();
}

}  // namespace

const Design& design() {
  static const Design pictures{.geometry = geometry,
                               .keys = {.points = {"center", "point", "translate", "position", "look_at"},
                                        .directions = {"normal", "toward", "direction"},
                                        .rotation = "rotate",
                                        .sizes = {"scale"},
                                        .radius = "radius"}};
  return pictures;
}

Bounds<double> bounds_of_objects(const Scene& scene) {
  GeometryBuilder builder(scene, 1);
  draw_objects(scene, builder);
  return std::move(builder).finish().bounds;
}

}  // namespace warpglass::raytracer
