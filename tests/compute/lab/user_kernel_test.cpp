// Everything about a user's kernel that needs no GPU. NVRTC needs none.

#include <cstring>

#include "compute/lab/kernel/argument_values.hpp"
#include "compute/lab/kernel/compiler.hpp"
#include "tests/support/kernel_files.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Optional;

class UserKernel : public ::testing::Test {
 protected:
  lab::KernelFile load(const std::string& body, const Overrides& overrides = {},
                       const std::string& tables = "") const {
    return lab::load_kernel_file(write_kernel(folder, body, tables), overrides);
  }

  static StageTiming build(const lab::KernelFile& file, std::size_t index) {
    const lab::Launch& launch = file.launches.at(index);
    return lab::inspect(lab::compile(file.source_of(launch), launch.options));
  }

  template <class Action>
  static std::string refusal_of(const Action& action) {
    try {
      action();
    } catch (const InputError& error) {
      return error.what();
    }
    return "accepted";
  }

  std::string read_refusal(const Overrides& overrides, const std::string& tables = "") const {
    return refusal_of([&] { load(right_body, overrides, tables); });
  }

  std::string build_refusal(const std::string& body, const Overrides& overrides = {}) const {
    return refusal_of([&] { build(load(body, overrides), 0); });
  }

  ScratchFolder folder;
};

TEST_F(UserKernel, PlansTheReferenceThenTheKernelAsWrittenThenTheRest) {
  const lab::KernelFile file = load(right_body, {"reference.name=doubled"},
                                    "[[macro]]\nname = 'ITEMS'\nvalues = [1, 4]\ndivides = 'x'");
  std::vector<std::string> plan;
  plan.reserve(file.launches.size());
  for (const lab::Launch& launch : file.launches) {
    plan.push_back(launch.name + ": " + std::to_string(launch.grid[0]));
  }
  EXPECT_THAT(plan, ElementsAre("reference: 8", "as written: 8", "64×1, ITEMS=1: 16", "256×1, ITEMS=1: 4",
                                "128×1, ITEMS=4: 2", "64×1, ITEMS=4: 4", "256×1, ITEMS=4: 1"));
  EXPECT_EQ(file.bytes, 8000);
  EXPECT_EQ(file.arguments[2].value, 1000);
  EXPECT_EQ(file.arguments[2].element, lab::Element::int32);
}

TEST_F(UserKernel, AMistakeInTheFileNamesItsPlaceAndCause) {
  EXPECT_THAT(read_refusal({}, "[reference]\nnme = 'k'"),
              AllOf(HasSubstr("k.toml:24: reference.nme: unknown key"), HasSubstr("name")));
  EXPECT_THAT(read_refusal({"kernel.source=gone.cu"}),
              AllOf(HasSubstr("kernel.source"), HasSubstr("gone.cu: could not be read")));
  EXPECT_THAT(read_refusal({"kernel.block=[64, 64]"}), HasSubstr("at most 1024 threads"));
  EXPECT_THAT(read_refusal({"kernel.size=[1, 2, 3, 4]"}), HasSubstr("one to three numbers"));
  EXPECT_THAT(read_refusal({"kernel.size=[1e12, 1e12]"}), HasSubstr("a buffer may hold at most"));
  EXPECT_THAT(read_refusal({"kernel.size=[1e10]"}), HasSubstr("does not fit this argument's type"));
  EXPECT_THAT(read_refusal({"kernel.size=[8, 100000]"}), HasSubstr("CUDA allows"));
  EXPECT_THAT(read_refusal({"argument.1.kind=input"}), HasSubstr("whose kind is output or inout"));
  EXPECT_THAT(read_refusal({"picture.buffer=oot"}), HasSubstr("no output is named"));
  EXPECT_THAT(read_refusal({}, "[[macro]]\nname = 'A B'\nvalues = [1]"),
              HasSubstr("k.toml:24: macro.0.name"));

  std::string many;
  for (const char* name : {"A", "B", "C", "D", "E", "F", "G", "H", "I", "J", "K", "L"}) {
    many += std::string("[[macro]]\nvalues = [1, 2, 3, 4, 5, 6, 7, 8]\nname = '") + name + "'\n";
  }
  EXPECT_THAT(read_refusal({}, many), HasSubstr("more than 400 combinations"));
}

TEST_F(UserKernel, IsToldFromASceneEvenWithAMistakeInIt) {
  EXPECT_TRUE(lab::is_kernel_file(folder.write("a.toml", "\xef\xbb\xbf[ kernel ]\r\nname = \r\n")));
  EXPECT_TRUE(lab::is_kernel_file("transpose"));
  EXPECT_FALSE(lab::is_kernel_file(folder.write("b.toml", "simulation = 'fdtd'\n[kernel]\n")));
  EXPECT_FALSE(lab::is_kernel_file("julia"));
}

