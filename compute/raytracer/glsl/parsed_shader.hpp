#pragma once

#include <glslang/Include/intermediate.h>
#include <glslang/Public/ShaderLang.h>

#include "compute/raytracer/glsl/tokens.hpp"

namespace warpglass::raytracer {

/// glslang's typed syntax tree of some GLSL. A thread may have only one at a time, since glslang allocates
/// from the latest.
class ParsedShader {
 public:
  /// Throws FieldError, at the place of the token at fault in `text`.
  ParsedShader(const Tokens& tokens, std::string_view text);

  /// The definitions of its functions, in order.
  const std::vector<const glslang::TIntermAggregate*>& functions() const { return functions_; }

  /// The declarations of its global variables, and their initializers.
  const std::vector<const glslang::TIntermSymbol*>& globals() const { return globals_; }
  const std::vector<const TIntermNode*>& initializers() const { return initializers_; }

  /// A node's place in the user's text.
  std::size_t offset_of(const TIntermNode& node) const;

 private:
  [[noreturn]] void fail(const Tokens& tokens, const TokenLines& lines, std::string_view text);

  glslang::TShader shader_{EShLangFragment};
  std::vector<std::size_t> line_offsets_;
  std::vector<const glslang::TIntermAggregate*> functions_;
  std::vector<const glslang::TIntermSymbol*> globals_;
  std::vector<const TIntermNode*> initializers_;
};

/// A function's name, without the codes of its parameters' types.
std::string name_of(const glslang::TIntermAggregate& function);

std::vector<const glslang::TIntermSymbol*> parameters_of(const glslang::TIntermAggregate& function);

/// A type as GLSL spells it.
std::string type_text(const glslang::TType& type);

/// The type of an expression that follows `code`, which ends inside a function that returns a float. Throws
/// FieldError.
std::string type_of_expression(Tokens code, TokenSpan expression, std::string_view text);

}  // namespace warpglass::raytracer
