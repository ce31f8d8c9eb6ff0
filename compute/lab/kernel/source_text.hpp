#pragma once

// Searches in the text of C++ source.

#include <string>
#include <string_view>
#include <vector>

namespace warpglass::lab {

/// The source with spaces in place of its comments. Every character keeps its offset and its line.
std::string without_comments(std::string source);

bool is_identifier_letter(char letter);

/// The offsets at which a name stands as a whole identifier.
std::vector<std::size_t> find_identifier(std::string_view code, std::string_view name);

int line_at(std::string_view code, std::size_t offset);

}  // namespace warpglass::lab
