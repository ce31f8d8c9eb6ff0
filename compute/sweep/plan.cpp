#include "compute/sweep/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "compute/core/scene/numeric_text.hpp"
#include "compute/core/scene/validation.hpp"
#include "compute/core/scene/variables.hpp"
#include "compute/core/text.hpp"
#include "compute/io/scene/scene_text.hpp"

namespace warpglass::sweep {
namespace {

[[noreturn]] void refuse(const std::string& key, std::string cause) {
  throw InputError({"--vary"}, key, std::move(cause));
}

/// Splits at a separator, except inside brackets or quotes.
std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  int depth = 0;
  bool quoted = false;
  for (const char letter : text) {
    quoted = quoted != (letter == '"');
    if (!quoted) {
      depth += static_cast<int>(std::string_view("[{(").find(letter) != std::string_view::npos) -
               static_cast<int>(std::string_view("]})").find(letter) != std::string_view::npos);
    }
    if (letter == separator && depth == 0 && !quoted) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  for (std::string& part : parts) {
    part = std::string(trimmed(part));
  }
  return parts;
}

std::vector<std::string> spread(double from, double to, int count, bool logarithmic, bool whole_numbers) {
  // Twelve digits hide rounding error, unless the range is so narrow that it needs more.
  const bool is_narrow = std::abs(to - from) < 1e-6 * std::abs(from);
  std::vector<std::string> values;
  for (int i = 0; i < count; ++i) {
    const double share = i / (count - 1.0);
    double value =
        logarithmic ? std::exp(std::lerp(std::log(from), std::log(to), share)) : std::lerp(from, to, share);
    value = !logarithmic && i % (count - 1) != 0 && std::abs(value) < 1e-14 * std::abs(from) ? 0 : value;
    std::string text = is_narrow ? exact_text(value) : fmt::format("{:.12g}", value);
    text = whole_numbers ? fmt::format("{:.0f}", std::round(value) + 0.0) : text;
    if (values.empty() || values.back() != text) {
      values.push_back(text);
    }
  }
  return values;
}

/// The numbers of a range's ends in a unit that they share, and that unit with a space before it.
std::pair<std::vector<std::string>, std::string> in_common_unit(const std::string& key,
                                                                const std::vector<std::string>& range) {
  std::vector<std::string> parts = range;
  if (parse_number(parts[0]) && parse_number(parts[1])) {
    return {parts, ""};
  }
  try {
    const std::array ends{units::evaluate(parts[0]), units::evaluate(parts[1])};
    if (ends[0].dimension != ends[1].dimension && !is_plain_zero(ends[0]) && !is_plain_zero(ends[1])) {
      throw units::Error(fmt::format("it goes from {} to {}", units::dimension_name(ends[0].dimension),
                                     units::dimension_name(ends[1].dimension)));
    }
    const std::size_t named = is_plain_zero(ends[0]) ? 1 : 0;
    const std::string written(trimmed(parts[named].substr(
        std::min(parts[named].find_first_not_of("+-.0123456789e"), parts[named].size()))));
    const std::string unit = units::find_unit(written) ? written : units::unit_text(ends.at(named).dimension);
    for (const std::size_t end : {0, 1}) {
      parts[end] = exact_text(units::number_in(ends.at(end), unit));
    }
    return {parts, unit.empty() ? "" : " " + unit};
  } catch (const units::Error& error) {
    refuse(key, std::string("the range's ends are not numbers in one kind of unit: ") + error.what());
  }
}

std::vector<std::string> parse_range(const std::string& key, const std::vector<std::string>& given,
                                     bool whole_numbers) {
  const auto common = in_common_unit(key, given);
  const std::vector<std::string>& parts = common.first;
  const auto number = [&](std::size_t part) { return parse_number(parts[part]).value_or(NAN); };
  const double from = number(0);
  const double to = number(1);
  const double default_count = whole_numbers ? std::floor(std::abs(to - from)) + 1 : 5;
  const double count = parts.size() > 2 ? number(2) : std::max(2.0, default_count);
  const bool logarithmic = parts.size() == 4 && lower_case(parts[3]) == "log";
  if (!std::isfinite(to - from) || !(count >= 2) || count != std::floor(count) ||
      parts.size() > (logarithmic ? 4 : 3)) {
    refuse(key,
           "a range is FROM:TO:COUNT or FROM:TO:COUNT:log, where COUNT is the number of values, 2 or more");
  }
  if (count > max_runs) {
    refuse(key, fmt::format("a sweep has at most {} runs", max_runs));
  }
  if (logarithmic && std::min(from, to) <= 0) {
    refuse(key, "the ends of a logarithmic range must be above 0");
  }
  std::vector<std::string> values = spread(from, to, static_cast<int>(count), logarithmic, whole_numbers);
  for (std::string& value : values) {
    value += common.second;
  }
  return values;
}

Numbers numbers_in(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    const auto number = parse_number(*text);
    return number ? Numbers{*number} : Numbers{};
  }
  return numbers_of(value);
}

/// A variable's declaration, as far as a sweep needs one.
Parameter declaration_of(const Scene& scene, const std::string& key) {
  if (const auto name = variable_in(scene, key)) {
    variable_named(scene, *name, {"--vary"});
    return {.unit = units::unit_text(scene.variables().value(*name).dimension)};
  }
  const auto [entry, name] = scene.locate(key, {"--vary"});
  return entry.parameter(name);
}

Numbers numbers_at(const Scene& scene, const std::string& key) {
  const auto name = variable_in(scene, key);
  return name ? Numbers{scene.variables().value(*name).value} : numbers_in(scene.get(key));
}

/// The first component that tells all the values apart. Empty if there is none.
Numbers distinguishing_component(const std::vector<Numbers>& values) {
  const std::size_t shortest = std::ranges::min(values, {}, &Numbers::size).size();
  for (std::size_t component = 0; component < shortest; ++component) {
    Numbers column(values.size());
    std::ranges::transform(values, column.begin(), [&](const Numbers& value) { return value[component]; });
    if (std::ranges::all_of(column, [](double x) { return std::isfinite(x); }) &&
        std::set(column.begin(), column.end()).size() == column.size()) {
      return column;
    }
  }
  return {};
}

Numbers steps_for(Numbers positions, Fineness fineness) {
  for (double& position : positions) {
    if (fineness != Fineness::step) {
      position = 1 / (position - (fineness == Fineness::points ? 1 : 0));
    }
  }
  const bool usable =
      std::ranges::all_of(positions, [](double step) { return step > 0 && std::isfinite(step); });
  return fineness != Fineness::none && usable ? positions : Numbers{};
}

/// Sets a value so that its errors name the option that the user gave.
void assign(Scene& scene, const std::string& key, const std::string& value) {
  apply_override(scene, key + "=" + value, "--vary");
}

}  // namespace

