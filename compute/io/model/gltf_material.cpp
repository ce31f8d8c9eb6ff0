// glTF 2 materials, with their textures and the extensions in `gltf_extensions`.

#include "compute/io/model/gltf_document.hpp"

namespace warpglass {
namespace {

using Json = nlohmann::json;

bool has_extension(const Json& object, const char* name) {
  return GltfDocument::member(object, "extensions").contains(name);
}

float share_in(const Json& object, const char* key, float default_value) {
  return clamped(object.value(key, default_value), 0.0F, 1.0F);
}

/// A colour and its alpha.
std::pair<Vec3, float> color_in(const Json& object, const char* key, float default_value) {
  std::vector<float> parts = object.value(key, std::vector<float>(3, default_value));
  parts.resize(4, 1);
  for (float& part : parts) {
    part = clamped(part, 0.0F, 1.0F);
  }
  return {{parts[0], parts[1], parts[2]}, parts[3]};
}

Wrap wrap_in(const Json& sampler, const char* key) {
  constexpr int clamp_to_edge = 33071;
  constexpr int mirrored_repeat = 33648;
  const int mode = sampler.value(key, 0);
  return mode == clamp_to_edge ? Wrap::clamp : (mode == mirrored_repeat ? Wrap::mirror : Wrap::repeat);
}

TextureUse read_texture(GltfDocument& document, const Json& holder, const char* key, Model& model) {
  constexpr int nearest = 9728;
  if (!holder.contains(key)) {
    return {};
  }
  const Json& info = holder.at(key);
  const Json& texture = document.item("textures", info.at("index"));
  const Json& transform = GltfDocument::extension(info, "KHR_texture_transform");
  const int set = transform.value("texCoord", info.value("texCoord", 0));
  if (set != 0 && set != 1) {
    model.note("ignored textures that need a third set of coordinates");
    return {};
  }
  const Json& webp = GltfDocument::extension(texture, "EXT_texture_webp");
  const Json& source = webp.contains("source") ? webp : texture;
  if (!source.contains("source")) {
    model.note("ignored textures that are not in PNG, JPEG or WebP");
    return {};
  }
  const Json sampler =
      texture.contains("sampler") ? document.item("samplers", texture.at("sampler")) : Json::object();
  const auto offset = transform.value("offset", std::array{0.0F, 0.0F});
  const auto scale = transform.value("scale", std::array{1.0F, 1.0F});
  const float angle = transform.value("rotation", 0.0F);
  return {document.image(source.at("source")),
          wrap_in(sampler, "wrapS"),
          wrap_in(sampler, "wrapT"),
          sampler.value("magFilter", 0) == nearest,
          {scale[0] * std::cos(angle), scale[1] * std::sin(angle), offset[0]},
          {-scale[0] * std::sin(angle), scale[1] * std::cos(angle), offset[1]},
          set == 1};
}

float normal_scale_in(const Json& object, const char* key) {
  return clamped(GltfDocument::member(object, key).value("scale", 1.0F), -1e3F, 1e3F);
}

/// Beer's coefficient, from the colour that white light has after some distance.
Vec3 absorption_in(const Json& volume) {
  const Vec3 color = color_in(volume, "attenuationColor", 1).first;
  const float distance = volume.value("attenuationDistance", 0.0F);
  const auto coefficient = [&](float left) {
    return distance > 0 ? min(-std::log(max(left, 1e-6F)) / distance, 1e20F) : 0;
  };
  return {coefficient(color.x), coefficient(color.y), coefficient(color.z)};
}

void read_layers(GltfDocument& document, const Json& material, Model& model, ModelMaterial& result) {
  const Json& specular = GltfDocument::extension(material, "KHR_materials_specular");
  const Json& coat = GltfDocument::extension(material, "KHR_materials_clearcoat");
  const Json& sheen = GltfDocument::extension(material, "KHR_materials_sheen");
  const auto tint = specular.value("specularColorFactor", std::array{1.0F, 1.0F, 1.0F});
  const auto unbounded = [](float factor) { return clamped(factor, 0.0F, 1e3F); };
  result.layers = {
      .specular = share_in(specular, "specularFactor", 1),
      .specular_color = {unbounded(tint[0]), unbounded(tint[1]), unbounded(tint[2])},
      .clearcoat = share_in(coat, "clearcoatFactor", 0),
      .clearcoat_roughness = share_in(coat, "clearcoatRoughnessFactor", 0),
      .clearcoat_normal_scale = normal_scale_in(coat, "clearcoatNormalTexture"),
      .sheen_color = color_in(sheen, "sheenColorFactor", 0).first,
      .sheen_roughness = share_in(sheen, "sheenRoughnessFactor", 0),
      .absorption = result.is_solid ? absorption_in(GltfDocument::extension(material, "KHR_materials_volume"))
                                    : Vec3{}};

  const auto texture = [&](const Json& holder, const char* key) {
    return read_texture(document, holder, key, model);
  };
  // In the order of MaterialLayers::Map.
  result.layer_maps = {
      texture(GltfDocument::extension(material, "KHR_materials_transmission"), "transmissionTexture"),
      texture(specular, "specularTexture"),
      texture(specular, "specularColorTexture"),
      texture(coat, "clearcoatTexture"),
      texture(coat, "clearcoatRoughnessTexture"),
      texture(coat, "clearcoatNormalTexture"),
      texture(sheen, "sheenColorTexture"),
      texture(sheen, "sheenRoughnessTexture")};
}

}  // namespace

ModelMaterial read_gltf_material(GltfDocument& document, const Json& material, Model& model) {
  const Json& base = GltfDocument::member(material, "pbrMetallicRoughness");
  const Json& transmission = GltfDocument::extension(material, "KHR_materials_transmission");
  const float strength =
      GltfDocument::extension(material, "KHR_materials_emissive_strength").value("emissiveStrength", 1.0F);
  ModelMaterial result{
      .emission = clamped(strength, 0.0F, 1e12F) * color_in(material, "emissiveFactor", 0).first,
      .is_matt = false,
      .metallic = share_in(base, "metallicFactor", 1),
      .roughness = share_in(base, "roughnessFactor", 1),
      .ior = clamped(GltfDocument::extension(material, "KHR_materials_ior").value("ior", 1.5F), 1.0F, 10.0F),
      .transmission = share_in(transmission, "transmissionFactor", 0),
      .is_solid =
          GltfDocument::extension(material, "KHR_materials_volume").value("thicknessFactor", 0.0F) > 0,
      .normal_scale = normal_scale_in(material, "normalTexture"),
      .emission_map = read_texture(document, material, "emissiveTexture", model),
      .normal_map = read_texture(document, material, "normalTexture", model)};

  if (has_extension(material, "KHR_materials_pbrSpecularGlossiness")) {
    const Json& glossy = GltfDocument::extension(material, "KHR_materials_pbrSpecularGlossiness");
    std::tie(result.color, result.opacity) = color_in(glossy, "diffuseFactor", 1);
    result.color_map = read_texture(document, glossy, "diffuseTexture", model);
    result.metallic = 0;
    result.roughness =
        glossy.contains("specularGlossinessTexture") ? 0.5F : 1 - share_in(glossy, "glossinessFactor", 1);
    model.note("ignored the specular colours of KHR_materials_pbrSpecularGlossiness");
  } else {
    std::tie(result.color, result.opacity) = color_in(base, "baseColorFactor", 1);
    result.color_map = read_texture(document, base, "baseColorTexture", model);
    result.metal_rough_map = read_texture(document, base, "metallicRoughnessTexture", model);
  }
  read_layers(document, material, model, result);

  const std::string mode = material.value("alphaMode", "OPAQUE");
  result.opacity_cutoff = mode == "MASK" ? material.value("alphaCutoff", 0.5F) : 0;
  result.blends = mode == "BLEND" || result.opacity_cutoff > 0;
  if (result.blends) {
    result.opacity_map = result.color_map;
  } else {
    result.opacity = 1;
  }
  if (has_extension(material, "KHR_materials_unlit")) {
    result.emission = std::exchange(result.color, {});
    result.emission_map = std::exchange(result.color_map, {});
    result.is_matt = true;
    result.layers = {};
  }
  return result;
}

}  // namespace warpglass
