// Skips and careful steps are taken a pixel at a time. Whole runs of plain steps, which are most of the work,
// are taken across vector lanes, each lane at its own point of the reference. Highway compiles this file once
// for each instruction set.

#include <algorithm>
#include <atomic>

#include "compute/core/parallel.hpp"
#include "compute/core/stopwatch.hpp"
#include "compute/fractal/deep/solver.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/fractal/deep/solver_cpu.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#ifndef WARPGLASS_FRACTAL_CREW
#define WARPGLASS_FRACTAL_CREW
namespace warpglass::fractal {
namespace {

/// The tracks of one thread: three vectors of the widest kind, in double.
constexpr int crew_size = 24;
constexpr double slice_seconds = 0.02;

}  // namespace
}  // namespace warpglass::fractal
#endif

HWY_BEFORE_NAMESPACE();
namespace warpglass::fractal::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Pacer::run, for a crew of tracks that each have a whole run ahead.
template <class T, class L>
class Runs {
 public:
  Runs(const Course<T>& course, Pacer<T, L>& pacer) : course_(course), pacer_(pacer), law_(course.law) {}

  HWY_INLINE void enter(int lane, const Track<T>& track) {
    const Complex<T> delta_c = in_scale(track.delta_c);
    re_[lane] = track.delta.value.re;
    im_[lane] = track.delta.value.im;
    c_re_[lane] = delta_c.re;
    c_im_[lane] = delta_c.im;
    highest_[lane] = pacer_.highest_norm(track);
    lowest_[lane] = pacer_.lowest_norm(track);
    part_[lane] = 2 * track.point;
    steps_[lane] = 0;
  }

  HWY_INLINE void leave_empty(int lane) {
    part_[lane] = 0;
    steps_[lane] = -1;
  }

  HWY_INLINE void collect(int lane, Track<T>& track) {
    track.delta.value = {re_[lane], im_[lane]};
    track.point = static_cast<int>(part_[lane] / 2);
    track.n += steps_[lane];
    pacer_.flops += flops_in_a_step * steps_[lane];
  }

