#include <fmt/format.h>

#include <algorithm>

#include "compute/core/text.hpp"
#include "compute/fdtd/materials/metals.hpp"
#include "compute/fdtd/materials/optical.hpp"
#include "compute/fdtd/scene/material_table.hpp"
#include "compute/fdtd/scene/parameters.hpp"
#include "compute/fdtd/scene/read_parts.hpp"

namespace warpglass::fdtd {
namespace {

constexpr std::size_t max_poles = 16;

/// The relative errors allowed in the fits of a loss tangent and of a surface impedance.
constexpr double loss_tangent_tolerance = 0.02;
constexpr double skin_tolerance = 0.03;

/// A good conductor's conduction current is at least this many times its displacement current.
constexpr double min_conduction_ratio = 1000;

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
    material.loss_tangent = entry.number("loss_tangent");
  }
  for (const char* key : {"permittivity", "conductivity", "loss_tangent", "debye", "drude", "lorentz"}) {
    if (!entry.text("table").empty() && entry.value(key) != entry.parameter(key).initial) {
      entry.fail(key, "the table gives this, so leave one of them out");
    }
  }
  const Vec3d diagonal = material.permittivity.diagonal;
  if (material.loss_tangent > 0 &&
      (material.is_coupled() || max_component(diagonal) != -max_component(-diagonal))) {
    entry.fail("loss_tangent",
               "this needs a permittivity of one number; give an anisotropic material a conductivity");
  }
  return material;
}

