#include "compute/lab/kernel/argument_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "compute/core/device/parallel.hpp"
#include "compute/lab/measure/pictures.hpp"

namespace warpglass::lab {
namespace {

constexpr std::int64_t chunk = 1 << 18;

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
  if (!argument.is_buffer()) {
    return static_cast<T>(argument.value);
  }
  if (argument.fill != Argument::Fill::random) {
    return static_cast<T>(
        argument.fill == Argument::Fill::index ? index : (argument.fill == Argument::Fill::ones ? 1 : 0));
  }
  const double share = uniform(seed, index);
  return static_cast<T>(argument.is_real()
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
    return actual[i] != expected[i] &&
           !(std::is_floating_point_v<T> && error <= tolerance * std::max(size_of(i), typical));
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
                     actual.size(), name, first, +actual[first], +expected[first]);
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
  return make_picture(title, width, argument.count / width, [&](std::size_t element) {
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
  return with_element_type(argument.element,
                           [&]<class T>(T /*zero*/) { return draw(argument, as<T>(values), width); });
}

}  // namespace warpglass::lab
