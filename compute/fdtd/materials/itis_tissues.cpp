// The tissues of the IT'IS Foundation's Tissue Properties Database (itis.swiss/database). The names, and the
// model that each takes, are version 5.0's. The models that Gabriel's list here lacks are from version 3.0's
// table, but for water's, which is fitted to version 5.0's values within 0.1% from 0.45 to 26 GHz.

#include <algorithm>
#include <map>
#include <vector>

#include "compute/core/text.hpp"
#include "compute/fdtd/materials/tissues.hpp"

namespace warpglass::fdtd {
namespace {

/// A tissue that the IT'IS database assigns one of Gabriel's models.
struct Surrogate {
  const char* name;
  const char* model;
  double density;
};

// clang-format off
constexpr std::array<Surrogate, 89> surrogates{{
    {"Blood", "blood", 1050},
    {"Blood Vessel Wall", "aorta", 1102},
    {"Bone (Cancellous)", "bone_cancellous", 1178},
    {"Bone (Cortical)", "bone_cortical", 1908},
    {"Brain", "cerebellum", 1046},
    {"Brain (Grey Matter)", "grey_matter", 1045},
    {"Brain (White Matter)", "white_matter", 1041},
    {"Breast Fat", "breast_fat", 911},
    {"Breast Gland", "thyroid", 1041},
    {"Bronchi", "trachea", 1102},
    {"Cartilage", "cartilage", 1100},
    {"Cerebellum", "cerebellum", 1045},
    {"Cerebrospinal Fluid", "cerebrospinal_fluid", 1007},
    {"Commissura Anterior", "white_matter", 1041},
    {"Commissura Posterior", "white_matter", 1041},
    {"Connective Tissue", "tendon", 1027},
    {"Diaphragm", "muscle", 1090},
    {"Ductus Deferens", "aorta", 1102},
    {"Dura", "dura", 1174},
    {"Epididymis", "testis", 1082},
    {"Esophagus", "stomach", 1040},
    {"Extracellular Fluids", "cerebrospinal_fluid", 1011},
    {"Eye (Aqueous Humor)", "cerebrospinal_fluid", 994},
    {"Eye (Choroid)", "blood", 1050},
    {"Eye (Ciliary Body)", "muscle", 1090},
    {"Eye (Cornea)", "cornea", 1062},
    {"Eye (Iris)", "muscle", 1090},
    {"Eye (Retina)", "grey_matter", 1036},
    {"Eye (Sclera)", "sclera", 1032},
    {"Eye (Vitreous Humor)", "vitreous_humour", 1005},
    {"Eye Lens (Cortex)", "lens_cortex", 1076},
    {"Fat", "fat_infiltrated", 911},
    {"Fat (Average Infiltrated)", "fat_infiltrated", 911},
    {"Fat (Not Infiltrated)", "fat", 911},
    {"Heart Lumen", "blood", 1050},
    {"Heart Muscle", "heart", 1081},
    {"Hippocampus", "grey_matter", 1045},
    {"Hypophysis", "thyroid", 1053},
    {"Hypothalamus", "thyroid", 1045},
    {"Kidney", "kidney", 1066},
    {"Kidney (Cortex)", "kidney", 1049},
    {"Kidney (Medulla)", "kidney", 1044},
    {"Large Intestine", "colon", 1088},
    {"Large Intestine Lumen", "muscle", 1045},
    {"Larynx", "cartilage", 1100},
    {"Liver", "liver", 1079},
    {"Lung", "lung_inflated", 394},
    {"Lung (Deflated)", "lung_deflated", 1050},
    {"Lung (Inflated)", "lung_inflated", 394},
    {"Mandible", "bone_cortical", 1908},
    {"Medulla Oblongata", "cerebellum", 1046},
    {"Meniscus", "cartilage", 1100},
    {"Midbrain", "cerebellum", 1046},
    {"Mucous Membrane", "muscle", 1102},
    {"Muscle", "muscle", 1090},
    {"Nerve", "nerve", 1075},
    {"Pancreas", "thyroid", 1087},
    {"Penis", "aorta", 1102},
    {"Pineal Body", "thyroid", 1053},
    {"Placenta", "blood", 1018},
    {"Pons", "cerebellum", 1046},
    {"Prostate", "testis", 1045},
    {"SAT (Subcutaneous Fat)", "fat_infiltrated", 911},
    {"Scalp", "skin_dry", 1109},
    {"Seminal vesicle", "testis", 1045},
    {"Skin", "skin_dry", 1109},
    {"Skull", "bone_cortical", 1908},
    {"Skull (Cancellous)", "bone_cancellous", 1178},
    {"Skull (Cortical)", "bone_cortical", 1908},
    {"Small Intestine", "small_intestine", 1030},
    {"Small Intestine Lumen", "muscle", 1045},
    {"Spinal Cord", "nerve", 1075},
    {"Spleen", "spleen", 1089},
    {"Stomach", "stomach", 1088},
    {"Stomach Lumen", "muscle", 1045},
    {"Tendon\\Ligament", "tendon", 1142},
    {"Testis", "testis", 1082},
    {"Thalamus", "grey_matter", 1045},
    {"Thyroid Gland", "thyroid", 1050},
    {"Tongue", "tongue", 1090},
    {"Tooth", "bone_cortical", 2180},
    {"Tooth (Dentine)", "bone_cortical", 2063},
    {"Tooth (Enamel)", "bone_cortical", 2958},
    {"Trachea", "trachea", 1080},
    {"Ureter\\Urethra", "aorta", 1102},
    {"Urinary Bladder Wall", "bladder", 1086},
    {"Uterus", "uterus", 1105},
    {"Vagina", "colon", 1088},
    {"Vertebrae", "bone_cortical", 1908},
}};

/// A Cole–Cole term with α = 1 adds half its strength at every frequency, as it does in the database.
constexpr std::array<Tissue, 15> with_own_models{{
    {"Adrenal Gland", 1028, 3, 0.62,
     {{{48.2, 7.06e-12, 0.82}, {52.1, 1.95e-9, 1}}}},
    {"Bile", 928, 4, 1.4,
     {{{66, 7.579e-12, 0.05}, {50, 1.592e-9, 0}}}},
    {"Bone Marrow (Red)", 1029, 2.5, 0.1,
     {{{9, 14.469e-12, 0.2}, {80, 15.915e-9, 0.1}, {10000, 1.591549e-3, 0.1}, {2e6, 15.915e-3, 0.1}}}},
    {"Bone Marrow (Yellow)", 980, 2.5, 0.001,
     {{{3, 7.958e-12, 0.2}, {25, 15.915e-9, 0.1}, {5000, 1.591549e-3, 0.1}, {2e6, 15.915e-3, 0.1}}}},
    {"Cervix", 1105, 4, 0.3,
     {{{45, 7.958e-12, 0.1}, {200, 15.915e-9, 0.1}, {150000, 106.103e-6, 0.18}, {4e7, 1.592e-3, 0}}}},
    {"Eye (Lens)", 1076, 3, 0.2,
     {{{32, 8.842e-12, 0.1}, {100, 10.61e-9, 0.2}, {1000, 15.915e-6, 0.2}, {5000, 15.915e-3, 0}}}},
    {"Eye Lens (Nucleus)", 1076, 3, 0.2,
     {{{32, 8.842e-12, 0.1}, {100, 10.61e-9, 0.2}, {1000, 15.915e-6, 0.2}, {5000, 15.915e-3, 0}}}},
    {"Gallbladder", 1071, 4, 0.9,
     {{{55, 7.579e-12, 0.05}, {40, 1.592e-9, 0}, {1000, 159.155e-6, 0.2}, {10000, 15.915e-3, 0}}}},
    {"Intervertebral Disc", 1100, 3, 0.83,
     {{{58.36, 10.78e-12, 0.72}}}},
    {"Lymphnode", 1035, 3, 0.59,
     {{{51.1, 7.21e-12, 0.86}, {91, 2.3e-9, 1}}}},
    {"Ovary", 1048, 4, 0.3,
     {{{40, 8.842e-12, 0.15}, {400, 15.915e-9, 0.25}, {100000, 159.155e-6, 0.27}, {4e7, 15.915e-3, 0}}}},
    {"Salivary Gland", 1048, 3, 0.67,
     {{{51.8, 7.58e-12, 0.85}, {82, 2.26e-9, 1}}}},
    {"Thymus", 1023, 3, 0.63,
     {{{53.2, 7.28e-12, 0.89}, {35.8, 1.79e-9, 1}}}},
    {"Urine", 1024, 3, 1.75,
     {{{65.5, 6.93e-12, 1}, {28.4, 1.78e-9, 1}}}},
    {"Water", 994, 5.7, 0,
     {{{78.97, 8.322e-12, 0.0016}}}},
}};
// clang-format on

/// A name's words, in lower case and in alphabetical order.
std::string sorted_words(std::string_view name) {
  constexpr std::string_view punctuation = " _-()/\\";
  std::string spaced = lower_case(name);
  std::replace_if(
      spaced.begin(), spaced.end(),
      [&](char letter) { return punctuation.find(letter) != std::string_view::npos; }, '\n');
  std::vector<std::string_view> words = lines_of(spaced);
  std::sort(words.begin(), words.end());
  std::string joined;
  for (const std::string_view word : words) {
    joined += word.empty() ? "" : std::string(word) + " ";
  }
  return joined;
}

}  // namespace

std::span<const Tissue> itis_tissues() {
  static const std::vector<Tissue> all = [] {
    std::vector<Tissue> list(with_own_models.begin(), with_own_models.end());
    for (const Surrogate& each : surrogates) {
      Tissue tissue = *std::ranges::find(gabriel_tissues(), std::string_view(each.model), &Tissue::name);
      tissue.name = each.name;
      tissue.density = each.density;
      list.push_back(tissue);
    }
    std::ranges::sort(list, {}, [](const Tissue& tissue) { return lower_case(tissue.name); });
    return list;
  }();
  return all;
}

std::optional<std::string> itis_name_of(std::string_view label) {
  static const std::map<std::string, std::string> names = [] {
    // The Virtual Family's labels, as the database's list of alternative names assigns them.
    const std::map<std::string, const char*> aliases{{"Artery", "Blood"},
                                                     {"Bladder", "Urine"},
                                                     {"Blood vessel", "Blood"},
                                                     {"Bone", "Bone (Cortical)"},
                                                     {"Breast", "Breast Fat"},
                                                     {"Cornea", "Eye (Cornea)"},
                                                     {"Ear cartilage", "Cartilage"},
                                                     {"Ear skin", "Skin"},
                                                     {"Marrow red", "Bone Marrow (Red)"},
                                                     {"Mucosa", "Mucous Membrane"},
                                                     {"Patella", "Bone (Cortical)"},
                                                     {"Pinealbody", "Pineal Body"},
                                                     {"SAT", "SAT (Subcutaneous Fat)"},
                                                     {"Teeth", "Tooth"},
                                                     {"Vein", "Blood"}};
    std::map<std::string, std::string> all;
    for (const auto& [alias, name] : aliases) {
      all[sorted_words(alias)] = name;
    }
    for (const char* cavity :
         {"Air", "Air internal", "Bronchi lumen", "Esophagus Lumen", "Pharynx", "Trachea Lumen"}) {
      all[sorted_words(cavity)] = "vacuum";
    }
    for (const Tissue& tissue : itis_tissues()) {
      all[sorted_words(tissue.name)] = tissue.name;
    }
    return all;
  }();
  const auto found = names.find(sorted_words(label));
  return found == names.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace warpglass::fdtd