std::vector<std::string> parse_values(const std::string& key, std::string_view text, bool whole_numbers) {
  std::vector<std::string> values = split(text, ',');
  const std::vector<std::string> range = split(text, ':');
  const bool starts_with_number =
      parse_number(range[0].substr(0, range[0].find_first_not_of("+-.0123456789"))).has_value();
  if (values.size() == 1 && range.size() > 1 && starts_with_number) {
    return parse_range(key, range, whole_numbers);
  }
  if (std::ranges::any_of(values, &std::string::empty)) {
    refuse(key, "a value is missing");
  }
  if (std::set(values.begin(), values.end()).size() < values.size()) {
    refuse(key, "a value is repeated. Commas separate the values, so a number needs a decimal point");
  }
  return values;
}

Plan::Plan(const Scene& base, const std::vector<std::string>& texts) : base_(base) {
  if (texts.empty()) {
    refuse("", "a sweep needs a parameter to vary");
  }
  for (const std::string& text : texts) {
    add_axis(text);
  }
}

void Plan::add_axis(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) {
    refuse("", in_quotes(text) + " is not KEY=A,B,C or KEY=FROM:TO:COUNT");
  }
  Axis axis{.key = std::string(trimmed(text.substr(0, equals)))};
  if (std::ranges::count(axes_, axis.key, &Axis::key) > 0) {
    refuse(axis.key, "it is varied twice");
  }
  const Parameter parameter = declaration_of(base_, axis.key);
  axis.values = parse_values(axis.key, text.substr(equals + 1), parameter.type == Type::integer);
  if (size() * axis.values.size() > max_runs) {
    refuse(axis.key, fmt::format("this makes {} runs, and a sweep has at most {}",
                                 size() * axis.values.size(), max_runs));
  }

  std::vector<Numbers> numbers;
  Scene trial = base_;
  for (const std::string& value : axis.values) {
    assign(trial, axis.key, value);
    numbers.push_back(numbers_at(trial, axis.key));
  }
  axis.positions = distinguishing_component(numbers);
  axis.steps = steps_for(axis.positions, parameter.fineness);
  axis.label = axis.key + (parameter.unit.empty() ? "" : " (" + parameter.unit + ")");
  if (axis.positions.empty()) {
    axis.label = axis.key + ":";
    for (const std::string& value : axis.values) {
      axis.label +=
          fmt::format(" {} is {}{}", axis.positions.size(), value, &value == &axis.values.back() ? "" : ",");
      axis.positions.push_back(static_cast<double>(axis.positions.size()));
    }
  }
  axes_.push_back(std::move(axis));
}

std::size_t Plan::stride(std::size_t axis) const {
  std::size_t runs = 1;
  for (std::size_t earlier = 0; earlier < axis; ++earlier) {
    runs *= axes_[earlier].values.size();
  }
  return runs;
}

std::size_t Plan::index_along(std::size_t axis, std::size_t run) const {
  return run / stride(axis) % axes_[axis].values.size();
}

const std::string& Plan::value(std::size_t axis, std::size_t run) const {
  return axes_[axis].values[index_along(axis, run)];
}

std::string Plan::describe(std::size_t run, std::optional<std::size_t> without) const {
  std::string text;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    if (axis != without) {
      text += (text.empty() ? "" : ", ") + axes_[axis].key + " = " + value(axis, run);
    }
  }
  return text;
}

Scene Plan::scene(std::size_t run) const {
  Scene scene = base_;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    assign(scene, axes_[axis].key, value(axis, run));
  }
  try {
    validate(scene);
  } catch (const InputError& error) {
    std::vector<Diagnostic> diagnostics = error.diagnostics();
    diagnostics.back().cause += " (in the run with " + describe(run) + ")";
    throw InputError(diagnostics);
  }
  return scene;
}

}  // namespace warpglass::sweep
