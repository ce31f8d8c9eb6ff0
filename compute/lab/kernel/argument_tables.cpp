#include "compute/lab/kernel/argument_tables.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "compute/core/text.hpp"

namespace warpglass::lab {
namespace {

constexpr double max_buffer_values = 1e12;

void require_in_range(const Entry& entry, const char* key, double value, Element element) {
  constexpr double largest_half = 65504;
  const ElementInfo& info = info_of(element);
  const int bits = static_cast<int>(8 * info.bytes) - (info.is_signed ? 1 : 0);
  double maximum = std::min(std::exp2(bits) - 1, 0x1p53);
  double minimum = info.is_signed ? -std::min(std::exp2(bits), 0x1p53) : 0;
  if (info.is_real) {
    maximum = element == Element::float64
                  ? std::numeric_limits<double>::max()
                  : (element == Element::half ? largest_half : std::numeric_limits<float>::max());
    minimum = -maximum;
  }
  if (value < minimum || value > maximum || (!info.is_real && value != std::floor(value))) {
    entry.fail(key, fmt::format("{} does not fit this argument's type", exact_text(value)));
  }
}

/// Reads a table's keys over an argument.
struct TableReader {
  const Entry& entry;
  bool is_inferred;

  bool sets(const char* key) const { return !is_inferred || entry.given(key); }

  void read_fill(Argument& argument) const {
    argument.fill = sets("fill") ? entry.choice<Argument::Fill>("fill") : argument.fill;
    argument.low = sets("low") ? entry.number("low") : argument.low;
    argument.high = sets("high") ? entry.number("high") : argument.high;
    if (argument.fields.empty()) {
      require_in_range(entry, "low", argument.low, argument.element);
      require_in_range(entry, "high", argument.high, argument.element);
    }
    if (argument.low > argument.high) {
      entry.fail("high", "this is below `low`");
    }
  }

  void read_buffer(const Sides& size, Argument& argument) const {
    argument.components = sets("components") ? entry.integer("components") : argument.components;
    if (sets("count")) {
      const double count = entry.number("count") > 0 ? entry.number("count") : volume(size);
      if (count * argument.components > max_buffer_values) {
        entry.fail("count", fmt::format("a buffer may hold at most {:g} values, not {:g}", max_buffer_values,
                                        count * argument.components));
      }
      argument.count = static_cast<std::int64_t>(count);
      argument.used_count = 0;
    }
    if (argument.kind == Argument::Kind::output) {
      argument.fill = Argument::Fill::zeros;
      return;
    }
    argument.fill = argument.fill == Argument::Fill::zeros ? Argument::Fill::random : argument.fill;
    read_fill(argument);
  }

  void read_constant(Argument& argument) const {
    if (!entry.given("values")) {
      read_fill(argument);
      return;
    }
    const Numbers& values = entry.numbers("values");
    if (values.size() > argument.values() || !argument.fields.empty()) {
      entry.fail("values", argument.fields.empty()
                               ? fmt::format("{} holds {} values", argument.name, argument.values())
                               : "its items mix types, so it can only take a `fill`");
    }
    for (const double value : values) {
      require_in_range(entry, "values", value, argument.element);
    }
    argument.listed = values;
    argument.value = values.front();
  }
};

}  // namespace

Argument read_argument(const Entry& entry, const Sides& size, const std::optional<Argument>& inferred) {
  const TableReader reader{entry, inferred.has_value()};
  Argument argument = inferred.value_or(Argument{.name = entry.text("name")});
  argument.where = entry.diagnostic("", "");
  if (entry.section().key == "constant") {
    reader.read_constant(argument);
    return argument;
  }
  argument.kind = reader.sets("kind") ? entry.choice<Argument::Kind>("kind") : argument.kind;
  argument.element = reader.sets("type") ? entry.choice<Element>("type") : argument.element;
  if (argument.is_buffer() || argument.kind == Argument::Kind::texture ||
      argument.kind == Argument::Kind::values) {
    reader.read_buffer(size, argument);
  } else if (argument.kind == Argument::Kind::scalar) {
    argument.value = reader.sets("value") ? entry.number("value") : argument.value;
    require_in_range(entry, "value", argument.value, argument.element);
  } else if (argument.kind == Argument::Kind::size) {
    const auto axis = entry.choice<std::size_t>("axis");
    argument.element = entry.given("type") || inferred ? argument.element : Element::int32;
    argument.value = axis == 0 ? volume(size) : static_cast<double>(size.at(axis - 1));
    require_in_range(entry, "type", argument.value, argument.element);
  }
  return argument;
}

}  // namespace warpglass::lab
