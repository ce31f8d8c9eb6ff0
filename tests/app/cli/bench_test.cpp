#include <fstream>

#include "tests/app/cli/command.hpp"
#include "tests/support/kernel_files.hpp"

namespace warpglass::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

TEST_F(Command, BenchPrintsTheAgreedJsonAndComparesWithIt) {
  ASSERT_EQ(run("bench SDF --quick --json --html r.html --trace t.json"), 0) << errors;
  const Json report = Json::parse(output);
  EXPECT_TRUE(report["device"].is_string());
  EXPECT_GT(report["limits"]["cpu"]["float_flops_per_second"], 0);
  ASSERT_EQ(report["cases"].size(), 1);
  EXPECT_EQ(report["cases"][0]["name"], "sdf");
  EXPECT_TRUE(report["cases"][0]["findings"][0].is_string());
  std::size_t ran = 0;
  for (const Json& variant : report["cases"][0]["variants"]) {
    const bool runs = variant.at("backend") != "cuda" || gpu_info().usable;
    ran += runs ? 1 : 0;
    EXPECT_TRUE(variant.at("name").is_string());
    EXPECT_EQ(variant.at("skipped").is_null(), runs) << variant;
    EXPECT_EQ(variant.at("median_ms").is_number(), runs);
    EXPECT_EQ(variant.at("matches"), runs ? Json(true) : Json());
  }

  EXPECT_THAT(read_file(folder / "r.html"),
              AllOf(HasSubstr("<svg"), HasSubstr("data:image/png;base64,iVBOR"), Not(HasSubstr("href"))));
  const Json events = Json::parse(read_file(folder / "t.json"))["traceEvents"];
  EXPECT_EQ(std::count_if(events.begin(), events.end(),
                          [](const Json& event) { return event["ph"] == "X" && event["name"] == "frame"; }),
            ran);

  folder.write(
      "old.json",
      R"({"cases": [{"name": "sdf", "variants": [{"name": "marching alone: CPU", "median_ms": 1e6}]}]})");
  ASSERT_EQ(run("bench sdf --quick --compare old.json"), 0) << errors;
  EXPECT_THAT(output, AllOf(HasSubstr("[was 1 ks: "), HasSubstr("times faster]")));
}

TEST_F(Command, BenchRefusesBadInputBeforeItMeasures) {
  EXPECT_EQ(run("bench sdf sphere"), 2);
  EXPECT_THAT(errors, HasSubstr("spheres"));
  EXPECT_EQ(run("bench sdf --compare missing.json"), 2);
  EXPECT_EQ(run("bench sdf --set image.width=5"), 2);
  EXPECT_EQ(run("bench sdf --html nowhere/r.html"), 1);
  EXPECT_THAT(output, IsEmpty());
  EXPECT_EQ(run("run transpose"), 2);
  EXPECT_THAT(errors, HasSubstr("`warpglass bench`"));
}

TEST_F(Command, TuneListsEachKernelAndARunSaysWhichShapesItTook) {
  const QString scene = "julia --set image.width=200 --set image.height=100 --backend cpu";
  ASSERT_EQ(run("tune " + scene), 0) << errors;
  EXPECT_THAT(output, AllOf(HasSubstr("fractal::iterate<"), HasSubstr("fractal::ColorPixels")));

  const std::string file = output.substr(output.rfind(" in ") + 4, output.size() - output.rfind(" in ") - 5);
  Json remembered = Json::parse(read_file(file));
  for (Json& device : remembered["devices"]) {
    device["fractal::ColorPixels"] = {512};
  }
  std::ofstream(file) << remembered;
  ASSERT_EQ(run("run " + scene), 0) << errors;
  EXPECT_EQ(summary("julia-results")["launch_shapes"]["fractal::ColorPixels"],
            (Json{{"shape", "512 tasks"}, {"tuned", true}}));
  ASSERT_EQ(run("tune --forget"), 0) << errors;
  ASSERT_EQ(run("run " + scene), 0) << errors;
  EXPECT_EQ(summary("julia-results")["launch_shapes"]["fractal::ColorPixels"]["tuned"], false);
}

