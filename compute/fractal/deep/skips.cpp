#include "compute/fractal/deep/skips.hpp"

#include <algorithm>

#include "compute/fractal/deep/big_orbit.hpp"

namespace warpglass::fractal {
namespace {

/// The share of a step that may be dropped. It acts like moving the sample by that share of its distance from
/// the reference, which in double is a millionth of a pixel at the edge of a 4K picture.
template <class T>
constexpr double tolerance = sizeof(T) == sizeof(float) ? 0x1p-24 : 0x1p-31;

/// A skip holds while |δ|·per_delta + |δc|·per_c stays below 1.
struct Draft {
  Skip<double> skip;
  Wide per_delta;
  Wide per_c;
  bool blocked = false;
  bool ends_leg = false;
};

Draft followed_by(const Draft& first, const Draft& second) {
  if (first.ends_leg) {
    return first;
  }
  const Wide carried_delta = normalized(length_of(first.skip.a) * second.per_delta);
  const Wide carried_c = length_of(first.skip.b) * second.per_delta + second.per_c;
  return {{normalized(second.skip.a * first.skip.a), second.skip.a * first.skip.b + second.skip.b},
          std::max(first.per_delta, carried_delta),
          std::max(first.per_c, carried_c),
          first.blocked || second.blocked,
          second.ends_leg};
}

template <class T>
class TableBuilder {
 public:
  explicit TableBuilder(const Reference& reference)
      : reference_(reference),
        legs_(reference.legs()),
        blocks_(divide_rounding_up(std::max(0, static_cast<int>(reference.size()) - 2), points_in_a_block)) {}

  SkipTable<T> build() {
    table_.skips.resize(2 * static_cast<std::size_t>(blocks_));
    table_.reaches.resize(table_.skips.size());
    if (blocks_ > 0) {
      fill(0, std::bit_width(static_cast<unsigned>(blocks_ - 1)));
    }
    return std::move(table_);
  }

 private:
  /// Within its reach a pixel stays on the reference's side of the escape radius, and of any fold.
  Draft single_step(int at) const {
    const WidePoint<double>& point = reference_[at];
    const Law law = reference_.law();
    const auto eighth = [](Wide size) { return Wide{std::abs(size.value), size.exponent - 3}; };
    Wide reach = length_of(joined(point.re, point.im)) * (2 * tolerance<T> / (law.power - 1));
    reach = std::min(reach, eighth(point.margin) * 0.25);
    if (law.fold == Fold::burning_ship) {
      reach = std::min({reach, eighth(point.re), eighth(point.im)});
    }
    const bool blocked = reach.value == 0 || point.margin.value >= 0;
    return {.skip = {step_derivative(law, point), {Matrix<double>::identity(), 0}},
            .per_delta = blocked ? Wide{} : Wide{1, 0} / reach,
            .blocked = blocked,
            .ends_leg = at + 1 >= legs_.around(at).last};
  }

  Draft whole_block(int block) const {
    const int first = 1 + block * points_in_a_block;
    Draft draft = single_step(first);
    for (int i = 1; i < points_in_a_block && !draft.ends_leg; ++i) {
      draft = followed_by(draft, single_step(first + i));
    }
    return draft;
  }

  Draft fill(int block, int level) {
    if (level == 0) {
      return store(skip_index(block, 0), whole_block(block));
    }
    const Draft first = fill(block, level - 1);
    const int middle = block + (1 << (level - 1));
    return middle < blocks_ ? store(skip_index(block, level), followed_by(first, fill(middle, level - 1)))
                            : first;
  }

  Draft store(int index, const Draft& draft) {
    const auto& [a, b] = draft.skip;
    table_.skips[index] = {{a.value.as<T>(), a.exponent}, {b.value.as<T>(), b.exponent}};
    if (!draft.blocked) {
      table_.reaches[index] = {-draft.per_delta.exponent - 2, -draft.per_c.exponent - 2};
      table_.widest_reach = std::max(table_.widest_reach, table_.reaches[index].delta);
    }
    return draft;
  }

  const Reference& reference_;
  Legs legs_;
  int blocks_;
  SkipTable<T> table_;
};

}  // namespace

template <class T>
SkipTable<T> make_skips(const Reference& reference) {
  return TableBuilder<T>(reference).build();
}

template SkipTable<float> make_skips(const Reference&);
template SkipTable<double> make_skips(const Reference&);

}  // namespace warpglass::fractal
