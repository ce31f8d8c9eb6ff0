#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compute/core/errors.hpp"

namespace warpglass::lab {

using Sides = std::array<std::int64_t, 3>;

inline double volume(const Sides& sides) {
  return static_cast<double>(sides[0]) * static_cast<double>(sides[1]) * static_cast<double>(sides[2]);
}

enum class Element : std::uint8_t { float32, float64, int32, uint32, int64, uint8 };

/// Calls `visit` with a zero of the element's C++ type.
template <class Visit>
auto with_element_type(Element element, const Visit& visit) {
  switch (element) {
    case Element::float32:
      return visit(0.0F);
    case Element::float64:
      return visit(0.0);
    case Element::int32:
      return visit(std::int32_t{0});
    case Element::uint32:
      return visit(std::uint32_t{0});
    case Element::int64:
      return visit(std::int64_t{0});
    case Element::uint8:
      break;
  }
  return visit(std::uint8_t{0});
}

struct Argument {
  enum class Kind : std::uint8_t { input, output, inout, scalar, size };
  enum class Fill : std::uint8_t { random, zeros, ones, index };

  std::string name;
  Diagnostic where;  ///< Its location for messages, without a cause.
  Kind kind = Kind::input;
  Element element = Element::float32;
  int components = 1;
  std::int64_t count = 0;
  Fill fill = Fill::zeros;
  double low = 0;
  double high = 1;
  double value = 0;

  bool is_buffer() const { return kind < Kind::scalar; }
  bool is_checked() const { return kind == Kind::output || kind == Kind::inout; }
  bool is_real() const { return element <= Element::float64; }
  std::size_t values() const { return is_buffer() ? count * components : 1; }
  std::size_t bytes() const {
    return values() * with_element_type(element, [](auto zero) { return sizeof(zero); });
  }
};

struct KernelSource {
  std::string path;
  std::string text;
  std::string name;
  Diagnostic where;  ///< The location of the key that names it.
};

/// One way to compile and launch.
struct Launch {
  std::string name;
  bool is_reference = false;
  Sides block{1, 1, 1};
  Sides grid{1, 1, 1};
  double busy_threads = 0;
  int shared_bytes = 0;
  std::string macros;  ///< The tuned macros, as "A=1, B=2".
  std::vector<std::string> options;
};

inline constexpr const char* as_written = "as written";
inline constexpr std::size_t max_launches = 400;
inline constexpr std::size_t largest_source_bytes = 4'000'000;

struct KernelFile {
  std::string path;
  std::string title;
  std::vector<std::string> warnings;
  KernelSource kernel;
  std::optional<KernelSource> reference;
  std::vector<Argument> arguments;

  /// The reference if there is one, then the kernel as written, then the other shapes and macros.
  std::vector<Launch> launches;

  double bytes = 0;
  double flops = 0;
  double tolerance = 0;
  double time_limit = 0;
  std::size_t pictured = 0;  ///< The index of the argument to show as a picture.
  std::int64_t picture_width = 0;

  std::size_t written_index() const { return reference ? 1 : 0; }
  const KernelSource& source_of(const Launch& launch) const {
    return launch.is_reference ? *reference : kernel;
  }
};

/// The built-in kernels, from resources/kernels. Each is NAME.toml and NAME.cu there.
std::vector<std::string> kernel_examples();

/// Whether this is a kernel's file or example, rather than a scene. It never throws.
bool is_kernel_file(const std::string& file_or_example);

/// Reads a kernel file and its sources, and runs nothing. `overrides` are as for a scene. Throws InputError.
KernelFile load_kernel_file(const std::string& file_or_example,
                            const std::vector<std::string>& overrides = {});

}  // namespace warpglass::lab
