#include "tests/support/fractals.hpp"

#include <fmt/format.h>
#include <gmp.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "compute/core/capabilities/navigation.hpp"
#include "compute/core/device/parallel.hpp"

namespace warpglass::test {
namespace {

class LongFloat {
 public:
  LongFloat(const std::string& text, long bits) {
    mpf_init2(&value_, bits);
    mpf_set_str(&value_, text.c_str(), 10);
  }
  LongFloat(const LongFloat&) = delete;
  LongFloat& operator=(const LongFloat&) = delete;
  ~LongFloat() { mpf_clear(&value_); }

  operator mpf_ptr() { return &value_; }

 private:
  __mpf_struct value_{};
};

long halvings_of_radius(const Scene& scene) {
  long exponent = 0;
  mpf_get_d_2exp(&exponent, LongFloat(scene.entry("view").text("radius"), 64));
  return -exponent;
}

/// For each pixel: whether a count is wrong where it should be right.
std::vector<bool> faults(const Scene& scene, const std::vector<double>& exact,
                         const std::vector<double>& counts) {
  const int width = scene.entry("image").integer("width");
  std::vector<bool> wrong(exact.size());
  for (int i = 0; i < std::ssize(exact); ++i) {
    const int row = i / width;
    const auto stays = [&](double right, double down) {
      return static_cast<double>(exact_count(scene, i % width + right, row + down)) == exact[i];
    };
    wrong[i] =
        counts.at(i) != exact[i] && stays(1e-3, 0) && stays(-1e-3, 0) && stays(0, 1e-3) && stays(0, -1e-3);
  }
  return wrong;
}

/// Of the pixels where the count rises most steeply, the one that escapes first. A later one would lead to
/// orbits too long for a test.
int pixel_beside_the_set(const std::vector<double>& counts, int width) {
  std::vector<int> pixels(counts.size() - width);
  std::iota(pixels.begin(), pixels.end(), 0);
  std::ranges::stable_sort(pixels, std::greater(), [&](int i) {
    return i % width == width - 1
               ? 0
               : std::abs(counts[i + 1] - counts[i]) + std::abs(counts[i + width] - counts[i]);
  });
  return *std::ranges::min_element(pixels.begin(), pixels.begin() + 12, {}, [&](int i) { return counts[i]; });
}

}  // namespace

std::int64_t exact_count(const Scene& scene, double column, double row) {
  const Entry view = scene.entry("view");
  const Entry formula = scene.entry("formula");
  const bool julia = formula.text("kind") == "julia";
  const std::string& family = formula.text(julia ? "julia_of" : "kind");
  const int power = formula.integer("power");
  const long bits = 128 + std::max(0L, halvings_of_radius(scene)) * (julia ? power : 1);
  const double width = scene.entry("image").number("width");
  const double height = scene.entry("image").number("height");

  LongFloat x(view.text("center_re"), bits);
  LongFloat y(view.text("center_im"), bits);
  LongFloat re(julia ? fmt::format("{}", formula.number("julia_re")) : "0", bits);
  LongFloat im(julia ? fmt::format("{}", formula.number("julia_im")) : "0", bits);
  LongFloat a(view.text("radius"), bits);
  LongFloat b("0", bits);
  LongFloat p("0", bits);
  LongFloat q("0", bits);
  mpf_div_ui(a, a, static_cast<unsigned long>(height));
  for (const auto& [part, half_pixels] :
       {std::pair{&x, 2 * column + 1 - width}, {&y, height - 1 - 2 * row}}) {
    mpf_set_d(b, half_pixels);
    mpf_mul(b, a, b);
    mpf_add(*part, *part, b);
  }
  if (!julia) {
    mpf_swap(x, re);
    mpf_swap(y, im);
  }

  const auto limit = static_cast<std::int64_t>(formula.number("max_iterations"));
  const double escape_norm = square(formula.number("escape_radius"));
  for (std::int64_t n = 0; n < limit; ++n) {
    mpf_mul(p, x, x);
    mpf_mul(q, y, y);
    mpf_add(p, p, q);
    if (mpf_cmp_d(p, escape_norm) > 0) {
      return n;
    }
    if (family == "burning_ship") {
      mpf_abs(x, x);
      mpf_abs(y, y);
    } else if (family == "tricorn") {
      mpf_neg(y, y);
    }
    mpf_set(a, x);
    mpf_set(b, y);
    for (int i = 1; i < power; ++i) {
      mpf_mul(p, x, b);
      mpf_mul(q, y, b);
      mpf_mul(x, x, a);
      mpf_sub(x, x, q);
      mpf_mul(y, y, a);
      mpf_add(y, y, p);
    }
    mpf_add(x, x, re);
    mpf_add(y, y, im);
  }
  return limit;
}

void expect_exact_counts(const Scene& scene, Backend backend) {
  const int width = scene.entry("image").integer("width");
  std::vector<double> exact(static_cast<std::size_t>(width) * scene.entry("image").integer("height"));
  parallel_for(std::ssize(exact), 1, [&](std::int64_t first, std::int64_t end) {
    for (auto i = static_cast<int>(first); i < end; ++i) {
      const int row = i / width;
      exact[i] = static_cast<double>(exact_count(scene, i % width, row));
    }
  });
  SCOPED_TRACE("radius " + scene.entry("view").text("radius"));
  EXPECT_GE(std::set(exact.begin(), exact.end()).size(), 5) << "too plain a picture to prove anything";

  for (const char* precision : {"float", "double"}) {
    Scene precise = scene;
    precise.set("formula.precision", precision);
    const std::vector<bool> wrong = faults(scene, exact, finish(precise, backend).dataset("/iterations"));
    EXPECT_LE(std::count(wrong.begin(), wrong.end(), true), 0.005 * std::ssize(wrong)) << precision;
    for (int i = 0; i + width < std::ssize(wrong); ++i) {
      ASSERT_FALSE(wrong[i] && (wrong[i + 1] || wrong[i + width])) << precision << ", pixel " << i;
    }
  }
}

Scene dive(Scene scene, int exponent) {
  const int width = scene.entry("image").integer("width");
  const int height = scene.entry("image").integer("height");
  scene.set("formula.auto_iterations", false);
  const auto depth_left = [&] {
    return -exponent - std::log10(2) * static_cast<double>(halvings_of_radius(scene));
  };
  while (depth_left() > 0.3) {
    const int pixel = pixel_beside_the_set(finish(scene, Backend::cpu).dataset("/iterations"), width);
    const int row = pixel / width;
    const PicturePoint away{(width - 1.0 - 2 * (pixel % width)) / height, (2 * row + 1.0 - height) / height};
    navigation_of(scene.type()).navigate(scene, {.kind = Gesture::Kind::drag, .moved = away});
    navigation_of(scene.type())
        .navigate(scene, {.kind = Gesture::Kind::zoom, .amount = std::min(4.0, std::pow(10, depth_left()))});
  }
  return scene;
}

}  // namespace warpglass::test
