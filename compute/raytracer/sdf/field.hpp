#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "compute/raytracer/sdf/program.hpp"

namespace warpglass::raytracer {

/// An error in a distance field's text.
class FieldError : public std::runtime_error {
 public:
  FieldError(std::size_t offset, const std::string& cause) : std::runtime_error(cause), offset_(offset) {}

  /// "column 7: cause", with the line number if there are several, and then that line with a caret under the
  /// column.
  std::string explained(std::string_view text) const;

 private:
  std::size_t offset_;
};

/// GLSL, as docs/using/distance-fields.md describes it.
struct FieldSource {
  std::string text;
  std::string function;   ///< The distance function's name, or empty to find it.
  std::string component;  ///< The part of its result that is the distance, or empty to find it.

  bool operator==(const FieldSource&) const = default;
};

enum class Scalar : std::uint8_t { real, integer, natural, boolean };

/// A uniform that the distance depends on.
struct FieldUniform {
  std::string name;
  int first = 0;               ///< The index of its first scalar among all uniforms' scalars.
  std::vector<Scalar> types;   ///< The type of each scalar.
  std::vector<double> values;  ///< Its initializer, or zeros.
};

struct CompiledField {
  FieldSource source;
  FieldProgram program;
  std::vector<FieldUniform> uniforms;
  std::vector<std::string> notes;

  /// The same field for a shader: GLSL without a #version, which defines `float wg_distance(vec3 p)`.
  std::string glsl;
};

/// A compiled field with values for its uniforms.
struct BoundField {
  std::shared_ptr<const CompiledField> code;
  std::vector<FieldUniform> uniforms;
  std::string name;  ///< What messages call it.

  const FieldProgram& program() const { return code->program; }
  std::vector<Word> invariants() const;

  /// Throws RunError, for the loop at this offset in the text.
  [[noreturn]] void fail_in_loop(std::size_t offset) const;
};

Word word_of(double value, Scalar type);

}  // namespace warpglass::raytracer
