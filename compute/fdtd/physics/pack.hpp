#pragma once

#include <cstring>

#include "compute/core/math/host_device.hpp"

/// For code that must be compiled with its caller's instruction set, and keep its arguments in registers.
#define WG_INLINE WG_HOST_DEVICE inline __attribute__((always_inline))

/// Unrolls a loop over axes or lanes on the CPU too, so that what it indexes stays in registers.
#if defined(__CUDACC__) || defined(__clang__)
#define WG_EACH WG_UNROLL
#else
#define WG_EACH _Pragma("GCC unroll 8")
#endif

/// Keeps a loop from being unrolled on the GPU.
#ifdef __CUDA_ARCH__
#define WG_ROLLED _Pragma("unroll 1")
#else
#define WG_ROLLED
#endif

namespace warpglass::fdtd {

WG_INLINE float multiply_add(float a, float b, float c) {
#ifdef __CUDA_ARCH__
  return fmaf(a, b, c);
#else
  return a * b + c;
#endif
}

/// The values of consecutive cells in a row: a GPU thread's registers, or one of the CPU's vectors.
template <int N>
struct alignas(sizeof(float) * N) Pack {
#ifdef __CUDACC__
  float lanes[N];

  template <class Operation>
  static WG_INLINE Pack each(const Operation& operation) {
    Pack result;
    WG_EACH
    for (int lane = 0; lane < N; ++lane) {
      result.lanes[lane] = operation(lane);
    }
    return result;
  }

  static WG_INLINE Pack all(float value) {
    return each([&](int /*lane*/) { return value; });
  }
  static WG_INLINE Pack only(int chosen, float value) {
    return each([&](int lane) { return lane == chosen ? value : 0; });
  }
  static WG_INLINE Pack load(const float* from) { return *reinterpret_cast<const Pack*>(from); }
  WG_INLINE void store(float* to) const {
#ifdef __CUDA_ARCH__
    // nvcc splits some plain float4 assignments into four stores, and its intrinsics take no shared memory.
    asm volatile("st.v4.f32 [%0], {%1, %2, %3, %4};" ::"l"(to), "f"(lanes[0]), "f"(lanes[1]), "f"(lanes[2]),
                 "f"(lanes[3])
                 : "memory");
#else
    std::memcpy(to, lanes, sizeof(lanes));
#endif
  }

  WG_INLINE Pack operator+(const Pack& other) const {
    return each([&](int i) { return lanes[i] + other[i]; });
  }
  WG_INLINE Pack operator-(const Pack& other) const {
    return each([&](int i) { return lanes[i] - other[i]; });
  }
  WG_INLINE Pack operator*(const Pack& other) const {
    return each([&](int i) { return lanes[i] * other[i]; });
  }

  friend WG_INLINE Pack multiply_add(const Pack& a, const Pack& b, const Pack& c) {
    return each([&](int i) { return multiply_add(a[i], b[i], c[i]); });
  }
#else
  using Lanes = float __attribute__((vector_size(8 * sizeof(float))));
  static_assert(sizeof(Lanes) == N * sizeof(float));
  Lanes lanes;

  static WG_INLINE Pack all(float value) { return {value - Lanes{}}; }

  static WG_INLINE Pack only(int chosen, float value) {
    return {Lanes{0, 1, 2, 3, 4, 5, 6, 7} == static_cast<float>(chosen) ? value - Lanes{} : Lanes{}};
  }

  static WG_INLINE Pack load(const float* from) {
    Pack pack;
    std::memcpy(&pack.lanes, from, sizeof(Lanes));
    return pack;
  }

  WG_INLINE void store(float* to) const { *reinterpret_cast<Lanes*>(to) = lanes; }

  WG_INLINE Pack operator+(const Pack& other) const { return {lanes + other.lanes}; }
  WG_INLINE Pack operator-(const Pack& other) const { return {lanes - other.lanes}; }
  WG_INLINE Pack operator*(const Pack& other) const { return {lanes * other.lanes}; }

  friend WG_INLINE Pack multiply_add(const Pack& a, const Pack& b, const Pack& c) { return a * b + c; }
#endif

  WG_INLINE float operator[](int lane) const { return lanes[lane]; }
  WG_INLINE bool any() const {
    bool found = false;
    WG_EACH
    for (int lane = 0; lane < N; ++lane) {
      found |= lanes[lane] != 0;
    }
    return found;
  }

  WG_INLINE void set(int lane, float value) { lanes[lane] = value; }
};

}  // namespace warpglass::fdtd
