// Which material each label of a voxel model stands for: from the scene's text, a table's file, or both.

#include <fmt/format.h>

#include <algorithm>

#include "compute/core/text.hpp"
#include "compute/fdtd/scene/label_table.hpp"
#include "compute/fdtd/scene/read_parts.hpp"

namespace warpglass::fdtd {
namespace {

constexpr int leaves_as_is = -1;

/// A name reduced for matching, so that "Grey Matter" equals "grey_matter".
std::string loose_name(std::string_view name) {
  std::string loose = lower_case(name);
  std::replace(loose.begin(), loose.end(), ' ', '_');
  return loose;
}

/// The Virtual Population puts a model's name first, as in "Adult_male/Skin".
std::optional<std::string> itis_name_in(const std::string& label) {
  const auto whole = itis_name_of(label);
  return whole ? whole : itis_name_of(label.substr(label.rfind('/') + 1));
}

/// Gabriel's list and the IT'IS database share some names, and mean different tissues by "fat". Rows that use
/// any name that only the database has are read in its terms.
class LabelNames {
 public:
  LabelNames(MaterialList& materials, const std::vector<LabelRow>& rows)
      : materials_(materials),
        names_(materials.names()),
        uses_itis_(std::any_of(rows.begin(), rows.end(), [this](const LabelRow& row) {
          return !plain_name(row.name) && itis_name_in(row.name);
        })) {}

  /// A row's material name, or nothing if it is unknown. An empty name leaves the earlier material.
  std::optional<std::string> resolve(const LabelRow& row) const {
    auto plain = plain_name(row.name);
    const bool is_gabriels = plain && !materials_.is_own(*plain) && find_tissue(*plain) != nullptr;
    if (!plain || (is_gabriels && uses_itis_ && *plain != row.name && itis_name_in(row.name))) {
      return itis_name_in(row.name);
    }
    if (is_gabriels && *plain == "fat" && (uses_itis_ || row.name != "fat")) {
      materials_.warn_about_fat(row.where);
    }
    return plain;
  }

  [[noreturn]] void refuse(const LabelRow& row) const {
    std::vector<std::string> known = names_;
    for (const Tissue& tissue : itis_tissues()) {
      known.emplace_back(tissue.name);
    }
    throw InputError(row.where.place, row.where.key,
                     fmt::format("no material or tissue is named {}. {}", in_quotes(row.name),
                                 suggestion(row.name, known)));
  }

 private:
  /// The name of one of the scene's materials or Gabriel's tissues.
  std::optional<std::string> plain_name(const std::string& name) const {
    if (std::find(names_.begin(), names_.end(), name) != names_.end()) {
      return name;
    }
    const std::string loose = loose_name(name);
    const auto alike = std::find_if(names_.begin(), names_.end(),
                                    [&](const std::string& known) { return loose_name(known) == loose; });
    if (alike != names_.end()) {
      return *alike;
    }
    if (loose == "air" || loose == "none" || loose == "background") {
      return loose == "air" ? "vacuum" : "";
    }
    return std::nullopt;
  }

  MaterialList& materials_;
  std::vector<std::string> names_;
  bool uses_itis_;
};

[[noreturn]] void refuse_unnamed_labels(const Entry& entry, std::vector<int> missing) {
  constexpr std::size_t max_named = 12;
  const std::size_t count = missing.size();
  missing.resize(std::min(count, max_named));
  entry.fail(
      "materials",
      fmt::format("the voxels hold labels that have no material: {}{}. Add each, as in \"{}=muscle\" or "
                  "\"{}=none\"",
                  fmt::join(missing, ", "), count > max_named ? " and more" : "", missing[0], missing[0]));
}

}  // namespace

void read_label_materials(const Entry& entry, MaterialList& materials, const std::vector<int>& also,
                          Object& object) {
  LabelTable table = entry.file("table").empty() ? LabelTable{} : read_label_table(entry.file("table"));
  object.heading_chose_labels = table.heading_chose_column;
  const auto listed = parse_label_list(entry.text("materials"), entry.diagnostic("materials", ""));
  table.rows.insert(table.rows.end(), listed.begin(), listed.end());

  const LabelNames names(materials, table.rows);
  std::map<int, std::string> named;
  std::vector<const LabelRow*> unknown;
  for (const LabelRow& row : table.rows) {
    const auto name = names.resolve(row);
    if (!name) {
      unknown.push_back(&row);
    } else if (const auto known = named.emplace(row.label, *name).first; known->second != *name) {
      throw InputError(row.where.place, row.where.key,
                       fmt::format("label {} is already {}", row.label, in_quotes(known->second)));
    }
  }
  // The scene's own list may say what a name in the table is.
  for (const LabelRow* row : unknown) {
    if (!named.contains(row->label) || !row->where.key.empty()) {
      names.refuse(*row);
    }
  }

  const std::vector<int>& labels = object.voxels->distinct;
  object.material_of_label.assign(labels.empty() ? 0 : labels.back() + 1, leaves_as_is);
  std::vector<int> missing;
  for (const int label : labels) {
    if (const auto name = named.find(label); name != named.end()) {
      object.material_of_label[label] = materials.find(name->second).value_or(leaves_as_is);
    } else if (label != 0) {
      missing.push_back(label);
    }
  }
  for (const int label : also) {
    object.material_of_label.resize(std::max<std::size_t>(object.material_of_label.size(), label + 1),
                                    leaves_as_is);
    object.material_of_label[label] =
        named.contains(label) ? materials.find(named[label]).value_or(leaves_as_is) : leaves_as_is;
  }
  if (!missing.empty()) {
    refuse_unnamed_labels(entry, missing);
  }
}

}  // namespace warpglass::fdtd
