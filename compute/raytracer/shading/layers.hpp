#pragma once

// Clearcoat, sheen and a tinted specular lobe, as glTF layers them. A bounce chooses one layer at random, so
// the BSDF stays that of a plain material, and a scene without layers runs none of this.

#include "compute/raytracer/shading/painting.hpp"

namespace warpglass::raytracer {

/// Applies the layers' textures, and turns `coat_normal` by its normal map.
WG_HOST_DEVICE inline MaterialLayers textured_layers(const SceneData& scene_data, const Material& material,
                                                     const Hit& hit, MaterialValues& base,
                                                     Vec3& coat_normal) {
  MaterialLayers layers = material.layers;
  if (hit.owner < 0) {
    return layers;
  }
  const MeshPoint point(scene_data, hit.owner, hit.index,
                        {1 - hit.where.x - hit.where.y, hit.where.x, hit.where.y});
  const auto texel = [&](MaterialLayers::Map map) { return point.texel(material.layer_maps[map]); };
  base.transmission *= texel(MaterialLayers::transmission_map).color.x;
  layers.specular *= texel(MaterialLayers::specular_map).alpha;
  layers.specular_color = layers.specular_color * texel(MaterialLayers::specular_color_map).color;
  layers.clearcoat *= texel(MaterialLayers::clearcoat_map).color.x;
  layers.clearcoat_roughness *= texel(MaterialLayers::clearcoat_roughness_map).color.y;
  layers.sheen_color = layers.sheen_color * texel(MaterialLayers::sheen_color_map).color;
  layers.sheen_roughness *= texel(MaterialLayers::sheen_roughness_map).alpha;
  coat_normal = point.mapped_normal(material.layer_maps[MaterialLayers::clearcoat_normal_map],
                                    layers.clearcoat_normal_scale, point.smooth_normal());
  return layers;
}

/// Decides between a layer of this albedo and what lies under it, and weights the choice. `u` can be used
/// again.
WG_HOST_DEVICE inline bool takes_layer(float albedo, float albedo_below, float& u, float& weight) {
  constexpr float min_probability = 0.2F;  // a highlight is brighter than its share of the albedo
  const float probability =
      albedo > 0 ? max(albedo / (albedo + (1 - albedo) * albedo_below), min_probability) : 0;
  const bool is_taken = u < probability;
  weight *= is_taken ? 1 / probability : (1 - albedo) / (1 - probability);
  u = (u - probability) / (1 - probability);
  return is_taken;
}

WG_HOST_DEVICE inline ChosenLayer choose_layer(const SceneData& scene_data, const Hit& hit, Vec3 to_viewer,
                                               const SurfaceInteraction& interaction, float u) {
  constexpr float coat_ior = 1.5F;
  const int index = scene_data.material_at(hit);
  const Material& material = scene_data.materials[index];
  ChosenLayer layer{interaction.material_values, interaction.outward};
  if (!material.has_layers) {
    return layer;
  }
  Vec3 coat_normal = interaction.outward;
  const MaterialLayers layers =
      textured_layers(scene_data, material, hit, layer.material_values, coat_normal);
  layer.finish = {layers.specular_color, layers.specular};
  layer.medium = max_component(layers.absorption) > 0 && index < max_media ? index + 1 : 0;
  if (interaction.side < 0 && !material.is_thin && layer.material_values.transmission > 0) {
    return layer;
  }

  const auto cosine_to = [&](Vec3 outward) {
    return visible_cosine(interaction.side * dot(outward, to_viewer));
  };
  // Even a black base has its highlights.
  const float base = max(max_component(layer.material_values.color), 0.1F);
  const float coat_alpha = square(layers.clearcoat_roughness);
  const Albedos coat =
      ggx_albedos_at(scene_data.microfacets, coat_alpha, cosine_to(coat_normal), layers.clearcoat > 0);
  if (takes_layer(layers.clearcoat * (normal_reflectance(coat_ior) * coat.first + coat.second), base, u,
                  layer.weight)) {
    return {{.alpha = coat_alpha, .kind = static_cast<int>(Material::Kind::pbr), .ior = coat_ior},
            coat_normal,
            layer.weight * layers.clearcoat};
  }

  const float sheen_alpha = max(square(layers.sheen_roughness), narrowest_sheen);
  const float brightest = max_component(layers.sheen_color);
  const float sheen = albedos_at(scene_data.microfacets.albedos, sheen_table, sheen_alpha,
                                 cosine_to(layer.outward), brightest > 0)
                          .first;
  // At grazing angles the model reflects more than it is given, and is scaled back.
  if (takes_layer(brightest * min(sheen, 1.0F), base, u, layer.weight)) {
    return {{.color = layers.sheen_color},
            layer.outward,
            layer.weight / max(sheen, 1.0F),
            {.sheen_alpha = sheen_alpha}};
  }
  return layer;
}

/// Beer's law, for a medium as ChosenLayer numbers it.
WG_HOST_DEVICE inline Vec3 transmittance_of(const SceneData& scene_data, int medium, float distance) {
  const Vec3 depth = distance * scene_data.materials[medium - 1].layers.absorption;
  return {std::exp(-depth.x), std::exp(-depth.y), std::exp(-depth.z)};
}

}  // namespace warpglass::raytracer
