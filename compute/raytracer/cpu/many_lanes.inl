// The SIMD versions of the types and functions in one_lane.hpp and core/math/vec.hpp, in a Highway target's
// namespace. Each struct has the members of its scalar namesake, in the same order, with 32 bits a lane.

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::CappedTag<T, 16>;
inline constexpr int lanes = static_cast<int>(hn::MaxLanes(Tag<float>{}));

/// A lane mask: all ones in the lanes where it is true.
struct Mask {
  hn::Vec<Tag<float>> all;

  Mask(bool holds = false) : all(hn::BitCast(Tag<float>{}, hn::Set(Tag<int>{}, holds ? -1 : 0))) {}
  explicit Mask(hn::Vec<Tag<float>> bits) : all(bits) {}
};

template <class T>
struct Lanes {
  using One = T;

  hn::Vec<Tag<T>> all;

  Lanes() : all(hn::Zero(Tag<T>{})) {}
  explicit Lanes(hn::Vec<Tag<T>> values) : all(values) {}

  template <class Number>
    requires std::is_integral_v<Number> || std::is_same_v<Number, T>
  Lanes(Number value) : all(hn::Set(Tag<T>{}, static_cast<T>(value))) {}
};

using Real = Lanes<float>;
using Whole = Lanes<int>;
using Bits = Lanes<std::uint32_t>;

template <class T>
Mask mask_of(hn::Mask<Tag<T>> mask) {
  return Mask(hn::BitCast(Tag<float>{}, hn::VecFromMask(Tag<T>{}, mask)));
}

/// One operand may be a scalar, which is broadcast.
#define WG_LANE_FUNCTION(Result, name, expression)          \
  template <class T>                                        \
  auto name(Lanes<T> a, std::type_identity_t<Lanes<T>> b) { \
    return Result(expression);                              \
  }                                                         \
  template <class T, class Number>                          \
    requires std::is_arithmetic_v<Number>                   \
  auto name(Number a, Lanes<T> b) {                         \
    return name(Lanes<T>(a), b);                            \
  }

WG_LANE_FUNCTION(Lanes<T>, operator+, a.all + b.all)
WG_LANE_FUNCTION(Lanes<T>, operator-, a.all - b.all)
WG_LANE_FUNCTION(Lanes<T>, operator*, a.all* b.all)
WG_LANE_FUNCTION(Lanes<T>, operator/, a.all / b.all)
WG_LANE_FUNCTION(Lanes<T>, operator&, a.all & b.all)
WG_LANE_FUNCTION(Lanes<T>, operator|, a.all | b.all)
WG_LANE_FUNCTION(Lanes<T>, operator^, a.all ^ b.all)
WG_LANE_FUNCTION(Lanes<T>, min, hn::Min(b.all, a.all))
WG_LANE_FUNCTION(Lanes<T>, max, hn::Max(b.all, a.all))
WG_LANE_FUNCTION(mask_of<T>, operator<, a.all < b.all)
WG_LANE_FUNCTION(mask_of<T>, operator>, a.all > b.all)
WG_LANE_FUNCTION(mask_of<T>, operator<=, a.all <= b.all)
WG_LANE_FUNCTION(mask_of<T>, operator>=, a.all >= b.all)
#undef WG_LANE_FUNCTION

template <class T>
Mask operator==(Lanes<T> a, std::type_identity_t<Lanes<T>> b) {
  return mask_of<T>(a.all == b.all);
}

inline Mask operator!(Mask a) {
  return Mask(hn::Not(a.all));
}
inline Mask operator&&(Mask a, Mask b) {
  return Mask(hn::And(a.all, b.all));
}
inline Mask operator||(Mask a, Mask b) {
  return Mask(hn::Or(a.all, b.all));
}
inline Mask operator==(Mask a, Mask b) {
  return Mask(hn::Not(hn::Xor(a.all, b.all)));
}
inline Bits operator<<(Bits a, int places) {
  return Bits(hn::ShiftLeftSame(a.all, places));
}
inline Bits operator>>(Bits a, int places) {
  return Bits(hn::ShiftRightSame(a.all, places));
}
inline Whole operator>>(Whole a, int places) {
  return Whole(hn::ShiftRightSame(a.all, places));
}
inline Real operator-(Real a) {
  return Real(hn::Neg(a.all));
}
inline Real square(Real a) {
  return a * a;
}
inline Real abs(Real a) {
  return Real(hn::Abs(a.all));
}
inline Real floor(Real a) {
  return Real(hn::Floor(a.all));
}
inline Real truncated(Real a) {
  return Real(hn::Trunc(a.all));
}
inline Real sqrt(Real a) {
  return Real(hn::Sqrt(a.all));
}
inline Real copysign(Real size, Real sign) {
  return Real(hn::CopySign(size.all, sign.all));
}
inline Real to_real(Bits a) {
  return Real(hn::ConvertTo(Tag<float>{}, hn::BitCast(Tag<int>{}, a.all)));
}
inline Real to_real(Whole a) {
  return Real(hn::ConvertTo(Tag<float>{}, a.all));
}
inline Whole as_whole(Bits a) {
  return Whole(hn::BitCast(Tag<int>{}, a.all));
}
inline Whole to_whole(Real a) {
  return Whole(hn::ConvertTo(Tag<int>{}, a.all));
}
inline Real large_to_real(Bits a) {
  return 65536 * to_real(a >> 16) + to_real(a & 0xffffU);
}
inline Bits look_up(const std::uint32_t* table, Whole index) {
  return Bits(hn::GatherIndex(Tag<std::uint32_t>{}, table, index.all));
}
inline int uniform(Whole a) {
  return hn::GetLane(a.all);
}

