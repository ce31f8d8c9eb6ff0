#include "compute/fdtd/scene/material_table.hpp"

#include <algorithm>
#include <cmath>
#include <regex>

#include <fmt/format.h>

#include "compute/core/math/curve.hpp"
#include "compute/core/text.hpp"
#include "compute/fdtd/physics/yee.hpp"
#include "compute/io/data/csv.hpp"

namespace warpglass::fdtd {
namespace {

struct TableUnit {
  const char* name;
  const char* pattern;
  double scale;
  bool is_length;

  double to_hertz(double value) const { return is_length ? light_speed / (scale * value) : scale * value; }
};

constexpr std::array<TableUnit, 10> table_units{{{"nm", "nm|nanomet\\w+", 1e-9, true},
                                                 {"um", "um|µm|μm|micron\\w*|micromet\\w+|^wl$", 1e-6, true},
                                                 {"mm", "mm", 1e-3, true},
                                                 {"m", "m", 1, true},
                                                 {"Hz", "hz", 1, false},
                                                 {"kHz", "khz", 1e3, false},
                                                 {"MHz", "mhz", 1e6, false},
                                                 {"GHz", "ghz", 1e9, false},
                                                 {"THz", "thz", 1e12, false},
                                                 {"eV", "ev", 2.417989242e14, false}}};

constexpr auto wavelength_words = "wavelength|lambda|λ";
constexpr auto frequency_words = "f|freq\\w*";
constexpr auto index_words = "n|index";
constexpr auto permittivity_words = "eps\\w*|ε|permittivity|e|er|dk";
constexpr auto tangent_words = "tan\\w*|df";

/// Whether a heading has one of some words.
bool says(const Column& column, const std::string& words) {
  const std::regex pattern("(^|[^a-z])(" + words + ")($|[^a-z])");
  return std::regex_search(lower_case(column.name.substr(0, 100)), pattern) ||
         std::regex_search(lower_case(column.units), pattern);
}

bool is_abscissa(const Column& column) {
  return says(column, wavelength_words) || says(column, frequency_words) ||
         says(column, "wl|energy|nm|um|µm|μm|[kmgt]?hz|ev");
}

/// Whether a heading names k, the imaginary permittivity or the loss tangent. The K of "n (293 K)" is none.
bool is_loss(const Column& column) {
  return says(column, "kappa|extinction|im\\w*|loss") || says(column, tangent_words) ||
         (says(column, "k") && !says(column, "n")) || column.name.find("''") != std::string::npos ||
         (says(column, permittivity_words) && column.name.ends_with('2'));
}

bool is_real_part(const Column& column) {
  return !is_loss(column) && (says(column, index_words) || says(column, permittivity_words));
}

/// Puts the wavelength or the frequency first, and the real part before the loss, by their headings.
void order_columns(std::vector<Column>& columns) {
  const auto bring_to = [&](std::ptrdiff_t place, const auto& is_wanted) {
    if (const auto found = std::find_if(columns.begin() + place, columns.end(), is_wanted);
        found != columns.end()) {
      std::rotate(columns.begin() + place, found, found + 1);
    }
  };
  if (is_loss(columns[0]) || is_real_part(columns[0])) {
    bring_to(0, is_abscissa);
  }
  if (is_loss(columns[1])) {
    bring_to(1, is_real_part);
  }
}

class TableReader {
 public:
  TableReader(const Entry& entry, std::array<double, 2> band) : entry_(entry), band_(band) {}

  Spectrum read() const {
    if (lower_case(entry_.text("table")).ends_with(".yml")) {
      entry_.fail("table",
                  "refractiveindex.info's YAML files are not read; take the CSV file from the same page");
    }
    std::vector<Table> tables;
    try {
      tables = read_csv_blocks(entry_.file("table"));
    } catch (const InputError& error) {
      entry_.fail("table", error.what());
    }
    for (Table& table : tables) {
      order_columns(table.columns);
    }
    const std::vector<Column>& first = tables.front().columns;
    const TableUnit& unit = unit_of(first[0]);
    const bool is_index = holds_index(first[1]);
    const std::vector<Column>& last = tables.back().columns;
    const bool has_loss = tables.size() > 1 || last.size() > 2;
    const std::size_t loss_at = has_loss ? loss_column(last, tables.size() > 1 ? 1 : 2, is_index) : 1;
    const bool is_tangent = says(last[loss_at], tangent_words);
    // The loss may have wavelengths of its own, under the same heading.
    const Column& places = last[loss_at > 2 && last[loss_at - 1].name == last[0].name ? loss_at - 1 : 0];
    const Curve real = curve_of(first[0], first[1], unit);
    const Curve loss = has_loss ? curve_of(places, last[loss_at], unit) : real;
    // The sign of a loss depends on the table's convention for time.
    return [=](double frequency) {
      const double value = real.at(frequency);
      const std::complex<double> own(value,
                                     has_loss ? -std::abs(loss.at(frequency) * (is_tangent ? value : 1)) : 0);
      return is_index ? own * own : own;
    };
  }

