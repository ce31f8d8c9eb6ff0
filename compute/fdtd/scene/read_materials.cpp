#include <fmt/format.h>

#include <algorithm>

#include "compute/core/text.hpp"
#include "compute/fdtd/scene/read_parts.hpp"

namespace warpglass::fdtd {
namespace {

constexpr std::size_t max_poles = 16;

Symmetric3d read_tensor(const Entry& entry, const char* key, double minimum) {
  Symmetric3d tensor{read_diagonal(entry, key)};
  const auto* numbers = std::get_if<Numbers>(&entry.value(key));
  if (numbers == nullptr || numbers->size() <= 3) {
    return tensor;
  }
  const Numbers& n = *numbers;
  tensor.off_diagonal = n.size() == 6 ? Vec3d{n[5], n[4], n[3]} : Vec3d{n[5], n[2], n[1]};
  if (n.size() == 9 &&
      length(tensor.off_diagonal - Vec3d{n[7], n[6], n[3]}) > 1e-6 * max_component(tensor.diagonal)) {
    entry.fail(key, "the tensor must be symmetric");
  }
  if (!has_eigenvalues_from(tensor, minimum)) {
    entry.fail(key,
               fmt::format("the tensor has a principal value below {}, which would be unstable", minimum));
  }
  return tensor;
}

void read_poles(const Entry& entry, Material& material) {
  const Numbers& debye = entry.numbers("debye");
  for (std::size_t i = 0; i < debye.size(); i += 2) {
    if (debye[i + 1] == 0 || debye[i + 1] > 1e3) {
      entry.fail("debye",
                 "each row is a rise in permittivity, and then a relaxation time above 0 and up to 1000 s");
    }
    material.debye.push_back({debye[i], debye[i + 1]});
  }
  const Numbers& drude = entry.numbers("drude");
  for (std::size_t i = 0; i < drude.size(); i += 2) {
    material.lorentz.push_back({square(2 * pi * drude[i]), 0, 2 * pi * drude[i + 1]});
  }
  const Numbers& lorentz = entry.numbers("lorentz");
  for (std::size_t i = 0; i < lorentz.size(); i += 3) {
    const double stiffness = square(2 * pi * lorentz[i + 1]);
    material.lorentz.push_back({lorentz[i] * stiffness, stiffness, 2 * pi * lorentz[i + 2]});
  }
  if (material.debye.size() + material.lorentz.size() > max_poles) {
    entry.fail(debye.empty() ? "lorentz" : "debye",
               fmt::format("a material may have at most {} poles", max_poles));
  }
}

Material read_material(const Entry& entry) {
  Material material{.name = entry.text("name"), .density = entry.number("density")};
  if (entry.text("tissue") == "none") {
    material.permittivity = read_tensor(entry, "permittivity", 1);
    material.conductivity = read_tensor(entry, "conductivity", 0);
    material.permeability = read_diagonal(entry, "permeability");
    material.magnetic_loss = entry.number("magnetic_loss");
    read_poles(entry, material);
  }
  return material;
}

}  // namespace

MaterialList::MaterialList(const Scene& scene, FieldModel& model) : scene_(scene), model_(model) {
  model.materials = {{.name = "vacuum"}, {.name = "pec", .conductor = true}};
  known_ = {{"vacuum", vacuum_material}, {"pec", metal_material}};
  for (const Entry& entry : scene.entries("material")) {
    read_material(entry);  // an unused material is validated too
    own_.emplace(entry.text("name"), entry);
    known_.erase(entry.text("name"));
    if (entry.text("tissue") == "fat" && entry.record().case_folded.contains("tissue")) {
      warn_about_fat(entry.diagnostic("tissue", ""));
    }
  }
}

std::optional<int> MaterialList::find(const std::string& name) {
  if (const auto known = known_.find(name); known != known_.end()) {
    return known->second;
  }
  const auto own = own_.find(name);
  const Tissue* tissue = find_tissue(own != own_.end() ? own->second.text("tissue") : name);
  if (own == own_.end() && tissue == nullptr) {
    return std::nullopt;
  }
  const auto index = static_cast<int>(model_.materials.size());
  model_.materials.push_back(own != own_.end() ? read_material(own->second) : Material{.name = name});
  if (tissue != nullptr) {
    tissues_.emplace_back(index, tissue);
  }
  return known_[name] = index;
}

std::vector<std::string> MaterialList::names() const {
  std::vector<std::string> all{"vacuum", "pec"};
  for (const auto& [name, entry] : own_) {
    all.push_back(name);
  }
  for (const Tissue& tissue : gabriel_tissues()) {
    all.emplace_back(tissue.name);
  }
  return all;
}

void MaterialList::warn_about_fat(Diagnostic where) {
  where.cause =
      "this is taken as Gabriel's fat, which has half the permittivity of the IT'IS database's Fat. Write "
      "\"Fat (Not Infiltrated)\" or \"Fat (Average Infiltrated)\" to say which is meant";
  model_.warnings.push_back(std::move(where));
}

void MaterialList::fit_tissues() {
  std::vector<const Tissue*> distinct;
  for (const auto& [index, tissue] : tissues_) {
    if (std::find(distinct.begin(), distinct.end(), tissue) == distinct.end()) {
      distinct.push_back(tissue);
    }
  }
  const auto [low, high] = model_.band();
  model_.fits = fdtd::fit_tissues(distinct, low, high, scene_.entry("solver").number("tissue_tolerance"));
  for (const auto& [index, tissue] : tissues_) {
    Material& material = model_.materials[index];
    Material fitted =
        model_.fits[std::find(distinct.begin(), distinct.end(), tissue) - distinct.begin()].material;
    fitted.name = material.name;
    fitted.density = material.density > 0 ? material.density : tissue->density;
    material = std::move(fitted);
  }
}

}  // namespace warpglass::fdtd
