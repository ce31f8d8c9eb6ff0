#include <filesystem>

#include "compute/lab/kernel/nvcc.hpp"
#include "compute/lab/profile/analysis/analysis.hpp"
#include "compute/lab/profile/report/profile_json.hpp"
#include "tests/app/cli/command.hpp"
#include "tests/support/kernel_files.hpp"
#include "tests/support/slow_programs.hpp"

namespace warpglass::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class ProfileCommand : public Command {
 protected:
  void SetUp() override { SKIP_WITHOUT_NVRTC(); }

  Json saved() const { return Json::parse(read_file(folder / "out/profile.json")); }
  bool has(const char* name) const { return std::filesystem::exists(folder / name); }
};

TEST_F(ProfileCommand, PassesArgumentsInputOutputAndStatusThrough) {
  start(program_under_test().c_str(), {"profile", "--out", "out", "--", "sh", "-c",
                                       R"(cat; printf '%s|' "$@"; exit 7)", "sh", "--out", "", "a b", "--"});
  process.write("in\n");
  process.closeWriteChannel();
  EXPECT_EQ(finish(), 7);
  EXPECT_EQ(output, "in\n--out||a b|--|");
  EXPECT_THAT(errors, HasSubstr("no call of CUDA"));
  EXPECT_EQ(saved()["exit_status"], 7);
  EXPECT_THAT(saved()["findings"], IsEmpty());
}

TEST_F(ProfileCommand, ACrashAnInterruptAndATimeLimitEachGiveAReport) {
  EXPECT_EQ(run(R"(profile --out out -- sh -c "kill -SEGV $$")"), 128 + SIGSEGV);
  EXPECT_THAT(saved()["notes"][0].get<std::string>(), HasSubstr("Segmentation fault"));

  EXPECT_EQ(run("profile --out out --seconds 0.1 -- sleep 100"), 0);
  EXPECT_THAT(saved()["notes"][0].get<std::string>(), HasSubstr("stopped after 0.1 s"));

  start("env", {"--default-signal=INT", program_under_test().c_str(), "profile", "--out", "out", "--", "sh",
                "-c", "touch started; exec sleep 100"});
  EXPECT_EQ(interrupt([&] { return has("started"); }), 128 + SIGINT);
  EXPECT_THAT(saved()["notes"][0].get<std::string>(), HasSubstr("Interrupt"));
}

TEST_F(ProfileCommand, BadInputIsRefusedBeforeTheProgramRuns) {
  EXPECT_EQ(run("profile"), 2);
  EXPECT_EQ(run("profile -- ./missing"), 2);
  EXPECT_THAT(errors, HasSubstr("./missing: it could not be run: No such file"));
  EXPECT_EQ(run("profile --compare missing.json -- touch ran"), 2);
  std::filesystem::create_directory(folder / "out");
  folder.write("out/trace.json", "mine");
  EXPECT_EQ(run("profile --out out -- touch ran"), 2);
  EXPECT_FALSE(has("ran"));

  folder.write("broken.cu", "int main() { return missing; }");
  EXPECT_EQ(run("profile broken.cu"), 2);
  EXPECT_THAT(errors, HasSubstr("broken.cu(1): error"));
  folder.write("$(touch ran).cu", "int main() {}");
  EXPECT_EQ(run(R"cmd(profile "$(touch ran).cu")cmd"), 2);
  EXPECT_FALSE(has("ran"));
}

TEST_F(Command, ASavedProfileIsShownAndComparedButNeverRun) {
  for (const char* name : {"synchronizing", "streaming"}) {
    lab::profiler::Profile profile = lab::profiler::analyze(recorded_program(name));
    profile.command = {"touch", "ran"};
    folder.write(std::string(name) + ".json", lab::profiler::profile_to_json(profile));
  }
  extra_environment.insert("CUDA_VISIBLE_DEVICES", "-1");
  ASSERT_EQ(run("profile streaming.json --compare synchronizing.json"), 0) << errors;
  EXPECT_THAT(output, AllOf(HasSubstr("at its limit"), HasSubstr("A frame took"),
                            HasSubstr("Gone: waits at slow.cu:")));
  EXPECT_THAT(folder.names(), ElementsAre("streaming.json", "synchronizing.json"));
}

class ProfileOnGpu : public ProfileCommand {
 protected:
  void SetUp() override { SKIP_WITHOUT_GPU(); }

  static QString slow() {
    static const ScratchFolder built;
    if (built.names().empty()) {
      lab::build_program("tests/programs/slow.cu", {}, built / "slow");
    }
    return QString::fromStdString(built / "slow");
  }
};

TEST_F(ProfileOnGpu, EachFaultIsNamedWithItsLine) {
  for (const SlowProgram& program : slow_programs) {
    ASSERT_EQ(
        run(QString(R"(profile --out out -- "%1" %2 %3)").arg(slow(), program.name).arg(program.frames)), 0)
        << errors;
    SCOPED_TRACE(errors);
    if (errors.find("counters were not read") == std::string::npos) {
      EXPECT_EQ(saved()["findings"][0]["rule"], program.rule);
      EXPECT_THAT(saved()["findings"][0]["where"].get<std::string>(), HasSubstr(program.line()));
    }
    EXPECT_NEAR(saved()["frames"].get<double>(), program.frames, 5);
  }
}

