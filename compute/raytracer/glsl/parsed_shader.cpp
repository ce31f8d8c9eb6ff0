#include "compute/raytracer/glsl/parsed_shader.hpp"

#include <fmt/format.h>
#include <glslang/MachineIndependent/localintermediate.h>
#include <glslang/Public/ResourceLimits.h>

#include <algorithm>
#include <regex>

#include "compute/core/text.hpp"
#include "compute/raytracer/glsl/prelude.hpp"
#include "compute/raytracer/sdf/field.hpp"

namespace warpglass::raytracer {
namespace {

/// The compatibility profile also takes what WebGL and old versions call things.
constexpr int glsl_version = 460;

/// glslang's description of an error, with types as GLSL spells them.
std::string plain_reason(std::string reason) {
  static const std::vector<std::pair<std::regex, const char*>> changes{
      {std::regex(
           R"( ?\b(temp|global|const \(read only\)|const|uniform|inout|in|out|highp|mediump|lowp) (?=[^']*'))"),
       ""},
      {std::regex(R"((\d)-component vector of float)"), "vec$1"},
      {std::regex(R"((\d)-component vector of (\w)\w+)"), "$2vec$1"},
      {std::regex(R"((\d)X(\d) matrix of float)"), "mat$1x$2"},
      {std::regex(R"( \(or there is no acceptable conversion\)|,? expecting .*|\bwg_(any_)?)"), ""},
      {std::regex(".*cannot convert return value.*"),
       "this is not of the type that the function returns; a distance is a float"},
      {std::regex(
           R"(.*no operation '(.*)' exists.* left-hand operand of type '(.*)' and a right operand of type '(.*)')"),
       "there is no $1 of $2 and $3"},
      {std::regex(" +"), " "}};
  for (const auto& [pattern, replacement] : changes) {
    reason = std::regex_replace(reason, pattern, replacement);
  }
  return std::string(trimmed(reason));
}

/// The token of the user's text that starts at `offset`, which may since have been renamed.
std::string word_at(std::string_view text, std::size_t offset) {
  const std::string_view rest = text.substr(std::min(offset, text.size()));
  const auto is_in_name = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return {rest.begin(), std::ranges::find_if_not(rest, is_in_name)};
}

std::string unknown_name(const std::string& word, bool is_function, const Tokens& tokens,
                         std::string_view text) {
  Names known;
  if (is_function) {
    const std::vector<std::string> names = prelude_names();
    known = {"abs", "sign", "floor", "ceil", "fract", "sin", "cos", "tan", "length", "cross", "radians"};
    known.insert(names.begin(), names.end());
  }
  for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
    if (tokens[i - 1].is_name() && tokens[i - 1] != "return" && (tokens[i + 1] == "(") == is_function) {
      known.insert(word_at(text, tokens[i].offset));
    }
  }
  known.erase("");
  if (is_function && known.contains(word)) {
    return fmt::format("no function {} takes arguments of this number and these types", in_quotes(word));
  }
  known.erase(word);
  const std::string advice = suggestion(word, {known.begin(), known.end()});
  return fmt::format("{} {}{}", is_function ? "there is no function" : "nothing is named", in_quotes(word),
                     advice.ends_with('?') ? ". " + advice : "");
}

}  // namespace

ParsedShader::ParsedShader(const Tokens& tokens, std::string_view text) {
  [[maybe_unused]] static const bool is_initialized = glslang::InitializeProcess();
  const TokenLines lines = lines_of_tokens(tokens);
  for (const std::size_t first : lines.first_tokens) {
    line_offsets_.push_back(tokens[first].offset);
  }
  const char* const source = lines.text.c_str();
  shader_.setStrings(&source, 1);
  if (!shader_.parse(GetDefaultResources(), glsl_version, ECompatibilityProfile, true, false,
                     EShMessages(EShMsgRelaxedErrors | EShMsgSuppressWarnings))) {
    fail(tokens, lines, text);
  }
  for (const TIntermNode* node : shader_.getIntermediate()->getTreeRoot()->getAsAggregate()->getSequence()) {
    const glslang::TIntermAggregate* group = node->getAsAggregate();
    if (group != nullptr && group->getOp() == glslang::EOpFunction) {
      functions_.push_back(group);
    } else if (group != nullptr && group->getOp() == glslang::EOpLinkerObjects) {
      for (const TIntermNode* global : group->getSequence()) {
        globals_.push_back(global->getAsSymbolNode());
      }
    } else {
      initializers_.push_back(node);
    }
  }
}

