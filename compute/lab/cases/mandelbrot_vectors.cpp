// Highway compiles this file once for each instruction set.

#include <array>

#include "compute/lab/cases/mandelbrot.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/lab/cases/mandelbrot_vectors.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace warpglass::lab::mandelbrot::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class Tag, class Vector>
Vector count_lanes(Tag tag, Vector c_re, Vector c_im) {
  Vector re = hn::Zero(tag);
  Vector im = hn::Zero(tag);
  Vector count = hn::Zero(tag);
  for (int step = 0; step < limit; ++step) {
    const auto inside = re * re + im * im <= hn::Set(tag, 4);
    if (hn::AllFalse(tag, inside)) {
      break;
    }
    count = count + hn::IfThenElseZero(inside, hn::Set(tag, 1));
    const Vector next = re * re - im * im + c_re;
    im = (re + re) * im + c_im;
    re = next;
  }
  return count;
}

template <class T>
void count_row(const View& view, int row, std::int32_t* counts) {
  const hn::CappedTag<T, 16> tag;
  constexpr int lanes = static_cast<int>(hn::MaxLanes(tag));
  for (int column = 0; column < view.width; column += lanes) {
    std::array<T, lanes> values;
    for (int lane = 0; lane < lanes; ++lane) {
      values[lane] = view.re<T>(column + lane);
    }
    hn::StoreU(count_lanes(tag, hn::LoadU(tag, values.data()), hn::Set(tag, view.im<T>(row))), tag,
               values.data());
    std::copy(values.begin(), values.end(), counts + column);
  }
}

void count_either_row(const View& view, int row, std::int32_t* counts) {
  (view.in_double ? count_row<double> : count_row<float>)(view, row, counts);
}

}  // namespace
}  // namespace warpglass::lab::mandelbrot::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpglass::lab::mandelbrot {

HWY_EXPORT(count_either_row);

void count_row_in_vectors(const View& view, int row, std::int32_t* counts) {
  HWY_DYNAMIC_DISPATCH(count_either_row)(view, row, counts);
}

}  // namespace warpglass::lab::mandelbrot
#endif
