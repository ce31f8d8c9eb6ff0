#include "compute/fdtd/gprmax/commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "compute/core/text.hpp"
#include "compute/io/scene/scene_text.hpp"
#include "compute/io/text_file.hpp"

namespace warpglass::fdtd::gprmax {
namespace {

constexpr int deepest_include = 8;
constexpr int max_files = 1000;

Command parse_command(std::string_view line, const SourceLocation& place) {
  const std::size_t colon = line.find(':');
  if (colon == std::string_view::npos) {
    throw InputError(
        place, "",
        in_quotes(line) + " has no colon. A command is written #name: values, and a comment starts with ##");
  }
  Command command{lower_case(trimmed(line.substr(1, colon - 1))),
                  std::string(trimmed(line.substr(colon + 1))),
                  {},
                  place};
  if (command.name.size() > longest_name ||
      command.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") != std::string::npos) {
    throw InputError(place, "", in_quotes(line) + " is not a command. A comment starts with ##");
  }
  std::string spaced = command.text;
  std::replace_if(
      spaced.begin(), spaced.end(), [](char letter) { return letter == ' ' || letter == '\t'; }, '\n');
  for (const std::string_view word : lines_of(spaced)) {
    if (!word.empty()) {
      command.words.emplace_back(word);
    }
  }
  return command;
}

class CommandReader {
 public:
  void read(const std::string& path, int depth) {
    std::string text = read_text_lines(path, "a gprMax model", largest_scene_bytes);
    bytes_ += text.size();

    bool in_python = false;
    int number = 0;
    for (const std::string_view whole : lines_of(text)) {
      const SourceLocation place{path, ++number};
      const std::string_view line = trimmed(whole);
      if (in_python || !line.starts_with('#') || line.starts_with("##")) {
        in_python = in_python && !lower_case(line).starts_with("#end_python");
      } else if (!whole.starts_with('#')) {
        commands.push_back({"indented", std::string(line), {}, place});
      } else {
        Command command = parse_command(line, place);
        in_python = command.name == "python";
        add(std::move(command), depth);
      }
    }
  }

  std::vector<Command> commands;

 private:
  void add(Command command, int depth) {
    if (command.name != "include_file") {
      commands.push_back(std::move(command));
      return;
    }
    if (depth == deepest_include || ++files_ > max_files || bytes_ > largest_scene_bytes) {
      command.fail(fmt::format("files may be included {} deep, {} times, and up to {} in all",
                               deepest_include, max_files, with_prefix(largest_scene_bytes, "B")));
    }
    std::error_code error;
    const std::filesystem::path beside =
        std::filesystem::path(command.place.source).parent_path() / command.text;
    const std::string path = std::filesystem::is_regular_file(beside, error) ? beside.string() : command.text;
    if (!std::filesystem::is_regular_file(path, error)) {
      command.fail("there is no file " + in_quotes(command.text));
    }
    read(path, depth + 1);
  }

  int files_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

void Command::expect(std::initializer_list<std::size_t> counts, const char* usage) const {
  if (std::find(counts.begin(), counts.end(), words.size()) == counts.end()) {
    fail(fmt::format("expected {}, and found {} values", usage, words.size()));
  }
}

double Command::number(std::size_t index) const {
  const auto value = index < words.size() ? parse_number(words[index]) : std::nullopt;
  if (!value || !std::isfinite(*value)) {
    fail(fmt::format("value {} must be a number, not {}", index + 1,
                     index < words.size() ? in_quotes(words[index]) : "missing"));
  }
  return *value;
}

int Command::whole_number(std::size_t index, int minimum, int maximum) const {
  const double value = number(index);
  if (value != std::floor(value) || value < minimum || value > maximum) {
    fail(fmt::format("value {} must be a whole number from {} to {}", index + 1, minimum, maximum));
  }
  return static_cast<int>(value);
}

int Command::axis(std::size_t index) const {
  const std::string word = lower_case(words.at(index));
  if (word != "x" && word != "y" && word != "z") {
    fail(fmt::format("value {} must be x, y or z, not {}", index + 1, in_quotes(words[index])));
  }
  return word[0] - 'x';
}

std::vector<Command> read_commands(const std::string& path) {
  CommandReader reader;
  reader.read(path, 0);
  return std::move(reader.commands);
}

}  // namespace warpglass::fdtd::gprmax
