#pragma once

#include <string>
#include <vector>

namespace warpglass::test {

/// The parsers' names. Each has a folder of inputs under tests/fuzz/inputs.
std::vector<std::string> parser_names();

/// Returns the refusal, or nothing if the bytes were accepted. Anything else that it throws is a fault.
std::string try_parser(const std::string& name, const std::string& bytes);

}  // namespace warpglass::test
