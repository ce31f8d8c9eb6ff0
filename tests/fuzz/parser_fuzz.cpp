// For libFuzzer. WARPGLASS_PARSER names the parser: see scripts/fuzz.

#include <cstdint>
#include <cstdlib>

#include "tests/support/parsers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const name = std::getenv("WARPGLASS_PARSER");
  warpglass::test::try_parser(name != nullptr ? name : "scene", {data, data + size});
  return 0;
}
