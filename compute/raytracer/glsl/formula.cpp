#include "compute/raytracer/glsl/formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "compute/raytracer/glsl/parsed_shader.hpp"
#include "compute/raytracer/glsl/prelude.hpp"
#include "compute/raytracer/sdf/field.hpp"

namespace warpglass::raytracer {
namespace {

bool is_float_type(const Token& token) {
  return token == "float" || token == "vec2" || token == "vec3" || token == "vec4";
}

TokenSpan without_first(TokenSpan tokens, std::string_view word) {
  return tokens.subspan(!tokens.empty() && tokens[0] == word ? 1 : 0);
}

/// Whether it is `float(1 / 4)` or the like, which asks for GLSL's integer arithmetic.
bool converts_integers(TokenSpan call, TokenSpan arguments) {
  return call[0] == "float" && std::ranges::all_of(arguments, [](const Token& token) {
           return token.is_whole_number() ||
                  (token.kind == Token::Kind::symbol && token.text.find_first_of("<>?") != 0);
         });
}

/// Every variable becomes a global, with a name of its own for each type that it takes.
class FormulaTranslator {
 public:
  /// Without `checks_types`, a name is taken to keep its type when it is assigned again.
  FormulaTranslator(const Outline& outline, std::string_view text, bool checks_types)
      : outline_(outline), text_(text), checks_types_(checks_types) {}

  Tokens translate() {
    Tokens statements;
    for (const Item& item : outline_) {
      if (item.kind == Item::Kind::function) {
        functions_.insert({item.name, item.parameter_list().size()});
        append(declarations_, header_of(item));
        append(declarations_, ";", item.tokens[0].offset);
      } else if (item.kind != Item::Kind::prototype) {
        append(statements, item.tokens);
      }
    }
    Tokens code;
    append(code, fmt::format("float wg_distance(vec3 a0) {{ {} = a0;", declare("p", "vec3", text_.size())),
           0);
    translate_body(statements, code);

    globals_ = std::exchange(scope_, {});
    for (const Item& item : outline_) {
      if (item.kind == Item::Kind::function) {
        translate_function(item, code);
      }
    }
    append(declarations_, code);
    return std::move(declarations_);
  }

 private:
  struct Variable {
    std::string name;
    std::string type;
  };

  static Tokens header_of(const Item& function) {
    Tokens header{function.tokens[function.parameters - 2]};
    const std::size_t offset = function.tokens[function.parameters - 1].offset;
    append(header, fmt::format("f_{}(", function.name), offset);
    int count = 0;
    for (const TokenSpan parameter : function.parameter_list()) {
      if (parameter.size() < 2) {
        throw FieldError(offset, "each parameter needs a type and a name");
      }
      append(header, fmt::format("{} {} a{}", count > 0 ? "," : "", parameter.last(2)[0].text, count),
             offset);
      ++count;
    }
    append(header, ")", offset);
    return header;
  }

  void translate_function(const Item& function, Tokens& code) {
    scope_.clear();
    append(code, header_of(function));
    append(code, "{", function.tokens[function.body].offset);
    int count = 0;
    for (const TokenSpan parameter : function.parameter_list()) {
      const Token& name = parameter.back();
      append(code,
             fmt::format("{} = a{};", declare(name.text, parameter.last(2)[0].text, name.offset), count++),
             name.offset);
    }
    translate_body(inside_brackets(function.tokens, function.body), code);
  }

  std::string declare(const std::string& name, const std::string& type, std::size_t offset) {
    Variable& variable = scope_[name];
    if (variable.type != type) {
      variable = {fmt::format("v{}_{}", ++variables_, name), type};
      append(declarations_, fmt::format("{} {};", type, variable.name), offset);
    }
    return variable.name;
  }

  const Variable* find(const std::string& name) const {
    for (const auto* names : {&scope_, &globals_}) {
      if (const auto found = names->find(name); found != names->end()) {
        return &found->second;
      }
    }
    return nullptr;
  }