TEST_F(Command, AKernelIsCompiledEvenWithoutAGpu) {
  SKIP_WITHOUT_NVRTC();
  write_kernel(folder, "out[i] = missing;");
  EXPECT_EQ(run("bench k.toml"), 2);
  EXPECT_THAT(errors, ::testing::StartsWith("k.cu:4: "));

  write_kernel(folder, "if (i < n) out[i] = 0.3 * in[i];");
  extra_environment.insert("CUDA_VISIBLE_DEVICES", "-1");
  ASSERT_EQ(run("bench k.toml --json"), 0) << errors;
  const Json result = Json::parse(output)["cases"][0];
  EXPECT_THAT(result["variants"][0]["skipped"].get<std::string>(), HasSubstr("needs a GPU"));
  EXPECT_THAT(result["findings"][0].get<std::string>(), HasSubstr("becomes a double on line 4"));
}

class KernelOnGpu : public Command {
 protected:
  void SetUp() override { SKIP_WITHOUT_GPU(); }

  /// Benchmarks a kernel, and returns its variants: the reference, the kernel as written, and blocks of 64
  /// and 256.
  Json bench(const std::string& body, int status, const QString& more = "") {
    write_kernel(folder, body);
    EXPECT_EQ(run("bench k.toml --json --quick --set reference.name=doubled " + more), status) << errors;
    return Json::parse(output)["cases"][0]["variants"];
  }
};

TEST_F(KernelOnGpu, ARightOneMatchesInEveryShapeWhateverItPrints) {
  const Json variants =
      bench(std::string(right_body) + R"( if (i == 0) printf("expect nothing\n");)", 0, "--cold");
  ASSERT_EQ(variants.size(), 4);
  for (const Json& variant : variants) {
    EXPECT_EQ(variant["matches"], true) << variant;
    EXPECT_GT(variant["median_ms"], 0);
  }
  EXPECT_EQ(Json::parse(output)["cases"][0]["heat_maps"][0]["columns"], (Json{"64", "128", "256"}));
}

TEST_F(KernelOnGpu, AWrongResultAndAnOverrunAreNamed) {
  EXPECT_EQ(bench("if (i < n) out[i] = i == 7 ? 9 : 2 * in[i];", 1)[1]["matches"], false);
  EXPECT_THAT(errors, HasSubstr("1 of the 1000 values in out differ; the first, at 7, is 9"));
  bench("out[i] = i < n ? 2 * in[i] : 0;", 1);
  EXPECT_THAT(errors, HasSubstr("it wrote past the end of out"));
}

TEST_F(KernelOnGpu, AnInoutIsFilledAgainBeforeEachLaunch) {
  write_kernel(folder, "if (i < n && ++out[i] != 2) __trap();");
  EXPECT_EQ(run("bench k.toml --quick --set argument.1.kind=inout --set argument.1.fill=ones"), 0) << errors;
}

TEST_F(KernelOnGpu, AFaultOrAHangCostsAMessage) {
  EXPECT_THAT(bench("out[i + (1ll << 40)] = 1;", 1)[1]["skipped"].get<std::string>(),
              HasSubstr("illegal memory access"));
  EXPECT_THAT(
      bench("while (((volatile float*)out)[0] < 5) {}", 1, "--set kernel.time_limit=0.5")[1]["skipped"]
          .get<std::string>(),
      HasSubstr("stopped after 0.5 s"));

  const Json variants = bench(std::string("if (blockDim.x == 64) __trap(); ") + right_body, 0);
  EXPECT_TRUE(variants[2]["skipped"].is_string());
  EXPECT_EQ(variants[3]["matches"], true) << "a new process goes on with the next shape";
}

TEST_F(KernelOnGpu, BuffersThatDoNotFitAreRefused) {
  write_kernel(folder, right_body);
  EXPECT_EQ(run("bench k.toml --set argument.0.count=9e11"), 2);
  EXPECT_THAT(errors, HasSubstr("needs 7.2 TB"));
}

}  // namespace
}  // namespace warpglass::test
