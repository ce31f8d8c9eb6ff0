// Perturbation on the CPU. BLA steps and extended-exponent steps are taken one pixel at a time. Runs of plain
// iterations, which are most of the work, use SIMD, with each lane at its own point of the reference. Highway
// compiles this file once for each instruction set.

#include <algorithm>
#include <atomic>

#include "compute/core/device/parallel.hpp"
#include "compute/core/timing/stopwatch.hpp"
#include "compute/fractal/perturbation/solver.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/fractal/perturbation/solver_cpu.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#ifndef WARPGLASS_FRACTAL_CREW
#define WARPGLASS_FRACTAL_CREW
namespace warpglass::fractal {
namespace {

/// The pixels that one thread works on together: three of the widest vectors, in double.
constexpr int batch_size = 24;
constexpr double slice_seconds = 0.02;

}  // namespace
}  // namespace warpglass::fractal
#endif

HWY_BEFORE_NAMESPACE();
namespace warpglass::fractal::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// OrbitStepper::run in SIMD, for a batch of pixels that each have a whole run of plain iterations ahead.
template <class T, class L>
class Runs {
 public:
  Runs(const LayerParameters<T>& parameters, OrbitStepper<T, L>& stepper)
      : parameters_(parameters), stepper_(stepper), law_(parameters.law) {}

  HWY_INLINE void enter(int lane, const PixelOrbit<T>& pixel_orbit) {
    const Complex<T> delta_c = in_scale(pixel_orbit.delta_c);
    re_[lane] = pixel_orbit.delta.value.re;
    im_[lane] = pixel_orbit.delta.value.im;
    c_re_[lane] = delta_c.re;
    c_im_[lane] = delta_c.im;
    highest_[lane] = stepper_.highest_norm(pixel_orbit);
    lowest_[lane] = stepper_.lowest_norm(pixel_orbit);
    part_[lane] = 2 * pixel_orbit.point;
    steps_[lane] = 0;
  }

  HWY_INLINE void leave_empty(int lane) {
    part_[lane] = 0;
    steps_[lane] = -1;
  }

  HWY_INLINE void collect(int lane, PixelOrbit<T>& pixel_orbit) {
    pixel_orbit.delta.value = {re_[lane], im_[lane]};
    pixel_orbit.point = static_cast<int>(part_[lane] / 2);
    pixel_orbit.n += steps_[lane];
    stepper_.flops += flops_in_a_step * steps_[lane];
  }

  /// A lane that has stopped keeps its state. Interleaving the batch's vectors hides each iteration's
  /// latency.
  HWY_NOINLINE void perform() {
    for (int lane = 0; lane < batch_size; lane += lanes) {
      fetch_reference(lane, hn::Load(Whole{}, &part_[lane]));
      hn::Store(hn::VecFromMask(Whole{}, hn::Load(Whole{}, &steps_[lane]) == hn::Zero(Whole{})), Whole{},
                &going_[lane]);
    }
    for (int i = 0; i < steps_in_a_run; ++i) {
      for (int lane = 0; lane < batch_size; lane += lanes) {
        step(lane);
      }
    }
  }

 private:
  using Tag = hn::CappedTag<T, 8>;
  using Whole = hn::RebindToSigned<Tag>;
  using Vector = hn::Vec<Tag>;
  using Index = hn::TFromD<Whole>;
  static constexpr int lanes = static_cast<int>(hn::MaxLanes(Tag{}));

  template <class U>
  struct alignas(64) Lanes : std::array<U, batch_size> {};

  struct Points {
    Vector re;
    Vector im;
  };

  static HWY_INLINE Vector load(const Lanes<T>& values, int lane) { return hn::Load(Tag{}, &values[lane]); }

  static HWY_INLINE Points multiply_add(Points a, Points b, Points c) {
    return {hn::MulAdd(a.re, b.re, hn::NegMulAdd(a.im, b.im, c.re)),
            hn::MulAdd(a.re, b.im, hn::MulAdd(a.im, b.re, c.im))};
  }

  static HWY_INLINE Vector diffabs(Vector x, Vector d) {
    const Vector outward = hn::Xor(d, hn::And(x, hn::SignBit(Tag{})));
    return hn::Max(outward, hn::MulSub(hn::Set(Tag{}, -2), hn::Abs(x), outward));
  }

