#include "compute/lab/report/excerpts.hpp"

#include <stdexcept>

namespace warpglass::lab {
namespace {

/// Takes the text up to the next blank line that is followed by something new at the left margin.
std::string_view take_definition(std::string_view& text) {
  std::size_t end = text.find("\n\n");
  while (end != std::string_view::npos && end + 2 < text.size() &&
         (text[end + 2] == ' ' || text[end + 2] == '#')) {
    end = text.find("\n\n", end + 2);
  }
  const std::string_view definition = text.substr(0, end == std::string_view::npos ? end : end + 1);
  text.remove_prefix(std::min(text.size(), definition.size() + 1));
  return definition;
}

bool defines(std::string_view definition, const std::string& name) {
  while (definition.starts_with("//")) {
    definition.remove_prefix(definition.find('\n') + 1);
  }
  const std::size_t body = definition.find('{');
  const std::string_view head = definition.substr(0, body);
  for (const std::string& form :
       {" " + name + "(", "::" + name + "(", "struct " + name + " ", "class " + name + " "}) {
    if (body != std::string_view::npos && head.find(form) != std::string_view::npos) {
      return true;
    }
  }
  return false;
}

}  // namespace

const std::vector<EmbeddedFile>& embedded_files() {
  static const std::vector<EmbeddedFile> files{
#include "lab_sources.inc"
  };
  return files;
}

std::string excerpt(std::string_view source) {
  const std::size_t colon = source.find(':');
  const std::string file = "/" + std::string(source.substr(0, colon));
  for (auto [path, text] : embedded_files()) {
    if (!path.ends_with(file)) {
      continue;
    }
    if (colon == std::string_view::npos) {
      return std::string(text);
    }
    while (!text.empty()) {
      if (const auto definition = take_definition(text);
          defines(definition, std::string(source.substr(colon + 1)))) {
        return std::string(definition);
      }
    }
  }
  throw std::logic_error("the lab has no source for " + std::string(source));
}

}  // namespace warpglass::lab
