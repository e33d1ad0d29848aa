// The part of a team (math/levenberg_marquardt.hpp) that is the same for any single thread.
#pragma once

#include "swarmfit/core/cholesky.hpp"
#include "swarmfit/math/scalar.hpp"

namespace swarmfit {

struct SoloTeam {
  template <class F>
  SWARMFIT_MATH static void each(int count, const F& f) {
    for (int i = 0; i < count; ++i) f(i);
  }

  template <class F>
  SWARMFIT_MATH static double sum(int count, const F& f) {
    double total = 0;
    for (int i = 0; i < count; ++i) total += f(i);
    return total;
  }

  SWARMFIT_MATH static bool factor(double* matrix, int size) {
    return cholesky_factor(matrix, size);
  }

  SWARMFIT_MATH static void substitute(const double* factor, int size, double* vector) {
    cholesky_substitute(factor, size, vector);
  }
};

}  // namespace swarmfit
