// Turns off denormal numbers for the length of a search.
#pragma once

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace swarmfit::backends::simd {

// A resting particle's velocity decays into the denormal range, where x86 computes many times more
// slowly. While this object lives, the thread rounds such numbers to zero.
class WithoutDenormals {
#ifdef __SSE2__
 public:
  WithoutDenormals() { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON); }
  WithoutDenormals(const WithoutDenormals&) = delete;
  WithoutDenormals& operator=(const WithoutDenormals&) = delete;
  ~WithoutDenormals() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#endif
};

}  // namespace swarmfit::backends::simd
