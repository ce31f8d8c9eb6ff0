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
WG_HOST_DEVICE constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
WG_HOST_DEVICE constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

/// Unlike std::clamp, this turns a NaN into `low`, so its result is always safe as an index.
template <class T>
WG_HOST_DEVICE constexpr T clamped(T value, T low, T high) {
  return value > low ? lesser(value, high) : low;
}

template <class T>
WG_HOST_DEVICE constexpr T square(T value) {
  return value * value;
}

template <class T>
WG_HOST_DEVICE constexpr T divide_rounding_up(T count, T group) {
  return (count + group - 1) / group;
}

WG_HOST_DEVICE inline void increment_atomically(int& counter) {
#ifdef __CUDA_ARCH__
  atomicAdd(&counter, 1);
#else
  __atomic_fetch_add(&counter, 1, __ATOMIC_RELAXED);
#endif
}

}  // namespace warpglass
