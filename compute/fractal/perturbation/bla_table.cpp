#include "compute/fractal/perturbation/bla_table.hpp"

#include <algorithm>

#include "compute/fractal/perturbation/big_orbit.hpp"

namespace warpglass::fractal {
namespace {

/// BLA's ε: the relative size of the nonlinear term that may be dropped. It acts like moving the sample by
/// that fraction of its distance from the reference, which in double is a millionth of a pixel at the edge of
/// a 4K picture.
template <class T>
constexpr double tolerance = sizeof(T) == sizeof(float) ? 0x1p-24 : 0x1p-31;

/// A BLA step under construction. It is valid while |δ|·per_delta + |δc|·per_c < 1.
struct BlaDraft {
  BlaStep<double> bla_step;
  FloatExp per_delta;
  FloatExp per_c;
  bool blocked = false;
  bool ends_orbit = false;
};

BlaDraft followed_by(const BlaDraft& first, const BlaDraft& second) {
  if (first.ends_orbit) {
    return first;
  }
  const FloatExp carried_delta = normalized(length_of(first.bla_step.a) * second.per_delta);
  const FloatExp carried_c = length_of(first.bla_step.b) * second.per_delta + second.per_c;
  return {{normalized(second.bla_step.a * first.bla_step.a),
           second.bla_step.a * first.bla_step.b + second.bla_step.b},
          std::max(first.per_delta, carried_delta),
          std::max(first.per_c, carried_c),
          first.blocked || second.blocked,
          second.ends_orbit};
}

template <class T>
class TableBuilder {
 public:
  explicit TableBuilder(const Reference& reference)
      : reference_(reference),
        reference_orbits_(reference.reference_orbits()),
        blocks_(divide_rounding_up(std::max(0, static_cast<int>(reference.size()) - 2), points_in_a_block)) {}

  BlaTable<T> build() {
    table_.bla_steps.resize(2 * static_cast<std::size_t>(blocks_));
    table_.validity_radii.resize(table_.bla_steps.size());
    if (blocks_ > 0) {
      fill(0, std::bit_width(static_cast<unsigned>(blocks_ - 1)));
    }
    return std::move(table_);
  }

 private:
  /// The BLA of one iteration. Within its validity radius a pixel stays on the reference's side of the escape
  /// radius, and of any fold.
  BlaDraft single_step(int at) const {
    const FloatExpPoint<double>& point = reference_[at];
    const FormulaSpec law = reference_.law();
    const auto eighth = [](FloatExp size) { return FloatExp{std::abs(size.value), size.exponent - 3}; };
    FloatExp validity_radius = length_of(joined(point.re, point.im)) * (2 * tolerance<T> / (law.power - 1));
    validity_radius = std::min(validity_radius, eighth(point.margin) * 0.25);
    if (law.fold == Fold::burning_ship) {
      validity_radius = std::min({validity_radius, eighth(point.re), eighth(point.im)});
    }
    const bool blocked = validity_radius.value == 0 || point.margin.value >= 0;
    return {.bla_step = {step_derivative(law, point), {Matrix<double>::identity(), 0}},
            .per_delta = blocked ? FloatExp{} : FloatExp{1, 0} / validity_radius,
            .blocked = blocked,
            .ends_orbit = at + 1 >= reference_orbits_.around(at).last};
  }

  BlaDraft whole_block(int block) const {
    const int first = 1 + block * points_in_a_block;
    BlaDraft draft = single_step(first);
    for (int i = 1; i < points_in_a_block && !draft.ends_orbit; ++i) {
      draft = followed_by(draft, single_step(first + i));
    }
    return draft;
  }

  BlaDraft fill(int block, int level) {
    if (level == 0) {
      return store(bla_index(block, 0), whole_block(block));
    }
    const BlaDraft first = fill(block, level - 1);
    const int middle = block + (1 << (level - 1));
    return middle < blocks_ ? store(bla_index(block, level), followed_by(first, fill(middle, level - 1)))
                            : first;
  }

  BlaDraft store(int index, const BlaDraft& draft) {
    const auto& [a, b] = draft.bla_step;
    table_.bla_steps[index] = {{a.value.as<T>(), a.exponent}, {b.value.as<T>(), b.exponent}};
    if (!draft.blocked) {
      table_.validity_radii[index] = {-draft.per_delta.exponent - 2, -draft.per_c.exponent - 2};
      table_.widest_validity_radius =
          std::max(table_.widest_validity_radius, table_.validity_radii[index].delta);
    }
    return draft;
  }

  const Reference& reference_;
  ReferenceOrbits reference_orbits_;
  int blocks_;
  BlaTable<T> table_;
};

}  // namespace

template <class T>
BlaTable<T> make_bla_table(const Reference& reference) {
  return TableBuilder<T>(reference).build();
}

template BlaTable<float> make_bla_table(const Reference&);
template BlaTable<double> make_bla_table(const Reference&);

}  // namespace warpglass::fractal