  HWY_INLINE Points stepped(Points reference, Points d, Points delta_c) const {
    if (law_.fold == Fold::burning_ship) {
      d = {diffabs(reference.re, d.re), diffabs(reference.im, d.im)};
      reference = {hn::Abs(reference.re), hn::Abs(reference.im)};
    } else if (law_.fold == Fold::tricorn) {
      d.im = hn::Neg(d.im);
      reference.im = hn::Neg(reference.im);
    }
    const Vector two = hn::Set(Tag{}, 2);
    Points sum{hn::MulAdd(two, reference.re, d.re), hn::MulAdd(two, reference.im, d.im)};
    Points reference_power = reference;
    for (int i = 2; i < law_.power; ++i) {
      reference_power = multiply_add(reference_power, reference, {hn::Zero(Tag{}), hn::Zero(Tag{})});
      sum = multiply_add(sum, {reference.re + d.re, reference.im + d.im}, reference_power);
    }
    return multiply_add(sum, d, delta_c);
  }

  HWY_INLINE Points reference_at(hn::Vec<Whole> part) const {
    const T* parts = &parameters_.points->re;
    return {hn::GatherIndex(Tag{}, parts, part), hn::GatherIndex(Tag{}, parts + 1, part)};
  }

  HWY_INLINE void fetch_reference(int lane, hn::Vec<Whole> part) {
    const Points reference = reference_at(part);
    hn::Store(reference.re, Tag{}, &reference_re_[lane]);
    hn::Store(reference.im, Tag{}, &reference_im_[lane]);
  }

  HWY_INLINE void step(int lane) {
    const auto going_bits = hn::Load(Whole{}, &going_[lane]);
    const auto going = hn::RebindMask(Tag{}, hn::MaskFromVec(going_bits));
    if (hn::AllFalse(Tag{}, going)) {
      return;
    }
    const Points before{load(re_, lane), load(im_, lane)};
    const Points after = stepped({load(reference_re_, lane), load(reference_im_, lane)}, before,
                                 {load(c_re_, lane), load(c_im_, lane)});
    const auto part = hn::Load(Whole{}, &part_[lane]) - going_bits - going_bits;
    const Points reference = reference_at(part);

    const Points z{reference.re + after.re, reference.im + after.im};
    const Vector z_norm = hn::MulAdd(z.re, z.re, z.im * z.im);
    const Vector delta_norm = hn::MulAdd(after.re, after.re, after.im * after.im);
    const auto goes_on = hn::And(
        going, hn::And(z_norm <= load(highest_, lane), hn::Min(z_norm, delta_norm) >= load(lowest_, lane)));
    const auto at_end =
        hn::Or(part == hn::Set(Whole{}, critical_end_), part == hn::Set(Whole{}, center_end_));
    const auto rebases =
        hn::And(goes_on, hn::Or(z_norm < hn::Set(Tag{}, stepper_.rebasing_ratio()) * delta_norm,
                                hn::RebindMask(Tag{}, at_end)));

    hn::Store(hn::IfThenElse(rebases, z.re, hn::IfThenElse(going, after.re, before.re)), Tag{}, &re_[lane]);
    hn::Store(hn::IfThenElse(rebases, z.im, hn::IfThenElse(going, after.im, before.im)), Tag{}, &im_[lane]);
    hn::Store(hn::IfThenZeroElse(rebases, reference.re), Tag{}, &reference_re_[lane]);
    hn::Store(hn::IfThenZeroElse(rebases, reference.im), Tag{}, &reference_im_[lane]);
    hn::Store(hn::IfThenZeroElse(hn::RebindMask(Whole{}, rebases), part), Whole{}, &part_[lane]);
    hn::Store(hn::Load(Whole{}, &steps_[lane]) - going_bits, Whole{}, &steps_[lane]);
    hn::Store(hn::VecFromMask(Whole{}, hn::RebindMask(Whole{}, goes_on)), Whole{}, &going_[lane]);
  }

  static Index rebasing_part(OrbitEnd end) { return end.again < 0 ? 2 * end.last : -1; }

  Lanes<T> re_{};
  Lanes<T> im_{};
  Lanes<T> c_re_{};
  Lanes<T> c_im_{};
  Lanes<T> reference_re_{};
  Lanes<T> reference_im_{};
  Lanes<T> highest_{};
  Lanes<T> lowest_{};
  Lanes<Index> part_{};  ///< Twice the reference index, which is the index of its real part.
  Lanes<Index> steps_{};
  Lanes<Index> going_{};
  const LayerParameters<T>& parameters_;
  OrbitStepper<T, L>& stepper_;
  L law_;
  Index critical_end_ = rebasing_part(parameters_.reference_orbits.critical);
  Index center_end_ = rebasing_part(parameters_.reference_orbits.center);
};

/// One thread's work in one slice.
template <class T, class L>
class OrbitBatch {
 public:
  OrbitBatch(const LayerParameters<T>& parameters, PixelOrbit<T>* pixel_orbits, LayerProgress& progress)
      : parameters_(parameters), pixel_orbits_(pixel_orbits), progress_(progress) {}