 private:
  static std::array<double, 2> span_of(const Column& column, const TableUnit& unit) {
    std::array span{1e300, 0.0};
    for (const double value : column.values) {
      if (const double hertz = unit.to_hertz(value); std::isfinite(hertz)) {
        span = {std::min(span[0], hertz), std::max(span[1], hertz)};
      }
    }
    return span;
  }

  bool covers_band(const Column& column, const TableUnit& unit) const {
    const auto [low, high] = span_of(column, unit);
    return low <= 1.001 * band_[0] && high >= 0.999 * band_[1];
  }

  /// A heading such as "wavelength", without a unit, takes the only one in which the table covers the band.
  const TableUnit& unit_of(const Column& column) const {
    std::vector<const TableUnit*> fitting;
    for (const TableUnit& unit : table_units) {
      if (entry_.text("table_unit") == "auto" ? says(column, unit.pattern)
                                              : entry_.text("table_unit") == unit.name) {
        return unit;
      }
      if (says(column,
               unit.is_length ? wavelength_words : (unit.name[0] == 'e' ? "energy" : frequency_words)) &&
          covers_band(column, unit)) {
        fitting.push_back(&unit);
      }
    }
    if (fitting.size() != 1) {
      entry_.fail("table_unit",
                  fmt::format("the heading of {} does not give the unit of its first column, so choose it",
                              in_quotes(entry_.text("table"))));
    }
    return *fitting.front();
  }

  bool holds_index(const Column& column) const {
    if (entry_.text("table_holds") != "auto") {
      return entry_.text("table_holds") == "index";
    }
    const bool is_index = says(column, index_words);
    if (is_index == says(column, permittivity_words)) {
      entry_.fail(
          "table_holds",
          fmt::format(
              "the heading of {} does not say whether its second column is n or the permittivity, so choose",
              in_quotes(entry_.text("table"))));
    }
    return is_index;
  }

  /// The loss is found by its heading. Without one, it must be the only column that is left.
  std::size_t loss_column(const std::vector<Column>& columns, std::size_t first, bool is_index) const {
    const char* const words =
        is_index ? "k|kappa|extinction|im\\w*" : "eps\\w*|ε|permittivity|e|er|im\\w*|loss";
    for (std::size_t i = first; i < columns.size(); ++i) {
      if (columns[i].name != columns[0].name &&
          (says(columns[i], words) || says(columns[i], tangent_words))) {
        return i;
      }
    }
    if (columns.size() > first + 1) {
      entry_.fail("table",
                  fmt::format("it has {} columns, and no heading says which is the loss. Head one {}",
                              columns.size(), is_index ? "k" : "eps''"));
    }
    if (entry_.text("table_holds") == "auto") {
      entry_.fail("table", fmt::format("the column {} is not known to be a loss. If it is, set table_holds",
                                       in_quotes(columns[first].name)));
    }
    return first;
  }

  Curve curve_of(const Column& places, const Column& values, const TableUnit& unit) const {
    std::vector<double> frequencies = places.values;
    std::ranges::transform(frequencies, frequencies.begin(),
                           [&](double place) { return unit.to_hertz(place); });
    Curve curve(frequencies, values.values);
    if (curve.is_empty()) {
      entry_.fail("table", fmt::format("the column {} has no numbers", in_quotes(values.name)));
    }
    if (const auto [low, high] = span_of(places, unit); !covers_band(places, unit)) {
      entry_.fail("table", fmt::format("read in {}, this covers {} to {}, and the scene's band is {} to {}",
                                       unit.name, with_prefix(low, "Hz"), with_prefix(high, "Hz"),
                                       with_prefix(band_[0], "Hz"), with_prefix(band_[1], "Hz")));
    }
    return curve;
  }

  const Entry& entry_;
  std::array<double, 2> band_;
};

}  // namespace

Spectrum read_material_table(const Entry& material, std::array<double, 2> band) {
  return TableReader(material, band).read();
}

}  // namespace warpglass::fdtd
