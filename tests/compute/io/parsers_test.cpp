#include "tests/support/parsers.hpp"

#include "compute/core/text.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

// The fuzzer starts from the files named good-*. It found the others, each of which once did harm.
TEST(Parsers, AcceptTheGoodInputsAndAnswerTheRest) {
  for (const std::string& name : parser_names()) {
    for (const auto& file : std::filesystem::directory_iterator("tests/fuzz/inputs/" + name)) {
      const std::string refusal = try_parser(name, read_file(file.path()));
      EXPECT_EQ(refusal.empty(), file.path().filename().string().starts_with("good")) << file << refusal;
    }
  }
}

TEST(Parsers, TextThatIsNotUtf8IsReadAsLatin1) {
  EXPECT_EQ(valid_utf8("aö€𝄞"), "aö€𝄞");
  EXPECT_EQ(valid_utf8("Gr\xf6\xdf"
                       "e \xb5m \xc3"),
            "Größe µm Ã");
  EXPECT_EQ(valid_utf8("\xc0\xaf"), "À¯") << "too long a form";
  EXPECT_EQ(valid_utf8("\xed\xb0\xb1"), "í°±") << "a surrogate";
}

}  // namespace
}  // namespace warpglass::test