TEST_F(UserKernel, ACompileErrorNamesItsLine) {
  SKIP_WITHOUT_NVRTC();
  EXPECT_EQ(build_refusal(right_body), "accepted");
  EXPECT_EQ(build_refusal(right_body, {"kernel.name=doubled"}), "accepted");
  EXPECT_THAT(build_refusal("out[i] = missing;"),
              AllOf(HasSubstr("k.cu:4: "), HasSubstr("\"missing\" is undefined")));
  folder.write("mine.cuh", "\nint broken(\n;");
  EXPECT_THAT(build_refusal("}\n#include \"mine.cuh\"\nvoid rest() {"), HasSubstr("mine.cuh:3: "));
  EXPECT_THAT(build_refusal(right_body, {"kernel.name=nobody"}),
              HasSubstr("kernel.name: \"nobody\" is not a kernel in"));
  EXPECT_THAT(build_refusal(right_body, {"kernel.options=--nonsense"}), HasSubstr("--nonsense"));
}

TEST_F(UserKernel, ArgumentsMustSuitTheParameters) {
  SKIP_WITHOUT_NVRTC();
  EXPECT_THAT(build_refusal(right_body, {"argument.2.type=float"}),
              HasSubstr("k.toml:19: argument.2: \"n\" does not suit parameter 3"));
  EXPECT_THAT(build_refusal(right_body, {"argument.2.type=int64"}), HasSubstr("a whole number of 4 bytes"));
  EXPECT_THAT(build_refusal(right_body, {"argument.3.name=extra"}),
              HasSubstr("takes 3 arguments, and this file gives 4"));
}

TEST_F(UserKernel, AStrayDoubleIsFoundByItsLineButASineIsNotBlamed) {
  SKIP_WITHOUT_NVRTC();
  const StageTiming stray = build(load("out[i] = 0.3 * in[i];"), 0);
  EXPECT_EQ(stray.double_share, 1);
  EXPECT_EQ(stray.kernel.double_line, 4);
  EXPECT_THAT(lab::find_causes(build(load("out[i] = 0.3f * sinf(in[i]);"), 0)), IsEmpty());
}

TEST_F(UserKernel, EachExampleCompilesAndShowsItsOwnFlaw) {
  SKIP_WITHOUT_NVRTC();
  const auto flaws = [](const char* name, const Overrides& overrides = {}) {
    const lab::KernelFile file = lab::load_kernel_file(name, overrides);
    std::string rules;
    for (const lab::Finding& finding : lab::find_causes(build(file, file.written_index()))) {
      rules += finding.rule;
    }
    return rules;
  };
  EXPECT_THAT(lab::kernel_examples(), ElementsAre("median", "ripples", "transpose"));
  EXPECT_EQ(flaws("median"), "spills");
  EXPECT_EQ(flaws("median", {"macro.0.values=[25]"}), "");
  EXPECT_EQ(flaws("ripples"), "doubles");
  EXPECT_EQ(flaws("ripples", {"kernel.name=ripples_in_float"}), "");
  EXPECT_EQ(flaws("transpose"), "") << "only timing shows its flaw";
}

template <class T>
lab::Bytes bytes_of(const std::vector<T>& values) {
  lab::Bytes bytes(sizeof(T) * values.size());
  std::memcpy(bytes.data(), values.data(), bytes.size());
  return bytes;
}

TEST(ArgumentValues, AnOutputMustAgreeAndANanNeverDoes) {
  const auto floats = [](const std::vector<float>& actual, const std::vector<float>& expected) {
    return lab::difference({.name = "out"}, bytes_of(actual), bytes_of(expected), 1e-3);
  };
  EXPECT_EQ(floats({100.05F, 1e-6F, INFINITY}, {100, 0, INFINITY}), std::nullopt);
  EXPECT_THAT(floats({1, 2, 4}, {1, 2, 3}),
              Optional(HasSubstr("1 of the 3 values in out differ; the first, at 2, is 4 and not 3")));
  EXPECT_NE(floats({1, NAN}, {1, NAN}), std::nullopt);
  EXPECT_NE(floats({1, 5}, {1, INFINITY}), std::nullopt);
  EXPECT_NE(lab::difference({.element = lab::Element::int32}, bytes_of<int>({100'001}),
                            bytes_of<int>({100'000}), 1e-3),
            std::nullopt);
}

TEST(ArgumentValues, RandomWholeNumbersCoverTheirRangeEvenly) {
  const lab::Argument dice{.element = lab::Element::uint8,
                           .count = 60'000,
                           .fill = lab::Argument::Fill::random,
                           .low = 1,
                           .high = 6};
  const lab::Bytes throws = lab::initial_values(dice, 0);
  for (int face = 1; face <= 6; ++face) {
    EXPECT_NEAR(std::count(throws.begin(), throws.end(), std::byte(face)), 10'000, 400);
  }
  EXPECT_EQ(lab::initial_values(dice, 0), throws);
  EXPECT_NE(lab::initial_values(dice, 1), throws);
}

}  // namespace
}  // namespace warpglass::test