  /// A lane that has stopped keeps its state. Going across the crew in each step hides the steps' latency.
  HWY_NOINLINE void perform() {
    for (int lane = 0; lane < crew_size; lane += lanes) {
      fetch_reference(lane, hn::Load(Whole{}, &part_[lane]));
      hn::Store(hn::VecFromMask(Whole{}, hn::Load(Whole{}, &steps_[lane]) == hn::Zero(Whole{})), Whole{},
                &going_[lane]);
    }
    for (int i = 0; i < steps_in_a_run; ++i) {
      for (int lane = 0; lane < crew_size; lane += lanes) {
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
  struct alignas(64) Lanes : std::array<U, crew_size> {};

  struct Points {
    Vector re;
    Vector im;
  };

  static HWY_INLINE Vector load(const Lanes<T>& values, int lane) { return hn::Load(Tag{}, &values[lane]); }

  static HWY_INLINE Points multiply_add(Points a, Points b, Points c) {
    return {hn::MulAdd(a.re, b.re, hn::NegMulAdd(a.im, b.im, c.re)),
            hn::MulAdd(a.re, b.im, hn::MulAdd(a.im, b.re, c.im))};
  }

  static HWY_INLINE Vector change_of_size(Vector x, Vector d) {
    const Vector outward = hn::Xor(d, hn::And(x, hn::SignBit(Tag{})));
    return hn::Max(outward, hn::MulSub(hn::Set(Tag{}, -2), hn::Abs(x), outward));
  }

  HWY_INLINE Points stepped(Points reference, Points d, Points delta_c) const {
    if (law_.fold == Fold::burning_ship) {
      d = {change_of_size(reference.re, d.re), change_of_size(reference.im, d.im)};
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
    const T* parts = &course_.points->re;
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
    const auto rebases = hn::And(
        goes_on,
        hn::Or(z_norm < hn::Set(Tag{}, pacer_.rebasing_ratio()) * delta_norm, hn::RebindMask(Tag{}, at_end)));

    hn::Store(hn::IfThenElse(rebases, z.re, hn::IfThenElse(going, after.re, before.re)), Tag{}, &re_[lane]);
    hn::Store(hn::IfThenElse(rebases, z.im, hn::IfThenElse(going, after.im, before.im)), Tag{}, &im_[lane]);
    hn::Store(hn::IfThenZeroElse(rebases, reference.re), Tag{}, &reference_re_[lane]);
    hn::Store(hn::IfThenZeroElse(rebases, reference.im), Tag{}, &reference_im_[lane]);
    hn::Store(hn::IfThenZeroElse(hn::RebindMask(Whole{}, rebases), part), Whole{}, &part_[lane]);
    hn::Store(hn::Load(Whole{}, &steps_[lane]) - going_bits, Whole{}, &steps_[lane]);
    hn::Store(hn::VecFromMask(Whole{}, hn::RebindMask(Whole{}, goes_on)), Whole{}, &going_[lane]);
  }

  static Index rebasing_part(LegEnd end) { return end.again < 0 ? 2 * end.last : -1; }

  Lanes<T> re_{};
  Lanes<T> im_{};
  Lanes<T> c_re_{};
  Lanes<T> c_im_{};
  Lanes<T> reference_re_{};
  Lanes<T> reference_im_{};
  Lanes<T> highest_{};
  Lanes<T> lowest_{};
  Lanes<Index> part_{};  ///< Twice the point: the index of its real part.
  Lanes<Index> steps_{};
  Lanes<Index> going_{};
  const Course<T>& course_;
  Pacer<T, L>& pacer_;
  L law_;
  Index critical_end_ = rebasing_part(course_.legs.critical);
  Index center_end_ = rebasing_part(course_.legs.center);
};

/// One thread's work in one slice.
template <class T, class L>
class Crew {
 public:
  Crew(const Course<T>& course, Track<T>* tracks, Tally& tally)
      : course_(course), tracks_(tracks), tally_(tally) {}

  HWY_FLATTEN void work(const Stopwatch& clock) {
    constexpr int turns_between_looks = 8;
    for (int turn = 1; take_turn(); ++turn) {
      if (turn % turns_between_looks == 0 && clock.seconds() > slice_seconds) {
        break;
      }
    }
    std::atomic_ref(tally_.pixels_done) += pacer_.pixels_done;
    std::atomic_ref(tally_.flops) += pacer_.flops;
  }

 private:
  /// Returns whether there may be more to do.
  bool take_turn() {
    const bool slots_left = refill();
    std::array<bool, crew_size> running{};
    int runners = 0;
    bool any_busy = false;
    for (int lane = 0; lane < crew_size; ++lane) {
      running[lane] = bring_to_a_run(tracks_[lane]);
      running[lane] ? runs_.enter(lane, tracks_[lane]) : runs_.leave_empty(lane);
      runners += running[lane] ? 1 : 0;
      any_busy = any_busy || tracks_[lane].busy;
    }

    if (runners > 0) {
      runs_.perform();
    }
    for (int lane = 0; lane < crew_size; ++lane) {
      if (running[lane]) {
        runs_.collect(lane, tracks_[lane]);
        pacer_.settle(tracks_[lane]);
      }
    }
    return any_busy || slots_left;
  }

  /// Returns false once the layer has no more slots.
  bool refill() {
    const auto idle = std::count_if(tracks_, tracks_ + crew_size, [](const Track<T>& t) { return !t.busy; });
    if (idle == 0) {
      return true;
    }
    const std::int64_t slots = course_.tiles() * tile_pixels;
    auto slot = static_cast<std::int64_t>(std::atomic_ref(tally_.slots_taken).fetch_add(idle));
    for (int lane = 0; lane < crew_size && slot < slots; ++lane) {
      if (!tracks_[lane].busy) {
        pacer_.start(tracks_[lane], slot++);
      }
    }
    return slot < slots;
  }

  /// Gives up after a while, so that the others get their turn and the clock is looked at.
  bool bring_to_a_run(Track<T>& track) {
    constexpr int patience = 256;
    for (int rounds = 0; rounds < patience && track.busy; ++rounds) {
      if (pacer_.has_whole_run_ahead(track)) {
        return true;
      }
      pacer_.do_round(track);
    }
    return false;
  }

  const Course<T>& course_;
  Track<T>* tracks_;
  Tally& tally_;
  Pacer<T, L> pacer_{course_};
  Runs<T, L> runs_{course_, pacer_};
};

template <class T>
void work_in(const Course<T>& course, Track<T>* tracks, Tally& tally, const Stopwatch& clock) {
  if (course.law == Law{}) {
    Crew<T, Quadratic>(course, tracks, tally).work(clock);
  } else {
    Crew<T, Law>(course, tracks, tally).work(clock);
  }
}

void work_in_float(const Course<float>& course, Track<float>* tracks, Tally& tally, const Stopwatch& clock) {
  work_in(course, tracks, tally, clock);
}

void work_in_double(const Course<double>& course, Track<double>* tracks, Tally& tally,
                    const Stopwatch& clock) {
  work_in(course, tracks, tally, clock);
}

}  // namespace
}  // namespace warpglass::fractal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpglass::fractal {

HWY_EXPORT(work_in_float);
HWY_EXPORT(work_in_double);

int tracks_on_cpu() {
  return crew_size * cpu_threads();
}

template <class T>
void perturb_on_cpu(const Course<T>& course, Track<T>* tracks, int track_count, Tally* tally) {
  const Stopwatch clock;
  parallel_for(track_count, crew_size, [&](std::int64_t first, std::int64_t /*end*/) {
    if constexpr (std::is_same_v<T, float>) {
      HWY_DYNAMIC_DISPATCH(work_in_float)(course, tracks + first, *tally, clock);
    } else {
      HWY_DYNAMIC_DISPATCH(work_in_double)(course, tracks + first, *tally, clock);
    }
  });
}

template void perturb_on_cpu(const Course<float>&, Track<float>*, int, Tally*);
template void perturb_on_cpu(const Course<double>&, Track<double>*, int, Tally*);

}  // namespace warpglass::fractal
#endif