/// The thickness of a box or the diameter of a ball or a rod. Wires and plates count as thick.
double thickness_of(const Object& object) {
  if (object.kind == Object::Kind::sphere || object.kind == Object::Kind::cylinder) {
    return 2 * object.radius;
  }
  const double thickness = object.kind == Object::Kind::polygon ? object.heights[1] - object.heights[0]
                                                                : -max_component(-object.drawn.size());
  return object.kind == Object::Kind::wire || thickness == 0 ? std::numeric_limits<double>::infinity()
                                                             : thickness;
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
  const auto* metal =
      std::find_if(metals.begin(), metals.end(), [&](const Metal& each) { return each.name == name; });
  if (own == own_.end() && tissue == nullptr && metal == metals.end() &&
      find_optical_material(name) == nullptr) {
    return std::nullopt;
  }
  const auto index = static_cast<int>(model_.materials.size());
  model_.materials.push_back(own != own_.end() ? read_material(own->second) : Material{.name = name});
  if (own == own_.end() && metal != metals.end()) {
    model_.materials.back().conductivity.diagonal = metal->conductivity * Vec3d{1, 1, 1};
  }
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
  for (const Metal& metal : metals) {
    all.emplace_back(metal.name);
  }
  all = with_optical_materials(std::move(all));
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

void MaterialList::fit_to_band() {
  fit_tissues();
  fit_tables();
  fit_loss_tangents();
  if (!model_.like_gprmax()) {
    find_good_conductors();
  }
}

void MaterialList::fit_tables() {
  const double tolerance = scene_.entry("solver").number("table_tolerance");
  const auto [low, high] = model_.band;
  for (int index = metal_material + 1; index < std::ssize(model_.materials); ++index) {
    Material& material = model_.materials[index];
    const auto own = own_.find(material.name);
    const OpticalMaterial* named = own == own_.end() ? find_optical_material(material.name) : nullptr;
    if (named == nullptr && (own == own_.end() || own->second.text("table").empty())) {
      continue;
    }
    constexpr double micrometre_hertz = 1e6 * light_speed;
    if (named != nullptr &&
        (micrometre_hertz / high < named->shortest || micrometre_hertz / low > named->longest)) {
      throw InputError({scene_.source}, "material",
                       fmt::format("{} by name holds for wavelengths from {} to {} µm; for this band, "
                                   "declare it with a permittivity or a table",
                                   material.name, named->shortest, named->longest));
    }
    const Spectrum by_formula = [named](double frequency) {
      return named->permittivity(micrometre_hertz / frequency);
    };
    TableFit& fit = model_.table_fits.emplace_back(fit_table(
        named != nullptr ? by_formula : read_material_table(own->second, model_.band), low, high, tolerance));
    fit.index = index;
    material.permittivity = {};
    material.add(fit.material, 1);
    if (fit.error > tolerance) {
      model_.warnings.push_back(scene_.entry("solver").diagnostic(
          "table_tolerance", fmt::format("passive poles fit {} only to {} over this band",
                                         in_quotes(material.name), percent_text(fit.error))));
    }
  }
}

/// A causal material with a constant loss tangent has a permittivity that falls as a small power of the
/// frequency. The scene's value holds at the middle of the band.
void MaterialList::fit_loss_tangents() {
  std::vector<Material*> lossy;
  std::vector<Spectrum> spectra;
  for (Material& material : model_.materials) {
    if (material.loss_tangent > 0) {
      lossy.push_back(&material);
      spectra.emplace_back([&material, this](double frequency) {
        const double fall =
            std::pow(frequency / model_.middle_frequency(), -2 / pi * std::atan(material.loss_tangent));
        return material.permittivity.diagonal.x * fall * std::complex<double>(1, -material.loss_tangent);
      });
    }
  }
  const auto fits = fit_debye_poles(spectra, model_.band[0], model_.band[1], loss_tangent_tolerance);
  for (std::size_t i = 0; i < lossy.size(); ++i) {
    lossy[i]->permittivity = {};
    lossy[i]->add(fits[i].material, 1);
    if (fits[i].error() > loss_tangent_tolerance) {
      model_.warnings.push_back(
          own_.at(lossy[i]->name)
              .diagnostic("loss_tangent",
                          fmt::format("this holds only to {} over the band", percent_text(fits[i].error()))));
    }
  }
}

/// An object thinner than its skin depth lets the field through, so it keeps its conductivity.
void MaterialList::find_good_conductors() {
  std::vector<Material>& materials = model_.materials;
  const double cell = scene_.entry("grid").number("cell");
  for (int index = 0, count = static_cast<int>(materials.size()); index < count; ++index) {
    const Material& material = materials[index];
    if (!own_.contains(material.name) && material.conductivity.diagonal.x > 1e7 &&
        model_.band[1] > highest_metal_frequency) {
      throw InputError({scene_.source}, "material",
                       fmt::format("{} by name holds up to {}; above that, declare it with a Drude pole",
                                   material.name, with_prefix(highest_metal_frequency, "Hz")));
    }
    const double conductivity = material.conductivity.diagonal.x;
    const double permeability = material.permeability.x;
    const double depth = std::sqrt(
        light_speed / (pi * model_.middle_frequency() * vacuum_impedance * permeability * conductivity));
    const double displacement =
        2 * pi * model_.band[1] * vacuum_permittivity * material.permittivity.diagonal.x;
    if (index == model_.background_material || material.is_dispersive() || material.is_coupled() ||
        material.conductivity.diagonal != conductivity * Vec3d{1, 1, 1} ||
        conductivity < min_conduction_ratio * displacement || (cell > 0 && depth > cell)) {
      continue;
    }
    const Material bulk = material;
    materials[index] = {
        .name = bulk.name, .density = bulk.density, .conductor = true, .skin_depth = permeability * depth};
    int film = -1;
    for (Object& object : model_.objects) {
      if (object.material == index && thickness_of(object) < depth) {
        film = film >= 0 ? film : static_cast<int>(materials.size());
        materials.resize(std::max<std::size_t>(materials.size(), film + 1), bulk);
        object.material = film;
      }
    }
  }
  if (std::any_of(materials.begin(), materials.end(),
                  [](const Material& each) { return each.skin_depth > 0; })) {
    const Spectrum skin = [this](double frequency) {
      return 1.0 + std::sqrt(model_.middle_frequency() / frequency) * std::complex<double>(1, -1);
    };
    model_.skin = fit_debye_poles({skin}, model_.band[0], model_.band[1], skin_tolerance).front().material;
  }
}

void MaterialList::fit_tissues() {
  std::vector<const Tissue*> distinct;
  for (const auto& [index, tissue] : tissues_) {
    if (std::find(distinct.begin(), distinct.end(), tissue) == distinct.end()) {
      distinct.push_back(tissue);
    }
  }
  const auto [low, high] = model_.band;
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
