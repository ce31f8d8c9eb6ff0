#include "compute/raytracer/glsl/shader_text.hpp"

#include <algorithm>

#include "compute/raytracer/glsl/parsed_shader.hpp"
#include "compute/raytracer/glsl/prelude.hpp"
#include "compute/raytracer/sdf/field.hpp"

namespace warpglass::raytracer {
namespace {

/// Qualifiers and reserved words of GLSL 4.6 that are ordinary names in WebGL or in earlier versions.
bool is_newly_reserved(const Token& token) {
  static const Names words{"sample",    "buffer",   "patch",    "shared",   "precise",  "subroutine",
                           "smooth",    "flat",     "centroid", "filter",   "active",   "common",
                           "partition", "resource", "coherent", "restrict", "readonly", "writeonly",
                           "half",      "fixed",    "union",    "input",    "output",   "noperspective"};
  return words.contains(token.text);
}

/// An input or an output of a shader stage becomes a uniform or a plain variable.
void detach_from_stage(Item& item) {
  Tokens& tokens = item.tokens;
  const auto end = tokens.begin() + static_cast<std::ptrdiff_t>(find_outside_brackets(tokens, {"=", "{"}));
  const auto qualifier = std::find_if(tokens.begin(), end, [](const Token& token) {
    return token.directive == 0 && (token == "in" || token == "out" || token == "varying");
  });
  if (item.kind == Item::Kind::declaration && qualifier != end && (end == tokens.end() || *end == "=")) {
    const bool is_output = *qualifier == "out";
    qualifier->text = "uniform";
    tokens.erase(tokens.begin(), is_output ? qualifier + 1 : qualifier);
  }
}

/// Functions, by their names and numbers of parameters.
using Signatures = std::set<std::pair<std::string, std::size_t>>;

void rename(Item& item, const Names& macros_and_types, const Signatures& functions) {
  for (std::size_t i = 0; i < item.tokens.size(); ++i) {
    Token& token = item.tokens[i];
    const TokenSpan rest = TokenSpan(item.tokens).subspan(i + 1);
    if (!token.is_name() || macros_and_types.contains(token.text)) {
      continue;
    }
    const bool is_call = !rest.empty() && rest[0] == "(" &&
                         (i == 0 || !item.tokens[i - 1].is_name() || item.tokens[i - 1] == "return" ||
                          item.tokens[i - 1] == "else" || token.directive != 0);
    if (is_call && is_in_prelude(std::string(prelude_prefix) + token.text) &&
        !functions.contains({token.text, split_at(inside_brackets(rest, 0), ",").size()})) {
      token.text.insert(0, prelude_prefix);
    } else if (is_newly_reserved(token) && (rest.empty() || !rest[0].is_name())) {
      token.text += "_";
    }
  }
}

}  // namespace

void adapt_shader(Outline& outline) {
  Names macros_and_types;
  Signatures functions;
  for (Item& item : outline) {
    const std::string word =
        item.kind == Item::Kind::directive && item.tokens.size() > 1 ? item.tokens[1].text : "";
    if (word == "include") {
      throw FieldError(item.tokens[0].offset, "GLSL has no #include; put the file's text here");
    }
    if (word == "version" || word == "extension" || word == "line") {
      item.tokens.clear();
    } else if (item.kind == Item::Kind::function || item.kind == Item::Kind::prototype) {
      functions.insert({item.name, item.parameter_list().size()});
    } else {
      macros_and_types.insert(item.tokens[0] == "struct" && item.tokens.size() > 1 ? item.tokens[1].text
                                                                                   : item.name);
      detach_from_stage(item);
    }
  }

  for (Item& item : outline) {
    rename(item, macros_and_types, functions);
  }
}

Tokens wrap_statements(const Outline& outline, std::string_view text) {
  const auto is_global = [](const Item& item) {
    return item.kind == Item::Kind::function || item.kind == Item::Kind::prototype ||
           (item.kind == Item::Kind::declaration &&
            std::ranges::count(item.tokens, "uniform", &Token::text) > 0);
  };
  const auto last_global = std::find_if(outline.rbegin(), outline.rend(), is_global).base();
  const auto result = std::find_if(outline.rbegin(), outline.rend(),
                                   [](const Item& item) { return item.kind == Item::Kind::statement; });

  Tokens globals;
  Tokens body;
  append(body, "float wg_distance(vec3 p) {", 0);
  Names declared{"p"};
  bool has_statements = false;
  for (auto item = outline.begin(); item != outline.end(); ++item) {
    const TokenSpan tokens = item->tokens;
    has_statements =
        has_statements ||
        (!is_global(*item) && item->kind != Item::Kind::directive &&
         (item->kind == Item::Kind::statement || std::ranges::count(tokens, "p", &Token::text) > 0));
    if (is_global(*item) ||
        (item < last_global && (!has_statements || item->kind == Item::Kind::directive))) {
      append(globals, tokens);
    } else if (&*item == &*result && tokens.back() != "}") {
      append(body, tokens[0] == "return" ? "" : "return", tokens[0].offset);
      append(body, tokens);
      append(body, ";", tokens.back().offset + tokens.back().text.size());
    } else {
      if (tokens.size() > 2 && tokens[0].is_name() && tokens[1] == "=" &&
          declared.insert(tokens[0].text).second) {
        Tokens before = globals;
        append(before, body);
        append(body, type_of_expression(before, tokens.subspan(2, tokens.size() - 3), text),
               tokens[0].offset);
      }
      append(body, tokens);
    }
    for (std::string& name : item->declared_names()) {
      declared.insert(std::move(name));
    }
  }
  append(body, "}", text.size());
  append(globals, body);
  return globals;
}

}  // namespace warpglass::raytracer