/// An FMA. Nothing else is fused, so that a transformed vertex matches the BVH's copy exactly.
inline Real multiply_add(Real a, Real b, Real c) {
  return Real(hn::MulAdd(a.all, b.all, c.all));
}

/// ab − cd with the exact sign, by Kahan's method.
inline Real difference_of_products(Real a, Real b, Real c, Real d) {
  const Real product = c * d;
  return Real(hn::MulSub(a.all, b.all, product.all) + hn::NegMulAdd(c.all, d.all, product.all));
}

/// A bit for each lane, the first lowest.
inline unsigned bits_of(Mask mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(Tag<float>{}, hn::MaskFromVec(mask.all), bytes.data());
  return bytes[0] | bytes[1] << 8;
}

inline bool any_lane(Mask mask) {
  return !hn::AllFalse(Tag<float>{}, hn::MaskFromVec(mask.all));
}
inline Mask first_lanes(int count) {
  return mask_of<float>(hn::FirstN(Tag<float>{}, count));
}

template <class T>
using Words = std::array<Real, sizeof(T) / sizeof(Real)>;

template <class T>
  requires(!std::is_arithmetic_v<T>)
T select(Mask mask, const T& yes, const std::type_identity_t<T>& no) {
  auto words = __builtin_bit_cast(Words<T>, yes);
  const auto others = __builtin_bit_cast(Words<T>, no);
#pragma GCC unroll 64
  for (std::size_t i = 0; i < words.size(); ++i) {
    words[i].all = hn::IfThenElse(hn::MaskFromVec(mask.all), words[i].all, others[i].all);
  }
  return __builtin_bit_cast(T, words);
}

inline Real select(Mask mask, float yes, Real no) {
  return select(mask, Real(yes), no);
}
inline Real clamped(Real value, Real low, Real high) {
  return select(value > low, min(value, high), low);
}

template <class Yes, class No>
auto lazy_select(Mask mask, const Yes& yes, const No& no) {
  auto result = any_lane(mask) ? yes() : decltype(yes()){};
  if (any_lane(!mask)) {
    result = select(mask, result, no());
  }
  return result;
}

struct Vec3 {
  using One = warpglass::Vec3;

  Real x;
  Real y;
  Real z;

  Vec3() = default;
  Vec3(Real x, Real y, Real z) : x(x), y(y), z(z) {}
  Vec3(const One& one) : x(one.x), y(one.y), z(one.z) {}
};

inline Vec3 operator+(Vec3 a, Vec3 b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
inline Vec3 operator-(Vec3 a, Vec3 b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
inline Vec3 operator-(Vec3 a) {
  return {-a.x, -a.y, -a.z};
}
inline Vec3 operator*(Vec3 a, Vec3 b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}
inline Vec3 operator*(Real scale, Vec3 a) {
  return Vec3{scale, scale, scale} * a;
}
inline Vec3 operator/(Vec3 a, Real divisor) {
  return (1 / divisor) * a;
}
inline Vec3& operator+=(Vec3& a, Vec3 b) {
  return a = a + b;
}
inline Vec3 absolute(Vec3 a) {
  return {abs(a.x), abs(a.y), abs(a.z)};
}
inline Vec3 component_min(Vec3 a, Vec3 b) {
  return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)};
}
inline Vec3 component_max(Vec3 a, Vec3 b) {
  return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)};
}
inline Real max_component(Vec3 a) {
  return max(a.x, max(a.y, a.z));
}
inline Real dot(Vec3 a, Vec3 b) {
  return multiply_add(a.x, b.x, multiply_add(a.y, b.y, a.z * b.z));
}
inline Real length(Vec3 a) {
  return sqrt(dot(a, a));
}
inline Vec3 mix(Vec3 a, Vec3 b, Real share_of_b) {
  return a + share_of_b * (b - a);
}

inline Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

inline Vec3 normalized(Vec3 a) {
  const Real size = length(a);
  return a / select(size > 0, size, 1);
}

template <class>
struct Tangents {
  Vec3 first;
  Vec3 second;

  explicit Tangents(Vec3 normal) {
    const Real sign = select(normal.z < 0, -1.0F, 1);
    const Real a = -1 / (sign + normal.z);
    const Real b = normal.x * normal.y * a;
    first = {1 + sign * square(normal.x) * a, sign * b, -sign * normal.x};
    second = {b, sign + square(normal.y) * a, -normal.y};
  }
};

template <class>
struct Affine {
  Vec3 x;
  Vec3 y;
  Vec3 z;
  Vec3 shift;

  Vec3 point(Vec3 p) const { return p.x * x + (p.y * y + (p.z * z + shift)); }
  Real determinant() const { return dot(x, cross(y, z)); }
  Vec3 cofactors(Vec3 n) const { return n.x * cross(y, z) + n.y * cross(z, x) + n.z * cross(x, y); }
};

struct ModelVertex {
  Vec3 position;
  Real u;
  Vec3 normal;
  Real v;
};

struct Ray {
  using One = raytracer::Ray;

  Vec3 origin;
  Real limit;
  Vec3 direction;
  Whole from;
};

struct Hit {
  using One = raytracer::Hit;

  Vec3 where;
  Real distance;
  Whole owner;
  Whole index;
  Whole steps;
  Real margin;

  Mask found() const { return !(owner == One::nothing); }
};
