#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compute/core/errors.hpp"
#include "compute/lab/kernel/signature.hpp"

namespace warpglass::lab {

using Sides = std::array<std::int64_t, 3>;

inline double volume(const Sides& sides) {
  return static_cast<double>(sides[0]) * static_cast<double>(sides[1]) * static_cast<double>(sides[2]);
}

/// One value that a kernel is given: a parameter, a constant, or a member of either.
struct Argument {
  /// `values` is an array within a structure or a constant.
  enum class Kind : std::uint8_t { input, output, inout, scalar, size, texture, structure, values };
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

  std::vector<double> listed;   ///< Its first values, in place of a fill. The rest are 0.
  std::vector<Field> fields;    ///< The members of an item that mixes types, whose components are then bytes.
  std::int64_t used_count = 0;  ///< If `count` is a generous guess, the items that are likely to be used.
  int texture_dimensions = 0;
  std::size_t variable = 0;  ///< The index of the variable that holds it, at `offset`.
  std::size_t offset = 0;

  bool is_buffer() const { return kind < Kind::scalar; }
  bool is_scalar() const { return kind == Kind::scalar || kind == Kind::size; }
  bool is_checked() const { return kind == Kind::output || kind == Kind::inout; }
  bool is_real() const { return info_of(element).is_real; }
  std::size_t values() const { return is_scalar() ? 1 : count * components; }
  std::size_t bytes() const { return values() * info_of(element).bytes; }
};

/// A parameter, or a `__constant__` variable.
struct KernelVariable {
  std::string symbol;  ///< Empty for a parameter.
  std::size_t bytes = 0;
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
  std::vector<KernelVariable> variables;  ///< The parameters in order, and then the constants.
  Sides size{1, 1, 1};
  std::string inferred;  ///< What the file left out and Warpglass chose, as a sentence.

  /// The reference if there is one, then the kernel as written, then the other shapes and macros.
  std::vector<Launch> launches;

  double bytes = 0;
  double flops = 0;
  double tolerance = 0;
  double time_limit = 0;
  std::optional<std::size_t> pictured;  ///< The index of the argument to show as a picture.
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

/// Whether this is a CUDA source, which stands for a kernel's file that names it and nothing else.
bool is_cuda_source(const std::string& path);

/// The kernels to measure in a CUDA source, as overrides that choose each. One empty text for any other file,
/// and if `overrides` choose one already.
std::vector<std::string> kernel_choices(const std::string& path, const std::vector<std::string>& overrides);

/// Reads a kernel's file and its sources, and compiles them for their signatures. It runs nothing.
/// `overrides` are as for a scene. Throws InputError.
KernelFile load_kernel_file(const std::string& file_or_example,
                            const std::vector<std::string>& overrides = {});

/// The paths of the sources that a kernel's file names. It compiles nothing. Throws InputError.
std::vector<std::string> kernel_source_paths(const std::string& file_or_example);

}  // namespace warpglass::lab