TEST_F(ProfileOnGpu, WorkSurvivesACrashAStopWithAFullQueueAndAShell) {
  EXPECT_EQ(run(QString(R"(profile --out out -- "%1" crashing 300)").arg(slow())), 128 + SIGABRT);
  EXPECT_NEAR(saved()["frames"].get<double>(), 300, 5);

  EXPECT_EQ(run(QString(R"(profile --out out --seconds 3 -- "%1" by-columns 100000000)").arg(slow())), 0);
  EXPECT_GT(saved()["frames"], 100) << errors;
  EXPECT_EQ(saved()["findings"][0]["rule"], "uncoalesced") << errors;
  EXPECT_GT(saved()["findings"][0]["share"], 0.5) << errors;

  EXPECT_EQ(run(QString(R"(profile --out out --no-counters -- sh -c "'%1' scratch 200; '%1' scratch 200")")
                    .arg(slow())),
            0);
  EXPECT_NEAR(saved()["frames"].get<double>(), 400, 5);
  EXPECT_EQ(saved()["findings"][0]["rule"], "allocation") << errors;
}

TEST_F(ProfileOnGpu, CountingChangesNoResultAndHoldsUpNoKernelThatWaitsForTheHost) {
  folder.write("count.cu", R"(#include <cstdio>
    __global__ void add(int* sum) { atomicAdd(sum, 1); }
    __global__ void wait(volatile int* flag) { while (*flag == 0) {} }
    __global__ void greet() { printf("sum: "); }
    int main() {
      int *sum, *flag, host = 0;
      cudaMalloc(&sum, 4), cudaMemset(sum, 0, 4), cudaMallocHost(&flag, 4), *flag = 0;
      greet<<<1, 1>>>();
      wait<<<1, 1>>>(flag);
      *(volatile int*)flag = 1;
      for (int i = 0; i < FRAMES; ++i) add<<<1, 100>>>(sum);
      cudaMemcpy(&host, sum, 4, cudaMemcpyDeviceToHost);
      std::printf("%d", host);
    })");
  ASSERT_EQ(run("profile count.cu --nvcc=-DFRAMES=50 --seconds 30"), 0) << errors;
  EXPECT_EQ(output, "sum: 5000");
}

TEST_F(ProfileOnGpu, AProgramMayResetItsDeviceAndFillItsMemory) {
  folder.write("reset.cu", R"(template <int N> __global__ void add(int* sum) { atomicAdd(sum, N); }
    template <int N> int run(double share) {
      size_t free = 0, total = 0;
      int *sum, host = 0;
      cudaMemGetInfo(&free, &total), cudaMalloc(&sum, 4 + size_t(share * free)), cudaMemset(sum, 0, 4);
      for (int i = 0; i < 10; ++i) add<N><<<1, 32>>>(sum);
      cudaMemcpy(&host, sum, 4, cudaMemcpyDeviceToHost);
      return cudaDeviceReset() != cudaSuccess || host != 320 * N;
    }
    int main() { return run<1>(0) + run<2>(0) + run<3>(0.6) + run<4>(0); })");
  ASSERT_EQ(run("profile --out out reset.cu"), 0) << errors;
  const std::size_t note = errors.find("counters were not read");
  EXPECT_NE(note, std::string::npos) << errors;
  EXPECT_EQ(errors.rfind("counters were not read"), note);
  double launches = 0;
  const Json profile = saved();
  for (const Json& stage : profile["stages"]) {
    launches += stage.contains("kernel") ? stage["launches"].get<double>() : 0;
  }
  EXPECT_EQ(launches, 40);
}

TEST_F(ProfileOnGpu, APostedKernelGetsItsStructureConstantTextureAndCub) {
  folder.write("k.cu", R"(#include <cub/cub.cuh>
    #include <cuda_fp16.h>
    struct Options { short gain; __half* in; };
    __constant__ float taps[2];
    __global__ void k(Options options, cudaTextureObject_t image, float* out) {
      const float value = options.gain * __half2float(options.in[threadIdx.x]) + taps[1] + tex2D<float>(image, 3, 5);
      __shared__ cub::BlockReduce<float, 64>::TempStorage storage;
      const float sum = cub::BlockReduce<float, 64>(storage).Sum(value);
      if (threadIdx.x == 0 && sum != 64 * (3 + 0.5f + 5 * 64 + 3)) __trap();
      out[threadIdx.x] = value;
    })");
  folder.write("k.toml", R"(format = 1
    kernel = {source = "k.cu", size = [64, 8], block = [64]}
    tune = {block_x = [64], block_y = [1]}
    argument = [{name = "options.gain", value = 3}, {name = "options.in", fill = "ones"}, {name = "image", fill = "index"}]
    constant = [{name = "taps", values = [9, 0.5]}])");
  ASSERT_EQ(run("bench k.toml --json"), 0) << errors;
  EXPECT_EQ(Json::parse(output)["cases"][0]["variants"][0]["matches"], true);
  EXPECT_NE(run("bench k.toml --quick --set argument.0.value=4"), 0) << "the kernel checks its values";
}

TEST_F(Command, WithoutAGpuACaseShowsRecordedFiguresApartFromMeasuredOnes) {
  extra_environment.insert("CUDA_VISIBLE_DEVICES", "-1");
  ASSERT_EQ(run("bench cloth-force --json --html r.html"), 0) << errors;
  const Json report = Json::parse(output);
  for (const Json& variant : report["cases"][0]["variants"]) {
    const bool is_cuda = variant["backend"] == "cuda";
    EXPECT_EQ(variant["median_ms"].is_null(), is_cuda);
    EXPECT_EQ(variant.contains("recorded") && variant["recorded"]["median_ms"] > 0, is_cuda)
        << variant["name"];
  }
  EXPECT_THAT(read_file(folder / "r.html"),
              AllOf(HasSubstr(", recorded on an H100</text>"), Not(HasSubstr("values differ"))));
}

}  // namespace
}  // namespace warpglass::test
