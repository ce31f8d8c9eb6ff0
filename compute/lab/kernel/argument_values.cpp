#include "compute/lab/kernel/argument_values.hpp"

#include <fmt/format.h>

#include <Eigen/Core>
#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>

#include "compute/core/device/parallel.hpp"
#include "compute/lab/measure/pictures.hpp"

namespace warpglass::lab {
namespace {

constexpr std::int64_t chunk = 1 << 18;

/// Calls `visit` with a zero of the element's C++ type.
template <std::size_t Index = 0, class Visit>
auto with_element_type(Element element, const Visit& visit) {
  using Types =
      std::tuple<float, double, std::int32_t, std::uint32_t, std::int64_t, std::uint8_t, Eigen::half,
                 Eigen::bfloat16, std::int16_t, std::uint16_t, std::int8_t, std::uint64_t>;
  static_assert(std::tuple_size_v<Types> == element_infos.size());
  if constexpr (Index + 1 < element_infos.size()) {
    if (static_cast<std::size_t>(element) != Index) {
      return with_element_type<Index + 1>(element, visit);
    }
  }
  return visit(std::tuple_element_t<Index, Types>(0));
}

/// A value as a type that fmt prints as a number.
template <class T>
auto as_number(T value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return +value;
  } else {
    return static_cast<float>(value);
  }
}

template <class T>
std::span<const T> as(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

/// A uniform number in [0, 1), by Steele, Lea and Flood's SplitMix64.
double uniform(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t bits = (index + (seed << 48) + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return static_cast<double>((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

template <class T>
T initial_value(const Argument& argument, std::uint64_t seed, std::int64_t index) {
  if (argument.is_scalar()) {
    return static_cast<T>(argument.value);
  }
  if (!argument.listed.empty()) {
    return static_cast<T>(index < std::ssize(argument.listed) ? argument.listed[index] : 0);
  }
  if (argument.fill != Argument::Fill::random) {
    return static_cast<T>(
        argument.fill == Argument::Fill::index ? index : (argument.fill == Argument::Fill::ones ? 1 : 0));
  }
  const double share = uniform(seed, index);
  return static_cast<T>(!std::is_integral_v<T>
                            ? std::lerp(argument.low, argument.high, share)
                            : std::floor(argument.low + share * (argument.high - argument.low + 1)));
}

/// Sums `term` over a range, on all threads.
template <class Term>
double sum_of(std::int64_t count, const Term& term) {
  std::vector<double> sums(divide_rounding_up(count, chunk));
  parallel_for(count, chunk, [&](std::int64_t begin, std::int64_t end) {
    double sum = 0;
    for (std::int64_t i = begin; i < end; ++i) {
      sum += term(i);
    }
    sums[begin / chunk] = sum;
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

template <class T>
std::optional<std::string> compare_values(const std::string& name, std::span<const T> actual,
                                          std::span<const T> expected, double tolerance) {
  const auto size_of = [&](std::int64_t i) {
    const double size = std::abs(static_cast<double>(expected[i]));
    return std::isfinite(size) ? size : 0;
  };
  const double typical = sum_of(std::ssize(expected), size_of) / static_cast<double>(expected.size());
  const auto differs = [&](std::int64_t i) {
    const double error = std::abs(static_cast<double>(actual[i]) - static_cast<double>(expected[i]));
    const bool is_close = !std::is_integral_v<T> && error <= tolerance * std::max(size_of(i), typical);
    return actual[i] != expected[i] && !is_close;
  };
  const double count = sum_of(std::ssize(actual), differs);
  if (count == 0) {
    return std::nullopt;
  }
  std::int64_t first = 0;
  while (first + 1 < std::ssize(actual) && !differs(first)) {
    ++first;
  }
  return fmt::format("{:.0f} of the {} values in {} differ; the first, at {}, is {} and not {}", count,
                     actual.size(), name, first, as_number(actual[first]), as_number(expected[first]));
}

template <class T>
Picture draw(const Argument& argument, std::span<const T> values, std::int64_t width) {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (const auto value = static_cast<double>(values[i]);
        std::isfinite(value) && i % argument.components < 3) {
      low = std::min(low, value);
      high = std::max(high, value);
    }
  }
  const bool is_color = argument.components >= 3;
  const std::string title = fmt::format("{}, from {:.4g} (black) to {:.4g} ({})", argument.name, low, high,
                                        is_color ? "white" : "yellow");
  return make_picture(
      title, width, std::ssize(values) / argument.components / width, [&](std::size_t element) {
        const auto share = [&](int component) {
          return static_cast<float>(
              (static_cast<double>(values[element * argument.components + component]) - low) / (high - low));
        };
        return is_color ? pack({share(0), share(1), share(2)}) : heat_color(share(0));
      });
}

}  // namespace

Bytes initial_values(const Argument& argument, std::uint64_t seed) {
  Bytes bytes(argument.bytes());
  for (const Field& field : argument.fields) {
    with_element_type(field.element, [&]<class T>(T /*zero*/) {
      for (std::int64_t item = 0; item < argument.count; ++item) {
        const std::size_t at = item * argument.components + field.offset;
        const T value = initial_value<T>(
            argument, seed, argument.fill == Argument::Fill::index ? item : static_cast<std::int64_t>(at));
        std::memcpy(&bytes[at], static_cast<const void*>(&value), sizeof(value));
      }
    });
  }
  if (!argument.fields.empty()) {
    return bytes;
  }
  with_element_type(argument.element, [&]<class T>(T /*zero*/) {
    parallel_for(static_cast<std::int64_t>(argument.values()), chunk,
                 [&](std::int64_t begin, std::int64_t end) {
                   for (std::int64_t i = begin; i < end; ++i) {
                     reinterpret_cast<T*>(bytes.data())[i] = initial_value<T>(argument, seed, i);
                   }
                 });
  });
  return bytes;
}

std::optional<std::string> difference(const Argument& argument, std::span<const std::byte> actual,
                                      std::span<const std::byte> expected, double tolerance) {
  return with_element_type(argument.element, [&]<class T>(T /*zero*/) {
    return compare_values(argument.name, as<T>(actual), as<T>(expected), tolerance);
  });
}

Picture picture_of(const Argument& argument, std::span<const std::byte> values, std::int64_t width) {
  values =
      argument.used_count > 0 ? values.first(values.size() / argument.count * argument.used_count) : values;
  return with_element_type(argument.element,
                           [&]<class T>(T /*zero*/) { return draw(argument, as<T>(values), width); });
}

}  // namespace warpglass::lab
