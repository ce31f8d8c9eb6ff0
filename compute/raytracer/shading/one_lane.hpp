#pragma once

// The shading code in the .inl files is written once for any SIMD width. Their headers include them with the
// scalar definitions below, and cpu/shader.cpp includes them again with those of cpu/many_lanes.inl.

#include <cstdint>

#include "compute/core/math/affine.hpp"

namespace warpglass::raytracer {

using Real = float;
using Whole = int;
using Bits = std::uint32_t;
using Mask = bool;

using std::abs;
using std::copysign;
using std::floor;
using std::sqrt;

WG_HOST_DEVICE inline bool any_lane(Mask mask) {
  return mask;
}

/// A value that is the same in every lane.
WG_HOST_DEVICE inline int uniform(Whole value) {
  return value;
}

/// Converts a number below 2³¹.
WG_HOST_DEVICE inline Real to_real(Bits value) {
  return static_cast<float>(static_cast<int>(value));
}

WG_HOST_DEVICE inline Real to_real(Whole value) {
  return static_cast<float>(value);
}

WG_HOST_DEVICE inline Whole as_whole(Bits value) {
  return static_cast<int>(value);
}

/// Rounds towards zero.
WG_HOST_DEVICE inline Whole to_whole(Real value) {
  return static_cast<int>(value);
}

WG_HOST_DEVICE inline Real large_to_real(Bits value) {
  return static_cast<float>(value);
}

/// A gather. Every lane's index must be inside the table.
WG_HOST_DEVICE inline Bits look_up(const std::uint32_t* table, Whole index) {
  return table[index];
}

WG_HOST_DEVICE inline Real truncated(Real value) {
  return static_cast<float>(static_cast<int>(value));
}

template <class T>
WG_HOST_DEVICE T select(Mask mask, T yes, std::type_identity_t<T> no) {
  return mask ? yes : no;
}

/// Like `select`, but a side that no lane takes is not evaluated.
template <class Yes, class No>
WG_HOST_DEVICE auto lazy_select(Mask mask, const Yes& yes, const No& no) {
  return mask ? yes() : no();
}

/// Calls a scalar function for each active lane. This is how the shading code reads a scene.
template <class Result, class Body, class... Arguments>
WG_HOST_DEVICE Result each_lane(Mask active, const Body& body, const Arguments&... arguments) {
  return active ? body(arguments...) : Result{};
}

/// A gather that is quicker than `each_lane`, where `find` returns the address of whole groups of four words.
/// What the inactive lanes get is unspecified.
template <class Result, class Find, class... Arguments>
WG_HOST_DEVICE Result read_lanes(Mask active, const Find& find, const Arguments&... arguments) {
  return active ? *find(arguments...) : Result{};
}

}  // namespace warpglass::raytracer
