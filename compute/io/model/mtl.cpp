#include "compute/io/model/mtl.hpp"

#include <fmt/format.h>

#include <utility>

#include "compute/core/errors.hpp"
#include "compute/core/text.hpp"
#include "compute/io/text_file.hpp"
#include "compute/io/words.hpp"

namespace warpglass {
namespace {

constexpr std::size_t largest_mtl_bytes = 100'000'000;

/// Takes up to three numbers off the front of a texture's options.
Vec3 take_numbers(std::string_view& words, Vec3 numbers) {
  for (int i = 0; i < 3; ++i) {
    std::string_view after = words;
    if (const auto number = number_in<float>(take_word(after)); number && std::isfinite(*number)) {
      numbers[i] = *number;
      words = after;
    }
  }
  return numbers;
}

/// MTL has no word for glass or metal, so exporters say them through the illumination model.
void infer_glass_or_metal(ModelMaterial& material, int illumination, Vec3 specular, float ior) {
  const bool refracts = illumination == 6 || illumination == 7;
  const bool is_black = max_component(material.color) < 0.05F;
  if ((refracts && is_black) ||
      (material.opacity < 1 && (refracts || illumination == 4 || illumination == 9))) {
    material.ior = ior;
    material.color = is_black ? Vec3{1, 1, 1} : material.color;
    material.transmission = material.opacity < 1 ? 1 - std::exchange(material.opacity, 1) : 1;
    material.is_solid = refracts;
    material.is_matt = false;
  } else if ((illumination == 3 || illumination == 5) &&
             max_component(specular) > 2 * max_component(material.color)) {
    material.color = specular;
    material.metallic = 1;
  }
}

}  // namespace

MaterialLibrary::MaterialLibrary(const std::string& model_path, Model& model)
    : model_path_(model_path), model_(model), files_(model_path, model) {}

/// Reads what `mtllib` names: one file with spaces in its name, or several. A renamed model's MTL is often
/// renamed with it.
void MaterialLibrary::read(std::string_view names) {
  if (const auto path = files_.find(std::string(names))) {
    read_file(*path);
    return;
  }
  const std::size_t before = definitions_.size();
  std::vector<std::string> missing;
  std::string_view rest = names;
  for (std::string_view name = take_word(rest); !name.empty(); name = take_word(rest)) {
    if (const auto path = files_.find(std::string(name))) {
      read_file(*path);
    } else {
      missing.emplace_back(name);
    }
  }
  if (definitions_.size() == before) {
    missing = {std::string(names)};
    if (const auto path = files_.find(std::filesystem::path(model_path_).stem().string() + ".mtl")) {
      read_file(*path);
      missing.front() +=
          fmt::format(" (for which {} was taken)", std::filesystem::path(*path).filename().string());
    }
  }
  for (const std::string& name : missing) {
    model_.note(fmt::format("the material file {} is missing", name));
    lacks_a_file_ = true;
  }
}

void MaterialLibrary::read_file(const std::string& path) {
  const std::string text = read_text_lines(path, "a material file", largest_mtl_bytes);
  Statements* statements = nullptr;
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view words = take_line(rest);
    const std::string keyword = lower_case(take_word(words));
    if (keyword == "newmtl") {
      statements = &definitions_[std::string(trimmed(words))];
    } else if (statements != nullptr && !keyword.empty() && !keyword.starts_with('#')) {
      (*statements)[keyword] = trimmed(words);
    }
  }
}

/// `kind` is d, s or e, for Kd, Ks or Ke. One number stands for all three.
std::optional<Vec3> MaterialLibrary::color(std::string_view name, const Statements& statements, char kind,
                                           float limit) {
  const auto found = statements.find(std::string{'k', kind});
  if (found == statements.end()) {
    return std::nullopt;
  }
  std::string_view words = found->second;
  const Vec3 given = take_numbers(words, {-1, -1, -1});
  if (given.x < 0) {
    model_.note(fmt::format("ignored K{} of the material {}, which is not red, green and blue", kind,
                            in_quotes(name)));
    return std::nullopt;
  }
  return component_min(component_max(given.z < 0 ? Vec3{given.x, given.x, given.x} : given, {}),
                       {limit, limit, limit});
}

const MaterialLibrary::Statements* MaterialLibrary::definition_of(const std::string& name) {
  auto found = definitions_.find(name);
  if (found == definitions_.end()) {
    found = std::find_if(
        definitions_.begin(), definitions_.end(),
        [wanted = lower_case(name)](const auto& each) { return lower_case(each.first) == wanted; });
  }
  if (found == definitions_.end() && !lacks_a_file_) {
    model_.note(fmt::format("the material {} is missing", in_quotes(name)));
  }
  return found == definitions_.end() ? nullptr : &found->second;
}

