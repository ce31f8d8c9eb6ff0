// Which material each label of a voxel model stands for: from the scene's text, a table's file, or both.

#include <fmt/format.h>

#include <algorithm>

#include "compute/core/text.hpp"
#include "compute/fdtd/read_parts.hpp"
#include "compute/io/text_file.hpp"

namespace warpglass::fdtd {
namespace {

constexpr std::size_t largest_table_bytes = 4'000'000;
constexpr int leaves_as_is = -1;

std::string_view unquoted(std::string_view text) {
  text = trimmed(text);
  const bool quoted =
      text.size() >= 2 && text.front() == text.back() && (text.front() == '"' || text.front() == '\'');
  return quoted ? trimmed(text.substr(1, text.size() - 2)) : text;
}

/// "Grey Matter" and "grey_matter" are alike.
std::string loose_name(std::string_view name) {
  std::string loose = lower_case(name);
  std::replace(loose.begin(), loose.end(), ' ', '_');
  return loose;
}

class LabelTable {
 public:
  explicit LabelTable(MaterialList& materials) : materials_(materials), names_(materials.names()) {}

  /// Returns false for a row that does not start with a number. `where` lacks its cause.
  bool add(std::string_view row, Problem where) {
    constexpr std::string_view separators = ",;\t=:|";
    const std::size_t gap = std::min(row.find_first_of(separators), row.find(' '));
    const auto label = parse_number(unquoted(row.substr(0, gap)));
    if (!label) {
      return false;
    }
    std::string_view rest = trimmed(row.substr(std::min(gap, row.size())));
    rest.remove_prefix(!rest.empty() && separators.find(rest.front()) != std::string_view::npos ? 1 : 0);
    const std::string name(unquoted(rest.substr(0, rest.find_first_of(",;\t|"))));

    if (*label < 0 || *label >= Voxels::empty || *label != std::floor(*label)) {
      where.cause = fmt::format("a label is a whole number from 0 to {}, not {}", Voxels::empty - 1, *label);
    } else if (const auto known =
                   names_of_labels_.emplace(static_cast<int>(*label), resolve(name, where)).first;
               where.cause.empty() && known->second != resolve(name, where)) {
      where.cause = fmt::format("label {} is already {}", *label, in_quotes(known->second));
    }
    if (!where.cause.empty()) {
      throw InputError({where});
    }
    return true;
  }

  std::vector<int> for_labels(const Entry& entry, const std::vector<int>& labels) {
    std::vector<int> table(labels.empty() ? 0 : labels.back() + 1, leaves_as_is);
    std::vector<int> missing;
    for (const int label : labels) {
      if (const auto named = names_of_labels_.find(label); named != names_of_labels_.end()) {
        table[label] = materials_.find(named->second).value_or(leaves_as_is);
      } else if (label != 0) {
        missing.push_back(label);
      }
    }
    if (!missing.empty()) {
      constexpr std::size_t most_named = 12;
      const std::size_t count = missing.size();
      missing.resize(std::min(count, most_named));
      entry.fail("materials", fmt::format("the voxels hold labels that have no material: {}{}. Add each, as "
                                          "in \"{}=muscle\" or \"{}=none\"",
                                          fmt::join(missing, ", "), count > most_named ? " and more" : "",
                                          missing[0], missing[0]));
    }
    return table;
  }

 private:
  std::string resolve(const std::string& name, Problem& where) const {
    if (std::find(names_.begin(), names_.end(), name) != names_.end()) {
      return name;
    }
    const std::string loose = loose_name(name);
    const auto alike = std::find_if(names_.begin(), names_.end(),
                                    [&](const std::string& known) { return loose_name(known) == loose; });
    if (alike != names_.end() || loose == "air" || loose == "none") {
      return alike != names_.end() ? *alike : (loose == "air" ? "vacuum" : "");
    }
    where.cause =
        fmt::format("no material or tissue is named {}. {}", in_quotes(name), suggestion(name, names_));
    return "";
  }

  MaterialList& materials_;
  std::vector<std::string> names_;
  std::map<int, std::string> names_of_labels_;
};

void read_table_file(const std::string& path, LabelTable& table) {
  std::string text = read_text_lines(path, "a table of materials", largest_table_bytes);

  bool past_heading = false;
  int number = 0;
  for (const std::string_view line : lines_of(text)) {
    const Place place{path, ++number};
    const std::string_view row = trimmed(line);
    if (row.starts_with('#') || row.find_first_not_of(",;\t\" ") == std::string_view::npos) {
      continue;
    }
    if (table.add(row, {place})) {
      past_heading = true;
    } else if (past_heading) {
      throw InputError(place, "", "expected a label and then a material, not " + in_quotes(row));
    }
  }
  if (!past_heading) {
    throw InputError({path}, "", "no row has a label and then a material, as in 1,muscle");
  }
}

}  // namespace

std::vector<int> read_label_materials(const Entry& entry, const Voxels& voxels, MaterialList& materials) {
  LabelTable table(materials);
  if (!entry.file("table").empty()) {
    read_table_file(entry.file("table"), table);
  }
  std::string text = entry.text("materials");
  std::replace_if(text.begin(), text.end(), [](char letter) { return letter == ',' || letter == ';'; }, '\n');
  for (const std::string_view row : lines_of(text)) {
    if (!trimmed(row).empty() && !table.add(trimmed(row), entry.problem("materials", ""))) {
      entry.fail("materials", "expected LABEL=MATERIAL, not " + in_quotes(trimmed(row)));
    }
  }
  return table.for_labels(entry, voxels.distinct);
}

}  // namespace warpglass::fdtd
