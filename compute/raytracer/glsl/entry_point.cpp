#include "compute/raytracer/glsl/entry_point.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "compute/core/text.hpp"
#include "compute/raytracer/glsl/parsed_shader.hpp"
#include "compute/raytracer/glsl/prelude.hpp"

namespace warpglass::raytracer {
namespace {

using glslang::TIntermAggregate;

/// What shaders' authors call it, in lower case and without underscores, the commonest first.
constexpr std::array usual_names{"map",
                                 "sdf",
                                 "scene",
                                 "scenesdf",
                                 "sdscene",
                                 "sdfscene",
                                 "mapscene",
                                 "scenemap",
                                 "getdist",
                                 "getdistance",
                                 "scenedist",
                                 "scenedistance",
                                 "de",
                                 "distanceestimator",
                                 "distancefield",
                                 "distancefunction",
                                 "distfunc",
                                 "domodel",
                                 "mapworld",
                                 "maptheworld",
                                 "world",
                                 "df",
                                 "field",
                                 "dist"};

std::size_t rank_of(const std::string& name) {
  std::string plain = lower_case(name);
  std::erase(plain, '_');
  return std::ranges::find(usual_names, plain) - usual_names.begin();
}

bool takes_point(const TIntermAggregate& function) {
  const auto parameters = parameters_of(function);
  return !parameters.empty() && type_text(parameters[0]->getType()) == "vec3";
}

/// The members or components of a type that are floats. A float itself has one, with no name.
std::vector<std::string> float_parts(const glslang::TType& type) {
  std::vector<std::string> parts;
  if (type.isArray() || type.isMatrix()) {
    return parts;
  }
  if (type.isStruct()) {
    for (const glslang::TTypeLoc& member : *type.getStruct()) {
      if (type_text(*member.type) == "float") {
        parts.emplace_back(member.type->getFieldName().c_str());
      }
    }
  } else if (type.isFloatingDomain()) {
    for (int i = 0; i < type.getVectorSize(); ++i) {
      parts.push_back(type.isVector() ? std::string(1, "xyzw"[i]) : "");
    }
  }
  return parts;
}

/// The function that the other candidates do not call, such as a `map` over an `sdf` of one shape.
const TIntermAggregate& chosen_function(const ParsedShader& shader, const Outline& outline,
                                        const Names& candidates) {
  std::vector<const TIntermAggregate*> found;
  std::ranges::copy_if(shader.functions(), std::back_inserter(found), [&](const TIntermAggregate* each) {
    return candidates.contains(name_of(*each)) && takes_point(*each) && !float_parts(each->getType()).empty();
  });
  Outline definitions;
  std::ranges::copy_if(outline, std::back_inserter(definitions),
                       [](const Item& item) { return !item.name.empty(); });
  Names called;
  for (const TIntermAggregate* each : found) {
    Names reached = reachable_names(definitions, {name_of(*each)});
    reached.erase(name_of(*each));
    called.merge(reached);
  }
  const auto order = [&](const TIntermAggregate* each) {
    return std::tuple(called.contains(name_of(*each)), rank_of(name_of(*each)), parameters_of(*each).size());
  };
  std::ranges::stable_sort(found, {}, order);
  if (found.empty()) {
    throw FieldError(
        0, fmt::format("{} must take a vec3 first, and return a float, a vector or a structure",
                       candidates.size() == 1 ? in_quotes(*candidates.begin()) : "a distance function"));
  }

  Names rivals;
  for (const TIntermAggregate* each : found) {
    rivals.insert(name_of(called.contains(name_of(*each)) ? *found[0] : *each));
  }
  if (rivals.size() > 1 && rank_of(name_of(*found[0])) == usual_names.size()) {
    throw FieldError(shader.offset_of(*found[0]),
                     fmt::format("{} could each be the distance. Name one in the key \"function\"",
                                 listed({rivals.begin(), rivals.end()})));
  }
  return *found[0];
}

/// The parts that the shader itself takes from the function's result most often, as it does for a normal.
std::vector<std::string> most_used(std::vector<std::string> parts, const std::string& function,
                                   const Outline& outline) {
  std::map<std::string, int> votes;
  for (const Item& item : outline) {
    const TokenSpan tokens = item.tokens;
    for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
      if (tokens[i] == function && tokens[i + 1] == "(") {
        const std::size_t after = i + 3 + find_outside_brackets(tokens.subspan(i + 2), {")"});
        if (after + 1 < tokens.size() && tokens[after] == ".") {
          const std::string& part = tokens[after + 1].text;
          const std::size_t color =
              part.size() == 1 ? std::string_view("rgba").find(part) : std::string::npos;
          ++votes[color < parts.size() && parts[0] == "x" ? parts[color] : part];
        }
      }
    }
  }
  constexpr int calls_for_a_normal = 3;
  const int most = votes[std::ranges::max(parts, {}, [&](const std::string& part) { return votes[part]; })];
  std::erase_if(parts,
                [&](const std::string& part) { return most >= calls_for_a_normal && votes[part] < most; });
  std::ranges::stable_sort(parts, {}, [&](const std::string& part) {
    return std::pair(-votes[part], !lower_case(part).starts_with('d') && part != "x" && part != "w");
  });
  return parts;
}

/// The start of `wg_distance`, up to the call. A time gets the scene's, and other arguments zero.
std::string call_text(const TIntermAggregate& function, std::vector<std::string>& notes) {
  std::string declarations;
  std::string arguments = "wg_point";
  const auto parameters = parameters_of(function);
  for (std::size_t i = 1; i < parameters.size(); ++i) {
    const glslang::TType& type = parameters[i]->getType();
    const std::string name(parameters[i]->getName());
    const bool is_input = !type.getQualifier().isParamOutput();
    const bool is_time =
        is_input && type_text(type) == "float" && (name == "t" || lower_case(name).ends_with("time"));
    std::string value = type.isStruct() || type.isArray() ? "" : fmt::format("= {}(0)", type_text(type));
    declarations += fmt::format("{} wg_{} {};", type_text(type), i, is_time ? "= iTime" : value);
    arguments += fmt::format(", wg_{}", i);
    if (is_input && !is_time) {
      notes.push_back(fmt::format("the argument {} of {} is taken to be 0", in_quotes(name),
                                  in_quotes(name_of(function))));
    }
  }
  return fmt::format("float wg_distance(vec3 wg_point) {{ {} return {}({})", declarations, name_of(function),
                     arguments);
}

}  // namespace