  HWY_FLATTEN void work(const Stopwatch& clock) {
    constexpr int turns_between_looks = 8;
    for (int turn = 1; take_turn(); ++turn) {
      if (turn % turns_between_looks == 0 && clock.seconds() > slice_seconds) {
        break;
      }
    }
    std::atomic_ref(progress_.pixels_done) += stepper_.pixels_done;
    std::atomic_ref(progress_.flops) += stepper_.flops;
  }

 private:
  /// Advances each pixel of the batch. Returns whether there may be more to do.
  bool take_turn() {
    const bool slots_left = refill();
    std::array<bool, batch_size> running{};
    int runners = 0;
    bool any_busy = false;
    for (int lane = 0; lane < batch_size; ++lane) {
      running[lane] = bring_to_a_run(pixel_orbits_[lane]);
      running[lane] ? runs_.enter(lane, pixel_orbits_[lane]) : runs_.leave_empty(lane);
      runners += running[lane] ? 1 : 0;
      any_busy = any_busy || pixel_orbits_[lane].busy;
    }

    if (runners > 0) {
      runs_.perform();
    }
    for (int lane = 0; lane < batch_size; ++lane) {
      if (running[lane]) {
        runs_.collect(lane, pixel_orbits_[lane]);
        stepper_.settle(pixel_orbits_[lane]);
      }
    }
    return any_busy || slots_left;
  }

  /// Replaces finished pixels. Returns false once the layer has no more slots.
  bool refill() {
    const auto idle = std::count_if(pixel_orbits_, pixel_orbits_ + batch_size,
                                    [](const PixelOrbit<T>& t) { return !t.busy; });
    if (idle == 0) {
      return true;
    }
    const std::int64_t slots = parameters_.tiles() * tile_pixels;
    auto slot = static_cast<std::int64_t>(std::atomic_ref(progress_.slots_taken).fetch_add(idle));
    for (int lane = 0; lane < batch_size && slot < slots; ++lane) {
      if (!pixel_orbits_[lane].busy) {
        stepper_.start(pixel_orbits_[lane], slot++);
      }
    }
    return slot < slots;
  }

  /// Steps a pixel until it has a whole run ahead. It gives up after a while, so that the others advance and
  /// the clock is checked.
  bool bring_to_a_run(PixelOrbit<T>& pixel_orbit) {
    constexpr int patience = 256;
    for (int rounds = 0; rounds < patience && pixel_orbit.busy; ++rounds) {
      if (stepper_.has_whole_run_ahead(pixel_orbit)) {
        return true;
      }
      stepper_.do_round(pixel_orbit);
    }
    return false;
  }

  const LayerParameters<T>& parameters_;
  PixelOrbit<T>* pixel_orbits_;
  LayerProgress& progress_;
  OrbitStepper<T, L> stepper_{parameters_};
  Runs<T, L> runs_{parameters_, stepper_};
};

template <class T>
void work_in(const LayerParameters<T>& parameters, PixelOrbit<T>* pixel_orbits, LayerProgress& progress,
             const Stopwatch& clock) {
  if (parameters.law == FormulaSpec{}) {
    OrbitBatch<T, Quadratic>(parameters, pixel_orbits, progress).work(clock);
  } else {
    OrbitBatch<T, FormulaSpec>(parameters, pixel_orbits, progress).work(clock);
  }
}

void work_in_float(const LayerParameters<float>& parameters, PixelOrbit<float>* pixel_orbits,
                   LayerProgress& progress, const Stopwatch& clock) {
  work_in(parameters, pixel_orbits, progress, clock);
}

void work_in_double(const LayerParameters<double>& parameters, PixelOrbit<double>* pixel_orbits,
                    LayerProgress& progress, const Stopwatch& clock) {
  work_in(parameters, pixel_orbits, progress, clock);
}

}  // namespace
}  // namespace warpglass::fractal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpglass::fractal {

HWY_EXPORT(work_in_float);
HWY_EXPORT(work_in_double);

int orbits_on_cpu() {
  return batch_size * cpu_threads();
}

template <class T>
void perturb_on_cpu(const LayerParameters<T>& parameters, PixelOrbit<T>* pixel_orbits, int orbit_count,
                    LayerProgress* progress) {
  const Stopwatch clock;
  parallel_for(orbit_count, batch_size, [&](std::int64_t first, std::int64_t /*end*/) {
    if constexpr (std::is_same_v<T, float>) {
      HWY_DYNAMIC_DISPATCH(work_in_float)(parameters, pixel_orbits + first, *progress, clock);
    } else {
      HWY_DYNAMIC_DISPATCH(work_in_double)(parameters, pixel_orbits + first, *progress, clock);
    }
  });
}

template void perturb_on_cpu(const LayerParameters<float>&, PixelOrbit<float>*, int, LayerProgress*);
template void perturb_on_cpu(const LayerParameters<double>&, PixelOrbit<double>*, int, LayerProgress*);

}  // namespace warpglass::fractal
#endif
