// Robust losses, which limit the pull of outliers: Cauchy's, and that of Huber (1964).
#pragma once

#include "portable/methods/choices.hpp"
#include "portable/numeric/scalar.hpp"

namespace swarmfit::inline models {

// A sum of logarithms. A SIMD pack has a quicker one, in backends/simd/elementary.hpp.
template <class T>
struct LogSum {
  T sum = T(0);

  SWARMFIT_MATH void add_logarithm_of(T factor) { sum = sum + logarithm(factor); }
  [[nodiscard]] SWARMFIT_MATH T value() const { return sum; }
};

// What a squared error costs. All three losses equal it while it is well below the knee.
template <class Real>
struct RobustLoss {
  Loss kind;
  Real knee;
  Real inverse_knee;

  template <class T>
  [[nodiscard]] SWARMFIT_MATH T cost(T squared) const {
    switch (kind) {
      case Loss::cauchy:
        return knee * logarithm(Real(1) + squared * inverse_knee);
      case Loss::huber:
        return select(squared < knee, squared, Real(2) * square_root(squared * knee) - knee);
      default:
        return squared;
    }
  }

  // The sum of several costs. `errors(add)` calls `add` with each squared error.
  template <class T, class Errors>
  [[nodiscard]] SWARMFIT_MATH T total(const Errors& errors) const {
    if (kind == Loss::cauchy) {
      LogSum<T> logarithms;
      errors([&](T squared) { logarithms.add_logarithm_of(Real(1) + squared * inverse_knee); });
      return knee * logarithms.value();
    }
    T sum = Real(0);
    errors([&](T squared) { sum = sum + cost(squared); });
    return sum;
  }

  // The derivative of `cost`: how much the error counts in a least-squares step.
  template <class T>
  [[nodiscard]] SWARMFIT_MATH T slope(T squared) const {
    switch (kind) {
      case Loss::cauchy:
        return reciprocal(Real(1) + squared * inverse_knee);
      case Loss::huber:
        return square_root(knee * reciprocal(greater(squared, T(knee))));
      default:
        return T(Real(1));
    }
  }
};

}  // namespace swarmfit::inline models
