#include "compute/raytracer/scene/objects.hpp"

namespace warpglass::raytracer {

std::shared_ptr<const Model> model_of(const Entry& object) {
  return reading_file_of(object, [&](const std::string& path) {
    return read_model_file(path, object.choice<Normals>("normals"));
  });
}

FieldProgram program_of(const Entry& object) {
  try {
    return compile_field(object.text("distance"));
  } catch (const ExpressionError& error) {
    object.fail("distance", error.explained(object.text("distance")));
  }
}

Affine<double> placement_of(const Entry& object) {
  const Value& value = object.value("scale");
  const Numbers scale =
      std::holds_alternative<double>(value) ? Numbers{std::get<double>(value)} : std::get<Numbers>(value);
  return Affine<double>::shifting(object.vector("translate")) * euler_rotation(object.vector("rotate")) *
         Affine<double>::scaling({scale.front(), scale[scale.size() / 2], scale.back()});
}

Vec3i copies_of(const Entry& object) {
  return object.given("copies") ? object.vector("copies").as<int>() : Vec3i{1, 1, 1};
}

}  // namespace warpglass::raytracer
