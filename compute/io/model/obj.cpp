// Checks an OBJ line by line, so that a fault has a place, and hands Assimp only what it will read rightly.

#include <fmt/format.h>

#include <array>
#include <utility>

#include "compute/core/errors.hpp"
#include "compute/core/text.hpp"
#include "compute/io/model/assimp_import.hpp"
#include "compute/io/model/mtl.hpp"
#include "compute/io/model/readers.hpp"
#include "compute/io/model/vertices.hpp"
#include "compute/io/model/words.hpp"
#include "compute/io/text_file.hpp"

namespace warpglass {
namespace {

class ObjCleaner {
 public:
  ObjCleaner(const std::string& path, Model& model, MaterialLibrary& library)
      : path_(path), model_(model), library_(library) {}

  /// Assimp's input: the vertices, and then the faces of each material together.
  std::string clean() {
    const std::string text = read_text_lines(path_, "a model", largest_model_bytes);
    for (std::string_view rest = text; !rest.empty();) {
      read_statement(take_statement(rest));
    }
    require_whole(text.ends_with('\n'));

    std::string all = "mtllib model.mtl\n" + std::exchange(lists_[position].text, {});
    all += std::exchange(lists_[texture].text, {});
    all += std::exchange(lists_[normal].text, {});
    for (auto& [group, faces] : faces_) {
      all += fmt::format("o {0}-{1}\nusemtl {0}\n", group.first, group.second);
      all += std::exchange(faces, {});
    }
    return all;
  }

 private:
  enum Kind : std::uint8_t { position, texture, normal };

  struct List {
    const char* name;
    std::string text;
    std::int64_t count = 0;
    std::int64_t highest_used = 0;
    int line_of_highest = 0;
  };

  [[noreturn]] void fail(const std::string& cause) const { throw InputError({path_, line_}, "", cause); }

  /// A backslash joins the next line to its own.
  std::string_view take_statement(std::string_view& rest) {
    ++line_;
    const std::string_view line = trimmed(take_line(rest));
    if (!line.ends_with('\\') || line.starts_with('#')) {
      return line;
    }
    for (joined_ = line; joined_.ends_with('\\'); ++line_) {
      joined_.back() = ' ';
      joined_ += trimmed(take_line(rest));
    }
    return joined_;
  }

  void read_statement(std::string_view words) {
    const std::string keyword = lower_case(take_word(words));
    const std::string_view numbers = words.substr(0, words.find('#'));
    if (keyword == "v") {
      read_position(numbers);
    } else if (keyword == "vt") {
      const auto [values, count] = read_numbers(numbers, 1, "a texture coordinate needs a number");
      add(texture, "vt", {values[0], count > 1 ? values[1] : "0"});
    } else if (keyword == "vn") {
      const auto values = read_numbers(numbers, 3, "a normal needs three numbers").first;
      add(normal, "vn", {values[0], values[1], values[2]});
    } else if (keyword == "f") {
      read_face(numbers);
    } else if (keyword == "usemtl") {
      material_ = library_.use(trimmed(words));
    } else if (keyword == "mtllib") {
      library_.read(trimmed(words));
    } else if (keyword == "l" || keyword == "p") {
      model_.note("ignored lines and points");
    } else if (!keyword.empty() && !keyword.starts_with('#') && keyword != "g" && keyword != "o" &&
               keyword != "s") {
      model_.note("ignored lines that start with " + in_quotes(keyword));
    }
  }

  std::pair<std::array<std::string_view, 6>, int> read_numbers(std::string_view words, int least,
                                                               const char* rule) const {
    std::array<std::string_view, 6> values;
    int count = 0;
    for (std::string_view word = take_word(words); !word.empty() && count < std::ssize(values);
         word = take_word(words)) {
      if (!number_in<double>(word)) {
        fail(fmt::format("{} is not a number{}", in_quotes(word),
                         word.find(',') == std::string_view::npos ? "" : "; OBJ's decimal mark is a point"));
      }
      values.at(count++) = word;
    }
    if (count < least) {
      fail(rule);
    }
    return {values, count};
  }

  void add(Kind kind, const char* keyword, std::initializer_list<std::string_view> values) {
    List& list = lists_.at(kind);
    list.text += keyword;
    for (const std::string_view value : values) {
      // Assimp does not take a number that starts with its point.
      const std::size_t sign = value.starts_with('-') || value.starts_with('+') ? 1 : 0;
      list.text.append(" ")
          .append(value.substr(0, sign))
          .append(value[sign] == '.' ? "0" : "")
          .append(value.substr(sign));
    }
    list.text += '\n';
    ++list.count;
  }