  /// Statements, and then the result. It closes the function.
  void translate_body(TokenSpan body, Tokens& code) {
    const std::size_t end = body.empty() ? text_.size() : body.back().offset + body.back().text.size();
    std::vector<TokenSpan> statements = split_at(body, ";");
    std::erase_if(statements, [](TokenSpan statement) { return statement.empty(); });
    if (statements.empty()) {
      throw FieldError(end, "an expression is missing here");
    }
    const TokenSpan result = without_first(statements.back(), "return");
    statements.pop_back();
    for (const TokenSpan statement : statements) {
      translate_statement(without_first(statement, "const"), code);
    }
    append(code, "return", result.empty() ? end : result[0].offset);
    append(code, expression(result));
    append(code, "; }", end);
  }

  void translate_statement(TokenSpan statement, Tokens& code) {
    const bool is_declaration = statement.size() > 1 && is_float_type(statement[0]) && statement[1].is_name();
    for (const TokenSpan part : split_at(statement.subspan(is_declaration ? 1 : 0), ",")) {
      const std::size_t sign = find_outside_brackets(part, {"=", "+=", "-=", "*=", "/="});
      if (sign == 0 || sign == part.size() || !part[0].is_name()) {
        throw FieldError(statement[0].offset,
                         "this is not an assignment, and only the last expression is the distance");
      }
      translate_assignment(part.first(sign), part[sign], part.subspan(sign + 1),
                           is_declaration ? statement[0].text : "", code);
    }
  }

  void translate_assignment(TokenSpan left, const Token& sign, TokenSpan right, std::string type,
                            Tokens& code) {
    const Token& name = left[0];
    Tokens value = sign == "=" ? Tokens() : expression(left);
    append(value, sign.text.substr(0, sign.text.size() - 1) + "(", sign.offset);
    append(value, expression(right));
    append(value, ")", right.empty() ? sign.offset : right.back().offset);

    const Variable* known = find(name.text);
    if (left.size() > 1 && known != nullptr) {
      // A function changes its own copy of an outer variable.
      const Variable whole = *known;
      append(code, fmt::format("{} = {};", declare(name.text, whole.type, name.offset), whole.name),
             name.offset);
    } else if (left.size() == 1) {
      if (type.empty()) {
        Tokens context = declarations_;
        append(context, "float wg_probe() {", name.offset);
        type = known != nullptr && !checks_types_ ? known->type : type_of_expression(context, value, text_);
      }
      declare(name.text, type, name.offset);
    }
    append(code, expression(left));
    append(code, "=", sign.offset);
    append(code, value);
    append(code, ";", sign.offset);
  }

  Tokens call(std::string_view opening, const Token& at, const std::vector<TokenSpan>& arguments,
              std::size_t end) const {
    Tokens code;
    append(code, opening, at.offset);
    for (const TokenSpan& argument : arguments) {
      append(code, &argument == arguments.data() ? "" : ",", at.offset);
      append(code, expression(argument));
    }
    append(code, ")", end);
    return code;
  }

  /// The index of the colon that goes with the question mark at `question`.
  static std::size_t colon_for(TokenSpan tokens, std::size_t question) {
    std::size_t at = question;
    for (int open = 1; open > 0; open += tokens[at] == "?" ? 1 : -1) {
      at += 1 + find_outside_brackets(tokens.subspan(at + 1), {"?", ":"});
      if (at == tokens.size()) {
        throw FieldError(tokens[question].offset, "this ? has no :");
      }
    }
    return at;
  }

  Tokens expression(TokenSpan tokens) const {
    if (const std::size_t at = find_outside_brackets(tokens, {"?"}); at < tokens.size()) {
      const std::size_t colon = colon_for(tokens, at);
      return call("wg_any_select(", tokens[at],
                  {tokens.first(at), tokens.subspan(at + 1, colon - at - 1), tokens.subspan(colon + 1)},
                  tokens.back().offset);
    }
    if (const std::size_t at = find_outside_brackets(tokens, {"<", ">", "<=", ">="}); at < tokens.size()) {
      std::vector sides{tokens.first(at), tokens.subspan(at + 1)};
      if (tokens[at] == ">" || tokens[at] == "<=") {
        std::swap(sides[0], sides[1]);
      }
      return call(tokens[at].text.ends_with('=') ? "1.0 - wg_any_less(" : "wg_any_less(", tokens[at], sides,
                  tokens.back().offset);
    }
    return arithmetic(tokens);
  }

