#include <rapidcheck.h>

#include <atomic>
#include <bit>
#include <thread>

#include "compute/core/device/parallel.hpp"
#include "compute/core/graphics/mesh_lighting.hpp"
#include "compute/core/graphics/pixel_sweep.hpp"
#include "compute/core/graphics/rasterizer.hpp"
#include "compute/core/text.hpp"
#include "compute/core/timing/slice_sizer.hpp"
#include "tests/support/scenes.hpp"

namespace warpglass::test {
namespace {

TEST(ParallelFor, AnInnerLoopCompletesThoughTheOuterOneThrows) {
  std::atomic<int> started = 0;
  std::atomic<int> finished = 0;
  const auto job = [&](std::int64_t index, std::int64_t /*end*/) {
    if (index == 0) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      throw std::runtime_error("refused");
    }
    ++started;
    std::this_thread::sleep_for(std::chrono::milliseconds(40));
    parallel_for(10, 1, [&](std::int64_t /*begin*/, std::int64_t /*end*/) { ++finished; });
  };
  EXPECT_THROW(parallel_for(2, 1, job), std::runtime_error);
  EXPECT_EQ(finished, 10 * started);
}

template <class Property>
bool holds(const Property& property) {
  setenv("RC_PARAMS", "seed=1 max_success=300", 0);
  return rc::check(property);
}

TEST(Text, EveryDoubleSurvivesItsText) {
  EXPECT_TRUE(holds([](std::uint64_t bits) {
    const auto number = std::bit_cast<double>(bits * 0x9e3779b97f4a7c15U);
    RC_PRE(std::isfinite(number));
    RC_ASSERT(parse_number(exact_text(number)).value_or(-number) == number);
  }));
}

TEST(Text, NumbersReadAsPeopleWriteThem) {
  EXPECT_EQ(exact_text(1e-12), "1e-12");
  EXPECT_EQ(exact_text(1.5e9), "1.5e9");
  EXPECT_EQ(exact_text(0.002), "0.002");
  EXPECT_EQ(with_prefix(79.1e9, "B"), "79.1 GB");
  EXPECT_EQ(with_prefix(999.7, "B"), "1 kB");
  EXPECT_EQ(parse_number(" +2.5E3 "), 2500);
  EXPECT_EQ(parse_number("2,5"), std::nullopt);
}

TEST(Text, DecimalsMayHaveAnyExponent) {
  for (const char* good : {"1", "-.5", "3.", "+1e-1000"}) {
    EXPECT_TRUE(is_decimal(good)) << good;
  }
  for (const char* bad : {"", ".", "nan", "1e", "1,5", "0x10", "1 2"}) {
    EXPECT_FALSE(is_decimal(bad)) << bad;
  }
}

TEST(PixelSweep, APassCoversEachPixelOnceWhereverItBegins) {
  EXPECT_TRUE(holds([] {
    const int width = *rc::gen::inRange(1, 20);
    const int height = *rc::gen::inRange(1, 20);
    PixelSweep sweep(width, height);
    sweep.take(*rc::gen::inRange(1, 400));
    sweep.begin_pass();
    std::vector<int> visits(sweep.pixels());
    while (sweep.remaining() > 0) {
      const Region region = sweep.take(*rc::gen::inRange(1, 400));
      for (int i = 0; i < region.pixels(); ++i) {
        ++visits.at((region.top + i / region.width) * width + region.left + i % region.width);
      }
    }
    RC_ASSERT(std::count(visits.begin(), visits.end(), 1) == sweep.pixels());
  }));
}

TEST(SliceSizer, SettlesOnSlicesOfTensOfMilliseconds) {
  for (const double seconds_per_unit : {1e-8, 1e-5, 3e-3}) {
    SliceSizer sizer(1000, 1'000'000'000);
    for (int i = 0; i < 40; ++i) {
      sizer.record(sizer.size(), static_cast<double>(sizer.size()) * seconds_per_unit);
    }
    EXPECT_THAT(static_cast<double>(sizer.size()) * seconds_per_unit,
                ::testing::AllOf(::testing::Ge(0.01), ::testing::Le(0.04)));
  }
}

TEST(SliceSizer, GrowsThoughSlicesAreRoundedDownToWholeRows) {
  SliceSizer sizer(1500, 1'000'000);
  for (int i = 0; i < 20; ++i) {
    sizer.record(sizer.size() / 1001 * 1001, 1e-6);
  }
  EXPECT_EQ(sizer.size(), 1'000'000);
}

TEST(SliceSizer, NeverStarvesTheDeviceWhenEvenOneUnitIsSlow) {
  SliceSizer sizer(1, 1'000'000, 5000);
  sizer.record(sizer.size(), 10);
  EXPECT_EQ(sizer.size(), 5000);
}

TEST(Timeline, SummarizesEachStageOverItsOwnFrames) {
  std::vector<FrameTiming> frames(101);
  for (int i = 0; i <= 100; ++i) {
    frames[i].add({.name = "work", .milliseconds = 0.25 * i, .bytes = 8, .launches = 1});
    frames[i].add({.name = "work", .milliseconds = 0.75 * i, .bytes = 8, .launches = 1});
  }
  frames[7].add({.name = "copy", .milliseconds = 2, .bytes = 5, .launches = 1, .crosses_bus = true});

  const auto stages = summarize(frames);
  ASSERT_EQ(stages.size(), 2);
  EXPECT_DOUBLE_EQ(stages[0].median_milliseconds, 50);
  EXPECT_DOUBLE_EQ(stages[0].p99_milliseconds, 99);
  EXPECT_EQ(stages[0].total.bytes, 16 * 101);
  EXPECT_EQ(stages[1].median_milliseconds, 2);
  EXPECT_EQ(frames[7].bus_bytes, 5);
}

/// CIE 1976 lightness, which is independent of the Oklab that the maps are built in.
double lightness(Rgba color) {
  return 116 * std::cbrt(max(luminance(decode_srgb(color)), 0.008856F)) - 16;
}

TEST(ColorMaps, LightnessRisesEvenly) {
  constexpr int stride = 51;
  const auto& sequential = sequential_color_map();
  for (int i = 2 * stride; i < color_map_size; i += stride) {
    EXPECT_NEAR(lightness(sequential[i]) - lightness(sequential[i - stride]), 9.4, 1.5) << i;
  }
  const auto& diverging = diverging_color_map();
  const int middle = color_map_size / 2;
  for (int i = stride; i <= middle; i += stride) {
    EXPECT_GT(lightness(diverging[middle + i]), lightness(diverging[middle + i - stride]) + 10) << i;
    EXPECT_NEAR(lightness(diverging[middle + i]), lightness(diverging[middle - i]), 4) << i;
  }
}

TEST(Rasterizer, ProjectsLightsAndShadows) {
  namespace light = mesh_lighting;
  std::vector<MeshVertex> vertices;
  MeshTopology topology{8, {0, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7}};
  for (const auto& [half, center] : {std::pair{1.0F, Vec3{}}, {0.1F, light::to_sun}}) {
    for (const Vec3 corner : {Vec3{-1, 0, -1}, Vec3{1, 0, -1}, Vec3{1, 0, 1}, Vec3{-1, 0, 1}}) {
      vertices.push_back({center + half * corner, {0, 1, 0}, {255, 255, 255}});
    }
  }
  // From 2 above with a right angle of view, the floor fills the middle half of the picture.
  const Image image =
      rasterize(vertices, topology, {Camera::looking({0, 2, 0}, {}, {0, 0, -1}, 90), {}, 1}, 100, 100);
  const auto pixel = [&](int column, int row) { return image.pixels[100 * row + column]; };
  EXPECT_EQ(pixel(24, 30), encode_srgb(light::backdrop));
  EXPECT_EQ(pixel(25, 30), encode_srgb(light::sky + light::to_sun.y * light::sun));
  EXPECT_EQ(pixel(50, 50), encode_srgb(light::sky));
}

}  // namespace
}  // namespace warpglass::test