  /// Assimp needs a colour on every vertex or on none.
  void read_position(std::string_view words) {
    const auto [values, count] = read_numbers(words, 3, "a vertex needs three numbers");
    if (count == 6 && !has_colors_) {
      has_colors_ = true;
      std::string white;
      for (std::string_view rest = lists_[position].text; !rest.empty();) {
        white.append(take_line(rest)) += " 1 1 1\n";
      }
      lists_[position].text = std::move(white);
    }
    if (count == 6) {
      add(position, "v", {values[0], values[1], values[2], values[3], values[4], values[5]});
    } else if (has_colors_) {
      add(position, "v", {values[0], values[1], values[2], "1", "1", "1"});
    } else {
      add(position, "v", {values[0], values[1], values[2]});
    }
  }

  /// Counted from 1, or 0 if it is left out.
  std::int64_t read_index(Kind kind, std::string_view word) {
    List& list = lists_.at(kind);
    const auto given = number_in<int>(word);
    if (kind != position && (word.empty() || given == 0)) {
      return 0;
    }
    if (!given || given == 0 || *given < -list.count) {
      fail(fmt::format("{} does not name a {}", in_quotes(word), list.name));
    }
    const std::int64_t index = *given > 0 ? *given : list.count + 1 + *given;
    if (index > list.highest_used) {
      list.highest_used = index;
      list.line_of_highest = line_;
    }
    return index;
  }

  void read_face(std::string_view words) {
    corners_.clear();
    unsigned all_have = 7;
    unsigned some_have = 0;
    for (std::string_view word = take_word(words); !word.empty(); word = take_word(words)) {
      std::array<std::int64_t, 3>& corner = corners_.emplace_back();
      unsigned has = 0;
      for (const Kind kind : {position, texture, normal}) {
        const std::string_view part = word.substr(0, word.find('/'));
        word.remove_prefix(std::min(word.size(), part.size() + 1));
        corner.at(kind) = read_index(kind, part);
        has |= corner.at(kind) > 0 && lists_.at(kind).count > 0 ? 1U << kind : 0;
      }
      all_have &= has;
      some_have |= has;
    }
    if (corners_.size() < 3 || corners_.size() > most_polygon_corners) {
      fail(fmt::format("a face needs 3 to {} corners, and this one has {}", most_polygon_corners,
                       corners_.size()));
    }
    line_of_uneven_face_ = all_have != some_have ? line_ : line_of_uneven_face_;
    write_face((all_have & 1U << texture) != 0, (all_have & 1U << normal) != 0);
  }

  /// Faces that differ in what their corners have go to different meshes.
  void write_face(bool textured, bool has_normals) {
    std::string& text = faces_[{material_, (textured ? 1 : 0) + (has_normals ? 2 : 0)}];
    text += 'f';
    for (const auto& corner : corners_) {
      text.append(" ").append(fmt::format_int(corner[position]).c_str());
      if (textured || has_normals) {
        text.append("/").append(textured ? fmt::format_int(corner[texture]).c_str() : "");
      }
      if (has_normals) {
        text.append("/").append(fmt::format_int(corner[normal]).c_str());
      }
    }
    text += '\n';
  }

  void require_whole(bool last_line_ends) {
    if (faces_.empty()) {
      fail("it has no faces: it is cut short, or holds only points and lines");
    }
    if (!last_line_ends && line_of_uneven_face_ == line_) {
      fail("it is cut short, in the middle of a face");
    }
    for (const List& list : lists_) {
      if (list.highest_used > list.count && (list.count > 0 || &list == &lists_[position])) {
        throw InputError(
            {path_, list.line_of_highest}, "",
            fmt::format("a face names {} {}, and the file has {}", list.name, list.highest_used, list.count));
      }
      if (list.highest_used > list.count) {
        model_.note(fmt::format("each {} that its faces name is missing", list.name));
      }
    }
    if (!last_line_ends && lists_[position].highest_used < lists_[position].count) {
      model_.note("it may be cut short: its last line has no end, and its last vertices are in no face");
    }
  }

  const std::string& path_;
  Model& model_;
  MaterialLibrary& library_;
  std::array<List, 3> lists_{{{"vertex"}, {"texture coordinate"}, {"normal"}}};
  std::map<std::pair<int, int>, std::string> faces_;
  std::vector<std::array<std::int64_t, 3>> corners_;
  std::string joined_;
  int line_ = 0;
  int line_of_uneven_face_ = 0;
  int material_ = MaterialLibrary::unnamed;
  bool has_colors_ = false;
};

}  // namespace

Model read_obj(const std::string& path) {
  Model model;
  MaterialLibrary library(path, model);
  const std::string text = ObjCleaner(path, model, library).clean();
  const std::string materials = library.text();
  import_with_assimp({.path = path,
                      .main_file = "model.obj",
                      .files = {{"model.obj", text}, {"model.mtl", materials}},
                      .read_material = [&](const aiMaterial& material) { return library.convert(material); }},
                     model);

  // A scan's colours are the whole of its look.
  for (const ModelMesh& mesh : model.meshes) {
    if (ModelMaterial& material = model.materials[mesh.material];
        !mesh.colors.empty() && material.color == ModelMaterial{}.color) {
      material.color = {1, 1, 1};
    }
  }
  return model;
}

}  // namespace warpglass
