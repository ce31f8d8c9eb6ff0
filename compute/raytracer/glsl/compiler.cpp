#include "compute/raytracer/glsl/compiler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <mutex>

#include "compute/core/errors.hpp"
#include "compute/core/text.hpp"
#include "compute/raytracer/glsl/entry_point.hpp"
#include "compute/raytracer/glsl/formula.hpp"
#include "compute/raytracer/glsl/lowering.hpp"
#include "compute/raytracer/glsl/prelude.hpp"
#include "compute/raytracer/glsl/shader_text.hpp"
#include "compute/raytracer/sdf/interpreter.hpp"

namespace warpglass::raytracer {
namespace {

CompiledField lowered(CompiledField field, const Tokens& code) {
  const Tokens all = with_prelude(code);
  lower(ParsedShader(all, field.source.text), field);
  field.glsl = lines_of_tokens(all).text;
  return field;
}

/// Whether the text ends in a statement, which a whole shader cannot.
bool is_short_form(const Outline& outline) {
  const auto last = std::find_if(outline.rbegin(), outline.rend(), [](const Item& item) {
    return item.kind != Item::Kind::directive && item.tokens[0] != ";";
  });
  return last != outline.rend() && last->kind == Item::Kind::statement;
}

/// The short form may or may not divide as GLSL does, so its author is told which.
void note_whole_divisions(const Tokens& tokens, bool are_real, CompiledField& field) {
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    const bool is_converted = i >= 2 && tokens[i - 2] == "float" && tokens[i - 1] == "(";
    if (tokens[i].is_whole_number() && tokens[i + 1] == "/" && tokens[i + 2].is_whole_number() &&
        !is_converted && (i == 0 || (tokens[i - 1] != "*" && tokens[i - 1] != "/"))) {
      const double quotient =
          parse_number(tokens[i].text).value_or(0) / parse_number(tokens[i + 2].text).value_or(1);
      if (quotient != std::floor(quotient)) {
        field.notes.push_back(
            fmt::format("{0}/{1} is {2:g} here, and {3:g} in {4}. Write {0}.0/{1} for the fraction",
                        tokens[i].text, tokens[i + 2].text, are_real ? quotient : std::floor(quotient),
                        are_real ? std::floor(quotient) : quotient, are_real ? "GLSL" : "a formula"));
        return;
      }
    }
  }
}

/// How much a field is like a distance: the number of scattered points at which its gradient is about 1.
int likeness_to_distance(const CompiledField& field) try {
  constexpr int points = FieldInterpreter::lanes;
  constexpr float step = 0.01F;
  const FieldInterpreter interpreter({std::make_shared<CompiledField>(field), field.uniforms});
  std::array<std::array<float, points>, 4> values{};
  for (int moved = 0; moved < 4; ++moved) {
    std::array<std::array<float, points>, 3> place{};
    for (int axis = 0; axis < 3; ++axis) {
      for (int i = 0; i < points; ++i) {
        place.at(axis).at(i) =
            2.5F * std::sin(static_cast<float>((i + 1) * (7 + axis * axis))) + (axis == moved ? step : 0);
      }
    }
    interpreter.evaluate(place[0].data(), place[1].data(), place[2].data(), points, values.at(moved).data());
  }
  int count = 0;
  for (int i = 0; i < points; ++i) {
    const float slope = std::hypot(values[0].at(i) - values[3].at(i), values[1].at(i) - values[3].at(i),
                                   values[2].at(i) - values[3].at(i)) /
                        step;
    count += slope > 0.2F && slope < 3 ? 1 : 0;
  }
  return count;
} catch (const RunError&) {
  return FieldInterpreter::lanes;  // the run reports its endless loop
}

CompiledField compile_shader(const Outline& whole, CompiledField field) {
  const Names candidates = entry_candidates(whole, field.source);
  Outline outline = whole;
  keep_functions(outline, reachable_names(outline, candidates));
  adapt_shader(outline);
  Tokens code;
  for (const Item& item : outline) {
    append(code, item.tokens);
  }

  const std::vector<EntryPoint> entries = entry_points(code, whole, candidates, field);
  CompiledField best;
  int best_likeness = -1;
  for (const EntryPoint& entry : entries) {
    Tokens all = code;
    append(all, entry.code);
    CompiledField tried = lowered(field, all);
    // A later part must be clearly more like a distance than the likeliest.
    if (const int likeness = entries.size() > 1 ? likeness_to_distance(tried) : 0;
        likeness > 2 * best_likeness) {
      if (&entry != entries.data()) {
        tried.notes.push_back(
            fmt::format("the distance is taken to be the result's {}; the key \"component\" can name another",
                        in_quotes(entry.component)));
      }
      best = std::move(tried);
      best_likeness = likeness;
    }
  }
  return best;
}

CompiledField compile(const FieldSource& source) {
  CompiledField field{source};
  const Tokens tokens = tokens_of(source.text);
  if (tokens.empty()) {
    throw FieldError(0, "there is no distance function here");
  }
  Outline outline = outline_of(tokens);
  if (!is_short_form(outline)) {
    return compile_shader(outline, std::move(field));
  }

  const bool has_only_floats = is_formula(outline);
  keep_functions(outline, reachable_names(outline, {}));
  note_whole_divisions(tokens, has_only_floats, field);
  if (has_only_floats) {
    return lowered(std::move(field), translate_formula(outline, source.text));
  }
  adapt_shader(outline);
  std::erase_if(outline, [](const Item& item) { return item.tokens.empty(); });
  return lowered(std::move(field), wrap_statements(outline, source.text));
}

}  // namespace

std::shared_ptr<const CompiledField> compile_field(const FieldSource& source) {
  constexpr std::size_t max_kept = 128;
  static std::mutex mutex;
  static std::deque<std::shared_ptr<const CompiledField>> kept;
  const std::lock_guard lock(mutex);
  const auto known = std::ranges::find_if(kept, [&](const auto& each) { return each->source == source; });
  if (known != kept.end()) {
    return *known;
  }
  kept.push_front(std::make_shared<const CompiledField>(compile(source)));
  kept.resize(std::min(kept.size(), max_kept));
  return kept.front();
}

}  // namespace warpglass::raytracer
