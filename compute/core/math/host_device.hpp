#pragma once

#ifdef __CUDACC__
#define WG_HOST_DEVICE __host__ __device__
#else
#define WG_HOST_DEVICE
#endif

#ifdef __CUDA_ARCH__
#define WG_UNROLL _Pragma("unroll")
#else
#define WG_UNROLL
#endif

namespace warpglass {

inline constexpr bool built_with_cuda = WARPGLASS_HAS_CUDA;

template <class T>
WG_HOST_DEVICE constexpr T min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
WG_HOST_DEVICE constexpr T max(T a, T b) {
  return a < b ? b : a;
}

/// Unlike std::clamp, this turns a NaN into `low`, so its result is always safe as an index.
template <class T>
WG_HOST_DEVICE constexpr T clamped(T value, T low, T high) {
  return value > low ? min(value, high) : low;
}

template <class T>
WG_HOST_DEVICE constexpr T square(T value) {
  return value * value;
}

template <class T>
WG_HOST_DEVICE constexpr T divide_rounding_up(T count, T group) {
  return (count + group - 1) / group;
}

/// An atomic fetch-and-add. Returns the counter's previous value.
WG_HOST_DEVICE inline int add_atomically(int& counter, int amount) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&counter, amount);
#else
  return __atomic_fetch_add(&counter, amount, __ATOMIC_RELAXED);
#endif
}

WG_HOST_DEVICE inline void increment_atomically(int& counter) {
  add_atomically(counter, 1);
}

}  // namespace warpglass
