// The convolution and the running sum of a curve, as direct sums. A Fourier transform would leave
// an error of the size of the peak's rounding in the faint tail of a decay.
#pragma once

#include "portable/numeric/scalar.hpp"

namespace swarmfit::inline numeric {

// Point k of the result is the sum of u[m] * v[k - m], for m from 0 to k.
//
// kLanes neighbouring points are computed at once, by SIMD lanes or by a warp. `v(k)` gives the
// points from k on, with 0 before the first, and `put(k, sums)` takes them. Both may be asked for
// points past the last. A window of v slides through registers, so two loads serve eight products.
template <int kLanes, class T, class U, class V, class Put>
SWARMFIT_MATH void convolve(int count, const U& u, const V& v, const Put& put) {
  constexpr int kWindow = 8;
  constexpr int kTile = kLanes * kWindow;
  const T zero(RealOf<T>(0));
  for (int first = 0; first < count; first += kTile) {
    Array<T, kWindow> sums;  // NOLINT(*-member-init)
    SWARMFIT_UNROLL_FULLY
    for (int j = 0; j < kWindow; ++j) sums[j] = zero;
    for (int phase = 0; phase < kLanes; ++phase) {
      Array<T, kWindow> window;  // NOLINT(*-member-init)
      SWARMFIT_UNROLL_FULLY
      for (int j = 0; j < kWindow; ++j) window[j] = v(first - phase + kLanes * j);
      for (int start = phase; start < first + kTile; start += kTile) {
        SWARMFIT_UNROLL_FULLY
        for (int slid = 0; slid < kWindow; ++slid) {
          const int m = start + kLanes * slid;
          const T weight = m < count ? T(u(m)) : zero;
          SWARMFIT_UNROLL_FULLY
          for (int j = 0; j < kWindow; ++j) {
            sums[j] = sums[j] + weight * window[(j + kWindow - slid) % kWindow];
          }
          window[kWindow - 1 - slid] = v(first - m - kLanes);
        }
      }
    }
    SWARMFIT_UNROLL_FULLY
    for (int j = 0; j < kWindow; ++j) put(first + kLanes * j, sums[j]);
  }
}

// The same a point at a time. T is a number, or a pack of unrelated ones.
template <class T>
SWARMFIT_MATH void convolve(const T* u, const T* v, T* result, int count) {
  const auto exists = [count](int k) {
    return static_cast<Uint32>(k) < static_cast<Uint32>(count);
  };
  convolve<1, T>(
      count, [u](int m) { return u[m]; }, [&](int k) { return exists(k) ? v[k] : T(RealOf<T>(0)); },
      [&](int k, T sum) {
        if (exists(k)) result[k] = sum;
      });
}

template <class T>
SWARMFIT_MATH void running_sum(const T* terms, T* result, int count) {
  T sum(RealOf<T>(0));
  for (int k = 0; k < count; ++k) result[k] = sum = sum + terms[k];
}

}  // namespace swarmfit::inline numeric
