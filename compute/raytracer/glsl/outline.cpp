#include "compute/raytracer/glsl/outline.hpp"

#include <algorithm>
#include <map>

namespace warpglass::raytracer {
namespace {

bool is_statement_keyword(const Token& token) {
  static const Names keywords{"return", "if", "else", "for", "while", "do", "switch"};
  return keywords.contains(token.text);
}

/// Whether it starts with a type or a qualifier, and not with an expression.
bool starts_declaration(TokenSpan tokens) {
  if (tokens.size() < 2 || !tokens[0].is_name() || is_statement_keyword(tokens[0])) {
    return false;
  }
  const auto close = std::ranges::find(tokens, "]", &Token::text);
  const bool is_array = tokens[1] == "[" && tokens.end() - close > 1 && close[1].is_name();
  return tokens[1].is_name() || is_array || tokens[0] == "layout" || tokens[0] == "struct";
}

/// Each branch of an #if starts at the same depth of brackets.
void follow_conditional(const Token& directive, int& depth, std::vector<int>& depths_at_if) {
  if (directive.text.starts_with("if")) {
    depths_at_if.push_back(depth);
  } else if (directive.text.starts_with("el")) {
    depth = depths_at_if.empty() ? 0 : depths_at_if.back();
  } else if (directive == "endif" && !depths_at_if.empty()) {
    depths_at_if.pop_back();
  }
}

/// The length of the first item.
std::size_t item_length(TokenSpan tokens) {
  if (tokens[0].directive != 0) {
    return std::ranges::find_if(tokens,
                                [&](const Token& each) { return each.directive != tokens[0].directive; }) -
           tokens.begin();
  }
  int depth = 0;
  std::vector<int> depths_at_if;
  bool ends_at_brace = false;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    if (token.directive == 0) {
      if (depth == 0 && token == "{") {
        ends_at_brace =
            i > 0 && (tokens[i - 1] == ")" || tokens[i - 1].directive != 0 || tokens[i - 1] == "else");
      }
      depth += nesting_of(token);
      if (depth <= 0 && (token == ";" || (token == "}" && ends_at_brace))) {
        return i + 1;
      }
    } else if (tokens[i - 1] == "#") {
      follow_conditional(token, depth, depths_at_if);
    }
  }
  return tokens.size();
}

/// Drops the text under each `#if 0`, which need not be code.
Tokens without_disabled_text(TokenSpan tokens) {
  Tokens kept;
  int disabled_depth = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    if (token.directive != 0 && i > 0 && tokens[i - 1] == "#") {
      const bool is_zero =
          i + 2 < tokens.size() && tokens[i + 1] == "0" && tokens[i + 2].directive != token.directive;
      if (token.text.starts_with("if") && (disabled_depth > 0 || (token == "if" && is_zero))) {
        ++disabled_depth;
      } else if (disabled_depth > 0 &&
                 (token == "endif" || (disabled_depth == 1 && token.text.starts_with("el")))) {
        --disabled_depth;
      }
    }
    if (disabled_depth == 0 || token.directive != 0) {
      kept.push_back(token);
    }
  }
  return kept;
}

Item classified(TokenSpan tokens) {
  Item item{.tokens = {tokens.begin(), tokens.end()}};
  if (tokens[0].directive != 0) {
    item.kind = Item::Kind::directive;
    item.name = tokens.size() > 2 && tokens[1] == "define" ? tokens[2].text : "";
    return item;
  }
  const std::size_t body = find_outside_brackets(tokens, {"{"});
  const bool has_body = body < tokens.size() && tokens.back() == "}" && !is_statement_keyword(tokens[0]);
  item.kind = starts_declaration(tokens) || has_body || tokens[0] == ";" ? Item::Kind::declaration
                                                                         : Item::Kind::statement;

  // A function has a type, a name and brackets, with no directive among them.
  const TokenSpan head = tokens.first(has_body ? body : tokens.size() - 1);
  const std::size_t open = find_outside_brackets(head, {"(", "=", "#"});
  if (item.kind == Item::Kind::declaration && open >= 2 && open < head.size() && head[open] == "(" &&
      head[open - 1].is_name() &&
      open + 2 + find_outside_brackets(head.subspan(open + 1), {")"}) == head.size()) {
    item.kind = has_body ? Item::Kind::function : Item::Kind::prototype;
    item.name = head[open - 1].text;
    item.parameters = open;
    item.body = body;
  }
  return item;
}

}  // namespace

std::vector<std::string> Item::declared_names() const {
  std::vector<std::string> names;
  if (kind != Kind::declaration) {
    return names;
  }
  for (const TokenSpan part : split_at(tokens, ",")) {
    int depth = 0;
    for (const Token& token : part.first(find_outside_brackets(part, {"="}))) {
      depth += nesting_of(token);
      if (depth == 0 && token.is_name()) {
        names.push_back(token.text);
      }
    }
  }
  return names;
}

std::vector<TokenSpan> Item::parameter_list() const {
  const TokenSpan inside = inside_brackets(tokens, parameters);
  return split_at(inside.size() == 1 && inside[0] == "void" ? TokenSpan() : inside, ",");
}

Outline outline_of(TokenSpan tokens) {
  Outline outline;
  const Tokens enabled = without_disabled_text(tokens);
  tokens = enabled;
  while (!tokens.empty()) {
    const std::size_t length = item_length(tokens);
    outline.push_back(classified(tokens.first(length)));
    tokens = tokens.subspan(length);
  }
  return outline;
}

Names reachable_names(const Outline& outline, Names roots) {
  std::multimap<std::string_view, const Item*> definitions;
  std::vector<std::string> waiting(roots.begin(), roots.end());
  const auto follow = [&](const Item& item) {
    for (const Token& token : item.tokens) {
      if (token.is_name() && roots.insert(token.text).second) {
        waiting.push_back(token.text);
      }
    }
  };
  for (const Item& item : outline) {
    if (item.name.empty()) {
      follow(item);
    } else {
      definitions.emplace(item.name, &item);
    }
  }
  while (!waiting.empty()) {
    const auto [first, last] = definitions.equal_range(waiting.back());
    waiting.pop_back();
    std::for_each(first, last, [&](const auto& each) { follow(*each.second); });
  }
  return roots;
}

void keep_functions(Outline& outline, const Names& names) {
  for (Item& item : outline) {
    if (item.kind == Item::Kind::function && !names.contains(item.name)) {
      item.kind = Item::Kind::prototype;
      item.tokens[item.body].text = ";";
      const auto body = item.tokens.begin() + static_cast<std::ptrdiff_t>(item.body) + 1;
      item.tokens.erase(
          std::remove_if(body, item.tokens.end(), [](const Token& each) { return each.directive == 0; }),
          item.tokens.end());
    }
  }
}

}  // namespace warpglass::raytracer
