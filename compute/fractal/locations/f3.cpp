// A .f3.toml file gives only the settings that differ from Fraktaler 3's defaults. The imaginary axis points
// up.

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "compute/core/text.hpp"
#include "compute/fractal/locations/common.hpp"
#include "compute/fractal/locations/locations.hpp"
#include "compute/fractal/scene/parameters.hpp"
#include "compute/io/scene/toml_document.hpp"
#include "compute/io/text_file.hpp"

namespace warpglass::fractal {
namespace {

/// What one line of a hybrid formula does to z: negations and absolute values, and then a power.
struct Operations {
  bool abs_x = false;
  bool abs_y = false;
  bool neg_x = false;
  bool neg_y = false;
  double power = 1;

  /// The equivalent formula, if we have one. An even power cancels a sign that both parts share.
  std::optional<FormulaSpec> law() const {
    if (power < 2 || power > highest_power || power != std::floor(power) || abs_x != abs_y) {
      return std::nullopt;
    }
    const auto whole = static_cast<int>(power);
    const bool conjugates = neg_x != neg_y;
    if ((neg_x && whole % 2 == 1) || (abs_x && conjugates)) {
      return std::nullopt;
    }
    return FormulaSpec{abs_x ? Fold::burning_ship : (conjugates ? Fold::tricorn : Fold::none), whole};
  }
};

/// The formula of a list such as "absx absy store sqr mul add", if it is one of ours.
std::optional<FormulaSpec> law_of_opcodes(const std::string& opcodes) {
  std::istringstream stream(opcodes);
  const std::vector<std::string> words{std::istream_iterator<std::string>(stream), {}};
  if (words.empty() || words.back() != "add") {
    return std::nullopt;
  }
  Operations done;
  double stored = 1;  // the power of the folded z that "mul" takes, or 0 if z has been folded since
  for (const std::string& word : std::span(words).first(words.size() - 1)) {
    if (word == "store") {
      stored = done.power;
    } else if (word == "sqr" || (word == "mul" && stored > 0)) {
      done.power += word == "sqr" ? done.power : stored;
    } else if (done.power == 1 && (word == "absx" || word == "negx")) {
      done.neg_x = word == "negx" && !done.neg_x;
      done.abs_x |= word == "absx";
      stored = 0;
    } else if (done.power == 1 && (word == "absy" || word == "negy")) {
      done.neg_y = word == "negy" && !done.neg_y;
      done.abs_y |= word == "absy";
      stored = 0;
    } else {
      return std::nullopt;
    }
  }
  return done.law();
}

class F3Reader {
 public:
  explicit F3Reader(const std::string& path)
      : scene_(scene_from(path)),
        root_(parse_toml(read_text_file(path, "a location", largest_location_bytes), path)) {}

  Scene read() {
    if (root_.empty() || root_.contains("simulation")) {
      throw InputError({scene_.source}, "",
                       root_.empty()
                           ? "this file has no settings"
                           : "this is a scene, but its name says Fraktaler 3; end it in .toml alone");
    }
    scene_.set("view.center_re", decimal("location.real", "0"), place("location.real"));
    scene_.set("view.center_im", decimal("location.imag", "0"), place("location.imag"));
    set_zoom(scene_, decimal("location.zoom", "1"), place("location.zoom"), "location.zoom");
    scene_.set("formula.max_iterations", number("bailout.iterations", 1024), place("bailout.iterations"));
    scene_.set("formula.escape_radius", number("bailout.escape_radius", 625), place("bailout.escape_radius"));
    read_formula();

    if (flag("transform.exponential_map")) {
      fail("transform.exponential_map", "this is not supported; it would be another picture");
    }
    const bool mirror = flag("transform.reflect");
    const double sign = mirror ? -1 : 1;
    set_orientation(scene_, sign * number("transform.rotate", 0), mirror,
                    std::exp2(number("transform.stretch_amount", 0) / 100),
                    number("transform.stretch_angle", 0), place("transform.stretch_amount"));

    const double subsampling = number("image.subsampling", 1);
    if (subsampling < 1) {
      fail("image.subsampling", "expected 1 or more");
    }
    scene_.set("image.width", std::floor(number("image.width", 1024) / subsampling), place("image.width"));
    scene_.set("image.height", std::floor(number("image.height", 576) / subsampling), place("image.height"));
    scene_.set("image.samples", clamped(number("image.subframes", 1), 1.0, 1.0 * max_samples),
               place("image.subframes"));

    taken_.insert({"program", "version"});
    std::vector<std::string> left_out;
    list_untaken(root_, "", left_out);
    note_unsupported(scene_, left_out);
    return scene_;
  }

 private:
  const toml::node* take(const std::string& path) {
    taken_.insert(path);
    return root_.at_path(path).node();
  }

  SourceLocation place(const std::string& path) const {
    const toml::node* node = root_.at_path(path).node();
    return {scene_.source, node == nullptr ? 0 : static_cast<int>(node->source().begin.line)};
  }