Names entry_candidates(const Outline& outline, const FieldSource& source) {
  Names all;
  Names usual;
  for (const Item& item : outline) {
    if (item.kind == Item::Kind::function && item.name != "main" && item.name != "mainImage") {
      all.insert(item.name);
      const std::vector<TokenSpan> parameters = item.parameter_list();
      if (rank_of(item.name) < usual_names.size() && !parameters.empty() &&
          std::ranges::count(parameters[0], "vec2", &Token::text) +
                  std::ranges::count(parameters[0], "float", &Token::text) ==
              0) {
        usual.insert(item.name);
      }
    }
  }
  if (source.function.empty()) {
    return usual.empty() ? all : usual;
  }
  if (!all.contains(source.function)) {
    throw FieldError(0, fmt::format("there is no function {}. {}", in_quotes(source.function),
                                    suggestion(source.function, {all.begin(), all.end()})));
  }
  return {source.function};
}

std::vector<EntryPoint> entry_points(const Tokens& code, const Outline& outline, const Names& candidates,
                                     CompiledField& field) {
  const FieldSource& source = field.source;
  const ParsedShader shader(with_prelude(code), source.text);
  const TIntermAggregate& function = chosen_function(shader, outline, candidates);
  const std::string name = name_of(function);
  if (source.function.empty() && rank_of(name) == usual_names.size() && candidates.size() > 1) {
    field.notes.push_back(fmt::format("{} is taken to be the distance; the key \"function\" can name another",
                                      in_quotes(name)));
  }

  std::vector<std::string> parts = float_parts(function.getType());
  if (!source.component.empty() && std::ranges::count(parts, source.component) == 0) {
    throw FieldError(shader.offset_of(function), fmt::format("the result of {} has no float {}",
                                                             in_quotes(name), in_quotes(source.component)));
  }
  const std::string call = call_text(function, field.notes);
  std::vector<EntryPoint> entries;
  for (const std::string& part :
       source.component.empty() ? most_used(parts, name, outline) : std::vector{source.component}) {
    append(entries.emplace_back(EntryPoint{part}).code,
           fmt::format("{}{}{}; }}", call, part.empty() ? "" : ".", part), shader.offset_of(function));
  }
  return entries;
}

}  // namespace warpglass::raytracer
