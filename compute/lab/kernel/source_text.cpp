#include "compute/lab/kernel/source_text.hpp"

#include <algorithm>
#include <cctype>

namespace warpglass::lab {

std::string without_comments(std::string source) {
  bool is_in_string = false;
  for (std::size_t at = 0; at < source.size(); ++at) {
    const std::string_view pair = std::string_view(source).substr(at, 2);
    if (is_in_string || source[at] == '"') {
      is_in_string = !is_in_string || (source[at] != '"' && source[at] != '\n');
      at += source[at] == '\\' ? 1 : 0;
    } else if (pair == "//" || pair == "/*") {
      const std::size_t close = source.find(pair == "//" ? "\n" : "*/", at + 2);
      const std::size_t end = close == std::string::npos ? source.size() : close + (pair == "//" ? 0 : 2);
      std::replace_if(
          source.data() + at, source.data() + end, [](char letter) { return letter != '\n'; }, ' ');
      at = end - 1;
    }
  }
  return source;
}

bool is_identifier_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

std::vector<std::size_t> find_identifier(std::string_view code, std::string_view name) {
  std::vector<std::size_t> offsets;
  for (std::size_t at = 0; !name.empty() && (at = code.find(name, at)) != std::string_view::npos;
       at += name.size()) {
    const std::size_t end = at + name.size();
    if ((at == 0 || !is_identifier_letter(code[at - 1])) &&
        (end == code.size() || !is_identifier_letter(code[end]))) {
      offsets.push_back(at);
    }
  }
  return offsets;
}

int line_at(std::string_view code, std::size_t offset) {
  return 1 + static_cast<int>(std::count(code.begin(), code.begin() + offset, '\n'));
}

}  // namespace warpglass::lab