  [[noreturn]] void fail(const std::string& path, const std::string& cause) const {
    throw InputError(place(path), path, cause);
  }

  template <class T>
  T value(const std::string& path, T otherwise, const char* expected) {
    const toml::node* node = take(path);
    const std::optional<T> given = node == nullptr ? otherwise : node->value<T>();
    if (!given) {
      fail(path, std::string("expected ") + expected);
    }
    return *given;
  }

  bool flag(const std::string& path) { return value(path, false, "true or false"); }

  double number(const std::string& path, double otherwise) {
    const double given = value(path, otherwise, "a number");
    if (!std::isfinite(given)) {
      fail(path, "expected a finite number");
    }
    return given;
  }

  /// Reads a decimal, which may be wrapped over several lines.
  std::string decimal(const std::string& path, const char* otherwise) {
    std::string text = value<std::string>(path, otherwise, "a number in quotes");
    std::erase_if(text, [](char letter) {
      return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
    });
    return text;
  }

  void read_formula() {
    const toml::node* lines = root_.get("formula");
    if (lines != nullptr && !lines->is_array_of_tables()) {
      fail("formula", "expected a list of tables, each written [[formula]]");
    }
    std::optional<FormulaSpec> first;
    for (std::size_t i = 0; lines != nullptr && i < lines->as_array()->size(); ++i) {
      const std::string line = fmt::format("formula[{}]", i);
      const Operations operations{flag(line + ".abs_x"), flag(line + ".abs_y"), flag(line + ".neg_x"),
                                  flag(line + ".neg_y"), number(line + ".power", 2)};
      const auto opcodes = value<std::string>(line + ".opcodes", "", "text in quotes");
      const std::optional<FormulaSpec> law = opcodes.empty() ? operations.law() : law_of_opcodes(opcodes);
      std::vector<std::string> unknown;
      list_untaken(*root_.at_path(line).as_table(), line + ".", unknown);
      if (!law || !unknown.empty()) {
        fail(line, fmt::format("this formula is not supported; the Mandelbrot set, the Burning Ship and the "
                               "Tricorn are, at powers 2 to {}",
                               highest_power));
      }
      if (first && law != first) {
        fail(line, "a hybrid of different formulas is not supported");
      }
      first = law;
    }
    taken_.insert("formula");
    set_law(scene_, first.value_or(FormulaSpec{}), place("formula"));
  }

  void list_untaken(const toml::table& table, const std::string& prefix,
                    std::vector<std::string>& names) const {
    constexpr std::size_t max_named = 40;
    for (const auto& [key, node] : table) {
      const std::string path = prefix + std::string(key.str());
      if (node.is_table()) {
        list_untaken(*node.as_table(), path + ".", names);
      } else if (!taken_.contains(path) && names.size() < max_named) {
        names.push_back(in_quotes(path));
      }
    }
  }

  Scene scene_;
  toml::table root_;
  std::set<std::string> taken_;
};

}  // namespace

Scene read_f3(const std::string& path) {
  return F3Reader(path).read();
}

std::string write_f3(const Scene& scene) {
  const FormulaSpec law = law_to_save(scene, "Fraktaler 3");
  const Entry view_entry = scene.entry("view");
  const FractalView view = read_view(scene);
  const bool mirror = view_entry.flag("mirror");

  // Fraktaler 3 rejects an integer for a real setting, and its own limits would otherwise stop at 1024.
  std::string text = "program = \"fraktaler-3\"\n";
  const auto add = [&](const char* key, const auto& value) { text += fmt::format("{} = {}\n", key, value); };
  const auto add_real = [&](const char* key, double value) { add(key, fmt::format("{:#}", value + 0.0)); };
  add("location.real", "\"" + view.center_re + "\"");
  add("location.imag", "\"" + view.center_im + "\"");
  add("location.zoom", "\"" + zoom_of(scene) + "\"");
  for (const char* key : {"bailout.iterations", "bailout.maximum_reference_iterations",
                          "bailout.maximum_perturb_iterations", "bailout.maximum_bla_steps"}) {
    add(key, view.rule.limit);
  }
  add_real("bailout.escape_radius", view.rule.escape_radius);
  add("image.width", view.width);
  add("image.height", view.height);
  add("image.subframes", scene.entry("image").integer("samples"));
  add("transform.reflect", mirror);
  add_real("transform.rotate", (mirror ? -1 : 1) * view_entry.number("rotation"));
  add_real("transform.stretch_angle", view_entry.number("stretch_angle"));
  add_real("transform.stretch_amount", 100 * std::log2(view_entry.number("stretch")));
  text += "\n[[formula]]\n";
  add("abs_x", law.fold == Fold::burning_ship);
  add("abs_y", law.fold == Fold::burning_ship);
  add("neg_x", false);
  add("neg_y", law.fold == Fold::tricorn);
  add("power", law.power);
  return text;
}

}  // namespace warpglass::fractal
