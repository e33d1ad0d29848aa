// Which of two points is better. Every back end decides it here.
#pragma once

#include "portable/numeric/scalar.hpp"

namespace swarmfit::inline methods {

// A particle's best cost starts at infinity and changes only when this holds, so it is never NaN.
template <class T>
SWARMFIT_MATH auto improves(T cost, T best_cost) {
  return cost < best_cost;
}

// A particle, with the best cost that it has found.
template <class Real>
struct Candidate {
  Real cost;
  int particle;

  SWARMFIT_MATH static Candidate none() { return {infinity<Real>(), 0x7FFFFFFF}; }
};

// Ties go to the lowest index, so the order of a reduction does not matter.
template <class Real>
SWARMFIT_MATH bool beats(const Candidate<Real>& a, const Candidate<Real>& b) {
  return a.cost == b.cost ? a.particle < b.particle : improves(a.cost, b.cost);
}

template <class Real>
SWARMFIT_MATH Candidate<Real> better(const Candidate<Real>& a, const Candidate<Real>& b) {
  return beats(b, a) ? b : a;
}

}  // namespace swarmfit::inline methods