  Tokens arithmetic(TokenSpan tokens) const {
    Tokens code;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      const bool is_call = tokens[i].is_name() && i + 1 < tokens.size() && tokens[i + 1] == "(";
      if (!is_call && tokens[i] != "(") {
        append(code, operand_text(tokens[i], i > 0 && tokens[i - 1] == "."), tokens[i].offset);
        continue;
      }
      const TokenSpan inside = inside_brackets(tokens, is_call ? i + 1 : i);
      const TokenSpan whole = tokens.subspan(i, inside.size() + (is_call ? 3 : 2));
      const std::vector<TokenSpan> arguments = split_at(inside, ",");
      if (converts_integers(whole, inside)) {
        append(code, whole);
      } else {
        append(code, call((is_call ? function_name(tokens[i].text, arguments.size()) : "") + "(", tokens[i],
                          arguments, whole.back().offset));
      }
      i += whole.size() - 1;
    }
    return code;
  }

  std::string function_name(const std::string& name, std::size_t arguments) const {
    if (functions_.contains({name, arguments})) {
      return "f_" + name;
    }
    for (const std::string_view prefix : {formula_prefix, prelude_prefix}) {
      if (is_in_prelude(std::string(prefix) + name)) {
        return std::string(prefix) + name;
      }
    }
    return name;
  }

  std::string operand_text(const Token& token, bool is_swizzle) const {
    std::string text = token.text;
    if (token.kind == Token::Kind::number) {
      text.resize(text.find_last_not_of("fF") + 1);
      return text + (text.find_first_of(".eE") == std::string::npos ? ".0" : "");
    }
    if (token == "--" || token == "++") {
      return {text[0], ' ', text[0]};
    }
    if (token == "^" || token == "%") {
      throw FieldError(token.offset, token == "^" ? "floats have no ^; write pow(a, b)"
                                                  : "floats have no %; write mod(a, b)");
    }
    if (is_swizzle) {
      for (std::size_t part = 0; part < 4; ++part) {
        std::ranges::replace(text, "rgba"[part], "xyzw"[part]);
      }
      return text;
    }
    const Variable* variable = find(text);
    return variable != nullptr ? variable->name : text;
  }

  const Outline& outline_;
  std::string_view text_;
  bool checks_types_;
  Tokens declarations_;
  std::set<std::pair<std::string, std::size_t>> functions_;  ///< Their names and numbers of parameters.
  std::map<std::string, Variable> globals_;
  std::map<std::string, Variable> scope_;
  int variables_ = 0;
};

/// Whether a token, with the one after it, is beyond a formula.
bool is_glsl_only(const Token& token, const Token& next) {
  static const Names symbols{"#",  "[",  "==", "!=", "&&", "||", "^^", "!",   "&",     "|",  "~",
                             "<<", ">>", "%=", "&=", "|=", "^=", "if", "for", "while", "do", "switch"};
  static const Names conversions{"int",   "uint",  "bool",           "ivec2",          "ivec3",
                                 "ivec4", "uvec2", "uvec3",          "uvec4",          "bvec2",
                                 "bvec3", "bvec4", "floatBitsToInt", "floatBitsToUint"};
  if (token.is_name() && next.is_name()) {
    return !is_float_type(token) && token != "const" && token != "in" && token != "return";
  }
  if (token == "++" || token == "--") {
    return next == ";" || next == ")";
  }
  return symbols.contains(token.text) || (conversions.contains(token.text) && next == "(") ||
         (is_float_type(token) && next == ";") || token.text.starts_with("0x");
}

}  // namespace

bool is_formula(const Outline& outline) {
  return std::ranges::all_of(outline, [](const Item& item) {
    const bool lacks_value = item.kind == Item::Kind::declaration && item.tokens.size() > 1 &&
                             find_outside_brackets(item.tokens, {"="}) == item.tokens.size();
    return !lacks_value && std::ranges::adjacent_find(item.tokens, is_glsl_only) == item.tokens.end();
  });
}

Tokens translate_formula(const Outline& outline, std::string_view text) {
  // Finding a type takes a parse, and few names change theirs.
  try {
    Tokens code = FormulaTranslator(outline, text, false).translate();
    const ParsedShader checked(with_prelude(code), text);
    return code;
  } catch (const FieldError&) {
    return FormulaTranslator(outline, text, true).translate();
  }
}

}  // namespace warpglass::raytracer
