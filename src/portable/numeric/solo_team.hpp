// The loops of a team that is a single thread: see NormalEquations.
#pragma once

#include "portable/numeric/scalar.hpp"

namespace swarmfit::inline numeric {

struct SoloTeam {
  template <class F>
  SWARMFIT_MATH static void each(int count, const F& f) {
    for (int i = 0; i < count; ++i) f(i);
  }

  template <class F>
  SWARMFIT_MATH static double sum(int count, const F& f) {
    double sum = 0;
    for (int i = 0; i < count; ++i) sum += f(i);
    return sum;
  }

  SWARMFIT_MATH static double total(double number) { return number; }
  SWARMFIT_MATH static double greatest(double number) { return number; }
};

}  // namespace swarmfit::inline numeric