void ParsedShader::fail(const Tokens& tokens, const TokenLines& lines, std::string_view text) {
  constexpr std::size_t longest_message = 1000;
  static const std::regex first_error(R"(ERROR: \d+:(\d+): '([^']*)' : *(.*))");
  const std::string log = std::string(shader_.getInfoLog()).substr(0, longest_message);
  std::smatch found;
  if (!std::regex_search(log, found, first_error)) {
    throw FieldError(0, log);
  }

  // glslang names the token at fault, and gives the line that it has reached.
  const std::size_t line = std::clamp<std::size_t>(std::stoul(found[1]), 1, lines.first_tokens.size()) - 1;
  const TokenSpan read = TokenSpan(tokens).first(
      line + 1 < lines.first_tokens.size() ? lines.first_tokens[line + 1] : tokens.size());
  const auto named = std::find(read.rbegin(), read.rend(), found.str(2));
  const bool is_unknown = found.str(3).starts_with("undeclared");
  const bool is_unmatched = found.str(3).starts_with("no matching overloaded");
  const Token& token =
      named != read.rend() && (is_unknown || is_unmatched) ? *named : tokens[lines.first_tokens[line]];
  if (is_unknown || is_unmatched) {
    const std::string word = named != read.rend() ? word_at(text, token.offset) : found.str(2);
    throw FieldError(token.offset, unknown_name(word, is_unmatched, tokens, text));
  }
  if (found.str(3).starts_with("syntax error, unexpected end of file")) {
    throw FieldError(text.size(), "the text ends too soon. Is a closing brace or a semicolon missing?");
  }
  if (found.str(3).starts_with("syntax error")) {
    throw FieldError(token.offset,
                     token.offset < text.size() && text.substr(token.offset).starts_with(token.text)
                         ? fmt::format("{} is not expected here", in_quotes(token.text))
                         : "something is missing or out of place here");
  }
  const std::string subject = found.str(2).empty() ? "" : in_quotes(found.str(2)) + ": ";
  throw FieldError(token.offset, plain_reason(subject + found.str(3)));
}

std::size_t ParsedShader::offset_of(const TIntermNode& node) const {
  return line_offsets_[std::clamp<std::size_t>(node.getLoc().line, 1, line_offsets_.size()) - 1];
}

std::string name_of(const glslang::TIntermAggregate& function) {
  const std::string_view mangled = function.getName();
  return std::string(mangled.substr(0, mangled.find('(')));
}

std::vector<const glslang::TIntermSymbol*> parameters_of(const glslang::TIntermAggregate& function) {
  std::vector<const glslang::TIntermSymbol*> parameters;
  for (const TIntermNode* parameter : function.getSequence()[0]->getAsAggregate()->getSequence()) {
    parameters.push_back(parameter->getAsSymbolNode());
  }
  return parameters;
}

std::string type_text(const glslang::TType& type) {
  std::string text =
      type.isStruct() ? type.getTypeName().c_str() : glslang::TType::getBasicString(type.getBasicType());
  if (type.isMatrix()) {
    text = fmt::format("mat{}x{}", type.getMatrixCols(), type.getMatrixRows());
  } else if (type.isVector()) {
    text = fmt::format("{}vec{}", text == "float" ? "" : text.substr(0, 1), type.getVectorSize());
  }
  return type.isArray() ? fmt::format("{}[{}]", text, type.getOuterArraySize()) : text;
}

std::string type_of_expression(Tokens code, TokenSpan expression, std::string_view text) {
  const std::size_t offset = expression.empty() ? text.size() : expression.back().offset;
  append(code, "(", offset);
  append(code, expression);
  append(code, "); return 0.0; }", offset);
  const ParsedShader shader(with_prelude(code), text);
  const glslang::TIntermAggregate* body = shader.functions().back()->getSequence().back()->getAsAggregate();
  return type_text(body->getSequence().end()[-2]->getAsTyped()->getType());
}

}  // namespace warpglass::raytracer
