// What Warpglass works out about a kernel as it was posted. The compilers need no GPU.

#include <cstring>

#include "compute/lab/kernel/argument_values.hpp"
#include "compute/lab/kernel/posted_source.hpp"
#include "compute/lab/kernel/source_constants.hpp"
#include "tests/support/kernel_files.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Optional;

TEST(SourceConstants, EvaluatesWhatSizesALaunch) {
  const std::string code = R"(#define TILE (1 << 5)
    int n = 7;
    int main() { const int n = 1000, loop = loop + 1; int m = atoi(argv[1]);
    dim3 block(TILE, TILE / 4), grid((n + block.x - 1) / block.x, divUp(n, block.y));)";
  const lab::SourceConstants constants(code, code.size());
  EXPECT_THAT(constants.sides("block"), Optional(lab::Sides{32, 8, 1}));
  EXPECT_THAT(constants.sides("grid"), Optional(lab::Sides{32, 125, 1}));
  EXPECT_THAT(constants.sides("dim3(2, 3, 4)"), Optional(lab::Sides{2, 3, 4}));
  EXPECT_EQ(constants.number("n * sizeof(double)"), 8000);
  EXPECT_EQ(constants.number("(int)ceil(n / 256.0f)"), 4);
  for (const char* open : {"m", "loop", "n +", "f(n)", "n / 0", ""}) {
    EXPECT_EQ(constants.number(open), std::nullopt) << open;
  }
}

TEST(PostedSource, FindsEachKernelWithItsNamespaceAndTemplateArguments) {
  EXPECT_THAT(lab::find_kernels(R"(__global__ void declared(int);
    namespace a { namespace { __global__ void __launch_bounds__(128) inner(float* y) {} } }
    template <class T, int Side> __global__ void tiled(T* y) { y[threadIdx.y] = 0; }
    template <int Items> static __global__ void launched(float* y) {}
    void run() { launched<4><<<1, 1>>>(nullptr); })"),
              ElementsAre("a::inner", "tiled<float, 16>", "launched<4>"));
}

class PostedKernel : public ::testing::Test {
 protected:
  void SetUp() override { SKIP_WITHOUT_NVRTC(); }

  lab::KernelFile load(const std::string& source, const std::string& tables = "") const {
    const std::string path = folder.write("k.cu", source);
    return lab::load_kernel_file(
        tables.empty() ? path : folder.write("k.toml", "format = 1\n[kernel]\nsource = 'k.cu'\n" + tables));
  }

  std::string refusal_of(const std::string& source, const std::string& tables = "") const {
    try {
      load(source, tables);
    } catch (const InputError& error) {
      return error.what();
    }
    return "accepted";
  }

  /// Each argument as "name kind type×components".
  static std::vector<std::string> described(const lab::KernelFile& file) {
    constexpr std::array kinds{"input", "output",  "inout",     "scalar",
                               "size",  "texture", "structure", "values"};
    std::vector<std::string> texts;
    texts.reserve(file.arguments.size());
    for (const lab::Argument& argument : file.arguments) {
      texts.push_back(argument.name + " " + kinds.at(static_cast<std::size_t>(argument.kind)) + " " +
                      lab::info_of(argument.element).name + "×" + std::to_string(argument.components));
    }
    return texts;
  }

  ScratchFolder folder;
};

TEST_F(PostedKernel, ArgumentsComeFromTheSignatureAndFromWhatTheKernelDoesWithThem) {
  const lab::KernelFile file = load(R"(#include <cuda_fp16.h>
    struct Options { float gain; double* sums; int width; };
    __constant__ short taps[3];
    __constant__ float known = 2;
    __global__ void k(__half2* a, float4* b, Options options, cudaTextureObject_t image, int height) {
      const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
      const float value = __low2float(a[x] + a[y]) * options.gain * known + tex2D<float>(image, x, y) + taps[x % 3];
      b[y * options.width + x] = {value, 0, 0, 0};
      options.sums[x] += height;
    })");
  EXPECT_THAT(described(file),
              ElementsAre("a input half×2", "b output float×4", "options.gain scalar float×1",
                          "options.sums inout double×1", "options.width scalar int×1",
                          "image texture float×1", "height scalar int×1", "taps values short×1"));
  EXPECT_EQ(file.arguments[3].offset, 8);
  EXPECT_EQ(file.arguments[4].value, file.size[0]);
  EXPECT_EQ(file.launches.at(0).block, (lab::Sides{16, 16, 1}));
}