TextureUse MaterialLibrary::texture(const Statements& statements, std::string_view keyword) {
  const auto found = statements.find(keyword);
  if (found == statements.end()) {
    return {};
  }
  TextureUse use;
  Vec3 scale{1, 1, 1};
  Vec3 offset;
  std::string_view words = found->second;
  while (trimmed(words).starts_with('-')) {
    const std::string option = lower_case(take_word(words));
    if (option == "-s") {
      scale = take_numbers(words, scale);
    } else if (option == "-o") {
      offset = take_numbers(words, offset);
    } else if (option == "-t" || option == "-mm") {
      take_numbers(words, {});
    } else if (take_word(words) == "on" && option == "-clamp") {
      use.wrap_u = use.wrap_v = Wrap::clamp;
    }
  }
  std::string name(trimmed(words));
  std::erase(name, '"');
  use.image = name.empty() ? -1 : files_.image_from_file(name);
  // OBJ counts v from the bottom.
  use.to_u = {scale.x, 0, offset.x};
  use.to_v = {0, scale.y, 1 - scale.y - offset.y};
  return use;
}

/// The opacity map is a picture's alpha or, if it has none, its brightness.
TextureUse MaterialLibrary::mask(const Statements& statements) {
  const TextureUse use = texture(statements, "map_d");
  const auto is_opaque = [](Rgba pixel) { return pixel.a == 255; };
  if (use.image >= 0) {
    std::shared_ptr<const Image>& image = model_.images[use.image];
    const bool is_also_color = use.image == texture(statements, "map_kd").image;
    if (!is_also_color && std::ranges::all_of(image->pixels, is_opaque)) {
      Image masked = *image;
      std::ranges::for_each(masked.pixels, [](Rgba& pixel) { pixel.a = pixel.g; });
      image = std::make_shared<const Image>(std::move(masked));
    }
  }
  return use;
}

ModelMaterial MaterialLibrary::material(const std::string& name) {
  const Statements* defined = definition_of(name);
  if (defined == nullptr) {
    return {};
  }
  const Statements& statements = *defined;
  const auto number = [&](std::string_view keyword, float default_value, float minimum, float maximum) {
    const auto found = statements.find(keyword);
    std::string_view words = found == statements.end() ? std::string_view() : found->second;
    return clamped(take_numbers(words, {default_value, 0, 0}).x, minimum, maximum);
  };

  ModelMaterial material{
      .emission = color(name, statements, 'e', 1e12F).value_or(Vec3{}),
      .metallic = number("pm", 0, 0, 1),
      // Blinn and Phong's exponent is 2 / α² − 2, and α is the square of the roughness.
      .roughness = number("pr", std::pow(2 / (number("ns", 10, 0, 1e9F) + 2), 0.25F), 0, 1),
      .opacity = number("d", 1 - number("tr", 0, 0, 1), 0, 1),
      .color_map = texture(statements, "map_kd"),
      .emission_map = texture(statements, "map_ke"),
      .normal_map = texture(statements, "norm"),
      .opacity_map = mask(statements)};
  const Vec3 specular = color(name, statements, 's', 1).value_or(Vec3{});
  material.color = color(name, statements, 'd', 1).value_or(material.color);
  if (material.color_map.image >= 0 && (!statements.contains("kd") || max_component(material.color) == 0)) {
    material.color = {1, 1, 1};
  }
  if (material.emission_map.image >= 0 && max_component(material.emission) == 0) {
    material.emission = {1, 1, 1};
  }

  const auto illumination = static_cast<int>(number("illum", 2, 0, 10));
  material.is_matt = (max_component(specular) == 0 || illumination < 2) && !statements.contains("pr") &&
                     !statements.contains("pm");
  infer_glass_or_metal(material, illumination, specular, number("ni", 1.5F, 0.1F, 10));
  if (material.opacity == 0) {
    material.opacity = 1;  // some exporters have the meaning of d and Tr backwards
    model_.note("drew a wholly transparent material as opaque");
  }

  for (const char* keyword :
       {"bump", "map_bump", "disp", "map_ks", "map_ns", "map_pr", "map_pm", "refl", "decal"}) {
    if (statements.contains(keyword)) {
      model_.note(fmt::format("ignored the textures of the kind {}", keyword));
    }
  }
  return material;
}

}  // namespace warpglass