TEST_F(PostedKernel, AWholeProgramGivesItsOwnLaunch) {
  const lab::KernelFile file = load(R"(#include <vector>
    template <class T> __global__ void reverse(T* data, int n, float scale) {
      extern __shared__ T copy[];
      copy[threadIdx.x] = data[blockIdx.x * blockDim.x + threadIdx.x] * scale;
      __syncthreads();
      data[blockIdx.x * blockDim.x + threadIdx.x] = copy[blockDim.x - 1 - threadIdx.x] + n;
    }
    int main() { const int n = 640, threads = 64; std::vector<int> host(n);
      reverse<int><<<n / threads, threads, threads * sizeof(int)>>>(nullptr, n, 2.5f); })");
  EXPECT_EQ(file.kernel.name, "reverse<int>");
  ASSERT_EQ(file.launches.size(), 1) << "it is written for one block size";
  EXPECT_EQ(file.launches[0].grid, (lab::Sides{10, 1, 1}));
  EXPECT_EQ(file.launches[0].shared_bytes, 256);
  EXPECT_THAT(file.inferred, HasSubstr("data (inout), n = 640, scale = 2.5"));
  EXPECT_THAT(refusal_of("__global__ void k() {}\nint main() { return missing; }"), HasSubstr("k.cu:2: "));
}

TEST_F(PostedKernel, OtherBlocksAreTriedOnlyIfItAsksForItsBlocksSize) {
  EXPECT_EQ(load("__global__ void k(float* y) { y[blockIdx.x * 256 + threadIdx.x] = 1; }").launches.size(),
            1);
  EXPECT_EQ(
      load("__global__ void k(float* y) { y[blockIdx.x * blockDim.x + threadIdx.x] = 1; }").launches.size(),
      6);
}

TEST_F(PostedKernel, AFileSetsOnlyWhatItNames) {
  const std::string source =
      R"(struct P { float a; int n; }; __constant__ float taps[3]; extern __shared__ float s[];
    __global__ void k(const double* x, float* y, P p) { s[0] = p.a; y[blockIdx.x] = x[p.n] * taps[threadIdx.x] + s[1]; })";
  const lab::KernelFile file = load(source, R"(shared_bytes = 8
    [[argument]]
    name = 'p.n'
    value = 3
    [[constant]]
    name = 'taps'
    values = [0.25, 0.5])");
  EXPECT_THAT(file.warnings, IsEmpty());
  EXPECT_EQ(file.arguments.at(3).value, 3);
  std::array<float, 3> taps{};
  std::memcpy(taps.data(), lab::initial_values(file.arguments.at(4), 0).data(), sizeof(taps));
  EXPECT_THAT(taps, ElementsAre(0.25, 0.5, 0));

  EXPECT_THAT(load(source, "block = [3]").warnings,
              ElementsAre(HasSubstr("dynamic shared memory"), HasSubstr("\"taps\"")));
  EXPECT_THAT(refusal_of(source, "[[argument]]\nname = 'x'\ntype = 'float'"),
              HasSubstr("which is const double*"));
  EXPECT_THAT(refusal_of(source, "[[argument]]\nname = 'p.m'\nvalue = 1"),
              HasSubstr("uses nothing named \"p.m\""));
  EXPECT_THAT(refusal_of(source, "[[constant]]\nname = 'taps'\nvalues = [1, 2, 3, 4]"),
              HasSubstr("holds 3 values"));
  EXPECT_THAT(refusal_of("__global__ void k(float** rows) { rows[0][0] = 1; }"), HasSubstr("cannot fill"));
}

TEST_F(PostedKernel, AFloatBufferDoesNotPassForADoubleOne) {
  EXPECT_THAT(
      refusal_of("__global__ void k(double* y) { y[0] = 1; }", "[[argument]]\nname = 'out'\nkind = 'output'"),
      HasSubstr("k.toml:4: argument.0: \"out\" does not suit parameter 1 of k, which is double*"));
}

}  // namespace
}  // namespace warpglass::test
